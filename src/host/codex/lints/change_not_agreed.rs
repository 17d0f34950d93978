//! Finds changes to the project's settings that do not count yet.

use crate::claude::{Scope, Settings, UserSettings};
use crate::compat::{Agreement, Findings, Skips, Stage};
use crate::env::PROGRAM;
use crate::host::{HostContext, Lint, Trust};
use crate::jsonc::Span;

pub static LINT: Lint = Lint {
    id: "codex-change-not-agreed",
    stage: Stage::NeverLoaded,
    check,
};

fn check(codex: &HostContext, findings: &mut Findings) {
    // Where Codex has never run, as in CI, nobody needs to agree.
    if codex.trust == Trust::NotAsked || !codex.has_bridge(Scope::Project) {
        return;
    }
    let (env, project) = (&codex.env, &codex.project);
    let settings = Settings::load(&UserSettings::read(env), Some(project), Scope::Project);
    // Other rules report a file that cannot be read.
    let (Ok(settings), Ok(skips)) = (settings, Skips::read(env, project, Scope::Project)) else {
        return;
    };
    let agreed = Agreement::stored(env, project, codex.table);
    let now = Agreement::of(&settings, &skips, codex.table);
    let changes = agreed.changes(&now);
    if changes.is_empty() {
        return;
    }
    let file = match settings.of_project.first() {
        Some(layer) => layer.document.path.clone(),
        None => codex.host.entries_file(codex.target(Scope::Project)),
    };
    findings.error(
        &Span::at(&file, 1),
        format!(
            "Changes to hooks or settings ({}) do not count in Codex until you agree to them.",
            changes.len()
        ),
        format!("Run `{PROGRAM} trust`, which lists them."),
    );
}
