//! Finds hooks that Grok does not load, because they are not at a repository's root.

use crate::claude::Scope;
use crate::compat::{Findings, Level, Stage};
use crate::host::grok::files::repository_root;
use crate::host::grok::table::{NOT_GIT_ROOT, TABLE};
use crate::host::{HostContext, Lint};
use crate::jsonc::Span;

pub static LINT: Lint = Lint {
    id: "grok-no-repository",
    stage: Stage::NeverLoaded,
    check,
};

fn check(grok: &HostContext, findings: &mut Findings) {
    let Some(root) = repository_root(&grok.env, &grok.project) else {
        let reason = NOT_GIT_ROOT.reason(&[]);
        for file in &grok.setup.files {
            if file.scope == Scope::Project
                && let Some(hook) = file.document.hooks.first()
            {
                findings.reason(Level::Error, &hook.span, &reason);
            }
        }
        return;
    };
    if root == grok.project {
        return;
    }
    let own_folder = grok.project.join(TABLE.files.entries).with_file_name("");
    for entry in own_folder.read_dir().into_iter().flatten().flatten() {
        findings.error(
            &Span::at(&entry.path(), 1),
            "Grok loads its own hook files only from the root of the repository.",
            "Move the file there.",
        );
    }
    let of_package = grok.sound().find(|hook| {
        hook.scope == Scope::Project && hook.loaded.hook.span.file.starts_with(&grok.project)
    });
    if let Some(hook) = of_package
        && !grok.has_bridge(Scope::Project)
    {
        findings.error(
            &hook.loaded.place(),
            "Grok loads only the hooks at the root of the repository, and none of this package's.",
            format!("Run {}.", grok.migrate_command(Scope::Project)),
        );
    }
}
