use crate::doctor::{Exam, Findings, Rule, Stage};
use crate::{platform, shell};

pub static RULE: Rule = Rule { id: "script-not-executable", stage: Stage::Ignored, check };

fn check(exam: &Exam, findings: &mut Findings) {
    for (span, program) in exam.programs().filter(|(_, program)| !program.line.contains("chmod")) {
        for file in program
            .files
            .iter()
            .filter(|file| file.is_started && file.text.is_some() && !platform::is_executable(&file.path))
        {
            let path = exam.shown(&file.path);
            findings.error(
                span,
                format!("{path} is not executable, so the hook fails to start."),
                format!("Run: chmod +x {}", shell::quote(&path)),
            );
        }
    }
}
