//! Finds npm's PowerShell shim in front of the bridge.

use super::bridge_not_on_path::first_bridge_entry;
use crate::compat::{Findings, Stage};
use crate::doctor::{DoctorContext, Rule};
use crate::env::PROGRAM;
use crate::sys::paths::Style;
use std::ffi::OsStr;
use std::path::PathBuf;

pub static RULE: Rule = Rule {
    id: "bridge-behind-script",
    stage: Stage::NeverLoaded,
    check,
};

/// In the order in which PowerShell tries them in each folder.
const ENDINGS: [&str; 3] = ["ps1", "exe", "cmd"];

fn check(context: &DoctorContext, findings: &mut Findings) {
    if Style::HERE != Style::Windows {
        return;
    }
    if let Some(span) = first_bridge_entry(context)
        && let Some(path) = context.env.path("PATH")
        && let Some(script) = script_in_front(path.as_os_str())
    {
        findings.warning(
            &span,
            format!(
                "PowerShell starts {} for `{PROGRAM}`. Under the `Restricted` execution policy it \
                 runs no script, so no hook runs and guarded calls are refused.",
                context.shown(&script)
            ),
            "Delete that file, or install again and let npm run install scripts.",
        );
    }
}

fn script_in_front(search_path: &OsStr) -> Option<PathBuf> {
    let first = std::env::split_paths(search_path)
        .flat_map(|folder| ENDINGS.map(|ending| folder.join(PROGRAM).with_extension(ending)))
        .find(|file| file.is_file())?;
    (first.extension()? == ENDINGS[0]).then_some(first)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_wins_unless_an_earlier_folder_has_the_program() -> anyhow::Result<()> {
        let (npm, cargo) = (tempfile::tempdir()?, tempfile::tempdir()?);
        let script = npm.path().join("hookmigrate.ps1");
        std::fs::write(&script, "")?;
        for folder in [&npm, &cargo] {
            std::fs::write(folder.path().join("hookmigrate.exe"), "")?;
        }
        let npm_first = std::env::join_paths([npm.path(), cargo.path()])?;
        assert_eq!(script_in_front(&npm_first), Some(script));
        let cargo_first = std::env::join_paths([cargo.path(), npm.path()])?;
        assert_eq!(script_in_front(&cargo_first), None);
        Ok(())
    }
}
