//! Each folder of `src/` uses only those below it, and nothing outside a host's folder looks into it.

use crate::sandbox::repository_file;
use std::path::Path;

/// From the top. Those on one line do not use each other.
const LAYERS: &[&[&str]] = &[
    &["cli"],
    &["report"],
    &["doctor", "simulate", "verify"],
    &["migrate"],
    &["bridge"],
    &["host"],
    &["compat"],
    &["claude"],
    &["jsonc"],
    &["json"],
    &["sys"],
    &["env"],
    &["tables", "limits"],
];

fn depth(module: &str) -> usize {
    let depth = LAYERS.iter().position(|layer| layer.contains(&module));
    depth.unwrap_or_else(|| panic!("`{module}` has no place in the layout"))
}

fn hosts() -> Vec<String> {
    let mut hosts = Vec::new();
    for table in repository_file("mappings").read_dir().unwrap() {
        let name = table.unwrap().file_name().into_string().unwrap();
        hosts.push(name.replace(".toml", ""));
    }
    hosts.retain(|name| name != "claude");
    hosts
}

/// What the code of a file in `src/` may not use.
fn violations(file: &Path, code: &str) -> Vec<String> {
    let own = file
        .iter()
        .next()
        .unwrap()
        .to_str()
        .unwrap()
        .replace(".rs", "");
    let mut found = Vec::new();
    for rest in code.split("crate::").skip(1) {
        let used = rest.split(|it: char| !it.is_alphanumeric()).next().unwrap();
        if used.is_empty() {
            found.push("crate::{…}, which hides the layers".to_owned());
        } else if used != own && depth(used) <= depth(&own) {
            found.push(format!("crate::{used}"));
        }
    }
    for host in hosts() {
        let may_know = file.starts_with(Path::new("host").join(&host)) || file == "host/mod.rs";
        if !may_know && code.contains(&format!("::{host}::")) {
            found.push(host);
        }
    }
    found
}

#[test]
fn no_import_runs_against_the_layout() {
    let source = repository_file("src");
    let mut checked = 0;
    for entry in ignore::Walk::new(&source) {
        let path = entry.unwrap().into_path();
        if path.is_file() && !path.ends_with("lib.rs") && !path.ends_with("main.rs") {
            let file = path.strip_prefix(&source).unwrap();
            let found = violations(file, &std::fs::read_to_string(&path).unwrap());
            assert!(found.is_empty(), "{} uses {found:?}", file.display());
            checked += 1;
        }
    }
    assert!(checked > 100);
}

#[test]
fn an_import_against_the_layout_is_found() {
    for (file, code) in [
        ("host/grok/decode.rs", "use crate::bridge::Session;"),
        ("doctor/mod.rs", "let rows = crate::simulate::rows();"),
        ("host/grok/decode.rs", "use crate::host::gemini::Gemini;"),
    ] {
        assert_eq!(violations(Path::new(file), code).len(), 1, "{code}");
    }
}
