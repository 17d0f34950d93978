//! The files, folders or URLs that one call touches. A hook runs once for each.

use super::urls;
use crate::env::Env;
use crate::host::gemini::decode::wire::ToolRequest;
use crate::host::gemini::paths::{self, Workspace};
use crate::json::{Fields, LazyObject};
use crate::limits;
use crate::sys::paths::{absolute, real};
use anyhow::{Result, ensure};
use serde_json::Value;
use std::path::{Path, PathBuf};

pub enum Target {
    /// What the call's own fields say.
    AsGiven,
    /// Claude's field, with the value that takes the place of the call's own.
    Field(&'static str, String),
}

/// An error says why the targets cannot be known, and what to do about it.
pub fn before(request: &ToolRequest, workspace: &mut Workspace) -> Result<Vec<Target>> {
    let input = &request.input;
    let typed = input.text("file_path");
    let targets = match request.name {
        "read_file" | "write_file" => {
            workspace.ensure_one_base(typed)?;
            vec![Target::AsGiven]
        }
        "replace" => files(&edited_files(input, workspace)?),
        "read_many_files" => {
            let include: Vec<_> = input.texts("include").collect();
            let exclude: Vec<_> = input.texts("exclude").collect();
            files(&paths::expand(workspace, &include, &exclude)?)
        }
        "glob" | "grep_search" | "search_file_content" if input.text("dir_path").is_empty() => {
            let mut targets = vec![Target::AsGiven];
            for folder in workspace.added_folders() {
                targets.push(Target::Field("path", folder.to_string_lossy().into_owned()));
            }
            targets
        }
        _ => in_input(workspace.env, request),
    };
    within_limit(targets)
}

/// After a call, its result tells what it really touched.
pub fn after(
    request: &ToolRequest,
    response: &Value,
    workspace: &mut Workspace,
) -> Result<Vec<Target>> {
    let display = &response["returnDisplay"];
    let targets = match request.name {
        "write_file" | "replace" => {
            let typed = request.input.text("file_path");
            let expected = paths::locate(request.name, workspace.cwd, typed);
            match display["filePath"].as_str().map(PathBuf::from) {
                Some(written) if real(&written) != real(&expected) => files(&[written]),
                _ => vec![Target::AsGiven],
            }
        }
        "read_many_files" if display["files"].is_array() => {
            let read: Vec<_> = display
                .texts("files")
                .map(|file| absolute(workspace.cwd, file))
                .collect();
            files(&read)
        }
        "read_many_files" => return before(request, workspace),
        _ => in_input(workspace.env, request),
    };
    within_limit(targets)
}

fn in_input(env: &Env, request: &ToolRequest) -> Vec<Target> {
    let mut targets = Vec::new();
    if request.name == "web_fetch" {
        for url in urls::of_call(&request.input) {
            targets.push(Target::Field("url", url.to_owned()));
        }
    } else if request.name == "exit_plan_mode" {
        let plan = paths::plan_file(env, request.input.text("plan_filename"))
            .and_then(|file| read_text(&file));
        targets.push(Target::Field("plan", plan.unwrap_or_default()));
    }
    if targets.is_empty() {
        targets.push(Target::AsGiven);
    }
    targets
}

fn edited_files(input: &LazyObject, workspace: &mut Workspace) -> Result<Vec<PathBuf>> {
    let typed = input.text("file_path");
    workspace.ensure_one_base(typed)?;
    let old = input.text("old_string");
    if old.is_empty() {
        return Ok(vec![paths::locate("replace", workspace.cwd, typed)]);
    }
    let files = paths::edit_targets(workspace, typed)?;
    if let [file] = &files[..] {
        ensure!(
            !may_match_loosely(file, old),
            "`old_string` is not in the file, so Gemini CLI would replace whatever text is close to it. \
             Read the file, and give the exact text."
        );
    }
    Ok(files)
}

fn may_match_loosely(file: &Path, old: &str) -> bool {
    let Some(content) = read_text(file) else {
        return false;
    };
    // Gemini CLI compares without carriage returns.
    !content.is_empty()
        && !content.contains(old)
        && !content
            .replace("\r\n", "\n")
            .contains(&old.replace("\r\n", "\n"))
}

fn read_text(file: &Path) -> Option<String> {
    let about = file.metadata().ok()?;
    if !about.is_file() || about.len() > limits::PAYLOAD_BYTES as u64 {
        return None;
    }
    let bytes = std::fs::read(file).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

fn files(paths: &[PathBuf]) -> Vec<Target> {
    paths
        .iter()
        .map(|path| Target::Field("file_path", path.to_string_lossy().into_owned()))
        .collect()
}

fn within_limit(targets: Vec<Target>) -> Result<Vec<Target>> {
    ensure!(
        targets.len() <= limits::TARGETS_PER_CALL,
        "This call names more than the limit of {} targets for its guard. Name fewer in each call.",
        limits::TARGETS_PER_CALL
    );
    Ok(targets)
}
