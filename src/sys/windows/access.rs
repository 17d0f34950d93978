//! Access control lists, which are what Windows has in place of file modes.
//!
//! A list is set on a kernel object, not on a named file. So it is taken as it is given, and
//! nothing below a folder is walked.

use std::collections::BTreeSet;
use std::fs::File;
use std::io;
use std::os::windows::fs::OpenOptionsExt;
use std::path::Path;
use windows_permissions::constants::SeObjectType::SE_KERNEL_OBJECT;
use windows_permissions::constants::{AccessRights, AceFlags, AceType, SecurityInformation};
use windows_permissions::utilities::current_process_sid;
use windows_permissions::wrappers::{
    ConvertSecurityDescriptorToStringSecurityDescriptor as as_text, GetSecurityInfo,
    SetSecurityInfo,
};
use windows_permissions::{LocalBox, SecurityDescriptor};

/// The system and the administrators, who like `root` can read everything anyway.
const PRIVILEGED: [&str; 2] = ["S-1-5-18", "S-1-5-32-544"];
const EVERYONE: &str = "S-1-1-0";
/// How the text of a list starts that inherits nothing from its folder.
const PROTECTED: &str = "D:P";
/// Lets a folder be opened.
const FILE_FLAG_BACKUP_SEMANTICS: u32 = 0x0200_0000;
const ERROR_INVALID_FUNCTION: i32 = 1;
const ERROR_NOT_SUPPORTED: i32 = 50;

/// The users and groups that a list names for reading, besides the user and the privileged.
#[derive(Default)]
pub struct Access {
    allowed: BTreeSet<String>,
    denied: BTreeSet<String>,
}

impl Access {
    pub fn is_private(&self) -> bool {
        self.allowed.is_empty()
    }

    pub fn admits_all_of(&self, other: &Self) -> bool {
        (self.allowed.contains(EVERYONE) || self.allowed.is_superset(&other.allowed))
            && self.denied.is_subset(&other.denied)
    }
}

/// For a folder, this includes what its new files get.
pub fn of(path: &Path) -> io::Result<Access> {
    let (rights, mut access) = (read(path)?, Access::default());
    let Some(list) = rights.as_ref().and_then(|rights| rights.dacl()) else {
        access.allowed.insert(EVERYONE.into());
        return Ok(access);
    };
    let user = current_process_sid()?.to_string();
    let reading = AccessRights::Bit0 | AccessRights::GenericRead | AccessRights::GenericAll;
    for entry in (0..list.len()).filter_map(|index| list.get_ace(index)) {
        let holder = entry.sid().map_or(EVERYONE.into(), ToString::to_string);
        // Such a holder stands for the creator of each new file.
        let is_creator = entry.flags().contains(AceFlags::InheritOnly) && holder == "S-1-3-0";
        let is_trusted = holder == user || is_creator || PRIVILEGED.contains(&holder.as_str());
        if is_trusted || !entry.mask().intersects(reading) {
            continue;
        }
        if entry.ace_type() == AceType::ACCESS_DENIED_ACE_TYPE {
            access.denied.insert(holder);
        } else {
            access.allowed.insert(holder);
        }
    }
    Ok(access)
}

/// Takes a file or a folder away from other users.
pub fn keep_to_owner(path: &Path) -> io::Result<()> {
    let user = current_process_sid()?.to_string();
    let inheritance = if path.is_dir() { "OICI" } else { "" };
    let holders = PRIVILEGED.iter().copied().chain([user.as_str()]);
    let entries = holders.map(|holder| format!("(A;{inheritance};FA;;;{holder})"));
    let text = PROTECTED.to_owned() + &Vec::from_iter(entries).concat();
    let rights: LocalBox<SecurityDescriptor> = text.parse()?;
    write(path, &rights, SecurityInformation::ProtectedDacl)
}

/// Gives `new` the rights of `original`, which is in the same folder.
pub fn copy(original: &Path, new: &Path) -> io::Result<()> {
    let Some(rights) = read(original)? else {
        return Ok(());
    };
    let text = as_text(&rights, SecurityInformation::Dacl)?;
    if !text.to_string_lossy().starts_with(PROTECTED) {
        write(new, &rights, SecurityInformation::UnprotectedDacl)?;
        // A file that was moved here has kept its old folder's rights, which may be narrower.
        if of(original)?.admits_all_of(&of(new)?) {
            return Ok(());
        }
    }
    write(new, &rights, SecurityInformation::ProtectedDacl)
}

fn read(path: &Path) -> io::Result<Option<LocalBox<SecurityDescriptor>>> {
    let file = open(path, AccessRights::ReadControl)?;
    match GetSecurityInfo(&file, SE_KERNEL_OBJECT, SecurityInformation::Dacl) {
        Err(error) if has_no_lists(&error) => Ok(None),
        result => result.map(Some),
    }
}

fn write(
    path: &Path,
    rights: &SecurityDescriptor,
    inheritance: SecurityInformation,
) -> io::Result<()> {
    let mut file = open(path, AccessRights::ReadControl | AccessRights::WriteDac)?;
    let (parts, list) = (SecurityInformation::Dacl | inheritance, rights.dacl());
    match SetSecurityInfo(&mut file, SE_KERNEL_OBJECT, parts, None, None, list, None) {
        Err(error) if has_no_lists(&error) => Ok(()),
        result => result,
    }
}

fn open(path: &Path, rights: AccessRights) -> io::Result<File> {
    File::options()
        .access_mode(rights.bits())
        .custom_flags(FILE_FLAG_BACKUP_SEMANTICS)
        .open(path)
}

/// As on FAT, or in a virtual machine's shared folder.
fn has_no_lists(error: &io::Error) -> bool {
    matches!(
        error.raw_os_error(),
        Some(ERROR_INVALID_FUNCTION | ERROR_NOT_SUPPORTED)
    )
}
