//! The folders in which Gemini CLI works. No payload lists them.

use super::is_off_limits;
use crate::env::Env;
use crate::host::Incoming;
use crate::host::gemini::table::OWN;
use crate::host::gemini::{config, transcript};
use crate::sys::OrLog;
use crate::sys::paths::{absolute, real};
use anyhow::{Result, ensure};
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::path::{Path, PathBuf};

/// A project with more folders than this is taken to hold another repository.
const MAX_FOLDERS_CHECKED: usize = 5000;

/// The folders that the transcript lists: those of the command line, and those added since.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct ListedFolders {
    folders: IndexSet<PathBuf>,
    read_to: u64,
}

impl ListedFolders {
    fn read_new_lines(&mut self, path: &Path) -> io::Result<()> {
        if !path.is_file() {
            return Ok(());
        }
        let mut file = BufReader::new(File::open(path)?);
        if file.get_ref().metadata()?.len() < self.read_to {
            self.read_to = 0;
        }
        file.seek(SeekFrom::Start(self.read_to))?;
        let mut line = Vec::new();
        while file.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
            self.read_to += line.len() as u64;
            self.folders.extend(transcript::workspace_folders(&line));
            line.clear();
        }
        Ok(())
    }
}

/// Reads nothing until it is asked.
pub struct Workspace<'a> {
    pub env: &'a Env,
    pub cwd: &'a Path,
    transcript: &'a Path,
    listed: &'a mut ListedFolders,
}

impl<'a> Workspace<'a> {
    pub fn new(incoming: Incoming<'a>, listed: &'a mut ListedFolders) -> Self {
        let Incoming { env, envelope, .. } = incoming;
        Self {
            env,
            cwd: &envelope.cwd,
            transcript: &envelope.transcript,
            listed,
        }
    }

    /// The project, then the others.
    pub fn folders(&mut self) -> Vec<PathBuf> {
        let mut folders = self.other_folders();
        folders.insert(0, self.cwd.to_owned());
        folders
    }

    /// The folders that the user added. Gemini CLI's own folder of plans is in most workspaces.
    pub fn added_folders(&mut self) -> Vec<PathBuf> {
        let mut folders = self.other_folders();
        if let Some(plans) = self.env.path(OWN.variables.plans) {
            folders.retain(|folder| *folder != real(&plans));
        }
        folders
    }

    fn other_folders(&mut self) -> Vec<PathBuf> {
        self.listed
            .read_new_lines(self.transcript)
            .or_log("read the workspace's folders");
        let mut named = Vec::from_iter(self.listed.folders.clone());
        if let Some(Value::Array(setting)) =
            config::setting(self.env, self.cwd, OWN.settings.added_folders)
        {
            named.extend(
                setting
                    .iter()
                    .filter_map(Value::as_str)
                    .map(|it| with_home(self.env, it)),
            );
        }
        if let Some(list) = self.env.path(OWN.variables.ide_folders) {
            named.extend(std::env::split_paths(&list));
        }

        let project = real(self.cwd);
        let mut folders = IndexSet::new();
        for name in named {
            let folder = real(&absolute(self.cwd, name));
            if folder != project && folder.is_dir() {
                folders.insert(folder);
            }
        }
        folders.into_iter().collect()
    }

    /// Whether the transcript had a list at the last look. Only it knows the command line's folders.
    pub fn is_listed(&self) -> bool {
        !self.listed.folders.is_empty()
    }

    /// In IDE mode a relative path starts from the folder or repository of the editor's active file,
    /// which no hook is told.
    pub fn ensure_one_base(&mut self, typed: &str) -> Result<()> {
        if Path::new(typed).has_root()
            || config::setting(self.env, self.cwd, OWN.settings.ide_mode) != Some(Value::Bool(true))
        {
            return Ok(());
        }
        ensure!(
            self.added_folders().is_empty() && !may_hold_a_repository(self.cwd),
            "In IDE mode a relative path may start from the repository that is open in the editor. \
             Give the file's absolute path."
        );
        Ok(())
    }
}

fn with_home(env: &Env, folder: &str) -> PathBuf {
    match Path::new(folder).strip_prefix("~") {
        Ok(inside) => env.home().join(inside),
        Err(_) => folder.into(),
    }
}

fn may_hold_a_repository(project: &Path) -> bool {
    let mut folders = vec![project.to_owned()];
    for _ in 0..MAX_FOLDERS_CHECKED {
        let Some(folder) = folders.pop() else {
            return false;
        };
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            let name = entry.file_name();
            if name == ".git" && folder != project {
                return true;
            }
            if !is_off_limits(&name) && entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.push(entry.path());
            }
        }
    }
    true
}
