use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::places::Scope;
use crate::tables::grok::TABLE;

pub static RULE: Rule = Rule {
    id: "grok-no-repository",
    stage: Stage::NeverLoaded,
    check,
};

fn check(exam: &DoctorContext, findings: &mut Findings) {
    let Some(grok) = exam.host(&TABLE) else {
        return;
    };

    let root = crate::git::root_of(&exam.project);
    if root == Some(&exam.project) {
        return;
    }
    let own_folder = TABLE
        .entries_file(&exam.project, Scope::Project)
        .with_file_name("");
    let in_package = root
        .and(own_folder.read_dir().ok())
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| crate::json::Span::at(&entry.path(), 1));
    let without_git = grok
        .setup
        .files
        .iter()
        .filter(|file| root.is_none() && file.scope == Scope::Project)
        .filter_map(|file| file.document.hooks.first());
    let of_claude = exam.sound().find(|hook| {
        root.is_some()
            && hook.scope == Scope::Project
            && hook.source.hook.span.file.starts_with(&exam.project)
    });
    for span in in_package
        .chain(without_git.map(|hook| hook.span.clone()))
        .chain(of_claude.map(|hook| hook.source.place()))
    {
        findings.reason(
            crate::report::sarif::Level::Error,
            &span,
            &TABLE.gap("not-git-root").reason(&[]),
        );
    }
}
