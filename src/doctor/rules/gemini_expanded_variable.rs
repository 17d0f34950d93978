//! Finds variables that Gemini CLI replaces before the shell sees them.

use crate::doctor::context::OwnHook;
use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::report::sarif::Level;
use crate::sys::shell::{self, Placeholder, Variable};
use crate::tables::gemini::TABLE;

pub static RULE: Rule = Rule {
    id: "gemini-expanded-variable",
    stage: Stage::Ignored,
    check,
};

fn check(context: &DoctorContext, findings: &mut Findings) {
    let Some(gemini) = context.host(&TABLE) else {
        return;
    };

    for hook in &gemini.own {
        for variable in shell::placeholders(hook.listed.command()) {
            let Some((level, effect)) = harm_of_replacing(hook, &variable) else {
                continue;
            };
            let name = variable.name;
            findings.add(
                level,
                &hook.listed.span,
                format!("The shell never sees `${name}`: Gemini CLI {effect}."),
                format!(
                    "Write `${{{name}:?}}`, which it leaves alone, \
                         or move the command into a script."
                ),
            );
        }
    }
}

/// How bad it is that Gemini CLI replaces the variable, and what happens. `None` if it is harmless.
fn harm_of_replacing(hook: &OwnHook, variable: &Placeholder) -> Option<(Level, &'static str)> {
    let name = variable.name;
    let is_for_hooks = TABLE.variables.set_for_hooks.contains(&name);
    let is_own = hook.program.syntax.assigned.iter().any(|own| own == name)
        || hook.listed.handler["env"].get(name).is_some();
    if variable.default.is_some() {
        if is_own || is_for_hooks {
            let effect = "puts its default in its place when the file loads, before it has a value";
            return Some((Level::Error, effect));
        }
        let effect = "pastes its value or default into the command when the file loads, \
                      where the shell reads it as code";
        return Some((Level::Warning, effect));
    }
    if is_own && (std::env::var_os(name).is_some() || !name.contains(char::is_lowercase)) {
        let effect = "replaces it when the file loads if its own environment has that name, \
                      whatever the command sets";
        return Some((Level::Warning, effect));
    }
    let mut uses = hook.program.syntax.variables.iter();
    if is_for_hooks && uses.any(|used| is_quoted_use(used, name, hook.listed.command())) {
        let effect = "replaces it with a path that is quoted already, \
                      which breaks inside double quotes if the path has a space";
        return Some((Level::Warning, effect));
    }
    None
}

/// Whether `used` is `$name`, without braces, inside double quotes.
fn is_quoted_use(used: &Variable, name: &str, command: &str) -> bool {
    let written = command[used.range.clone()].trim_start_matches(['"', ' ']);
    used.is_quoted && written.strip_prefix('$') == Some(name)
}
