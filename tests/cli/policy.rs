//! The team's plugins, and hooks in the front matter of skills and agents.

use crate::sandbox::*;
use serde_json::json;

const SKILL: &str = ".claude/skills/deploy/SKILL.md";
const PLUGIN_HOOKS: &str = "market/guard/hooks/hooks.json";

fn with_guard(name: &str) -> String {
    format!(
        "---\nname: {name}\ndescription: d\nhooks:\n  PreToolUse:\n    - matcher: Bash\n      \
         hooks:\n        - type: command\n          command: exit 2\n---\nText\n"
    )
}

fn with_team_plugin() -> Sandbox {
    let sandbox = Sandbox::new();
    let source = json!({ "source": "directory", "path": "./market" });
    sandbox.write_json(
        SHARED,
        &json!({
            "enabledPlugins": { "guard@team": true },
            "extraKnownMarketplaces": { "team": { "source": source } },
        }),
    );
    sandbox.write_json(
        "market/.claude-plugin/marketplace.json",
        &json!({ "name": "team", "plugins": [{ "name": "guard", "source": "./guard" }] }),
    );
    sandbox.write_json(
        PLUGIN_HOOKS,
        &settings(&[("PreToolUse", "Bash", hook(DENY))]),
    );
    sandbox
}

#[test]
fn a_check_covers_a_plugin_in_the_repository() {
    let sandbox = with_team_plugin();
    sandbox.migrate();
    for host in HOSTS {
        assert!(sandbox.blocks(host, "ls"));
    }
    sandbox.run("--to gemini,grok --check").exits(0);
    sandbox.write_json(
        PLUGIN_HOOKS,
        &settings(&[("PreToolUse", "Bash|Write", hook(DENY))]),
    );
    sandbox.run("--to gemini,grok --check").exits(1);
}

#[test]
fn a_row_names_the_parts_of_a_plugin_that_stay_behind() {
    let sandbox = with_team_plugin();
    sandbox.write("market/guard/skills/a/SKILL.md", "---\nname: a\n---\n");
    let plan = sandbox.plan("gemini").to_string();
    assert!(plan.contains("what comes with them: skills"), "{plan}");
}

#[test]
fn a_missing_team_plugin_is_named_by_doctor_and_at_the_start() {
    let install = "claude plugin install guard@team --scope project";
    let sandbox = Sandbox::new();
    sandbox.write_json(SHARED, &json!({ "enabledPlugins": { "guard@team": true } }));
    sandbox
        .run("doctor")
        .exits(1)
        .says("plugin-not-installed")
        .says(install);
    sandbox.migrate();
    let answer = sandbox.begin(Host::Gemini).to_string();
    assert!(answer.contains(install), "{answer}");
    sandbox.run("--to gemini,grok --check").exits(0);

    sandbox.write(GEMINI, "{ broken");
    assert_ne!(sandbox.run("--to gemini --yes").code, 0);
    assert_eq!(sandbox.read(GEMINI), "{ broken");
}

#[test]
fn front_matter_hooks_are_unsupported_where_their_owner_does_not_load() {
    let sandbox = Sandbox::new();
    sandbox.write(SKILL, with_guard("deploy"));
    sandbox.write(".claude/agents/reviewer.md", with_guard("reviewer"));
    for (host, is_supported) in [("gemini", false), ("codex", false), ("grok", true)] {
        let plan = sandbox.plan(host);
        let rows = plan["hooks"].as_array().unwrap();
        assert_eq!(rows.len(), 2, "{plan}");
        for row in rows {
            assert_eq!(row["outcome"] != "unsupported", is_supported, "{row}");
        }
    }
}

#[test]
fn a_skills_guard_runs_on_grok_once_the_skill_is_read() {
    let sandbox = Sandbox::new();
    sandbox.write(SKILL, with_guard("deploy"));
    sandbox.write(".claude/agents/reviewer.md", with_guard("reviewer"));
    sandbox.migrate();
    assert!(!sandbox.blocks(Host::Grok, "ls"));
    let read = json!({ "target_file": sandbox.path(SKILL) });
    assert!(!is_refusal(&sandbox.before(Host::Grok, "read_file", read)));
    assert!(sandbox.blocks(Host::Grok, "ls"));
}
