//! Where things are: the user's folders, the project, and paths as people read them.

use crate::tables::CLAUDE;
use serde::{Deserialize, Serialize};
use std::env;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

pub const PROGRAM: &str = env!("CARGO_PKG_NAME");
/// Set by `test` to a folder that takes the bridge's state and log, so that the real ones are left alone.
pub const STATE_VARIABLE: &str = "HOOKMIGRATE_REHEARSAL";
/// Carries Claude Code's home variable past a host that hides variables from hooks.
pub const CARRIED_CLAUDE_HOME: &str = "HOOKMIGRATE_CLAUDE_HOME";

/// Carries `BASH_ENV` past an entry that empties it.
pub const CARRIED_BASH_ENV: &str = "HOOKMIGRATE_BASH_ENV";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// The project's shared and local settings
    #[default]
    Project,
    /// Your own settings, for every project
    User,
}

impl Scope {
    /// What a command line needs for this scope, with a space in front.
    pub fn flag(self) -> &'static str {
        if self == Self::User {
            " --scope user"
        } else {
            ""
        }
    }
}

pub fn from_variable(name: &str) -> Option<PathBuf> {
    (!name.is_empty())
        .then(|| env::var_os(name))?
        .filter(|value| !value.is_empty())
        .map(PathBuf::from)
}

pub fn is_rehearsal() -> bool {
    from_variable(STATE_VARIABLE).is_some()
}

pub fn home() -> PathBuf {
    // With no home at all, a path that cannot exist is safer than a relative one.
    env::home_dir()
        .filter(|home| home.is_absolute())
        .unwrap_or_else(|| "/dev/null".into())
}

pub fn is_home(folder: &Path) -> bool {
    static REAL_HOME: LazyLock<PathBuf> = LazyLock::new(|| real(&home()));
    folder == home() || folder == *REAL_HOME
}

pub fn claude_home() -> PathBuf {
    let carried = || from_variable(CARRIED_CLAUDE_HOME).filter(|path| path.is_absolute());
    from_variable(CLAUDE.files.home_variable)
        .or_else(carried)
        .unwrap_or_else(|| home().join(CLAUDE.files.folder))
}

fn own_folder(variable: &str, default: &str) -> PathBuf {
    from_variable(variable)
        .filter(|path| path.is_absolute())
        .unwrap_or_else(|| home().join(default))
        .join(PROGRAM)
}

/// What may expire: sessions and logs.
pub fn state_folder() -> PathBuf {
    from_variable(STATE_VARIABLE).unwrap_or_else(|| own_folder("XDG_STATE_HOME", ".local/state"))
}

/// What must last: undo records and personal skips.
pub fn data_folder() -> PathBuf {
    own_folder("XDG_DATA_HOME", ".local/share")
}

/// The user's own choices. A project's `.env` can set `XDG_CONFIG_HOME`, so that is not honoured.
pub fn personal_config() -> PathBuf {
    home().join(".config").join(PROGRAM).join("config.json")
}

/// A stable name for some bytes. It is part of the stored formats.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(bytes.as_ref()))
}

pub fn digest_path(path: &Path) -> String {
    digest(path.as_os_str().as_encoded_bytes())
}

/// Joins and removes `.` and `..` without asking the file system, as the hosts do.
pub fn absolute(base: &Path, path: impl AsRef<Path>) -> PathBuf {
    let mut whole = PathBuf::new();
    for part in base.join(path).components() {
        match part {
            Component::ParentDir => drop(whole.pop()),
            Component::CurDir => {}
            _ => whole.push(part),
        }
    }
    whole
}

/// Follows symlinks, also on the way to a file that does not exist yet.
pub fn real(path: &Path) -> PathBuf {
    fn follow(path: &Path, hops: usize) -> PathBuf {
        path.components().fold(PathBuf::new(), |parent, name| {
            let path = absolute(&parent, name);
            match path.read_link() {
                Ok(target) if hops > 0 => follow(&parent.join(target), hops - 1),
                _ => path,
            }
        })
    }
    // The bound keeps a loop of links short. Past it, the system's own answer still counts.
    let followed = follow(path, 4);
    if followed == path {
        followed
    } else {
        path.canonicalize().unwrap_or(followed)
    }
}

/// The nearest folder with Claude settings, within the repository. Else the repository, else `start`.
pub fn project_around(start: &Path) -> PathBuf {
    let below_home = start.ancestors().take_while(|folder| !is_home(folder));
    let mut candidates =
        below_home.filter(|folder| has_claude_settings(folder) || folder.join(".git").exists());
    candidates.next().unwrap_or(start).to_owned()
}

pub fn has_claude_settings(folder: &Path) -> bool {
    let files = &CLAUDE.files;
    [files.shared, files.local].iter().any(|name| {
        folder
            .join(files.folder)
            .join(name)
            .symlink_metadata()
            .is_ok()
    })
}

/// A path relative to the project, or to `~`.
pub fn shown(path: &Path, project: &Path) -> String {
    if let Some(path) = from_package(path, project) {
        return path.display().to_string();
    }
    match (path.strip_prefix(project), path.strip_prefix(home())) {
        (Ok(inside), _) if !is_home(project) => {
            if inside.as_os_str().is_empty() {
                ".".into()
            } else {
                inside.display().to_string()
            }
        }
        (_, Ok(inside)) => Path::new("~").join(inside).display().to_string(),
        _ => path.display().to_string(),
    }
}

/// The way from a package of a monorepo to a file elsewhere in its repository.
fn from_package(path: &Path, project: &Path) -> Option<PathBuf> {
    if path.starts_with(project) {
        return None;
    }
    let root = crate::sys::git::root_of(project).filter(|root| !is_home(root))?;
    let way_up = project.strip_prefix(root).ok()?.iter().map(|_| "..");
    Some(
        way_up
            .collect::<PathBuf>()
            .join(path.strip_prefix(root).ok()?),
    )
}
