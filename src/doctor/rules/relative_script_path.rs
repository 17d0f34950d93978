use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::tables::{CLAUDE, Event};

pub static RULE: Rule = Rule {
    id: "relative-script-path",
    stage: Stage::Ignored,
    check,
};

fn check(exam: &DoctorContext, findings: &mut Findings) {
    // At a session's start the working directory is still the project.
    for hook in exam
        .sound()
        .filter(|hook| !hook.is(Event::SessionStart) && !hook.is(Event::Setup))
    {
        for file in hook
            .program
            .files
            .iter()
            .filter(|file| file.is_certain && !file.written.starts_with(['/', '$', '~']))
        {
            let quote = if hook
                .source
                .hook
                .command()
                .is_some_and(|command| command.args.is_some())
            {
                ""
            } else {
                "\""
            };
            let help = format!(
                "Write {quote}${{{}}}/{}{quote}.",
                CLAUDE.variables.project,
                file.written.trim_start_matches("./")
            );
            findings.warning(
                &hook.source.hook.span,
                format!(
                    "Once the model runs `cd`, Claude Code no longer finds `{}`.",
                    file.written
                ),
                help,
            );
        }
    }
}
