//! Tells text that hooks gave from text that the user typed.
//!
//! Gemini CLI hands both back as a prompt, with no mark that could not be typed. So the entries of
//! both scopes note a digest of what they give, in a file that they share.

use crate::env::Env;
use crate::json::parse_wire;
use crate::sys::{self, OrLog};
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

const REMEMBERED_TEXTS: usize = 64;
const OPENING_TAG: &str = "<hook_context>";
const CLOSING_TAG: &str = "</hook_context>";

pub struct HookTexts {
    file: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct Note {
    serial: u64,
    length: usize,
    digest: String,
}

impl Note {
    fn is_of(&self, text: &str) -> bool {
        text.len() == self.length && sys::digest(text) == self.digest
    }

    /// The rest of `text`, if its first or last lines are the noted text.
    fn strip_from<'a>(&self, text: &'a str) -> Option<&'a str> {
        if self.is_of(text) {
            return Some("");
        }
        if let Some((start, rest)) = text.split_at_checked(self.length)
            && let Some(rest) = rest.strip_prefix('\n')
            && self.is_of(start)
        {
            return Some(rest);
        }
        let (rest, end) = text.split_at_checked(text.len().checked_sub(self.length)?)?;
        let rest = rest.strip_suffix('\n')?;
        self.is_of(end).then_some(rest)
    }
}

impl HookTexts {
    /// Kept by project, because a transcript's lines do not name their session.
    fn start_contexts(env: &Env, project: &Path) -> Self {
        Self::named(env, &format!("start contexts\0{}", project.display()))
    }

    pub fn stop_reasons(env: &Env, session_id: &str) -> Self {
        Self::named(env, &format!("stop reasons\0{session_id}"))
    }

    /// The file stands among the sessions, so that it expires as they do.
    fn named(env: &Env, name: &str) -> Self {
        let folder = env.state_folder().join("sessions");
        Self {
            file: folder.join(sys::digest(name)).join("hook-texts"),
        }
    }

    /// A text that cannot be noted later counts as typed, so guards see more and never less.
    pub fn note(&self, text: &str) {
        self.append(text).or_log("note a hook's text");
    }

    fn append(&self, text: &str) -> io::Result<()> {
        let mut file = sys::open_private(&self.file, File::options().read(true).write(true))?;
        file.lock()?;
        let mut notes = read_notes(&file);
        notes.push(Note {
            serial: notes.last().map_or(0, |note| note.serial) + 1,
            length: text.len(),
            digest: sys::digest(text),
        });
        notes.drain(..notes.len().saturating_sub(REMEMBERED_TEXTS));
        let bytes = serde_json::to_vec(&notes)?;
        file.rewind()?;
        file.write_all(&bytes)?;
        file.set_len(bytes.len() as u64)
    }

    fn notes(&self) -> Vec<Note> {
        let Ok(file) = File::open(&self.file) else {
            return Vec::new();
        };
        file.lock_shared().or_log("lock the hooks' texts");
        read_notes(&file)
    }

    /// Whether `text` is made only of texts noted after the serial number `seen`, which then moves on.
    pub fn take_whole(&self, text: &str, seen: &mut u64) -> bool {
        let mut notes = self.notes();
        let latest = notes.last().map_or(0, |note| note.serial);
        notes.retain(|note| note.serial > *seen);
        *seen = latest;
        !text.is_empty() && without_noted(text, &notes).is_empty()
    }
}

fn read_notes(mut file: &File) -> Vec<Note> {
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).or_log("read the hooks' texts");
    parse_wire(&bytes).unwrap_or_default()
}

/// Gemini CLI joins the texts of several hooks with line breaks.
fn without_noted<'a>(mut text: &'a str, notes: &[Note]) -> &'a str {
    for _ in 0..notes.len() {
        let rests = notes.iter().filter_map(|note| note.strip_from(text));
        match rests.min_by_key(|rest| rest.len()) {
            Some(rest) => text = rest,
            None => break,
        }
    }
    text
}

/// Notes the context as Gemini CLI will write it.
pub fn note_start_context(env: &Env, project: &Path, context: &str) {
    let escaped = context.replace('<', "&lt;").replace('>', "&gt;");
    HookTexts::start_contexts(env, project).note(&escaped);
}

/// The content of a block of context that opens `text`, and what follows the block.
pub fn context_block(text: &str) -> Option<(&str, &str)> {
    text.strip_prefix(OPENING_TAG)?.split_once(CLOSING_TAG)
}

/// A prompt, parted from the context of the session's start.
pub struct SplitPrompt<'a> {
    pub context: Option<&'a str>,
    pub prompt: String,
}

/// With `-p`, the context stands in front of the prompt. What no entry of ours gave stays there.
pub fn split_start_context<'a>(env: &Env, project: &Path, text: &'a str) -> SplitPrompt<'a> {
    if let Some((context, rest)) = context_block(text) {
        let unknown = without_noted(context, &HookTexts::start_contexts(env, project).notes());
        if unknown.len() < context.len() {
            let prompt = if unknown.is_empty() {
                rest.strip_prefix("\n\n").unwrap_or(rest).to_owned()
            } else {
                format!("{OPENING_TAG}{unknown}{CLOSING_TAG}{rest}")
            };
            return SplitPrompt {
                context: Some(context),
                prompt,
            };
        }
    }
    SplitPrompt {
        context: None,
        prompt: text.to_owned(),
    }
}
