//! The files of an administrator's policy.

use super::{Layer, Origin};
use crate::env::Env;
use crate::jsonc::Unreadable;
use crate::tables::CLAUDE;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, Default)]
pub struct Managed {
    /// The main file, then the drop-ins by name. A later one is stronger.
    pub layers: Vec<Layer>,
    /// Claude Code does not start with any of these.
    pub broken: Vec<Unreadable>,
}

impl Managed {
    pub fn main_file(env: &Env) -> PathBuf {
        let folder = env.system_file_for_os(CLAUDE.files.managed_folder);
        folder.unwrap_or_default().join(CLAUDE.files.managed)
    }

    pub fn read(env: &Env) -> Self {
        let mut managed = Self::default();
        let main_file = Self::main_file(env);
        let folder = main_file.with_file_name(CLAUDE.files.managed_drop_ins);
        let mut files = vec![main_file];
        match drop_ins(&folder) {
            Ok(found) => files.extend(found),
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            Err(error) if error.kind() == ErrorKind::NotADirectory => {}
            Err(error) => managed.broken.push(Unreadable::new(&folder, 1, error)),
        }
        for path in files {
            match Layer::read(&path, Origin::Managed) {
                Ok(layer) => managed.layers.extend(layer),
                Err(error) => managed.broken.push(error),
            }
        }
        managed
    }
}

fn drop_ins(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in folder.read_dir()? {
        let entry = entry?;
        let path = entry.path();
        let is_hidden = entry.file_name().to_string_lossy().starts_with('.');
        if !is_hidden && path.extension() == Some("json".as_ref()) && !path.is_dir() {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}
