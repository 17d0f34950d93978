//! Links the C library statically on Linux, which spares each tool call the dynamic loader
//! and the relocations: together a third of the bridge's overhead.
//!
//! The usual switch, `+crt-static`, lives in Cargo's configuration, which `cargo install` does not take
//! from a package, and which breaks procedural macros unless a target is named. So each shared library
//! that rustc asks for is answered with a linker script that names its archive.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

const ARCHIVES: &[(&str, &[&str])] = &[
    ("c", &["c", "gcc_eh", "gcc"]),
    ("gcc_s", &["gcc_eh", "gcc"]),
    ("dl", &["dl"]),
    ("m", &["m"]),
    ("pthread", &["pthread"]),
    ("rt", &["rt"]),
    ("util", &["util"]),
];

pub fn request(out: &Path) {
    println!("cargo::rustc-check-cfg=cfg(static_glibc)");
    println!("cargo::rerun-if-env-changed=HOOKMIGRATE_DYNAMIC");
    let variable = |name| env::var(name).unwrap_or_default();
    let is_wanted = variable("PROFILE") == "release"
        && variable("TARGET") == variable("HOST")
        && variable("TARGET").ends_with("linux-gnu")
        && variable("HOOKMIGRATE_DYNAMIC").is_empty()
        && !variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static");
    let archives = ARCHIVES
        .iter()
        .flat_map(|(_, archives)| *archives)
        .map(|name| format!("lib{name}.a"));
    if !is_wanted
        || !archives
            .chain(["crtbeginT.o".into()])
            .all(|file| is_installed(&file))
    {
        return;
    }
    for (library, archives) in ARCHIVES {
        let inputs: String = archives
            .iter()
            .map(|name| format!(" -l:lib{name}.a"))
            .collect();
        fs::write(
            out.join(format!("lib{library}.so")),
            format!("GROUP({inputs} )"),
        )
        .unwrap();
    }
    println!("cargo::rustc-cfg=static_glibc");
    // The standard library starts processes the fast way only if it finds this function linked in.
    for argument in [
        "-static",
        "-no-pie",
        "-Wl,-u,posix_spawn_file_actions_addchdir_np",
        &format!("-L{}", out.display()),
    ] {
        println!("cargo::rustc-link-arg-bins={argument}");
    }
}

fn is_installed(file: &str) -> bool {
    let answer = Command::new("cc")
        .arg(format!("-print-file-name={file}"))
        .output();
    answer.is_ok_and(|answer| answer.stdout.starts_with(b"/"))
}
