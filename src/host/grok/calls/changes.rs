//! Claude's calls for the changes in a patch or in a batch of edits.

use super::Views;
use crate::claude::ToolCall;
use crate::json::{lazy_object, object};
use crate::limits;
use anyhow::{Result, ensure};
use serde_json::json;
use std::path::Path;

pub fn edit(path: &Path, old: &str, new: &str) -> Views {
    let input = json!({
        "file_path": path.to_string_lossy(),
        "old_string": old,
        "new_string": new,
        "replace_all": false,
    });
    vec![ToolCall::new("Edit", lazy_object(object(input)))]
}

/// A tool for edits that writes a whole file meets the hooks of both.
pub fn write(path: &Path, content: &str) -> Views {
    let input = json!({ "file_path": path.to_string_lossy(), "content": content });
    let mut views = vec![ToolCall::new("Write", lazy_object(object(input)))];
    views.extend(edit(path, "", content));
    views
}

pub fn check_count(count: usize) -> Result<()> {
    ensure!(
        (1..=limits::TARGETS_PER_CALL).contains(&count),
        "This call makes {count} changes, and its guard can judge from 1 to {}. Send that many at a time.",
        limits::TARGETS_PER_CALL
    );
    Ok(())
}
