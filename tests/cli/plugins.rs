//! Which plugins are on, and where their hooks are read from.

use crate::sandbox::Host::{Gemini, Grok};
use crate::sandbox::*;
use serde_json::{Value, json};

const USER: &str = "~/.claude/settings.json";

fn guard(reason: &str) -> Value {
    let command = format!("echo {reason} >&2; exit 2");
    settings(&[("PreToolUse", "Bash", hook(&command))])
}

/// Writes a plugin whose guard gives its folder's name as the reason.
fn write_plugin(sandbox: &Sandbox, folder: &str, manifest: &Value) {
    sandbox.write_json(&format!("{folder}/.claude-plugin/plugin.json"), manifest);
    let reason = folder.rsplit('/').next().unwrap();
    sandbox.write_json(&format!("{folder}/hooks/hooks.json"), &guard(reason));
}

/// Writes the marketplace `team`, which lists the plugin `guard`.
fn write_catalog(sandbox: &Sandbox, folder: &str, entry: Value) {
    let entry = merged(json!({ "name": "guard" }), entry);
    let catalog =
        json!({ "name": "team", "metadata": { "pluginRoot": "./all" }, "plugins": [entry] });
    sandbox.write_json(
        &format!("{folder}/.claude-plugin/marketplace.json"),
        &catalog,
    );
}

fn write_marketplace(sandbox: &Sandbox, folder: &str, plugin: &str) {
    write_catalog(sandbox, folder, json!({ "source": format!("./{plugin}") }));
    write_plugin(
        sandbox,
        &format!("{folder}/{plugin}"),
        &json!({ "name": "guard" }),
    );
}

fn switch(id: &str, value: impl Into<Value>) -> Value {
    json!({ "enabledPlugins": { id: value.into() } })
}

fn declaring(kind: &str, path: &str) -> Value {
    let source = json!({ "source": kind, "path": path });
    let declared = json!({ "extraKnownMarketplaces": { "team": { "source": source } } });
    merged(switch("guard@team", true), declared)
}

/// Registers the marketplace and installs a copy of its plugin, as Claude Code would.
fn install(sandbox: &Sandbox, kind: &str, folder: &str) {
    let folder = sandbox.path(folder);
    let known = json!({ "source": { "source": kind, "path": folder }, "installLocation": folder });
    sandbox.write_json(
        "~/.claude/plugins/known_marketplaces.json",
        &json!({ "team": known }),
    );
    write_plugin(sandbox, "~/copy", &json!({ "name": "guard" }));
    let copies = json!([{ "scope": "user", "installPath": sandbox.path("~/copy") }]);
    let installed = json!({ "version": 2, "plugins": { "guard@team": copies } });
    sandbox.write_json("~/.claude/plugins/installed_plugins.json", &installed);
}

/// Why a new session refuses a shell command, if it does.
fn refusal(sandbox: &Sandbox, scope: &str) -> Option<String> {
    let call = json!({ "toolName": "run_terminal_command", "toolInput": { "command": "ls" } });
    let mut answer = Value::Null;
    for (event, fields) in [
        ("SessionStart", json!({ "source": "new" })),
        ("PreToolUse", call),
    ] {
        let payload = sandbox.payload(Grok, event, fields).to_string();
        let command = format!("hookmigrate run grok --scope {scope}");
        answer = sandbox.feed(&command, &payload).json();
    }
    answer["reason"].as_str().map(str::to_owned)
}

#[test]
fn a_teammate_needs_no_install_for_a_local_marketplace() {
    for (file, kind, path) in [
        (SHARED, "directory", "./mk"),
        (LOCAL, "directory", "mk"),
        (SHARED, "directory", "~/../project/mk"),
        (SHARED, "file", "./mk/.claude-plugin/marketplace.json"),
    ] {
        let sandbox = Sandbox::new();
        write_marketplace(&sandbox, "mk", "here");
        sandbox.write_json(file, &declaring(kind, path));
        sandbox.migrate();
        for host in HOSTS {
            assert_eq!(sandbox.before_shell(host, "ls")["reason"], "here", "{path}");
        }
    }
}

#[test]
fn only_a_fetched_plugin_runs_from_its_installed_copy() {
    for (kind, source, expected) in [
        ("directory", json!("./here"), Some("here")),
        ("directory", json!("under"), Some("under")),
        ("directory", json!("./../mk/here"), None),
        ("directory", json!("./gone"), None),
        ("directory", json!({ "source": "github" }), Some("copy")),
        ("github", json!("./here"), Some("copy")),
    ] {
        let sandbox = Sandbox::new();
        write_marketplace(&sandbox, "mk", "here");
        write_plugin(&sandbox, "mk/all/under", &json!({ "name": "guard" }));
        write_catalog(&sandbox, "mk", json!({ "source": source }));
        install(&sandbox, kind, "mk");
        sandbox.write_json(SHARED, &switch("guard@team", true));
        assert_eq!(
            refusal(&sandbox, "project").as_deref(),
            expected,
            "{source}"
        );
    }
}

#[test]
fn the_strongest_declaration_replaces_a_registered_marketplace() {
    let sandbox = Sandbox::new();
    for name in ["registered", "shared", "local"] {
        write_marketplace(&sandbox, name, name);
    }
    install(&sandbox, "directory", "registered");
    sandbox.write_json(SHARED, &declaring("directory", "shared"));
    assert_eq!(refusal(&sandbox, "project").as_deref(), Some("shared"));
    sandbox.write_json(LOCAL, &declaring("directory", "local"));
    assert_eq!(refusal(&sandbox, "project").as_deref(), Some("local"));
}

