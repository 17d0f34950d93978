//! What git would carry to other people.

use crate::env::Env;
use crate::sys::{OrLog, paths};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub fn root_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

/// The folder that a repository's worktrees share.
fn common_folder(root: &Path) -> PathBuf {
    let dot_git = root.join(".git");
    if dot_git.is_dir() {
        return dot_git;
    }
    let pointer = fs::read_to_string(&dot_git).unwrap_or_default();
    let Some(own) = pointer.strip_prefix("gitdir:") else {
        return dot_git;
    };
    let own = paths::absolute(root, own.trim());
    match fs::read_to_string(own.join("commondir")) {
        Ok(common) => paths::absolute(&own, common.trim()),
        Err(_) => own,
    }
}

/// The root of the repository around `folder`, or of the main checkout in a linked worktree.
pub fn main_checkout(folder: &Path) -> Option<PathBuf> {
    let root = root_of(folder)?;
    let common = common_folder(root);
    if common.ends_with(".git") {
        common.parent().map(Path::to_owned)
    } else {
        Some(root.to_owned())
    }
}

/// The same place in the main checkout, for a path in a linked worktree. Else the path itself.
pub fn in_main_checkout(path: &Path) -> PathBuf {
    if let (Some(root), Some(main)) = (root_of(path), main_checkout(path))
        && let Ok(inside) = path.strip_prefix(root)
    {
        return paths::absolute(&main, inside);
    }
    path.to_owned()
}

fn command(root: &Path) -> Command {
    let mut git = Command::new("git");
    // A repository's own configuration can name a program for git to start.
    git.args(["-c", "core.fsmonitor=false"]);
    git.current_dir(root).stdin(Stdio::null());
    git
}

/// Asks git. Where git is missing or refuses the repository, the ignore files decide.
pub fn is_ignored(env: &Env, file: &Path) -> bool {
    let Some(root) = file.parent().and_then(root_of) else {
        return false;
    };
    let answer = command(root)
        .args(["check-ignore", "--quiet", "--"])
        .arg(file)
        .output();
    match answer.map(|answer| answer.status.code()) {
        Ok(Some(0)) => true,
        Ok(Some(1)) => false,
        _ => matches_ignore_files(env, root, file, Case::Exact),
    }
}

/// Like `is_ignored`, but spares the process where nothing suggests a yes.
pub fn looks_ignored(env: &Env, file: &Path) -> bool {
    let Some(root) = file.parent().and_then(root_of) else {
        return false;
    };
    let config = config_text(env, root);
    let may_be_ignored = has_other_rules(env, &config)
        || matches_ignore_files(env, root, file, Case::Exact)
        // Git sets this in every repository on macOS and Windows.
        || config.contains("ignorecase") && matches_ignore_files(env, root, file, Case::Any);
    may_be_ignored && is_ignored(env, file)
}

/// The repository that would commit the file at this real path.
pub fn carrier_of<'a>(env: &Env, file: &'a Path) -> Option<&'a Path> {
    let root = root_of(file.parent()?)?;
    if is_ignored(env, file) {
        None
    } else {
        Some(root)
    }
}

/// Whether the next commit would have this text in the file.
pub fn is_staged(root: &Path, file: &Path, text: &str) -> bool {
    let mut grep = command(root);
    grep.args(["--literal-pathspecs", "grep", "--cached", "--quiet", "-F"]);
    grep.args(["-e", text, "--"]).arg(file);
    grep.output().is_ok_and(|answer| answer.status.success())
}

fn user_folder(env: &Env) -> PathBuf {
    let config = env.path("XDG_CONFIG_HOME");
    config
        .unwrap_or_else(|| env.home().join(".config"))
        .join("git")
}

/// The configuration files that hold in a repository, in lower case.
fn config_text(env: &Env, root: &Path) -> String {
    let files = [
        common_folder(root).join("config"),
        env.home().join(".gitconfig"),
        user_folder(env).join("config"),
        PathBuf::from("/etc/gitconfig"),
    ];
    let bytes: Vec<_> = files.iter().flat_map(fs::read).collect();
    String::from_utf8_lossy(&bytes.concat()).to_ascii_lowercase()
}

/// Whether git may know of ignore rules that are not in the usual files.
fn has_other_rules(env: &Env, config: &str) -> bool {
    let variables = ["GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_COUNT"];
    let settings = ["excludesfile", "[include", "worktreeconfig"];
    variables.iter().any(|name| env.path(name).is_some())
        || settings.iter().any(|setting| config.contains(setting))
}

/// How the letters of an ignore rule match.
#[derive(Clone, Copy, PartialEq)]
enum Case {
    Exact,
    Any,
}

fn matches_ignore_files(env: &Env, root: &Path, file: &Path, case: Case) -> bool {
    let Ok(relative) = file.strip_prefix(root) else {
        return false;
    };
    let mut layers = Vec::new();
    layers.extend(rules(root, &user_folder(env).join("ignore"), file, case));
    layers.extend(rules(
        root,
        &common_folder(root).join("info/exclude"),
        file,
        case,
    ));
    let mut path = root.to_owned();
    for part in relative {
        layers.extend(rules(&path, &path.join(".gitignore"), file, case));
        path.push(part);
        let is_folder = path != file;
        let strongest = layers
            .iter()
            .rev()
            .map(|layer| layer.matched(&path, is_folder))
            .find(|verdict| !verdict.is_none());
        if strongest.is_some_and(|verdict| verdict.is_ignore()) {
            return true;
        }
    }
    false
}

/// Compiling a long ignore file costs more than a migration, so only rules that may concern `file`
/// are compiled.
fn rules(folder: &Path, list: &Path, file: &Path, case: Case) -> Option<Gitignore> {
    let bytes = fs::read(list).ok()?;
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    let path = file.to_string_lossy().to_ascii_lowercase();
    let mut rules = text
        .lines()
        .filter(|rule| could_match(rule, &path))
        .peekable();
    rules.peek()?;
    let mut builder = GitignoreBuilder::new(folder);
    builder.case_insensitive(case == Case::Any).ok()?;
    for rule in rules {
        builder.add_line(None, rule).or_log("read an ignore rule");
    }
    builder.build().ok()
}

/// `path` is in lower case.
fn could_match(rule: &str, path: &str) -> bool {
    if rule.is_empty() || rule.starts_with('#') {
        return false;
    }
    let rule = rule.trim_end().trim_start_matches('!').to_ascii_lowercase();
    let plain_start = rule.split(['[', '\\']).next().unwrap_or_default();
    plain_start
        .split(['*', '?', '/'])
        .all(|piece| path.contains(piece))
}
