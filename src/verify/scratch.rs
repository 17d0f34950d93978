//! The temporary folder of one run, and the host's process in it.
//!
//! The host gets a home of its own there, with the user's settings and trust but no login. So its
//! session, logs and caches go with the folder.

use crate::bridge::verify_mode::FOLDER_PREFIX;
use crate::env::Env;
use crate::sys::{self, Job, OrLog, ProcessOutput, paths};
use crate::tables::{HeadlessTable, HostTable};
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use tempfile::TempDir;

/// Far above the usual few seconds, since hooks that the host loads itself may be slow.
const TIMEOUT: Duration = Duration::from_mins(2);
const TEMPORARY_VARIABLES: [&str; 3] = ["TMPDIR", "TEMP", "TMP"];
const PROXY_VARIABLES: [&str; 3] = ["http_proxy", "https_proxy", "all_proxy"];

pub struct Scratch {
    folder: TempDir,
    table: &'static HostTable,
    facts: &'static HeadlessTable,
    root: PathBuf,
    pub home: PathBuf,
    pub samples: PathBuf,
    temporary: PathBuf,
    /// The names of what was taken over from the user's home.
    kept: Vec<&'static str>,
}

impl Scratch {
    pub fn new(
        env: &Env,
        table: &'static HostTable,
        facts: &'static HeadlessTable,
    ) -> Result<Self> {
        let folder = TempDir::with_prefix(FOLDER_PREFIX)?;
        let root = paths::real(folder.path());
        let mut scratch = Self {
            folder,
            table,
            facts,
            home: root.join(table.files.home),
            samples: root.join("samples"),
            temporary: root.join("tmp"),
            root,
            kept: Vec::new(),
        };
        for folder in [&scratch.home, &scratch.samples, &scratch.temporary] {
            sys::make_private_folder(folder)?;
        }
        for name in facts.kept_files {
            let original = table.home(env).join(name);
            if original.exists() {
                take_over(&original, &scratch.home.join(name))
                    .with_context(|| format!("cannot copy {}", original.display()))?;
                scratch.kept.push(name);
            }
        }
        Ok(scratch)
    }

    /// The host's program, set to use this home and the model at `url`.
    pub fn command(&self, program: &Path, folder: &Path, url: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(folder).env("PWD", folder);
        for name in TEMPORARY_VARIABLES {
            command.env(name, &self.temporary);
        }
        if let Some(name) = self.table.files.home_variable {
            command.env(name, &self.home);
        }
        if let Some(name) = self.table.files.home_parent_variable {
            command.env(name, &self.root);
        }
        for name in self.facts.unset_variables {
            command.env_remove(name);
        }
        command.envs(self.facts.variables.iter().copied());
        for name in self.facts.url_variables {
            command.env(name, url);
        }
        // The model passes nothing on. As the proxy, it stops what no setting has turned off.
        for name in PROXY_VARIABLES {
            command.env(name, url).env(name.to_uppercase(), url);
        }
        for name in ["no_proxy", "NO_PROXY"] {
            command.env(name, "127.0.0.1,localhost");
        }
        command
    }

    pub fn run(&self, command: Command) -> Result<ProcessOutput> {
        let job = Job {
            command,
            input: &[],
            timeout: TIMEOUT,
        };
        let mut outputs = sys::run_all_or_clean_up(vec![job], || {
            fs::remove_dir_all(self.folder.path()).or_log("remove the temporary folder");
        });
        outputs.pop().context("the run was interrupted")
    }

    /// A host may discard a policy when nobody is logged in. The run then says nothing of the user's.
    pub fn ensure_nothing_was_discarded(&self) -> Result<()> {
        for name in &self.kept {
            ensure!(
                self.home.join(name).exists(),
                "without a login it discarded its copy of {name}, so the run lacked those settings"
            );
        }
        Ok(())
    }
}

/// A file is copied, so that the host cannot change the user's.
fn take_over(original: &Path, copy: &Path) -> std::io::Result<()> {
    if original.is_dir() {
        sys::link_folder(&paths::real(original), copy)
    } else {
        sys::write_private(copy, &fs::read(original)?)
    }
}
