//! `verify` and `doctor` with a script in Codex's place. `tests/real_hosts/verify.rs` has the real one.

use crate::sandbox::*;
use serde_json::json;

/// A migrated project, and a `codex` that runs this script.
fn with_codex(script: &str) -> Sandbox {
    let mut sandbox = Sandbox::with(&[("PreToolUse", "Bash", hook("touch ran"))]);
    sandbox.run("--to codex --yes").exits(0);
    sandbox.install("~/package/bin/codex", &format!("#!/bin/sh\n{script}\n"));
    sandbox
}

#[test]
fn doctor_reads_the_version_from_either_kind_of_package() {
    for manifest in ["package.json", "codex-package.json"] {
        let sandbox = with_codex("exit 1");
        let package = json!({ "name": "@openai/codex", "version": "0.0.1" });
        sandbox.write_json(&format!("~/package/{manifest}"), &package);
        sandbox
            .run("doctor")
            .says("Codex 0.0.1 is installed")
            .says("verify --on codex");
    }
}

#[test]
#[cfg_attr(
    wine,
    ignore = "under Wine, bash cannot run a pipeline or go on after a program"
)]
fn the_run_gets_no_login_and_no_trust_that_the_user_did_not_give() {
    let mut sandbox =
        with_codex(r#"{ echo "$@"; env; cat "$CODEX_HOME"/*.toml "$CODEX_HOME"/*.json; } > seen"#);
    sandbox.env.push(("CODEX_API_KEY", "SECRET".into()));
    sandbox.write("~/.codex/auth.json", "SECRET");
    let config = "model = 'kept'\nmodel_providers.own.experimental_bearer_token = 'SECRET'\n";
    sandbox.write("~/.codex/config.toml", config);
    sandbox.run("verify").exits(1).says("nobody has trusted it");

    let seen = sandbox.shell("cat seen").out;
    assert!(seen.contains("model = \"kept\""), "{seen}");
    for text in ["SECRET", "trusted_hash", "trust_level", "--trust", "bypass"] {
        assert!(!seen.contains(text), "{text} is in {seen}");
    }
    assert_eq!(sandbox.shell("cat ~/.codex/config.toml").out, config);
}
