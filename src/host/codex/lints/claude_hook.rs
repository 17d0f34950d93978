//! Finds hooks in Codex's own files that expect what only Claude Code gives.

use crate::compat::{Findings, Stage};
use crate::host::codex::Codex;
use crate::host::codex::calls::{PATCH, SHELL};
use crate::host::{Config, HostContext, Lint, OwnHook};
use crate::tables::CLAUDE;

pub static LINT: Lint = Lint {
    id: "codex-claude-hook",
    stage: Stage::Ignored,
    check,
};

fn check(codex: &HostContext, findings: &mut Findings) {
    for own in &codex.own {
        if let Some(problem) = problem(own) {
            findings.warning(
                &own.raw.span,
                format!("This hook looks written for Claude Code, but {problem}."),
                "Keep it in .claude/settings.json, and run `hookmigrate --to codex`.",
            );
        }
    }
}

fn problem(own: &OwnHook) -> Option<&'static str> {
    let (raw, project) = (&own.raw, CLAUDE.variables.project);
    let is_about_tools = Codex.table().is_tool_event(&raw.event);
    let is_about_patches = is_about_tools
        && Codex.matches(raw.matcher(), &raw.event, PATCH)
        && !Codex.matches(raw.matcher(), &raw.event, SHELL);
    if raw.command().contains(project) && !raw.command().contains(&format!("{project}:-")) {
        Some("Codex does not set `CLAUDE_PROJECT_DIR`")
    } else if is_about_patches
        && own.program.mentions("file_path")
        && !own.program.mentions("File:")
    {
        Some("Codex sends it the text of a patch, and no `file_path`")
    } else if is_about_tools && raw.matcher().split('|').all(is_a_read) {
        Some("Codex reads through the shell, so it never fires")
    } else if ["if", "args"]
        .iter()
        .any(|key| raw.handler.get(key).is_some())
    {
        Some("Codex ignores `if` and `args`")
    } else {
        None
    }
}

fn is_a_read(tool: &str) -> bool {
    tool == "Read" || CLAUDE.permissions.search_tools.contains(&tool)
}
