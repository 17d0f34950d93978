//! What the bridge adds to a call.

use crate::entry::{Entry, HOSTS, News, Via};
use crate::fixture::{GUARD, Machine, group};
use crate::timing::{head, medians, megabytes_in};
use serde_json::{Value, json};

/// The usual form of a hook. Each project has this script, which holds `GUARD`.
const SCRIPT: &str = r#""$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh"#;
const ROUNDS: usize = 301;

fn before_tool(groups: &Value) -> Value {
    json!({ "hooks": { "PreToolUse": groups } })
}

fn guard(matcher: &str) -> Value {
    group(matcher, &[GUARD.into()])
}

/// A guard on `Bash`, after 199 hooks that do not match.
fn among_others(matcher: &str) -> Value {
    let mut groups = Vec::new();
    for number in 1..200 {
        let matcher = matcher.replace('N', &number.to_string());
        groups.push(group(&matcher, &[format!("./other.sh {number}")]));
    }
    groups.push(guard("Bash"));
    groups.into()
}

fn source_code(megabytes: usize) -> String {
    "    let name = \"value\"; // a line of code\n".repeat(25_000 * megabytes)
}

pub fn overhead() {
    head(&[
        "Overhead per call",
        "Adapter",
        "Gemini CLI",
        "Grok",
        "Codex",
    ]);
    let (on_bash, on_write) = (json!([guard("Bash")]), json!([guard("Write")]));
    let (source, result) = (source_code(1), News::ToolResult);
    let (names, regexes) = (
        among_others("mcp__server__tool_N"),
        among_others("mcp__serverN__.*"),
    );
    overhead_row("One guard", &on_bash, None, 0, result);
    let script = json!([group("Bash", &[SCRIPT.into()])]);
    overhead_row("One guard in a script", &script, None, 0, result);
    overhead_row("200 hooks, one matches", &names, None, 0, result);
    overhead_row("200 regex hooks, one matches", &regexes, None, 0, result);
    overhead_row("1 MB `Write`", &on_write, Some(&source), 0, result);
    overhead_row(
        "1 MB `Write`, 1 MB of new transcript",
        &on_write,
        Some(&source),
        0,
        News::TheWrite,
    );
    overhead_row(
        "One guard, 100 MB transcript",
        &on_bash,
        None,
        92_000,
        result,
    );
}

fn overhead_row(
    name: &str,
    groups: &Value,
    content: Option<&str>,
    earlier_results: usize,
    news: News,
) {
    let (machine, settings) = (Machine::new(), before_tool(groups));
    let adapter = Entry::install(&machine, Via::Adapter, &settings, content);
    let ours = HOSTS.map(|via| Entry::install(&machine, via, &settings, content));
    for entry in &ours {
        entry.talk(earlier_results);
    }
    let last_group = groups.as_array().unwrap().last().unwrap();
    let guard = last_group["hooks"][0]["command"].as_str().unwrap();
    let [gemini, grok, codex] = &ours;
    let times = medians(
        ROUNDS,
        [
            &|| adapter.call(news),
            &|| adapter.start(guard).0,
            &|| gemini.call(news),
            &|| gemini.start(guard).0,
            &|| grok.call(news),
            &|| grok.start(guard).0,
            &|| codex.call(news),
            &|| codex.start(guard).0,
        ],
    );
    let of_peer = times[0] - times[1];
    print!("| {name} | {of_peer:.2} ms |");
    for pair in times[2..].chunks(2) {
        let overhead = pair[0] - pair[1];
        print!(" {overhead:.2} ms, **{:.2}** |", overhead / of_peer);
    }
    println!();
}

/// No rule stops the call, so each is consulted.
pub fn rules() {
    const PASS: &str = "cat >/dev/null";
    head(&["Overhead with `deny` rules", "10", "1,000", "Ratio"]);
    for (name, via) in ["Gemini CLI", "Grok", "Codex"].into_iter().zip(HOSTS) {
        let machines = [Machine::new(), Machine::new()];
        let [few, many] = [(0, 10), (1, 1000)].map(|(index, count)| {
            let mut settings = before_tool(&json!([group("Bash", &[PASS.into()])]));
            let forms = [
                "Bash(toolN run *)",
                "Read(secretsN/**)",
                "Edit(*.extN)",
                "mcp__sN",
            ];
            let rules = (0..count).map(|it| forms[it % 4].replace('N', &it.to_string()));
            settings["permissions"]["deny"] = rules.collect();
            Entry::install(&machines[index], via, &settings, None)
        });
        assert_eq!(many.start(&many.command).1.trim(), "{}");
        let [with_few, with_many, bare] = medians(
            ROUNDS,
            [
                &|| few.start(&few.command).0,
                &|| many.start(&many.command).0,
                &|| few.start(PASS).0,
            ],
        );
        let (few, many) = (with_few - bare, with_many - bare);
        println!(
            "| {name} | {few:.2} ms | {many:.2} ms | {:.2} |",
            many / few
        );
    }
}

pub fn memory() {
    head(&["Peak memory (private)", "Gemini CLI", "Grok", "Codex"]);
    let reporter = "cat >/dev/null; grep -e VmHWM -e RssAnon /proc/$PPID/status >&2; exit 2";
    let settings = before_tool(&json!([group("", &[reporter.into()])]));
    for (name, content) in [
        ("Small call", None),
        ("1 MB `Write`", Some(source_code(1))),
        ("10 MB `Write`", Some(source_code(10))),
    ] {
        print!("| {name} |");
        for via in HOSTS {
            let machine = Machine::new();
            let entry = Entry::install(&machine, via, &settings, content.as_deref());
            let answer = entry.start(&entry.command).1.replace("\\t", " ");
            let [peak, private] =
                ["VmHWM:", "RssAnon:"].map(|it| megabytes_in(&answer, it).unwrap());
            print!(" {peak:.1} MB ({private:.1}) |");
        }
        println!();
    }
}

pub fn side_by_side() {
    let sleeper = |number| format!("sleep 0.1; echo GUARD-RAN {number} >&2; exit 2");
    let groups = json!([group("Bash", &Vec::from_iter((0..8).map(sleeper)))]);
    head(&[
        "Eight 100 ms hooks",
        "All eight",
        "One, started directly",
        "Ratio",
    ]);
    for (name, via) in ["Gemini CLI", "Grok", "Codex"].into_iter().zip(HOSTS) {
        let machine = Machine::new();
        let entry = Entry::install(&machine, via, &before_tool(&groups), None);
        let [eight, one] = medians(
            11,
            [&|| entry.call(News::ToolResult), &|| {
                entry.start(&sleeper(0)).0
            }],
        );
        println!(
            "| {name} | {eight:.0} ms | {one:.0} ms | {:.2} |",
            eight / one
        );
    }
}
