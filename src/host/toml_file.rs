//! The hosts' TOML files. No error quotes one, since it may hold a key.

use crate::jsonc::{Unreadable, read_bytes};
use crate::sys::{self, OrLog};
use anyhow::{Result, anyhow};
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::path::Path;

/// `None` if there is no such file.
pub(super) fn read_text(path: &Path) -> Result<Option<String>, Unreadable> {
    let text = read_bytes(path)?.map(String::from_utf8).transpose();
    text.map_err(|_| Unreadable::new(path, 1, "not valid UTF-8; save the file as UTF-8"))
}

pub(super) fn parse<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T, Unreadable> {
    toml::from_str(text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let line = text.get(..offset).unwrap_or_default().matches('\n').count() + 1;
        Unreadable::new(path, line, "not valid TOML")
    })
}

/// An empty table if the file is absent.
pub(super) fn read<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let text = read_text(path)?.unwrap_or_default();
    parse(path, &text).map_err(|_| anyhow!("{} is not valid TOML", path.display()))
}

/// For a file whose damage is not ours to report.
pub(super) fn value_of(path: &Path) -> Value {
    read(path).or_log("read a TOML file").unwrap_or_default()
}

pub(super) fn write(path: &Path, value: &Value) -> Result<()> {
    let text = toml::to_string(value)?;
    Ok(sys::write_private(path, text.as_bytes())?)
}
