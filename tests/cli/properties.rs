//! Seeded: a failure names its seed, and always fails again.

use crate::sandbox::*;
use fastrand::Rng;
use serde_json::{Value, json};

/// Under Wine a process takes long to start.
const SEEDS: std::ops::Range<u64> = if cfg!(wine) { 20..26 } else { 0..40 };
/// Each of Gemini CLI's and Grok's tools, with Claude Code's name for it.
const TOOLS: [(&str, &str, &str); 7] = [
    ("Bash", "run_shell_command", "run_terminal_command"),
    ("Read", "read_file", "read_file"),
    ("Write", "write_file", "write"),
    ("Edit", "replace", "search_replace"),
    ("Grep", "grep_search", "grep"),
    ("Agent", "invoke_agent", "spawn_subagent"),
    (
        "mcp__notes__Edit_note",
        "mcp_notes_Edit_note",
        "notes__Edit_note",
    ),
];

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    rng.choice(choices).unwrap()
}

fn matcher(rng: &mut Rng) -> String {
    let parts = [
        "Bash",
        "Read",
        "Write",
        "Edit",
        "Gr.p",
        "Ag",
        "mcp__notes__.*",
        "mcp__notes__Edit_note",
        "^(?!Bash)[A-Z]",
        "e$",
        "(Edit|Read)",
    ];
    let list = Vec::from_iter((0..rng.usize(1..4)).map(|_| pick(rng, &parts))).join("|");
    if rng.u8(..4) == 0 {
        format!("^({list})$")
    } else {
        list
    }
}

fn claude_matches(matcher: &str, tool: &str) -> bool {
    if matcher
        .chars()
        .all(|letter| letter.is_alphanumeric() || "_|".contains(letter))
    {
        matcher.split('|').any(|name| name == tool)
    } else {
        [tool, if tool == "Agent" { "Task" } else { tool }]
            .iter()
            .any(|name| regress::Regex::new(matcher).unwrap().find(name).is_some())
    }
}

/// JSON laid out in one of many ways, with comments if allowed.
fn untidy(rng: &mut Rng, value: &Value, with_comments: bool) -> String {
    if rng.u8(..5) == 0 {
        return value.to_string();
    }
    let (indent, end) = (pick(rng, &["  ", "\t", "    "]), pick(rng, &["\n", "\r\n"]));
    let line = |line: &str| {
        let comment = if with_comments && rng.u8(..4) == 0 {
            format!(" /* note {} */", rng.u16(..))
        } else {
            String::new()
        };
        format!("{}{comment}{end}", line.replace("  ", indent))
    };
    format!("{value:#}").lines().map(line).collect()
}

fn random_project(seed: u64) -> Sandbox {
    let (mut rng, sandbox) = (Rng::with_seed(seed), Sandbox::new());
    let events = [
        "PreToolUse",
        "PostToolUse",
        "Stop",
        "SessionStart",
        "UserPromptSubmit",
        "SubagentStop",
        "PreCompact",
        "Setup",
    ];
    for file in [SHARED, LOCAL].iter().take(rng.usize(1..3)) {
        let hooks: Vec<_> = (0..rng.usize(1..5))
            .map(|number| {
                (
                    pick(&mut rng, &events),
                    matcher(&mut rng),
                    hook(&format!("./{number}.sh")),
                )
            })
            .collect();
        let hooks: Vec<_> = hooks
            .iter()
            .map(|(event, matcher, handler)| {
                (
                    *event,
                    if event.ends_with("ToolUse") {
                        matcher.as_str()
                    } else {
                        ""
                    },
                    handler.clone(),
                )
            })
            .collect();
        sandbox.write(file, untidy(&mut rng, &settings(&hooks), false));
    }
    let own = settings(&[(
        pick(&mut rng, &["BeforeTool", "SessionStart", "AfterModel"]),
        "",
        hook("./own.sh"),
    )]);
    let targets = [
        json!({}),
        json!({ "hooks": {} }),
        json!({ "é": [1, { "b": null }], "hooks": { "AfterTool": [] }, "z": 1.50 }),
        own,
    ];
    if let Some(target) = targets.get(rng.usize(..5)) {
        sandbox.write(GEMINI, untidy(&mut rng, target, true));
    }
    sandbox
}

#[test]
fn a_migration_only_adds_settles_at_once_and_can_be_undone() {
    for seed in SEEDS {
        let sandbox = random_project(seed);
        let (before, line) = (
            sandbox.tree(""),
            if seed % 4 == 0 {
                "--to gemini --native --yes"
            } else {
                "--to gemini,grok --yes"
            },
        );
        sandbox.run(line).exits(0);
        let after = sandbox.tree("");
        for (path, old) in before
            .iter()
            .filter_map(|(path, bytes)| Some((path, bytes.as_ref()?)))
        {
            let mut new = after[path].iter().flatten();
            assert!(
                old.iter()
                    .filter(|byte| !byte.is_ascii_whitespace())
                    .all(|byte| new.any(|other| other == byte)),
                "seed {seed}: {path:?} lost text"
            );
        }
        sandbox.run(line).exits(0);
        assert!(
            sandbox.tree("") == after,
            "seed {seed}: the second run changed something"
        );
        sandbox.run("undo --yes").exits(0);
        assert!(
            sandbox.tree("") == before,
            "seed {seed}: undo did not restore"
        );
    }
}

