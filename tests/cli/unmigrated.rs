//! What `doctor` and a migration see outside Claude's hooks: rules, and Codex's `config.toml`.

use crate::sandbox::*;
use serde_json::json;

const CONFIG: &str = ".codex/config.toml";
const INLINE_HOOKS: &str = r#"model = "x"

[[hooks.PreToolUse]]
matcher = "Bash"
hooks = [{ type = "command", command = "exit 2" }]

[[hooks.PreToolUse]]
matcher = "Bash"

[[hooks.PreToolUse.hooks]]
type = "command"
command = "echo $CLAUDE_PROJECT_DIR"
"#;

#[test]
fn a_project_with_only_rules_is_not_migrated() {
    let sandbox = Sandbox::new();
    sandbox.write(GEMINI, "{}");
    sandbox.write_json(
        SHARED,
        &json!({ "permissions": { "deny": ["Bash(rm *)"] } }),
    );
    sandbox
        .run("doctor")
        .exits(0)
        .says("not-migrated")
        .says("none of the rules");
    sandbox.run("--to gemini --yes").exits(0);
    assert!(!sandbox.run("doctor").out.contains("not-migrated"));
}

#[test]
fn doctor_reads_the_hooks_in_codexs_config() {
    let sandbox = Sandbox::new();
    sandbox.write(CONFIG, INLINE_HOOKS);
    let output = sandbox.run("doctor").exits(1);
    output
        .says("codex-claude-hook")
        .says(".codex/config.toml:12");
}

#[test]
fn a_copy_in_codexs_config_is_named_and_left_alone() {
    let sandbox = Sandbox::with(&[("PreToolUse", "Bash", hook("exit 2"))]);
    sandbox.write(CONFIG, INLINE_HOOKS);
    let output = sandbox.run("--to codex --yes").exits(0);
    output.says(".codex/config.toml:5, so it may run twice");
    assert_eq!(sandbox.read(CONFIG), INLINE_HOOKS);
}
