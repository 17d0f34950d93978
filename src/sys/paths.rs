//! Paths as the hosts resolve them, and as people read them.

use super::git;
use crate::env::Env;
use std::path::{Component, Path, PathBuf};

/// The bound keeps a loop of links short. Past it, the system's own answer still counts.
const MAX_LINK_HOPS: usize = 4;

/// Joins and removes `.` and `..` without asking the file system, as the hosts do.
pub fn absolute(base: &Path, path: impl AsRef<Path>) -> PathBuf {
    let mut whole = PathBuf::new();
    for part in base.join(path).components() {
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

/// Follows symlinks, also on the way to a file that does not exist yet.
pub fn real(path: &Path) -> PathBuf {
    let followed = follow(path, MAX_LINK_HOPS);
    if followed == path {
        return followed;
    }
    canonical(path).unwrap_or(followed)
}

/// The real path of a file that exists. On Windows it has no `\\?\`, which neither hosts nor shells use.
pub fn canonical(path: &Path) -> std::io::Result<PathBuf> {
    dunce::canonicalize(path)
}

fn follow(path: &Path, hops: usize) -> PathBuf {
    let mut whole = PathBuf::new();
    for name in path.components() {
        let next = absolute(&whole, name);
        whole = match next.read_link() {
            Ok(target) if hops > 0 => follow(&whole.join(target), hops - 1),
            _ => next,
        };
    }
    whole
}

/// A path relative to `base`, or to `~`.
pub fn shown(env: &Env, path: &Path, base: &Path) -> String {
    if let Some(relative) = way_up(env, path, base) {
        return relative.display().to_string();
    }
    if let Ok(inside) = path.strip_prefix(base)
        && !env.is_home(base)
    {
        return if path == base {
            ".".into()
        } else {
            inside.display().to_string()
        };
    }
    match path.strip_prefix(env.home()) {
        Ok(inside) => Path::new("~").join(inside).display().to_string(),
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