#[test]
fn a_call_is_refused_exactly_when_claudes_matcher_takes_it() {
    for seed in SEEDS {
        let matcher = matcher(&mut Rng::with_seed(seed));
        let sandbox = Sandbox::migrated(&[("PreToolUse", &matcher, hook(DENY))]);
        for (claude, gemini, grok) in TOOLS {
            let input = json!({ "old_string": "a" });
            let mcp = gemini
                .starts_with("mcp_")
                .then(|| json!({ "server_name": "notes", "tool_name": "Edit_note" }));
            let in_gemini = sandbox.send(
                Host::Gemini,
                "BeforeTool",
                json!({ "tool_name": gemini, "tool_input": input, "mcp_context": mcp }),
            );
            let refusals = [
                is_refusal(&in_gemini),
                is_refusal(&sandbox.before(Host::Grok, grok, input)),
            ];
            let is_powershell = cfg!(windows) && claude == "Bash";
            let is_taken = claude_matches(&matcher, claude)
                || is_powershell && claude_matches(&matcher, "PowerShell");
            assert_eq!(
                refusals, [is_taken; 2],
                "seed {seed}: {matcher} on {claude}"
            );
        }
    }
}

#[test]
fn a_denial_stands_whatever_other_hooks_say() {
    let pre = |fields| says(specific("PreToolUse", fields));
    let denials = [
        hook("exit 2"),
        hook("head -c 3000000 /dev/zero >&2; exit 2"),
        pre(json!({ "permissionDecision": "deny" })),
        says(json!({ "decision": "block" })),
    ];
    let others = [
        pre(json!({ "permissionDecision": "allow" })),
        pre(json!({ "permissionDecision": "ask" })),
        pre(json!({ "updatedInput": { "command": "true" }, "additionalContext": "x" })),
        says(json!({ "continue": false })),
        says(json!({ "decision": "approve", "systemMessage": "hi" })),
        hook("echo '{'; exit 1"),
    ];
    for seed in SEEDS {
        let mut rng = Rng::with_seed(seed);
        let mut handlers = Vec::from_iter(others.iter().filter(|_| rng.bool()));
        handlers.insert(rng.usize(..=handlers.len()), rng.choice(&denials).unwrap());
        let sandbox = Sandbox::migrated(&Vec::from_iter(
            handlers
                .into_iter()
                .map(|handler| ("PreToolUse", "Bash", handler.clone())),
        ));
        for answer in HOSTS.map(|host| sandbox.before_shell(host, "ls")) {
            assert!(
                is_refusal(&answer) && answer.to_string().len() < 1 << 20,
                "seed {seed}"
            );
        }
    }
}

/// Ways to spell a piece of a JSON string, each with the way that Claude Code would.
const SPELLINGS: &[(&str, &str)] = &[
    ("rm -rf ", "rm -rf "),
    (r"\u0072m", "rm"),
    (r"\/", "/"),
    ("/", "/"),
    (r"\\", r"\\"),
    ("u0072", "u0072"),
    (r#"\""#, r#"\""#),
    (r"\n", r"\n"),
    (r"\u000a", r"\n"),
    (r"\u001b", r"\u001b"),
    (r"\u001B", r"\u001b"),
    ("é}", "é}"),
    (r"\ud83d\ude00", "😀"),
    (r"\ud83d.", "\u{fffd}."),
];

#[test]
#[cfg_attr(wine, ignore = "needs `sed`, which Wine lacks")]
fn however_a_model_spells_its_json_hooks_get_the_same_bytes() {
    let keep_both =
        r#"cat > input; cp "$(sed 's/.*"transcript_path":"\([^"]*\)".*/\1/;q' input)" transcript"#;
    let sandbox = Sandbox::migrated(&[("PreToolUse", "mcp__notes__add", hook(keep_both))]);
    let mut history = String::new();
    for seed in SEEDS {
        let rng = &mut Rng::with_seed(seed);
        let (spelt, usual): (String, String) = (0..rng.usize(1..5))
            .map(|_| *rng.choice(SPELLINGS).unwrap())
            .unzip();
        let filler = "x".repeat(*rng.choice(&[0, 30, 70_000]).unwrap());
        let arguments = format!(
            " {{\"text\": 1,\n \"text\" : \"{filler}{spelt}\" , \"list\": [\n\"{spelt}\", {seed} ], \"last {spelt}\": {seed} }}\n"
        );
        let call = json!({ "id": "c", "name": "notes__add", "arguments": arguments });
        history += &json!({ "type": "assistant", "tool_calls": [call] }).to_string();
        history.push('\n');
        sandbox.write("~/grok/chat_history.jsonl", &history);
        let cut = json!({ "toolName": "notes__add", "toolUseId": "c", "toolInput": "{", "toolInputTruncated": true });
        sandbox.send(Host::Grok, "PreToolUse", cut);

        let expected = format!(
            r#"input":{{"text":"{filler}{usual}","list":["{usual}",{seed}],"last {usual}":{seed}}}"#
        );
        for file in ["input", "transcript"] {
            assert!(
                sandbox.read(file).contains(&expected),
                "seed {seed}: {spelt} in the {file}"
            );
        }
    }
}
