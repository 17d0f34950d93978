//! Facts about other processes, from `/proc`.

use std::fs;

pub fn arguments_of(id: u32) -> Option<Vec<String>> {
    let line = fs::read(format!("/proc/{id}/cmdline")).ok()?;
    let line = String::from_utf8_lossy(&line);
    Some(line.split('\0').map(str::to_owned).collect())
}

pub fn parent_of(id: u32) -> Option<u32> {
    // The line reads `ID (NAME) STATE PARENT …`, and the name may hold anything.
    let line = fs::read_to_string(format!("/proc/{id}/stat")).ok()?;
    let (_, after_name) = line.rsplit_once(')')?;
    after_name.split_whitespace().nth(1)?.parse().ok()
}

/// The names of standard input and output.
pub fn streams_of(id: u32) -> Vec<String> {
    (0..2)
        .flat_map(|number| fs::read_link(format!("/proc/{id}/fd/{number}")))
        .map(|name| name.to_string_lossy().into_owned())
        .collect()
}
