//! Stable names for bytes. They are part of the stored formats.

use std::path::Path;

pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(bytes.as_ref()))
}

pub fn digest_path(path: &Path) -> String {
    digest(path.as_os_str().as_encoded_bytes())
}
