//! Hooks in the front matter of skills, commands and agents. They run while their owner is active.

use super::loaded_hook::hooks_in;
use super::{HookEvent, LoadedHook, Origin, Plugin};
use crate::json::Fields;
use crate::jsonc::{Document, read_bytes};
use crate::sys::OrLog;
use crate::sys::paths::{self, Style};
use crate::tables::{CLAUDE, Event, claude as gaps};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::borrow::Cow;
use std::path::{Path, PathBuf};

const FENCE: &str = "---";
const SKILL_FILE: &str = "SKILL.md";
const DEEPEST_FOLDER: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum OwnerKind {
    /// Also a slash command, which Claude Code treats as a skill.
    Skill,
    Agent,
}

impl OwnerKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Skill => "skill",
            Self::Agent => "agent",
        }
    }
}

/// The skill or agent that has a hook in its front matter.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Owner {
    pub kind: OwnerKind,
    pub name: String,
    /// The last two parts of its file's path, which any way of naming the file ends in.
    pub path_ending: String,
}

impl Owner {
    /// Whether the user invokes this skill here, or the model loads it.
    pub fn is_started_by(&self, event: &HookEvent) -> bool {
        if event.kind == Event::UserPromptSubmit {
            let words = event.prompt_text().split_whitespace();
            let mut commands = words.filter_map(|word| word.strip_prefix('/'));
            return commands.any(|command| self.is_called(command));
        }
        event.kind == Event::PreToolUse
            && event.views.iter().any(|call| match call.name.as_str() {
                "Skill" => self.is_called(call.input.text("skill")),
                "Read" => Path::new(&*comparable(call.input.text("file_path")))
                    .ends_with(&*comparable(&self.path_ending)),
                "Bash" => {
                    comparable(call.input.text("command")).contains(&*comparable(&self.path_ending))
                }
                _ => false,
            })
    }

    /// A plugin or a folder may stand before the name, as in `team:deploy`.
    fn is_called(&self, word: &str) -> bool {
        word.rsplit(':').next() == Some(&self.name)
    }
}

/// With the system's spellings of a path made alike.
fn comparable(text: &str) -> Cow<'_, str> {
    if !Style::HERE.ignores_case() {
        return text.into();
    }
    Style::HERE.folded(&paths::slashed(Path::new(text))).into()
}

/// `root` is a `.claude` folder, or the folder of `plugin`.
pub(super) fn hooks_under(root: &Path, origin: Origin, plugin: Option<&Plugin>) -> Vec<LoadedHook> {
    let mut hooks = Vec::new();
    for folder in CLAUDE.files.front_matter {
        let kind = if *folder == CLAUDE.files.agents {
            OwnerKind::Agent
        } else {
            OwnerKind::Skill
        };
        // Claude Code ignores the hooks of a plugin's agents.
        if kind == OwnerKind::Agent && plugin.is_some() {
            continue;
        }
        for file in markdown_files(&root.join(folder)) {
            if *folder != CLAUDE.files.skills || file.ends_with(SKILL_FILE) {
                hooks.extend(hooks_of(&file, kind, origin, plugin).unwrap_or_default());
            }
        }
    }
    hooks
}

/// Passes over plugins, whose skills count only while they are on.
fn markdown_files(folder: &Path) -> Vec<PathBuf> {
    if !folder.is_dir() {
        return Vec::new();
    }
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.standard_filters(false)
        .follow_links(true)
        .max_depth(Some(DEEPEST_FOLDER))
        .filter_entry(|entry| !is_in_plugins_skills(entry.path()));
    let paths = walk.build().flatten().map(ignore::DirEntry::into_path);
    let mut files: Vec<_> = paths
        .filter(|path| path.extension() == Some("md".as_ref()) && path.is_file())
        .collect();
    files.sort();
    files
}

fn is_in_plugins_skills(path: &Path) -> bool {
    path.ends_with(CLAUDE.files.skills)
        && path.with_file_name(CLAUDE.files.plugin_manifest).exists()
}

