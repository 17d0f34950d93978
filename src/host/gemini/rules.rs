//! Where Gemini CLI reads files without a call that names them: in searches, and for `@` in prompts.

use super::paths::{ListedFolders, Workspace};
use super::table::{OWN, TABLE};
use crate::claude::permissions::{LoadedRule, PathRules, Rule};
use crate::claude::{ToolCall, ToolResult};
use crate::compat::{RuleAssessment, Subscription};
use crate::host::{Incoming, search};
use crate::json::Fields;
use crate::sys::paths::{Style, absolute};
use crate::tables::HostTool;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

const FILE_HEADING: &str = "File: ";
const SEPARATOR: &str = "---";

pub fn assess(loaded: &LoadedRule) -> RuleAssessment {
    let mut assessment = RuleAssessment::of(loaded, &TABLE);
    let subscriptions = &mut assessment.subscriptions;
    // A prompt can attach a denied file, and in an editor it is refused in the rule's place.
    if !subscriptions.is_empty() {
        subscriptions.extend([Subscription::new("BeforeAgent", "")]);
    }
    if loaded.parsed.as_ref().is_ok_and(Rule::hides_files) {
        let rows = TABLE.tools.iter().filter(|row| row.claude == "Grep");
        let tools = rows.flat_map(HostTool::names);
        subscriptions.extend(tools.map(|tool| Subscription::new("AfterTool", tool)));
    }
    assessment
}

/// Its three ways to search share no syntax for leaving files out, so the result is filtered.
pub fn filter_search(
    incoming: Incoming,
    call: &ToolCall,
    result: &ToolResult,
    denied: &PathRules,
) -> Option<ToolResult> {
    let folder = search::folder_of(call, &incoming.envelope.cwd);
    // The rules have passed the one file that the call names.
    if folder.is_file() {
        return None;
    }
    let display = &incoming.payload.field("tool_response")["returnDisplay"];
    let mut places: HashMap<&str, BTreeSet<&str>> = HashMap::new();
    for found in display.items("matches") {
        let of_name = places.entry(found.text("filePath")).or_default();
        of_name.insert(found.text("absolutePath"));
    }

    let (summary, listing) = result.text.split_once('\n')?;
    let has_lines = listing.starts_with(SEPARATOR);
    let (mut kept, mut is_hidden, mut has_hidden) = (Vec::new(), false, false);
    for line in listing.split('\n') {
        let name = if has_lines {
            line.strip_prefix(FILE_HEADING)
        } else {
            Some(line)
        };
        if let Some(name) = name {
            is_hidden = match places.get(name) {
                Some(files) => files.iter().any(|it| is_denied(Path::new(it), denied)),
                None => is_denied(&absolute(&folder, name), denied),
            };
            has_hidden |= is_hidden;
        }
        if !is_hidden {
            kept.push(line);
        }
    }
    if !has_hidden {
        return None;
    }

    // The summary counts the hidden matches too.
    let heading = if summary.contains("(results limited") {
        "The first matches, without files that a permission rule denies:"
    } else {
        "The matches, without files that a permission rule denies:"
    };
    let mut filtered = ToolResult::of(format!("{heading}\n{}", kept.join("\n")));
    let files = result.files.iter();
    filtered.files = files
        .filter(|file| !is_denied(Path::new(file), denied))
        .cloned()
        .collect();
    Some(filtered)
}

/// A name that leads to no file was not understood, and could be any.
fn is_denied(file: &Path, denied: &PathRules) -> bool {
    !file.is_file() || denied.rule_for(file).is_some()
}

/// Hooks get the prompt with the files already in it. Each text file has a heading.
pub fn attached_files(incoming: Incoming, prompt: &str) -> Vec<PathBuf> {
    let Some((typed, attached)) = prompt.split_once(OWN.attachments_start) else {
        return Vec::new();
    };
    let mut names = BTreeSet::new();
    for line in attached.lines() {
        if let Some(name) = line.strip_prefix(OWN.attachment_heading) {
            names.insert(name.trim_end_matches(':').to_owned());
        }
    }
    // An image or a PDF has no heading.
    names.extend(typed.split('@').skip(1).map(typed_name));

    let mut listed = ListedFolders::default();
    let mut files = Vec::new();
    for folder in Workspace::new(incoming, &mut listed).folders() {
        files.extend(names.iter().map(|name| absolute(&folder, name)));
    }
    files.retain(|file| file.is_file());
    files
}

/// The path at the start of the text that follows an `@`.
fn typed_name(text: &str) -> String {
    if let Some(quoted) = text.strip_prefix('"') {
        return quoted.split('"').next().unwrap_or_default().to_owned();
    }
    let (mut name, mut letters) = (String::new(), text.chars());
    while let Some(letter) = letters.next() {
        if letter == '\\' && Style::HERE != Style::Windows {
            name.extend(letters.next());
        } else if letter.is_whitespace() || ",;!?()[]{}\"'`".contains(letter) {
            break;
        } else {
            name.push(letter);
        }
    }
    name.trim_end_matches('.').to_owned()
}
