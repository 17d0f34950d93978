//! Paths as the hosts resolve them, and as people read them.

mod stored;
mod style;
pub mod windows;

pub use stored::as_stored;
pub use style::Style;

use super::git;
use crate::env::Env;
use std::borrow::Cow;
use std::path::{Component, Path, PathBuf, Prefix};

/// The bound keeps a loop of links short. Past it, the system's own answer still counts.
const MAX_LINK_HOPS: usize = 4;

/// Not even Windows opens a longer path.
const MAX_OPENED_BYTES: usize = 3 * 32_767;

/// Joins and removes `.` and `..` without asking the file system, as the hosts do.
pub fn absolute(base: &Path, path: impl AsRef<Path>) -> PathBuf {
    let mut whole = PathBuf::new();
    for part in joined(base, path.as_ref()).components() {
        match part {
            Component::ParentDir => {
                whole.pop();
            }
            Component::CurDir => {}
            _ => whole.push(part),
        }
    }
    whole
}

/// Windows has prefixes that change nothing, and `C:x` counts from the working folder.
fn joined(base: &Path, path: &Path) -> PathBuf {
    if Style::HERE != Style::Windows {
        return base.join(path);
    }
    let base = windows::without_prefix(&base.to_string_lossy());
    let path = windows::without_prefix(&path.to_string_lossy());
    match (windows::split_drive(&path), windows::split_drive(&base)) {
        (Some((drive, rest)), Some((own, _)))
            if drive.eq_ignore_ascii_case(&own) && !rest.starts_with('\\') =>
        {
            Path::new(&base).join(rest)
        }
        (Some((drive, rest)), _) => format!(r"{drive}:\{rest}").into(),
        _ => Path::new(&base).join(path),
    }
}

/// Whether it is on a network share other than that of `known`. To look at such a path sends the
/// user's login to whichever server the model names.
pub fn is_on_other_server(path: &Path, known: &Path) -> bool {
    let Some(Component::Prefix(prefix)) = path.components().next() else {
        return false;
    };
    let share = Path::new(prefix.as_os_str());
    matches!(prefix.kind(), Prefix::UNC(..) | Prefix::VerbatimUNC(..))
        && !Style::HERE.key(known).starts_with(&Style::HERE.key(share))
}

/// Whether two absolute paths differ at most in a way that the system ignores.
pub fn is_same(one: &Path, other: &Path) -> bool {
    one == other || Style::HERE.ignores_case() && Style::HERE.key(one) == Style::HERE.key(other)
}

/// With `/` between the names, as git, globs and committed files need it.
pub fn slashed(path: &Path) -> Cow<'_, str> {
    Style::HERE.slashed(path)
}

/// Follows symlinks, also on the way to a file that does not exist yet.
pub fn real(path: &Path) -> PathBuf {
    if path.as_os_str().len() > MAX_OPENED_BYTES {
        return path.to_owned();
    }
    let followed = follow(path, MAX_LINK_HOPS);
    // There a name can stand for another without being a link.
    if Style::HERE.ignores_case() {
        return canonical_start(&followed).unwrap_or(followed);
    }
    if followed == path {
        return followed;
    }
    canonical(path).unwrap_or(followed)
}

/// The real path of a file that exists. On Windows it has no `\\?\`, which neither hosts nor shells use.
pub fn canonical(path: &Path) -> std::io::Result<PathBuf> {
    let real = dunce::canonicalize(path)?;
    if Style::HERE == Style::Windows {
        // `dunce` keeps the prefix of a long path, and of one on a share.
        return Ok(absolute(&real, ""));
    }
    Ok(real)
}

/// The path, with as much of it made canonical as exists.
fn canonical_start(path: &Path) -> Option<PathBuf> {
    let start = path.ancestors().find(|start| start.exists())?;
    let mut whole = canonical(start).ok()?;
    whole.extend(path.strip_prefix(start).ok()?);
    Some(whole)
}

fn follow(path: &Path, hops: usize) -> PathBuf {
    let mut whole = PathBuf::new();
    for name in path.components() {
        match name {
            Component::CurDir => {}
            Component::ParentDir => {
                whole.pop();
            }
            Component::Prefix(_) | Component::RootDir => whole.push(name),
            Component::Normal(_) => {
                whole.push(name);
                if hops > 0
                    && let Ok(target) = whole.read_link()
                {
                    whole.pop();
                    whole = follow(&joined(&whole, &target), hops - 1);
                }
            }
        }
    }
    whole
}

/// A path relative to `base`, or to `~`.
pub fn shown(env: &Env, path: &Path, base: &Path) -> String {
    if let Some(relative) = way_up(env, path, base) {
        return slashed(&relative).into_owned();
    }
    if let Ok(inside) = path.strip_prefix(base)
        && !env.is_home(base)
    {
        return if path == base {
            ".".into()
        } else {
            slashed(inside).into_owned()
        };
    }
    match path.strip_prefix(env.home()) {
        Ok(inside) => format!("~/{}", slashed(inside)),
        Err(_) => path.display().to_string(),
    }
}

/// The way from `base` to a path that is outside it but in its repository.
fn way_up(env: &Env, path: &Path, base: &Path) -> Option<PathBuf> {
    if path.starts_with(base) {
        return None;
    }
    let root = git::root_of(base)?;
    if env.is_home(root) || !path.starts_with(root) {
        return None;
    }
    let mut way = PathBuf::new();
    for folder in base.ancestors() {
        if let Ok(rest) = path.strip_prefix(folder) {
            return Some(way.join(rest));
        }
        way.push("..");
    }
    None
}

/// The folder that relative paths start from, and the home that `~` stands for.
#[derive(Clone, Copy)]
pub struct Base<'a> {
    pub env: &'a Env,
    pub folder: &'a Path,
}

impl Base<'_> {
    pub fn shown(self, path: &Path) -> String {
        shown(self.env, path, self.folder)
    }

    pub fn way_up(self, path: &Path) -> Option<PathBuf> {
        way_up(self.env, path, self.folder)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_shown_from_the_package_or_from_the_home() -> std::io::Result<()> {
        let (env, root) = (
            Env::new("/".into(), "/home/a".into(), []),
            tempfile::tempdir()?,
        );
        std::fs::create_dir(root.path().join(".git"))?;
        let package = root.path().join("packages/web");
        assert_eq!(shown(&env, &root.path().join("a/b"), &package), "../../a/b");
        assert_eq!(shown(&env, &package.join("a/b"), &package), "a/b");
        assert_eq!(shown(&env, Path::new("/home/a/b"), &package), "~/b");
        Ok(())
    }
}
