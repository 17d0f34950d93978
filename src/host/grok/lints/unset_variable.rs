//! Finds commands that Grok skips, because they use a variable that is not set.

use crate::compat::{Findings, Stage};
use crate::host::grok::simulator::unset_variable;
use crate::host::{HostContext, Lint};

pub static LINT: Lint = Lint {
    id: "grok-unset-variable",
    stage: Stage::NeverLoaded,
    check,
};

fn check(grok: &HostContext, findings: &mut Findings) {
    let own = grok.own.iter().map(|hook| (&hook.raw, &hook.program));
    let from_claude = grok
        .unbridged()
        .map(|hook| (&hook.loaded.raw, &hook.program));
    for (hook, program) in own.chain(from_claude) {
        if let Some(name) = unset_variable(&grok.env, hook, &program.syntax) {
            findings.warning(
                &hook.span,
                format!("Grok skips this command, because `${name}` is not set."),
                format!("Write `${{{name}:-}}`, or move the command into a script."),
            );
        }
    }
}
