use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::report::sarif::Level;

pub static RULE: Rule = Rule {
    id: "plugin-not-installed",
    stage: Stage::NeverLoaded,
    check,
};

fn check(exam: &DoctorContext, findings: &mut Findings) {
    let enabling = exam
        .settings
        .layers()
        .rfind(|layer| layer.document.root["enabledPlugins"].is_object());
    for (problem, layer) in exam
        .plugin_problems
        .iter()
        .zip(enabling.into_iter().cycle())
    {
        findings.reason(
            Level::Note,
            &layer.document.span_of("enabledPlugins"),
            problem,
        );
    }
}
