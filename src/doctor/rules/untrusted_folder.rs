//! Finds hooks that a host will not run until it trusts the folder.

use crate::claude::Scope;
use crate::compat::{Findings, Level, Stage};
use crate::doctor::{DoctorContext, Rule};
use crate::host::{HostContext, HostFile, Trust};
use crate::jsonc::{RawHook, Span};

pub static RULE: Rule = Rule {
    id: "untrusted-folder",
    stage: Stage::NeverLoaded,
    check,
};

fn check(context: &DoctorContext, findings: &mut Findings) {
    for host in &context.hosts {
        if host.trust == Trust::Trusted {
            continue;
        }
        let Some(hook) = file_that_needs_trust(host).and_then(first_hook) else {
            continue;
        };
        let (level, state) = match host.trust {
            Trust::NotAsked => (
                Level::Note,
                "has not been asked to trust this folder on this machine",
            ),
            _ => (Level::Error, "does not trust this folder"),
        };
        let span = Span::at(&hook.span.file, hook.event_line);
        findings.add(
            level,
            &span,
            format!(
                "{} {state}, and runs these hooks only where it does.",
                host.table.title
            ),
            host.table.trust_step,
        );
    }
}

/// A setting that stands among the events is no hook.
fn first_hook(file: &HostFile) -> Option<&RawHook> {
    let mut hooks = file.document.hooks.iter();
    hooks.find(|hook| hook.handler.is_object())
}

/// One of the host's own hook files, or else a file of Claude Code's that the host loads itself.
fn file_that_needs_trust(host: &HostContext) -> Option<&HostFile> {
    let files = &host.setup.files;
    for file in files.iter().rev() {
        let needs_trust = file.scope == Scope::Project || host.setup.needs_trust_for_user_hooks;
        if needs_trust && !file.is_claudes && first_hook(file).is_some() {
            return Some(file);
        }
    }
    let path = &host.unbridged().next()?.loaded.hook.span.file;
    files
        .iter()
        .find(|file| file.scope == Scope::Project && file.document.path == *path)
}
