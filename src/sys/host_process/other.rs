//! Facts about other processes, on macOS and Windows.

use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

fn ask<T>(id: u32, facts: ProcessRefreshKind, read: impl FnOnce(&Process) -> T) -> Option<T> {
    let (mut system, id) = (System::new(), Pid::from_u32(id));
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, facts);
    system.process(id).map(read)
}

pub fn arguments_of(id: u32) -> Option<Vec<String>> {
    let facts = ProcessRefreshKind::nothing().with_cmd(UpdateKind::Always);
    let words = ask(id, facts, |process| process.cmd().to_vec())?;
    // Another user's process, or an elevated one, does not tell.
    if words.is_empty() {
        return None;
    }
    Some(Vec::from_iter(
        words.iter().map(|word| word.to_string_lossy().into()),
    ))
}

pub fn parent_of(id: u32) -> Option<u32> {
    let parent = ask(id, ProcessRefreshKind::nothing(), Process::parent)??;
    Some(parent.as_u32())
}

#[cfg(windows)]
pub fn is_running(id: u32) -> bool {
    ask(id, ProcessRefreshKind::nothing(), |_| ()).is_some()
}

/// The names of standard input and output. It starts a process, so only a question for the user
/// pays for it.
#[cfg(unix)]
pub fn streams_of(id: u32) -> Vec<String> {
    use crate::sys::OrLog;
    // A host's `PATH` need not have this folder.
    let mut lsof = std::process::Command::new("/usr/sbin/lsof");
    lsof.args(["-nP", "-a", "-d", "0,1", "-Fn", "-p", &id.to_string()]);
    let Some(output) = lsof.output().or_log("list the host's files") else {
        return Vec::new();
    };
    let files = String::from_utf8_lossy(&output.stdout);
    let names = files.lines().filter_map(|line| line.strip_prefix('n'));
    names.map(str::to_owned).collect()
}
