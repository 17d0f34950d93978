//! Finds slow Claude hooks that Grok's default timeout would cut short.

use crate::doctor::source_text::{Code, Pattern};
use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::tables::grok::TABLE;

pub static RULE: Rule = Rule {
    id: "grok-cuts-hook-short",
    stage: Stage::Ignored,
    check,
};

static SLOW: Pattern = Pattern::new(concat!(
    r"(?m)(^|[;&|(]) *(sleep ([5-9]|\d\d)|(npm|pnpm|yarn) (test|run|install|ci)|npx|uvx",
    r"|pytest|tsc|mypy|cargo (test|build|check|clippy)|go (test|build)|make|mvn|gradle|docker)",
    r"|sleep\(([5-9]|\d\d)",
));

fn check(context: &DoctorContext, findings: &mut Findings) {
    let Some(grok) = context.host(&TABLE) else {
        return;
    };

    for hook in grok.unbridged(context) {
        if grok.has_bridge(hook.scope) || hook.source.hook.handler.timeout_s.is_some() {
            continue;
        }
        let given = TABLE.timeout_of(&hook.source.listed);
        if given.as_secs() == TABLE.default_timeout_s
            && SLOW.is_in_any(&Code::all_of(&hook.source.hook.span, &hook.program))
        {
            let message = format!(
                "This hook looks slow. Grok runs it itself, gives it {} seconds, \
                 and then lets the call through.",
                given.as_secs()
            );
            findings.warning(
                &hook.source.hook.span,
                message,
                format!(
                    "Run {}, or give it a `timeout`.",
                    grok.migrate_command(hook.scope)
                ),
            );
        }
    }
}
