//! The spelling that a file has on the disk, where the system takes others too.

use super::{MAX_OPENED_BYTES, Style, canonical, is_on_other_server, windows};
use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};

/// `.env` for `.ENV`, `.env::$DATA` or `ENV~1`. A path in the project starts as `project` does,
/// since scripts compare the two. Links below that are not followed.
pub fn as_stored(path: &Path, project: &Path) -> PathBuf {
    if !Style::HERE.ignores_case() || !path.is_absolute() || is_on_other_server(path, project) {
        return path.to_owned();
    }
    if path.as_os_str().len() > MAX_OPENED_BYTES {
        return path.to_owned();
    }
    let (mut whole, rest) = match inside(path, project) {
        Some(rest) => (project.to_owned(), rest),
        None => (PathBuf::new(), path),
    };
    for part in rest.components() {
        match part {
            Component::Normal(name) => whole.push(stored_name(Style::HERE, &whole, name)),
            _ => whole.push(part),
        }
    }
    whole
}

/// The part of `path` below `project`, by whichever way it leads there.
fn inside<'a>(path: &'a Path, project: &Path) -> Option<&'a Path> {
    if let Ok(rest) = path.strip_prefix(project) {
        return Some(rest);
    }
    let wanted = Style::HERE.key(&canonical(project).ok()?);
    let mut folder = PathBuf::new();
    let mut parts = path.components();
    while let Some(part) = parts.next() {
        folder.push(part);
        if folder.is_absolute() && Style::HERE.key(&canonical(&folder).ok()?) == wanted {
            return Some(parts.as_path());
        }
    }
    None
}

fn stored_name(style: Style, folder: &Path, typed: &OsStr) -> OsString {
    let Some(mut name) = typed.to_str() else {
        return typed.to_owned();
    };
    if style == Style::Windows {
        name = windows::file_of(name);
    }
    let path = folder.join(name);
    if path.symlink_metadata().is_err() {
        return name.into();
    }
    if let Some(listed) = listed_name(style, folder, name) {
        return listed;
    }
    // No listing has a short name such as `SECRET~1`.
    match canonical(&path) {
        Ok(real) if !path.is_symlink() => real.file_name().unwrap_or(typed).to_owned(),
        _ => name.into(),
    }
}

/// An exact match wins, since a single folder or volume may heed case.
fn listed_name(style: Style, folder: &Path, name: &str) -> Option<OsString> {
    let (wanted, mut alike) = (style.folded(name), None);
    for entry in folder.read_dir().ok()?.flatten() {
        let listed = entry.file_name();
        if listed == name {
            return Some(listed);
        }
        if style.folded(&listed.to_string_lossy()) == wanted {
            alike = Some(listed);
        }
    }
    alike
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stream_or_a_last_dot_is_no_part_of_a_name_on_windows() {
        for typed in ["key::$DATA", "key. ."] {
            let stored = stored_name(Style::Windows, Path::new("/nowhere"), OsStr::new(typed));
            assert_eq!(stored, "key");
        }
    }

    #[test]
    #[cfg(unix)]
    fn a_name_is_spelt_as_its_folder_lists_it() -> std::io::Result<()> {
        let root = tempfile::tempdir()?;
        let folder = root.path();
        std::fs::write(folder.join("Clé.pem"), "")?;
        for typed in ["Clé.pem", "CLÉ.PEM", "cle\u{301}.pem"] {
            let listed = listed_name(Style::MacOs, folder, typed);
            assert_eq!(listed, Some("Clé.pem".into()), "{typed}");
        }
        assert_eq!(listed_name(Style::MacOs, folder, "cle.pem"), None);
        Ok(())
    }

    #[test]
    #[cfg(unix)]
    fn a_project_is_recognised_behind_a_link() -> std::io::Result<()> {
        let root = tempfile::tempdir()?;
        let project = root.path().join("private/tmp/project");
        std::fs::create_dir_all(&project)?;
        std::os::unix::fs::symlink("private/tmp", root.path().join("tmp"))?;
        let file = root.path().join("tmp/project/new/file");
        assert_eq!(inside(&file, &project), Some(Path::new("new/file")));
        assert_eq!(inside(&root.path().join("tmp/other"), &project), None);
        Ok(())
    }
}
