use super::{Edits, Step};
use crate::migrate::{Plan, apply};
use std::fs;
use std::io::Result;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

const SOURCE: &str = ".claude/settings.json";
const TARGET: &str = ".gemini/settings.json";

fn chmod(path: &Path, mode: u32) -> Result<()> {
    fs::set_permissions(path, fs::Permissions::from_mode(mode))
}

fn create(path: &Path, folder_mode: u32, mode: u32) -> Result<()> {
    let folder = path.with_file_name("");
    fs::create_dir(&folder)?;
    chmod(&folder, folder_mode)?;
    fs::write(path, "old")?;
    chmod(path, mode)
}

/// Whether a narrowing was announced, and the mode that the target ends with.
fn copy(
    (folder_mode, source_mode): (u32, u32),
    target_mode: Option<u32>,
    content: &str,
) -> anyhow::Result<(bool, u32)> {
    let folder = tempfile::tempdir()?;
    let project = crate::sys::paths::canonical(folder.path())?;
    chmod(&project, 0o700)?;
    let (source, target) = (project.join(SOURCE), project.join(TARGET));
    create(&source, folder_mode, source_mode)?;
    if let Some(mode) = target_mode {
        create(&target, 0o755, mode)?;
    }

    let mut edits = Edits::default();
    let is_narrowed = edits.keep_as_private_as(&target, &source);
    edits.store(&target, Some(content.into()), Step::Entries)?;
    apply(&Plan {
        project,
        edits: edits.in_order(),
        ..Plan::default()
    })?;
    assert_eq!(fs::read_to_string(&target)?, content);
    let mode = fs::metadata(&target)?.permissions().mode() & 0o777;
    Ok((is_narrowed, mode))
}

#[test]
fn a_copy_has_no_more_readers_than_its_source() -> anyhow::Result<()> {
    let cases = [
        ((0o755, 0o600), None, (false, 0o600)),
        ((0o755, 0o600), Some(0o644), (true, 0o600)),
        ((0o755, 0o600), Some(0o600), (false, 0o600)),
        ((0o755, 0o640), Some(0o664), (true, 0o660)),
        ((0o755, 0o604), Some(0o644), (true, 0o600)),
        ((0o700, 0o644), None, (false, 0o600)),
        ((0o750, 0o644), Some(0o644), (true, 0o640)),
        ((0o755, 0o644), Some(0o600), (false, 0o600)),
    ];
    for (source, target, expected) in cases {
        assert_eq!(copy(source, target, "new")?, expected, "{source:?}");
    }
    Ok(())
}

#[test]
fn a_private_folder_above_both_files_narrows_nothing() -> anyhow::Result<()> {
    assert_eq!(copy((0o755, 0o644), Some(0o644), "new")?, (false, 0o644));
    Ok(())
}

#[test]
fn an_earlier_copy_is_narrowed_though_its_text_stays() -> anyhow::Result<()> {
    assert_eq!(copy((0o755, 0o600), Some(0o644), "old")?, (true, 0o600));
    Ok(())
}
