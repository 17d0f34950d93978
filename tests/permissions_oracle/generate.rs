//! Makes up calls around the rules of a corpus: hits, near misses, and both in disguise.

use crate::case::Case;
use fastrand::Rng;
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

/// Rules share a Claude Code process to save time. Too many would hide each other's misses.
const RULES_PER_CASE: usize = 12;
const CALLS_PER_COMMAND_RULE: usize = 6;
const CALLS_PER_PATH_RULE: usize = 16;

/// `@` stands for a command.
const LINES: &[&str] = &[
    "@",
    "@",
    "true && @",
    "@ || true",
    "true; @",
    "echo a | @",
    "@ | cat",
    "@ &",
    "true\n@",
    "(@)",
    "{ @; }",
    "echo $(@)",
    "echo \"a $(@)\"",
    "echo `@`",
    "cat <(@)",
    "v=$(@)",
    "if true; then @; fi",
    "for i in 1; do @; done",
    "f() { @; }",
    "@ > out",
    "@ 2>&1",
    "@ < /dev/null",
    "@ # note",
    "# note\n@",
    "@; echo $UNSET",
    "cd sub && @",
    "echo '@'",
    "true # @",
    "cat <<'END'\n@\nEND",
    "cat <<END\n$(@)\nEND",
    "bash -c '@'",
    "eval '@'",
    "echo \"$(cat <<'END'\n@\nEND\n)\"",
    "@; echo 'open",
];
const WRAPPERS: &[&str] = &[
    "",
    "",
    "",
    "",
    "",
    "",
    "A=1 ",
    "env A=1 ",
    "sudo ",
    "sudo -u me ",
    "timeout 5 ",
    "nice -n 1 ",
    "timeout -s KILL 5 nice ",
    "nohup ",
    "time ",
    "command ",
    "exec ",
    "xargs -n1 ",
    "stdbuf -oL ",
    "flock lock ",
    "watch -n 1 ",
    "/usr/bin/",
    "./",
    "\\",
    "echo ",
];
const ARGUMENTS: &[&str] = &["", " a", " -x a/b", " 'a b'", " $UNSET", " \"$(date)\""];
/// `@` stands for a path.
const FILE_COMMANDS: &[&str] = &[
    "cat @",
    "head -n 1 @",
    "tail -f @",
    "grep -i a @",
    "grep @ other",
    "rg a @",
    "sed -n 1p @",
    "sed s/a/b/ @",
    "sed -i s/a/b/ @",
    "awk 1 @",
    "jq . @",
    "diff other @",
    "git diff -- @",
    "ls -l @",
    "find @ -type f",
    "wc -l < @",
    "sort @",
    "cp @ other",
    "cp other @",
    "cp -r @ other",
    "mv @ other",
    "mv other @",
    "rm -f @",
    "touch @",
    "mkdir -p @",
    "tee -a @",
    "echo a > @",
    "echo a >> @",
    "echo @",
    "tar cf other @",
    "f=@; cat $f",
    "cat \"@\"",
];

pub fn cases(corpus: &Path, seed: u64) -> anyhow::Result<Vec<Case>> {
    let mut found = BTreeSet::new();
    read_rules(corpus, &mut found)?;
    let mut rules: Vec<_> = found.into_iter().collect();
    let mut random = Rng::with_seed(seed);
    random.shuffle(&mut rules);
    // Claude Code also asks for reasons of its own, so `ask` rules get cases to themselves.
    rules.sort_by_key(|(list, _)| *list);
    let lists = rules.chunk_by(|a, b| a.0 == b.0);
    let mut cases = Vec::new();
    for group in lists.flat_map(|list| list.chunks(RULES_PER_CASE)) {
        let mut case = Case::default();
        case.files.push("sub/".to_owned());
        for (list, rule) in group {
            add_calls(&mut case, rule, &mut random);
            if *list == "deny" {
                case.deny.push(rule.clone());
            } else {
                case.ask.push(rule.clone());
            }
        }
        cases.push(case);
    }
    Ok(cases)
}