fn hooks_of(
    file: &Path,
    kind: OwnerKind,
    origin: Origin,
    plugin: Option<&Plugin>,
) -> Option<Vec<LoadedHook>> {
    let bytes = read_bytes(file).or_log("read a skill or agent")??;
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    let lines = front_matter(&text)?;
    let start = key_line(&lines, "hooks")?;
    let declared = value_at(&lines, start, "hooks");
    if declared.as_ref().is_some_and(Value::is_null) {
        return None;
    }
    // Text in place of the events gives one malformed hook to report.
    let events = declared.clone().unwrap_or_else(|| "".into());
    let as_json = json!({ "hooks": events }).to_string().into_bytes();
    let mut document = Document::parse(file, as_json).or_log("list a front matter's hooks")?;
    set_lines(&mut document, &lines, start);

    let owner = owner_of(file, kind, &lines);
    let mut hooks = hooks_in(&document, origin, plugin);
    for loaded in &mut hooks {
        loaded.hook.owner = Some(owner.clone());
        if declared.is_none() {
            let cause = ("cause", "the front matter is not valid YAML");
            loaded.dead_reason = Some(gaps::MALFORMED.reason(&[cause]));
        }
    }
    Some(hooks)
}

/// The lines between the fences.
fn front_matter(text: &str) -> Option<Vec<&str>> {
    let mut lines = text.lines();
    if lines.next()?.trim_end() != FENCE {
        return None;
    }
    Some(lines.take_while(|line| line.trim_end() != FENCE).collect())
}

fn key_line(lines: &[&str], key: &str) -> Option<usize> {
    lines.iter().position(|line| {
        let (name, _) = line.split_once(':').unwrap_or_default();
        name.trim_end().trim_matches(['"', '\'']) == key
    })
}

/// Claude Code forgives faults under other keys, such as a colon in a description.
fn value_at(lines: &[&str], start: usize, key: &str) -> Option<Value> {
    let nested = lines[start + 1..]
        .iter()
        .take_while(|line| !line.starts_with(char::is_alphabetic));
    let block = &lines[start..=start + nested.count()];
    for candidate in [lines, block] {
        // The error is not logged, because it quotes the text.
        if let Ok(root) = serde_saphyr::from_str::<Value>(&(candidate.join("\n") + "\n")) {
            return root.get(key).cloned();
        }
    }
    None
}

fn owner_of(file: &Path, kind: OwnerKind, lines: &[&str]) -> Owner {
    let folder = file.parent().and_then(Path::file_name).unwrap_or_default();
    let by_path = if file.ends_with(SKILL_FILE) {
        folder
    } else {
        file.file_stem().unwrap_or_default()
    };
    let declared = key_line(lines, "name").and_then(|start| value_at(lines, start, "name"));
    let name = match declared {
        Some(Value::String(name)) => name,
        _ => by_path.to_string_lossy().into_owned(),
    };
    let ending = Path::new(folder).join(file.file_name().unwrap_or_default());
    Owner {
        kind,
        name,
        path_ending: paths::slashed(&ending).into_owned(),
    }
}

/// The hooks are in the file's order, so each has the next line that gives a handler's action.
fn set_lines(document: &mut Document, lines: &[&str], start: usize) {
    const LINES_BEFORE: usize = 2;
    let mut index = start;
    for hook in &mut document.hooks {
        let rest = lines.get(index + 1..).unwrap_or_default();
        if let Some(offset) = rest.iter().position(|line| gives_action(line)) {
            index += offset + 1;
        }
        let line = index + LINES_BEFORE;
        (hook.span.line, hook.span.column) = (line, 1);
        (hook.event_line, hook.matcher_line, hook.timeout_line) = (line, line, line);
    }
}

fn gives_action(line: &str) -> bool {
    ["command:", "url:", "prompt:"]
        .iter()
        .any(|key| line.contains(key))
}
