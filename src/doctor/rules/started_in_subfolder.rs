//! Finds hooks that a session does not load, because it starts below the project's folder.

use crate::claude::{Scope, Settings};
use crate::compat::{Findings, Stage};
use crate::doctor::{DoctorContext, Rule};
use crate::jsonc::Document;
use crate::tables::CLAUDE;

pub static RULE: Rule = Rule {
    id: "started-in-subfolder",
    stage: Stage::NeverLoaded,
    check,
};

fn check(context: &DoctorContext, findings: &mut Findings) {
    if context.start == context.project {
        return;
    }
    let loaded = Settings::project_files(&context.env, &context.start);
    for layer in context.settings.layers_of(Scope::Project) {
        if loaded.iter().all(|(path, _)| *path != layer.document.path) {
            report(context, CLAUDE.title, &layer.document, findings);
        }
    }
    for host in &context.hosts {
        for file in &host.setup.files {
            if host.table.files.only_in_start_folder && file.scope == Scope::Project {
                report(context, host.table.title, &file.document, findings);
            }
        }
    }
}

fn report(context: &DoctorContext, host: &str, document: &Document, findings: &mut Findings) {
    let key = match document.hooks.first() {
        Some(_) => "hooks",
        None if document.root["enabledPlugins"].is_object() => "enabledPlugins",
        None => return,
    };
    let folder = context.shown(&context.start);
    findings.warning(
        &document.span_of(key),
        format!("Started in {folder}, {host} does not load this file."),
        "Start it in the project's own folder.",
    );
}