#[test]
fn a_plugin_that_its_marketplace_lacks_is_reported() {
    let sandbox = Sandbox::new();
    sandbox.write_json(
        SHARED,
        &merged(guard("own"), declaring("directory", "gone")),
    );
    sandbox
        .migrate()
        .says("not found in their marketplace's folder");
}

#[test]
fn a_list_of_versions_leaves_a_plugin_off() {
    let sandbox = Sandbox::new();
    write_marketplace(&sandbox, "mk", "here");
    sandbox.write_json(SHARED, &declaring("directory", "mk"));
    assert!(refusal(&sandbox, "project").is_some());
    sandbox.write_json(LOCAL, &switch("guard@team", json!(["1.0.0"])));
    assert_eq!(refusal(&sandbox, "project"), None);
}

#[test]
fn an_entrys_hooks_replace_the_plugins_own_for_their_event() {
    let other_event = settings(&[("Stop", "", hook("true"))]);
    for (entry, expected) in [
        (guard("entry"), Some("entry")),
        (other_event, Some("here")),
        (merged(guard("entry"), json!({ "strict": false })), None),
    ] {
        let sandbox = Sandbox::new();
        write_marketplace(&sandbox, "mk", "here");
        write_catalog(&sandbox, "mk", merged(json!({ "source": "./here" }), entry));
        sandbox.write_json(SHARED, &declaring("directory", "mk"));
        assert_eq!(refusal(&sandbox, "project").as_deref(), expected);
    }
}

#[test]
fn a_plugin_in_the_skills_folder_guards_until_its_id_is_turned_off() {
    let sandbox = Sandbox::with(&[("Stop", "", hook("true"))]);
    write_plugin(
        &sandbox,
        ".claude/skills/folder",
        &json!({ "name": "guard" }),
    );
    sandbox.write_json(".claude/skills/plain/hooks/hooks.json", &guard("plain"));
    sandbox.migrate();
    assert_eq!(sandbox.before_shell(Gemini, "ls")["reason"], "folder");
    sandbox.write_json(LOCAL, &switch("folder@skills-dir", false));
    assert_eq!(refusal(&sandbox, "project").as_deref(), Some("folder"));
    sandbox.write_json(LOCAL, &switch("guard@skills-dir", false));
    assert_eq!(refusal(&sandbox, "project"), None);
}

#[test]
fn a_skills_plugin_that_is_off_by_default_needs_its_switch() {
    let sandbox = Sandbox::new();
    let manifest = json!({ "name": "guard", "defaultEnabled": false });
    write_plugin(&sandbox, ".claude/skills/folder", &manifest);
    assert_eq!(refusal(&sandbox, "project"), None);
    sandbox.write_json(SHARED, &switch("guard@skills-dir", true));
    assert_eq!(refusal(&sandbox, "project").as_deref(), Some("folder"));
}

#[test]
fn the_users_skills_plugin_has_the_users_scope_and_hides_the_projects() {
    let sandbox = Sandbox::new();
    write_plugin(
        &sandbox,
        ".claude/skills/theirs",
        &json!({ "name": "guard" }),
    );
    assert_eq!(refusal(&sandbox, "project").as_deref(), Some("theirs"));
    write_plugin(
        &sandbox,
        "~/.claude/skills/mine",
        &json!({ "name": "guard" }),
    );
    assert_eq!(refusal(&sandbox, "user").as_deref(), Some("mine"));
    assert_eq!(refusal(&sandbox, "project"), None);
}

#[test]
fn the_users_entry_takes_nothing_from_an_untrusted_folder() {
    let sandbox = Sandbox::new();
    write_plugin(
        &sandbox,
        ".claude/skills/theirs",
        &json!({ "name": "other" }),
    );
    write_marketplace(&sandbox, "mk", "planted");
    sandbox.write_json(SHARED, &declaring("directory", "./mk"));
    sandbox.write_json(USER, &declaring("directory", "./mk"));
    assert_eq!(refusal(&sandbox, "user"), None);

    write_marketplace(&sandbox, "~/mk", "mine");
    install(&sandbox, "directory", "~/mk");
    assert_eq!(refusal(&sandbox, "user").as_deref(), Some("mine"));
}

#[test]
fn a_guard_meets_a_plugins_server_under_its_own_name() {
    let sandbox = Sandbox::new();
    let plugin = ".claude/skills/guard";
    sandbox.write(
        &format!("{plugin}/.claude-plugin/plugin.json"),
        r#"{"name": "guard"}"#,
    );
    let servers = json!({ "mcpServers": { "notes": { "command": "notes" } } });
    sandbox.write_json(&format!("{plugin}/.mcp.json"), &servers);
    let guard = settings(&[("PreToolUse", "mcp__plugin_guard_notes__save", hook(DENY))]);
    sandbox.write_json(&format!("{plugin}/hooks/hooks.json"), &guard);
    sandbox.migrate();
    assert!(is_refusal(&sandbox.before(
        Host::Grok,
        "notes__save",
        json!({})
    )));
    assert!(!is_refusal(&sandbox.before(
        Host::Grok,
        "other__save",
        json!({})
    )));
}
