use crate::doctor::{Exam, Findings, Rule, Stage};

pub static RULE: Rule = Rule { id: "script-missing", stage: Stage::Ignored, check };

fn check(exam: &Exam, findings: &mut Findings) {
    for (span, program) in exam.programs() {
        for file in program.files.iter().filter(|file| file.is_certain && !file.path.exists()) {
            findings.error(
                span,
                format!("The script {} does not exist.", exam.shown(&file.path)),
                "Restore it, or correct the path.",
            );
        }
    }
}
