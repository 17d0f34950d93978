//! Claude's calls for the changes in a patch or in a batch of edits.

use crate::claude::ToolCall;
use crate::json::{Lazy, LazyObject};
use crate::limits;
use anyhow::{Result, ensure};
use std::fs::File;
use std::io::Read;
use std::path::Path;

/// The Claude tools that one action amounts to. A hook sees the first that it matches.
pub type Views = Vec<ToolCall>;

pub fn edit(path: &Path, old: &str, new: &str) -> Views {
    vec![edit_call(path, old, Lazy::of(new))]
}

/// A tool for edits that writes a whole file meets the hooks of both.
pub fn write(path: &Path, content: &str) -> Views {
    let content = Lazy::of(content);
    let write = call("Write", path, [("content", content.clone())]);
    vec![write, edit_call(path, "", content)]
}

fn edit_call(path: &Path, old: &str, new: Lazy) -> ToolCall {
    let fields = [
        ("old_string", Lazy::of(old)),
        ("new_string", new),
        ("replace_all", Lazy::of(false)),
    ];
    call("Edit", path, fields)
}

fn call<const N: usize>(tool: &str, path: &Path, fields: [(&str, Lazy); N]) -> ToolCall {
    let mut input = LazyObject::from([("file_path".to_owned(), Lazy::of(path.to_string_lossy()))]);
    for (key, field) in fields {
        input.insert(key.to_owned(), field);
    }
    ToolCall::new(tool, input)
}

pub fn check_count(count: usize) -> Result<()> {
    ensure!(
        (1..=limits::TARGETS_PER_CALL).contains(&count),
        "This call makes {count} changes, and its guard can judge from 1 to {}. Send that many at a time.",
        limits::TARGETS_PER_CALL
    );
    Ok(())
}

/// The bytes of a regular file, up to the size of a payload.
pub fn read(path: &Path) -> Option<Vec<u8>> {
    if !path.is_file() {
        return None;
    }
    let mut bytes = Vec::new();
    let mut file = File::open(path).ok()?.take(limits::PAYLOAD_BYTES as u64);
    file.read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

pub fn read_lossy(path: &Path) -> Option<String> {
    Some(String::from_utf8_lossy(&read(path)?).into_owned())
}
