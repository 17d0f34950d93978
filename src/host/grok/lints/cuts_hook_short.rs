//! Finds slow Claude hooks that Grok's default timeout would cut short.

use crate::compat::source_text::{Code, Pattern};
use crate::compat::{Findings, Stage};
use crate::host::grok::table::TABLE;
use crate::host::{HostContext, Lint};

pub static LINT: Lint = Lint {
    id: "grok-cuts-hook-short",
    stage: Stage::Ignored,
    check,
};

static SLOW: Pattern = Pattern::new(concat!(
    r"(?m)(^|[;&|(]) *(sleep ([5-9]|\d\d)|(npm|pnpm|yarn) (test|run|install|ci)|npx|uvx",
    r"|pytest|tsc|mypy|cargo (test|build|check|clippy)|go (test|build)|make|mvn|gradle|docker)",
    r"|sleep\(([5-9]|\d\d)",
));

fn check(grok: &HostContext, findings: &mut Findings) {
    for hook in grok.unbridged() {
        if grok.has_bridge(hook.scope) || hook.loaded.hook.handler.timeout_s.is_some() {
            continue;
        }
        let given = TABLE.timeout_of(&hook.loaded.raw);
        if given == std::time::Duration::from_secs_f64(TABLE.default_timeout_s)
            && SLOW.is_in_any(&Code::all_of(&hook.loaded.hook.span, &hook.program))
        {
            let message = format!(
                "This hook looks slow. Grok runs it itself, gives it {} seconds, \
                 and then lets the call through.",
                given.as_secs()
            );
            findings.warning(
                &hook.loaded.hook.span,
                message,
                format!(
                    "Run {}, or give it a `timeout`.",
                    grok.migrate_command(hook.scope)
                ),
            );
        }
    }
}
