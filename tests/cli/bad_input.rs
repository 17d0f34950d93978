use crate::sandbox::*;
use crate::system::limit_file_size;
use serde_json::json;

fn clean() -> String {
    format!("{:#}\n", settings(&[("PreToolUse", "Bash", hook(DENY))]))
}

fn utf16(text: &str) -> Vec<u8> {
    [0xFEFF]
        .into_iter()
        .chain(text.encode_utf16())
        .flat_map(u16::to_le_bytes)
        .collect()
}

#[test]
fn a_source_as_people_save_it_guards_all_the_same() {
    let forms = [
        (format!("\u{feff}{}", clean()).into_bytes(), SAME_IF_BASH),
        (
            clean()
                .replace('\n', "\r\n")
                .replace("  ", "\t")
                .into_bytes(),
            SAME_IF_BASH,
        ),
        (utf16(&clean()), SAME_IF_BASH),
        (format!("// ours\n{}", clean()).into_bytes(), "differs"),
        (clean().replacen(']', "],", 1).into_bytes(), "differs"),
    ];
    for (bytes, outcome) in forms {
        let sandbox = Sandbox::new();
        sandbox.write(SHARED, &bytes);
        assert_eq!(sandbox.plan("gemini")["hooks"][0]["outcome"], outcome);
        sandbox.migrate();
        assert!(HOSTS.iter().all(|host| sandbox.blocks(*host, "ls")));
        sandbox.run("undo --yes").exits(0);
        assert_eq!(std::fs::read(sandbox.path(SHARED)).unwrap(), bytes);
    }
}

#[test]
fn a_target_that_gemini_cannot_load_is_repaired_and_restored() {
    let forms = [
        "\u{feff}{\"a\": 1}".into(),
        "{\"a\": [1,],}".into(),
        Vec::new(),
        utf16("{\"a\": 1}\r\n"),
    ];
    for bytes in forms {
        let sandbox = Sandbox::new();
        sandbox.write(SHARED, clean());
        sandbox.write(GEMINI, &bytes);
        sandbox.migrate().says("The diff repairs that too");
        assert!(sandbox.blocks(Host::Gemini, "ls"));
        sandbox.run("undo --yes").exits(0);
        assert_eq!(std::fs::read(sandbox.path(GEMINI)).unwrap(), bytes);
    }
}

#[test]
fn an_unreadable_file_is_named_with_its_line_and_nothing_is_written() {
    let deep = format!("{{\"a\": {}", "[".repeat(100_000));
    let large = format!("{{\"a\": \"{}\"}}", "x".repeat(5 << 20));
    let many = json!({ "hooks": { "Stop": [{ "hooks": vec![hook("x"); 5001] }] } }).to_string();
    let forms: [(&[u8], &str); 8] = [
        (b"{\n  \"a\": 1\n  \"b\": 2\n}", "json:2:9: expected comma"),
        (
            b"{\n<<<<<<< HEAD\n}",
            "json:2:1: an unresolved merge conflict",
        ),
        (b"{\n\"caf\xe9\": 1}", "json:2:5: not valid UTF-8"),
        (b"{\"a\": \"two\nlines\"}", "control character"),
        (b"[]", "json:1:1: expected an object"),
        (deep.as_bytes(), "nesting"),
        (large.as_bytes(), "limit of 4 MiB"),
        (many.as_bytes(), "limit of 5000 hooks"),
    ];
    for file in [LOCAL, GEMINI] {
        for (bytes, message) in forms {
            let sandbox = Sandbox::new();
            sandbox.write(SHARED, clean());
            sandbox.write(file, bytes);
            let before = sandbox.tree("");
            sandbox
                .run("--to gemini,grok --yes")
                .exits(2)
                .says(file)
                .says(message);
            assert!(sandbox.tree("") == before);
        }
    }
}

#[test]
fn a_target_of_the_wrong_shape_is_left_alone() {
    let sandbox = Sandbox::new();
    sandbox.write(SHARED, clean());
    sandbox.write(GEMINI, "{\n\"hooks\": {\n\"BeforeTool\": 1}}");
    sandbox
        .run("--to gemini --yes")
        .exits(2)
        .says("json:3:1: `BeforeTool` must be a list");
}

#[test]
fn a_malformed_guard_is_reported_and_the_others_run() {
    let sandbox = Sandbox::with(&[
        ("PreToolUse", "Read", json!({ "type": "command" })),
        ("PreToolUse", "Bash", hook(DENY)),
    ]);
    sandbox
        .migrate()
        .says("`command` is missing")
        .says("Not running in Claude Code");
    assert!(HOSTS.iter().all(|host| sandbox.blocks(*host, "ls")));
}

#[test]
fn of_duplicate_keys_the_last_counts() {
    let sandbox = Sandbox::new();
    let groups = |command| json!([{ "hooks": [hook(command)] }]);
    sandbox.write(
        SHARED,
        format!(
            r#"{{"hooks": {{"PreToolUse": {}, "PreToolUse": {}}}}}"#,
            groups("touch first"),
            groups(DENY)
        ),
    );
    sandbox.write(GEMINI, r#"{"hooks": {}, "hooks": {}}"#);
    sandbox.migrate().says("appears again further down");
    assert!(sandbox.blocks(Host::Gemini, "ls") && !sandbox.exists("first"));
}

#[test]
#[cfg_attr(windows, ignore = "Windows has no limit on a file's size")]
fn a_failed_write_leaves_every_file_as_it_was() {
    let sandbox = Sandbox::new();
    sandbox.write(SHARED, clean());
    sandbox.write(GEMINI, "{}");
    let before = sandbox.tree("");
    // Gemini CLI's file fits under this size limit, and Grok's does not.
    sandbox
        .shell(&format!(
            "trap '' XFSZ; {}; hookmigrate --to gemini,grok --yes",
            limit_file_size(4608)
        ))
        .exits(2)
        .says("cannot write .grok/hooks");
    assert!(sandbox.tree("") == before);
}

#[test]
#[cfg_attr(windows, ignore = "Windows has no limit on a file's size")]
fn a_killed_run_is_repaired_by_the_next() {
    let sandbox = Sandbox::new();
    sandbox.write(SHARED, clean());
    assert_ne!(
        sandbox
            .shell(&format!(
                "{}; hookmigrate --to gemini,grok --yes",
                limit_file_size(2048)
            ))
            .code,
        0
    );
    assert_eq!(sandbox.read(SHARED), clean());
    sandbox.migrate();
    assert!(sandbox.blocks(Host::Grok, "ls"));
    assert!(
        !sandbox
            .tree("")
            .keys()
            .any(|path| path.to_string_lossy().ends_with("-tmp"))
    );
}

#[test]
fn migrations_at_once_end_in_one_result() {
    let sandbox = Sandbox::new();
    sandbox.write(SHARED, clean());
    std::thread::scope(|threads| {
        for _ in 0..8 {
            threads.spawn(|| sandbox.run("--to gemini,grok --yes"));
        }
    });
    sandbox.run("--to gemini,grok --check").exits(0);
    assert_eq!(
        sandbox
            .read(SHARED)
            .matches("hookmigrate_serves_grok")
            .count(),
        1
    );
}
