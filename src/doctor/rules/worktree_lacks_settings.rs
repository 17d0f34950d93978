//! Finds hook files of the main checkout that git ignores, and so never brought to this worktree.

use crate::claude::{Scope, Settings};
use crate::compat::{Findings, Stage};
use crate::doctor::{DoctorContext, Rule};
use crate::host::entries::{self, Mode};
use crate::host::{self, Host, HostFile};
use crate::jsonc::Document;
use crate::sys::{OrLog, git};
use crate::tables::CLAUDE;
use std::path::Path;

pub static RULE: Rule = Rule {
    id: "worktree-lacks-settings",
    stage: Stage::NeverLoaded,
    check,
};

fn check(context: &DoctorContext, findings: &mut Findings) {
    let (env, project) = (&context.env, &context.project);
    let (Some(root), Some(main)) = (git::root_of(project), git::main_checkout(project)) else {
        return;
    };
    if root == main {
        return;
    }
    let twin = main.join(project.strip_prefix(root).unwrap_or(Path::new("")));
    let mut files = Vec::new();
    let shared = Document::read(&Settings::main_file(env, &twin, Scope::Project));
    if let Some(document) = shared.or_log("read the main checkout's settings").flatten() {
        files.push((CLAUDE.title, document));
    }
    for host in host::ALL {
        for file in host.setup(env, &twin).files {
            if file.scope == Scope::Project && !file.is_claudes && !is_spare(context, *host, &file)
            {
                files.push((host.table().title, file.document));
            }
        }
    }
    for (host, document) in files {
        if let Ok(relative) = document.path.strip_prefix(&main)
            && !document.hooks.is_empty()
            && !root.join(relative).exists()
            && git::is_ignored(env, &document.path)
        {
            findings.warning(
                &document.span_of("hooks"),
                format!(
                    "Git ignores this file of the main checkout, so this worktree lacks it, \
                     and {host} runs none of its hooks here."
                ),
                "Copy it into the worktree, or commit it.",
            );
        }
    }
}

/// Whether the file only starts the bridge, which another file of the worktree does too.
fn is_spare(context: &DoctorContext, host: &dyn Host, file: &HostFile) -> bool {
    let mut hooks = file.document.hooks.iter();
    let mut hosts = context.hosts.iter();
    hooks.all(|hook| entries::mode_of(&hook.handler) == Some(Mode::Bridge))
        && hosts.any(|it| it.table.id == host.table().id && it.has_bridge(Scope::Project))
}
