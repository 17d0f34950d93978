//! The surroundings that the program runs in: its variables, and the folders that follow from them.
//! They are read once, in `main`, and passed down.

use crate::tables::{CLAUDE, Pairs, forward};
use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub const PROGRAM: &str = env!("CARGO_PKG_NAME");
/// Replaces the folder of sessions and logs, so that `test` leaves the real one alone.
pub const STATE_VARIABLE: &str = "HOOKMIGRATE_STATE_DIR";
/// Holds the `--depth` of an entry, for the host that wrote it.
pub const DEPTH_VARIABLE: &str = "HOOKMIGRATE_DEPTH";
/// Carries Claude Code's home variable past a host that hides variables from hooks.
pub const CARRIED_CLAUDE_HOME: &str = "HOOKMIGRATE_CLAUDE_HOME";
/// Carries `BASH_ENV` past an entry that empties it.
pub const CARRIED_BASH_ENV: &str = "HOOKMIGRATE_BASH_ENV";

/// Claude Code and Gemini CLI have the drive written in, wherever Windows is installed.
const SYSTEM_ROOT: &str = if cfg!(windows) { r"C:\" } else { "/" };
/// Nothing can be made under it.
const NO_HOME: &str = if cfg!(windows) {
    r"\\.\NUL"
} else {
    "/dev/null"
};

/// Cheap to clone.
#[derive(Clone, Default)]
pub struct Env(Arc<Inner>);

#[derive(Default)]
struct Inner {
    variables: HashMap<OsString, OsString>,
    home: PathBuf,
    system_root: PathBuf,
    real_home: OnceLock<Option<PathBuf>>,
}

/// The variables may hold secrets.
impl std::fmt::Debug for Env {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("Env").finish_non_exhaustive()
    }
}

impl Env {
    pub fn of_process() -> Self {
        // With no home at all, a path that cannot exist is safer than a relative one.
        let home = std::env::home_dir().filter(|home| home.is_absolute());
        Self::new(
            SYSTEM_ROOT.into(),
            home.unwrap_or(NO_HOME.into()),
            std::env::vars_os(),
        )
    }

    /// No variable can move `system_root`, or a user could switch a managed policy off.
    pub fn new(
        system_root: PathBuf,
        home: PathBuf,
        variables: impl IntoIterator<Item = (OsString, OsString)>,
    ) -> Self {
        let variables = variables.into_iter();
        Self(Arc::new(Inner {
            variables: variables
                .map(|(name, value)| (folded(name), value))
                .collect(),
            home,
            system_root,
            real_home: OnceLock::new(),
        }))
    }

    /// The same, with these variables set too.
    #[must_use]
    pub fn with(&self, variables: &BTreeMap<String, String>) -> Self {
        let added = variables
            .iter()
            .map(|(key, value)| (key.into(), value.into()));
        let all = self.0.variables.clone().into_iter().chain(added);
        Self::new(self.0.system_root.clone(), self.0.home.clone(), all)
    }

    fn value(&self, name: &str) -> Option<&OsString> {
        if cfg!(windows) {
            return self.0.variables.get(&folded(name.into()));
        }
        self.0.variables.get(std::ffi::OsStr::new(name))
    }

    pub fn var(&self, name: &str) -> Option<&str> {
        self.value(name)?.to_str()
    }

    /// `None` if the variable is unset or empty.
    pub fn path(&self, name: &str) -> Option<PathBuf> {
        let value = self.value(name)?;
        if value.is_empty() {
            return None;
        }
        Some(value.into())
    }

    pub fn home(&self) -> &Path {
        &self.0.home
    }

    pub fn is_home(&self, folder: &Path) -> bool {
        let real_home = &self.0.real_home;
        folder == self.home()
            || real_home
                .get_or_init(|| dunce::canonicalize(self.home()).ok())
                .as_deref()
                == Some(folder)
    }

    pub fn claude_home(&self) -> PathBuf {
        let carried = self.path(CARRIED_CLAUDE_HOME);
        self.path(CLAUDE.files.home_variable)
            .or(carried.filter(|path| path.is_absolute()))
            .unwrap_or_else(|| self.home().join(CLAUDE.files.folder))
    }

    /// A file that an administrator provides, such as the managed settings.
    pub fn system_file(&self, path: &str) -> PathBuf {
        let mut file = self.0.system_root.clone();
        file.extend(path.split('/').filter(|name| !name.is_empty()));
        file
    }

    /// `paths` are by operating system, and a Unix that is not listed is taken for Linux.
    pub fn system_file_for_os(&self, paths: Pairs) -> Option<PathBuf> {
        let mut path = forward(paths, std::env::consts::OS);
        if cfg!(unix) {
            path = path.or(forward(paths, "linux"));
        }
        Some(self.system_file(path?))
    }

    /// What may expire: sessions and logs.
    pub fn state_folder(&self) -> PathBuf {
        self.path(STATE_VARIABLE)
            .unwrap_or_else(|| self.own_folder("XDG_STATE_HOME", ".local/state"))
    }

    /// What must last: undo records and personal skips.
    pub fn data_folder(&self) -> PathBuf {
        self.own_folder("XDG_DATA_HOME", ".local/share")
    }

    /// The user's own choices. A project's `.env` can set `XDG_CONFIG_HOME`, so it is not honoured.
    pub fn personal_config(&self) -> PathBuf {
        let folder = self.home().join(".config").join(PROGRAM);
        folder.join("config.json")
    }

    fn own_folder(&self, variable: &str, default: &str) -> PathBuf {
        let given = self.path(variable).filter(|path| path.is_absolute());
        let parent = given.unwrap_or_else(|| self.home().join(default));
        parent.join(PROGRAM)
    }
}

/// Windows ignores the case of a variable's name, and usually has `Path`.
fn folded(mut name: OsString) -> OsString {
    if cfg!(windows) {
        name.make_ascii_uppercase();
    }
    name
}
