//! Stands in for what the tests lack under Wine. There, MSYS2's bash can start a program only as
//! its last act, and no package has the usual tools. Real Windows has them, in Git Bash.

use crate::sandbox::{Output, Sandbox, repository_file};
use crate::system;
use std::ffi::OsString;
use std::fs;
use std::io::Read;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::OnceLock;

const FILE_TOOLS: [&str; 5] = ["cp", "mkdir", "mv", "rm", "rmdir"];

/// The variable that gives bash the functions in `wine_tools.sh`.
pub fn prepare_bash() -> (&'static str, OsString) {
    static FIRST_BASH: OnceLock<Child> = OnceLock::new();
    FIRST_BASH.get_or_init(start_first_bash);
    (
        "BASH_ENV",
        repository_file("tests/cli/wine_tools.sh").into(),
    )
}

/// An empty program for some of the usual tools, since `doctor` looks for tools on `PATH`.
pub fn tool_files() -> [PathBuf; 4] {
    let folder = std::path::absolute(env!("CARGO_TARGET_TMPDIR")).unwrap();
    ["cat.exe", "grep.exe", "touch.exe", "true.exe"].map(|name| {
        let file = system::below(&folder, name);
        fs::write(&file, "").unwrap();
        file
    })
}

/// A bash that starts while the last one ends can stall for 15 s, so this one outlives the others.
fn start_first_bash() -> Child {
    let mut bash = Command::new(system::posix_shell())
        .args(["-c", "echo; read -r"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    bash.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    bash
}

pub fn handles_files(script: &str) -> bool {
    let mut programs = script
        .split(" && ")
        .filter_map(|step| step.split(' ').next());
    script.starts_with("hookmigrate ") && script.contains(" && ")
        || programs.any(|program| FILE_TOOLS.contains(&program))
}

/// Runs `A && B` one step at a time, and does the work of the file tools itself.
pub fn run_steps(sandbox: &Sandbox, script: &str) -> Output {
    let mut output = sandbox.feed("", "");
    for step in script.split(" && ") {
        let words = shlex::split(step).unwrap();
        if FILE_TOOLS.contains(&words[0].as_str()) {
            run_file_tool(sandbox, &words);
            continue;
        }
        output = sandbox.feed(step, "");
        if output.code != 0 {
            break;
        }
    }
    output
}

fn run_file_tool(sandbox: &Sandbox, words: &[String]) {
    let names = words[1..].iter().filter(|word| !word.starts_with('-'));
    let paths: Vec<_> = names.map(|name| sandbox.path(name)).collect();
    match (words[0].as_str(), paths.as_slice()) {
        ("mkdir", [folder]) => fs::create_dir_all(folder).unwrap(),
        ("rm" | "rmdir", [folder]) if folder.is_dir() => fs::remove_dir_all(folder).unwrap(),
        ("rm", files) => files.iter().try_for_each(fs::remove_file).unwrap(),
        (tool @ ("cp" | "mv"), [from, to]) => {
            let mut to = to.clone();
            if to.is_dir() {
                to.push(from.file_name().unwrap());
            }
            if tool == "cp" {
                system::copy(from, &to);
            } else {
                fs::rename(from, to).unwrap();
            }
        }
        _ => panic!("no stand-in for {words:?}"),
    }
}
