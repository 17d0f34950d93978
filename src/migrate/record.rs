//! What `undo` cannot work out from the files alone. It lives in the user's data folder, never in
//! git.

use crate::claude::Scope;
use crate::compat::Subscriptions;
use crate::env::Env;
use crate::jsonc::{Document, Editor, Group, Unreadable};
use crate::sys;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

const VERSION: u32 = 1;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    version: u32,
    /// Only files that removing our entries would not restore to the byte.
    files: BTreeMap<String, Replaced>,
    /// Empty folders that were there before us.
    pub folders: BTreeSet<String>,
    /// By host, what this user's personal hooks added to the entries.
    pub personal: BTreeMap<String, Subscriptions>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct Replaced {
    /// A digest of the file as we left it.
    written: String,
    /// In Base64, the file as it was without us.
    original: Option<String>,
    /// Other entries that we removed.
    groups: Vec<Group>,
}

fn key(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

fn is_empty_folder(folder: &Path) -> bool {
    folder
        .read_dir()
        .is_ok_and(|mut entries| entries.next().is_none())
}

impl Record {
    pub fn path(env: &Env, project: &Path, scope: Scope) -> PathBuf {
        let name = match scope {
            Scope::Project => sys::digest_path(project),
            Scope::User => "user".into(),
            Scope::Managed => "managed".into(),
        };
        env.data_folder().join("undo").join(name + ".json")
    }

    pub fn read(env: &Env, project: &Path, scope: Scope) -> Result<Self, Unreadable> {
        let path = Self::path(env, project, scope);
        let Ok(bytes) = std::fs::read(&path) else {
            return Ok(Self::default());
        };
        let record: Self = serde_json::from_slice(&bytes)
            // Serde's message would quote a settings file's former text.
            .map_err(|error| Unreadable::new(&path, error.line(), "the undo record is damaged"))?;
        if record.version > VERSION {
            Err(Unreadable::new(
                &path,
                1,
                "written by a later hookmigrate; upgrade it",
            ))
        } else {
            Ok(record)
        }
    }

    /// `None` when there is nothing to remember.
    pub fn bytes(mut self) -> Option<Vec<u8>> {
        self.version = VERSION;
        self.personal
            .retain(|_, subscriptions| !subscriptions.is_empty());
        let is_empty = self.files.is_empty() && self.folders.is_empty() && self.personal.is_empty();
        if is_empty {
            return None;
        }
        Some(serde_json::to_vec(&self).expect("a record is plain data"))
    }

    /// The file without our entries and with what they replaced. `None` if there was no file.
    pub fn restored(
        &self,
        document: &Document,
        ours: &dyn Fn(&Group) -> bool,
    ) -> Result<Option<Vec<u8>>, Unreadable> {
        let known = self.files.get(&key(&document.path));
        let original =
            known.and_then(|known| BASE64_STANDARD.decode(known.original.as_ref()?).ok());
        if known.is_some_and(|known| known.written == sys::digest(&document.bytes)) {
            return Ok(original);
        }
        if !document.hooks.iter().any(|raw| ours(&raw.into()))
            && !self.has_replaced_groups(&document.path)
        {
            return Ok(Some(document.bytes.clone()));
        }
        let editor = Editor::faithful(document);
        editor.set(known.map_or(&[], |known| &known.groups), ours)?;
        let bytes = editor.finish();
        // A file that was there before us stays, even with nothing left in it.
        if bytes.is_none() && original.is_some() {
            return Ok(Some(b"{}\n".to_vec()));
        }
        Ok(bytes)
    }

    /// The files in a folder from which we took other entries.
    pub fn files_with_replaced_groups(&self, folder: &Path) -> Vec<PathBuf> {
        let paths = self.files.keys().map(PathBuf::from);
        paths
            .filter(|path| path.starts_with(folder) && self.has_replaced_groups(path))
            .collect()
    }

    pub fn has_replaced_groups(&self, path: &Path) -> bool {
        self.files
            .get(&key(path))
            .is_some_and(|known| !known.groups.is_empty())
    }

    /// Notes that there was no file at `path`. The project's folder stays in any case.
    pub fn note_new(&mut self, path: &Path, project: &Path) {
        self.forget(path);
        let mut folders = path.ancestors().skip(1).take_while(|it| *it != project);
        let nearest = folders.find(|folder| folder.is_dir());
        if let Some(folder) = nearest
            && is_empty_folder(folder)
        {
            self.folders.insert(key(folder));
        }
    }

    /// Notes that `before` becomes `after`, which drops the `removed` entries of others.
    pub fn note(
        &mut self,
        before: &Document,
        after: &Document,
        removed: Vec<Group>,
        ours: &dyn Fn(&Group) -> bool,
    ) -> Result<(), Unreadable> {
        let original = self.restored(before, ours)?;
        let mut groups = self
            .files
            .remove(&key(&after.path))
            .unwrap_or_default()
            .groups;
        let known: HashSet<_> = groups.iter().cloned().collect();
        groups.extend(removed.into_iter().filter(|group| !known.contains(group)));
        if !groups.is_empty() || self.restored(after, ours)? != original {
            let original = original.map(|bytes| BASE64_STANDARD.encode(bytes));
            self.files.insert(
                key(&after.path),
                Replaced {
                    written: sys::digest(&after.bytes),
                    original,
                    groups,
                },
            );
        }
        Ok(())
    }

    pub fn forget(&mut self, path: &Path) {
        self.files.remove(&key(path));
    }
}
