//! Finds hooks in a file, or under a key, where Claude Code does not look.

use crate::compat::{Findings, Stage};
use crate::doctor::{DoctorContext, Rule};
use crate::jsonc::Document;
use crate::sys::OrLog;
use crate::tables::{CLAUDE, Event};
use std::path::Path;

pub static RULE: Rule = Rule {
    id: "claude-misplaced-hooks",
    stage: Stage::NeverLoaded,
    check,
};

fn check(context: &DoctorContext, findings: &mut Findings) {
    check_folder(context, &context.env.claude_home(), findings);
    check_folder(
        context,
        &context.project.join(CLAUDE.files.folder),
        findings,
    );
    for layer in context.settings.layers() {
        if let Some(event) = event_at_top_level(&layer.document) {
            findings.error(
                &layer.document.span_of(event),
                format!("Claude Code ignores `{event}` at the top level of the file."),
                r#"Move it inside "hooks": {…}."#,
            );
        }
    }
}

fn check_folder(context: &DoctorContext, folder: &Path, findings: &mut Findings) {
    // A plugin's source keeps its hooks in such a file.
    let mut near = folder.ancestors().take(2);
    if near.any(|it| it.join(CLAUDE.files.plugin_manifest).exists()) {
        return;
    }
    for name in CLAUDE.files.misplaced {
        let read = Document::read(&folder.join(name));
        let Some(document) = read.or_log("read a misplaced file").flatten() else {
            continue;
        };
        let key = match event_at_top_level(&document) {
            Some(event) => event,
            None if has_unloaded_hook(context, &document) => "hooks",
            None => continue,
        };
        let settings = context.shown(&folder.join(CLAUDE.files.shared));
        findings.error(
            &document.span_of(key),
            "Claude Code never reads this file, so these hooks do not run.",
            format!(r#"Move them under "hooks" in {settings}."#),
        );
    }
}

fn event_at_top_level(document: &Document) -> Option<&'static str> {
    let mut names = Event::all().map(Event::name);
    names.find(|name| document.root[*name][0].is_object())
}

/// A file whose hooks are all in the settings too is only their template.
fn has_unloaded_hook(context: &DoctorContext, document: &Document) -> bool {
    document.hooks.iter().any(|hook| {
        let mut loaded = context.hooks.iter().map(|it| &it.loaded.raw);
        !loaded.any(|raw| raw.event == hook.event && raw.command() == hook.command())
    })
}
