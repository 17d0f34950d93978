use crate::doctor::source_text::{Code, Pattern};
use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::tables::grok::TABLE;

pub static RULE: Rule = Rule {
    id: "grok-cuts-hook-short",
    stage: Stage::Ignored,
    check,
};

static SLOW: Pattern = Pattern::new(
    r"(?m)(^|[;&|(]) *(sleep ([5-9]|\d\d)|(npm|pnpm|yarn) (test|run|install|ci)|npx|uvx|pytest|tsc|mypy|cargo (test|build|check|clippy)|go (test|build)|make|mvn|gradle|docker)|sleep\(([5-9]|\d\d)",
);

fn check(exam: &DoctorContext, findings: &mut Findings) {
    let Some(grok) = exam.host(&TABLE) else {
        return;
    };

    for hook in grok
        .unbridged(exam)
        .filter(|hook| !grok.has_bridge(hook.scope) && hook.source.hook.handler.timeout_s.is_none())
    {
        let given = TABLE.timeout_of(&hook.source.listed);
        let is_slow = || {
            Code::all_of(&hook.source.hook.span, &hook.program)
                .iter()
                .any(|code| SLOW.is_in(&code.text))
        };
        if given.as_secs() == TABLE.default_timeout_s && is_slow() {
            let message = format!(
                "This hook looks slow. Grok runs it itself, gives it {} seconds, and then lets the call through.",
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
