//! Who may read what we write, and how a file is replaced while others use it.

use super::{node, project};
use crate::sandbox::Host::Gemini;
use crate::sandbox::{DENY, GEMINI, GROK, PROGRAM, SHARED, Sandbox, eventually, hook};
use serde_json::json;
use std::fs::File;
use std::os::windows::fs::OpenOptionsExt;
use std::path::Path;
use std::process::Child;
use std::time::Duration;
use windows_permissions::constants::SeObjectType::{SE_FILE_OBJECT, SE_KERNEL_OBJECT};
use windows_permissions::constants::{AccessRights, SecurityInformation};
use windows_permissions::utilities::current_process_sid;
use windows_permissions::wrappers::{GetNamedSecurityInfo, SetSecurityInfo};
use windows_permissions::{LocalBox, SecurityDescriptor};

const EVERYONE: &str = "S-1-1-0";
const FILE_SHARE_READ_AND_WRITE: u32 = 3;
const FILE_FLAG_BACKUP_SEMANTICS: u32 = 0x0200_0000;

/// Those on its list, besides the user, the system and the administrators.
fn others(path: &Path) -> Vec<String> {
    let rights = GetNamedSecurityInfo(path, SE_FILE_OBJECT, SecurityInformation::Dacl).unwrap();
    let (list, user) = (rights.dacl().unwrap(), current_process_sid().unwrap());
    let entries = (0..list.len()).map(|index| list.get_ace(index).unwrap());
    let mut holders = Vec::from_iter(entries.map(|entry| entry.sid().unwrap().to_string()));
    holders.retain(|holder| ![&*user.to_string(), "S-1-5-18", "S-1-5-32-544"].contains(&&**holder));
    holders
}

/// Gives it to the user, and to `more`, which are entries in the system's text form.
fn grant(path: &Path, more: &str) {
    let user = current_process_sid().unwrap();
    let text = format!("D:P(A;OICI;FA;;;{user}){more}");
    let rights: LocalBox<SecurityDescriptor> = text.parse().unwrap();
    let mut file = File::options()
        .access_mode((AccessRights::ReadControl | AccessRights::WriteDac).bits())
        .custom_flags(FILE_FLAG_BACKUP_SEMANTICS)
        .open(path)
        .unwrap();
    let parts = SecurityInformation::Dacl | SecurityInformation::ProtectedDacl;
    SetSecurityInfo(
        &mut file,
        SE_KERNEL_OBJECT,
        parts,
        None,
        None,
        rights.dacl(),
        None,
    )
    .unwrap();
}

fn open_to_all(path: &Path) {
    grant(path, "(A;OICI;FR;;;WD)");
}

fn start_migration(sandbox: &Sandbox, hosts: &str) -> Child {
    sandbox.start(sandbox.command(PROGRAM).args(["--to", hosts, "--yes"]), b"")
}

fn with_gemini_settings() -> Sandbox {
    let sandbox = project(&[("PreToolUse", "Bash", hook(DENY))]);
    sandbox.write(GEMINI, "{ \"theme\": \"dark\" }\n");
    sandbox
}

fn with_only_gemini_settings_private() -> Sandbox {
    let sandbox = with_gemini_settings();
    for name in ["", ".gemini", ".claude", SHARED] {
        open_to_all(&sandbox.path(name));
    }
    grant(&sandbox.path(GEMINI), "");
    sandbox
}

#[test]
fn state_is_private_even_in_a_home_that_all_can_read() {
    let sandbox = project(&[("PreToolUse", "Bash", node("process.exit(2)", json!({})))]);
    open_to_all(&sandbox.path("~/"));
    sandbox.migrate();
    assert!(sandbox.blocks(Gemini, "ls"));
    assert_eq!(others(&sandbox.path("~/")), [EVERYONE]);
    let state = sandbox.tree("~/.local");
    assert!(state.keys().any(|path| path.ends_with("project.hooks")));
    for path in state.keys() {
        assert_eq!(others(path), [""; 0], "{}", path.display());
    }
}

#[test]
fn a_replaced_file_keeps_its_readers_and_a_new_one_gets_its_folders() {
    let sandbox = with_only_gemini_settings_private();
    sandbox.migrate();
    assert!(sandbox.read(GEMINI).contains("hookmigrate run gemini"));
    assert_eq!(others(&sandbox.path(GEMINI)), [""; 0]);
    assert_eq!(others(&sandbox.path(SHARED)), [EVERYONE]);
    assert_eq!(others(&sandbox.path(GROK)), [EVERYONE]);
}

#[test]
fn a_native_copy_is_as_private_as_its_source() {
    for is_private in [true, false] {
        let sandbox = project(&[("PreToolUse", "Bash", hook(DENY))]);
        open_to_all(&sandbox.project);
        open_to_all(&sandbox.path(SHARED));
        if is_private {
            grant(&sandbox.path(SHARED), "");
        }
        let output = sandbox.run("--to gemini --native --yes").exits(0);
        output.says("runs the copy in PowerShell");
        assert_eq!(others(&sandbox.path(GEMINI)).is_empty(), is_private);
    }
}

#[test]
fn a_patch_has_nothing_of_a_file_that_has_fewer_readers_than_its_project() {
    let sandbox = with_only_gemini_settings_private();
    let output = sandbox.run("--to gemini,grok --dry-run --format patch");
    let output = output.exits(1).says("the patch leaves it out");
    assert!(output.out.contains(GROK) && !output.out.contains(GEMINI));
}

fn hold_open(sandbox: &Sandbox) -> File {
    let mut options = File::options();
    options.read(true).share_mode(FILE_SHARE_READ_AND_WRITE);
    options.open(sandbox.path(GEMINI)).unwrap()
}

#[test]
fn a_file_that_is_open_for_a_moment_is_replaced_afterwards() {
    let sandbox = with_gemini_settings();
    let editor = hold_open(&sandbox);
    let migration = start_migration(&sandbox, "gemini");
    eventually("the new text is staged", || {
        sandbox.exists(".gemini/settings.json.hookmigrate-tmp/content")
    });
    std::thread::sleep(Duration::from_millis(100));
    drop(editor);
    sandbox.finish(migration).exits(0);
    assert!(sandbox.read(GEMINI).contains("hookmigrate run gemini"));
}

#[test]
fn a_file_that_stays_open_is_left_whole_with_nothing_beside_it() {
    let sandbox = with_gemini_settings();
    let (before, _editor) = (sandbox.tree(""), hold_open(&sandbox));
    let output = sandbox.run("--to gemini --yes");
    output.exits(2).says("cannot write");
    assert_eq!(sandbox.tree(""), before);
}

#[test]
fn a_migration_waits_for_the_one_that_holds_the_repository() {
    let sandbox = with_gemini_settings();
    let before = sandbox.read(GEMINI);
    let mut options = File::options();
    options.write(true).create(true).share_mode(0);
    let other = options.open(sandbox.path(".hookmigrate-lock")).unwrap();
    let mut migration = start_migration(&sandbox, "gemini");
    eventually("it starts to write", || {
        sandbox.exists("~/.hookmigrate-lock")
    });
    std::thread::sleep(Duration::from_secs(3));
    assert!(migration.try_wait().unwrap().is_none());
    assert_eq!(sandbox.read(GEMINI), before);
    drop(other);
    sandbox.finish(migration).exits(0);
    assert!(!sandbox.exists(".hookmigrate-lock") && !sandbox.exists("~/.hookmigrate-lock"));
}
