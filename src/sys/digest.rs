//! Stable names for bytes. They are part of the stored formats.

use super::paths::{self, Style};
use std::path::Path;

pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(bytes.as_ref()))
}

pub fn digest_path(path: &Path) -> String {
    // A host may name the folder in another case, or by its short name.
    if Style::HERE == Style::Windows {
        return digest(Style::HERE.key(&paths::real(path)));
    }
    digest(path.as_os_str().as_encoded_bytes())
}