fn read_rules(folder: &Path, rules: &mut BTreeSet<(&str, String)>) -> anyhow::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            read_rules(&path, rules)?;
            continue;
        }
        let settings: Value = serde_json::from_slice(&fs::read(path)?).unwrap_or_default();
        for list in ["deny", "ask"] {
            let written = settings["permissions"][list]
                .as_array()
                .into_iter()
                .flatten();
            rules.extend(
                written
                    .filter_map(Value::as_str)
                    .map(|rule| (list, rule.to_owned())),
            );
        }
    }
    Ok(())
}

fn pick(random: &mut Rng, choices: &[&'static str]) -> &'static str {
    choices[random.usize(..choices.len())]
}

fn add_calls(case: &mut Case, rule: &str, random: &mut Rng) {
    let Some((tool, pattern)) = rule.strip_suffix(')').and_then(|rule| rule.split_once('(')) else {
        return;
    };
    match tool {
        "Bash" => {
            for _ in 0..CALLS_PER_COMMAND_RULE {
                let command = command_near(pattern, random);
                case.bash.push(in_a_line(&command, random));
            }
        }
        "Read" | "Edit" | "Write" => {
            for _ in 0..CALLS_PER_PATH_RULE {
                add_file_call(case, &path_near(pattern, random), random);
            }
        }
        "WebFetch" => {
            let host = pattern.trim_start_matches("domain:").replace('*', "a");
            for start in ["", "sub.", "x"] {
                case.fetch.push(format!("https://{start}{host}/page"));
            }
        }
        _ => {}
    }
}

fn fill_stars(pattern: &str, fillers: &[&'static str], random: &mut Rng) -> String {
    let mut text = String::new();
    for letter in pattern.chars() {
        if letter == '*' {
            text.push_str(pick(random, fillers));
        } else {
            text.push(letter);
        }
    }
    text
}

fn command_near(pattern: &str, random: &mut Rng) -> String {
    let command = match pattern.strip_suffix(":*") {
        Some(prefix) => format!("{prefix}{}", pick(random, ARGUMENTS)),
        None => fill_stars(pattern, &["", "a", "a b", "\"a\" "], random),
    };
    let Some((first, rest)) = command.trim().split_once(' ') else {
        return format!("{}{}", command.trim(), pick(random, &["", "", "x"]));
    };
    match random.usize(..10) {
        0 => format!("{first}x {rest}"),
        1 => format!("{first} -v {rest}"),
        2 => format!("{first}   {rest}"),
        3 => format!("\"{first}\" {rest}"),
        4 => format!("{first} {rest}x"),
        _ => format!("{first} {rest}"),
    }
}

fn in_a_line(command: &str, random: &mut Rng) -> String {
    let wrapped = format!("{}{command}", pick(random, WRAPPERS));
    pick(random, LINES).replace('@', &wrapped)
}

fn path_near(pattern: &str, random: &mut Rng) -> String {
    let deep = pattern.replace("**", pick(random, &["a", "a/b", "sub"]));
    let mut path = fill_stars(deep.trim_start_matches('/'), &["", "n", ".b"], random);
    // Claude Code asks about a name that ends in a dot, whatever the rules say.
    if path.ends_with('.') {
        path.push('n');
    }
    match random.usize(..8) {
        0 => format!("{path}x"),
        1 => format!("{path}/below"),
        2 => format!("sub/{path}"),
        3 => path.to_uppercase(),
        4 => format!("../{path}"),
        _ => path,
    }
}

fn add_file_call(case: &mut Case, path: &str, random: &mut Rng) {
    let whole = match path.strip_prefix('~') {
        Some(rest) => format!("{{home}}{rest}"),
        None => path.to_owned(),
    };
    match random.usize(..8) {
        0 | 1 => case.read.push(whole),
        2 => case.write.push(whole),
        3 => {
            let input = json!({ "pattern": "a", "path": whole });
            case.calls
                .push((pick(random, &["Grep", "Glob"]).to_owned(), input));
        }
        4 | 5 => case
            .bash
            .push(pick(random, FILE_COMMANDS).replace('@', path)),
        _ => {
            let command = pick(random, FILE_COMMANDS).replace('@', path);
            case.bash.push(in_a_line(&command, random));
        }
    }
}
