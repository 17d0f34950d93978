//! Finds hooks that Grok does not load, because they are not at a repository's root.

use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::host::grok::repository_root;
use crate::jsonc::Span;
use crate::places::Scope;
use crate::report::sarif::Level;
use crate::tables::grok::TABLE;

pub static RULE: Rule = Rule {
    id: "grok-no-repository",
    stage: Stage::NeverLoaded,
    check,
};

fn check(context: &DoctorContext, findings: &mut Findings) {
    let Some(grok) = context.host(&TABLE) else {
        return;
    };
    let Some(root) = repository_root(&context.project) else {
        let reason = TABLE.gap("not-git-root").reason(&[]);
        for file in &grok.setup.files {
            if file.scope == Scope::Project
                && let Some(hook) = file.document.hooks.first()
            {
                findings.reason(Level::Error, &hook.span, &reason);
            }
        }
        return;
    };
    if root == context.project {
        return;
    }
    let own_folder = context.project.join(TABLE.files.entries).with_file_name("");
    for entry in own_folder.read_dir().into_iter().flatten().flatten() {
        findings.error(
            &Span::at(&entry.path(), 1),
            "Grok loads its own hook files only from the root of the repository.",
            "Move the file there.",
        );
    }
    let of_package = context.sound().find(|hook| {
        hook.scope == Scope::Project && hook.source.hook.span.file.starts_with(&context.project)
    });
    if let Some(hook) = of_package
        && !grok.has_bridge(Scope::Project)
    {
        findings.error(
            &hook.source.place(),
            "Grok loads only the hooks at the root of the repository, and none of this package's.",
            format!("Run {}.", grok.migrate_command(Scope::Project)),
        );
    }
}
