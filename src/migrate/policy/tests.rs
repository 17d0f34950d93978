//! Managed settings under a temporary system root, which no variable can give to the program.

use crate::claude::{Managed, Origin, Scope, Settings, UserSettings};
use crate::compat::{KnownEffects, Outcome, Skips};
use crate::env::Env;
use crate::host::entries::Installed;
use crate::host::{self, Host, Target};
use crate::migrate::{Plan, Request, apply};
use serde_json::{Value, json};
use std::fs;
use std::path::{Path, PathBuf};

struct Machine {
    _folder: tempfile::TempDir,
    env: Env,
    project: PathBuf,
}

fn write(path: &Path, content: &Value) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content.to_string()).unwrap();
}

fn guard(tool: &str) -> Value {
    let handler = json!({ "type": "command", "command": "exit 2" });
    json!({ "hooks": { "PreToolUse": [{ "matcher": tool, "hooks": [handler] }] } })
}

fn host(id: &str) -> &'static dyn Host {
    let mut hosts = host::ALL.iter().copied();
    hosts.find(|it| it.table().id == id).unwrap()
}

impl Machine {
    fn with(policy: &Value) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = crate::sys::paths::canonical(folder.path()).unwrap();
        let env = Env::new(root.clone(), root.join("home"), []);
        let project = root.join("project");
        fs::create_dir_all(project.join(".git")).unwrap();
        fs::create_dir_all(env.home()).unwrap();
        write(&Managed::main_file(&env), policy);
        Self {
            _folder: folder,
            env,
            project,
        }
    }

    fn drop_in(&self, name: &str, content: &Value) {
        let folder = Managed::main_file(&self.env).with_file_name("managed-settings.d");
        write(&folder.join(name), content);
    }

    fn request(&self, id: &str, scope: Scope) -> Request {
        Request {
            env: self.env.clone(),
            user: UserSettings::read(&self.env),
            hosts: vec![host(id)],
            scope,
            mode: None,
            as_team: false,
            only_migrated: false,
            known_effects: KnownEffects::default(),
        }
    }

    fn migrate(&self, id: &str, scope: Scope) -> Plan {
        let plan = Plan::of(&self.project, &self.request(id, scope), None).unwrap();
        apply(&plan).unwrap();
        plan
    }

    #[cfg(unix)]
    fn write_groks_system_file(&self) -> PathBuf {
        let plan = self.migrate("grok", Scope::Managed);
        plan.changes().next().unwrap().path.clone()
    }

    fn installed(&self, id: &str, scope: Scope) -> Installed {
        let (env, project) = (&self.env, &self.project);
        host(id).installed(Target {
            env,
            project,
            scope,
        })
    }
}

#[test]
fn the_managed_scope_writes_system_entries_once() {
    for id in ["gemini", "grok"] {
        // On Windows, Grok has no file for all users.
        if cfg!(windows) && id == "grok" {
            continue;
        }
        let machine = Machine::with(&guard("Bash"));
        machine.drop_in("10-write.json", &guard("Write"));
        machine.drop_in(".hidden.json", &guard("Read"));
        let plan = machine.migrate(id, Scope::Managed);
        assert_eq!(plan.hooks.len(), 2);
        assert!(plan.hooks.iter().all(|it| it.outcome.runs()));
        assert!(!machine.installed(id, Scope::Managed).guards.is_empty());
        assert_eq!(machine.migrate(id, Scope::Managed).changes().count(), 0);

        // The system's entries serve them, so the user needs none.
        machine.migrate(id, Scope::User);
        assert!(machine.installed(id, Scope::User).mode.is_none());
    }
}

#[test]
fn a_project_can_neither_disable_nor_skip_a_managed_hook() {
    let machine = Machine::with(&guard("Bash"));
    let file = Settings::main_file(&machine.env, &machine.project, Scope::Project);
    write(&file, &json!({ "disableAllHooks": true }));
    let plan = machine.migrate("gemini", Scope::Project);
    let row = &plan.hooks[0];
    assert!(row.hook.origin == Origin::Managed && row.outcome.runs());
    assert!(
        !machine
            .installed("gemini", Scope::Project)
            .guards
            .is_empty()
    );

    let mut skips = Skips::default();
    skips.set(&row.hook, row.host, true);
    assert!(!skips.has(&row.hook, row.host));
}

#[test]
fn codex_runs_a_policy_only_through_its_other_entries() {
    let mut policy = guard("Bash");
    policy["permissions"] = json!({ "deny": ["Bash(rm *)"] });
    let machine = Machine::with(&policy);
    let plan = machine.migrate("codex", Scope::Managed);
    assert_eq!(plan.hooks[0].outcome, Outcome::Unsupported);
    assert_eq!(plan.rules[0].outcome, Outcome::Unsupported);
    assert_eq!(plan.changes().count(), 0);

    let plan = machine.migrate("codex", Scope::User);
    assert!(plan.hooks[0].outcome.runs() && plan.rules[0].outcome.runs());
    assert!(!machine.installed("codex", Scope::User).guards.is_empty());
}

#[test]
fn a_managed_rule_gets_one_row_in_each_scope() {
    let machine = Machine::with(&json!({ "permissions": { "deny": ["Bash(rm *)"] } }));
    for scope in [Scope::Managed, Scope::User] {
        let plan = machine.migrate("gemini", scope);
        assert_eq!(plan.rules.len(), 1);
        assert!(plan.rules[0].rule.scope.is_none() && plan.rules[0].outcome.runs());
        assert!(!machine.installed("gemini", scope).guards.is_empty());
    }
}

#[test]
fn a_broken_drop_in_stops_the_managed_migration() {
    let machine = Machine::with(&guard("Bash"));
    machine.drop_in("a.json", &json!({}));
    let file = Managed::main_file(&machine.env).with_file_name("managed-settings.d/a.json");
    fs::write(file, "{\"hooks\":").unwrap();
    let request = machine.request("grok", Scope::Managed);
    let error = Plan::of(&machine.project, &request, None).unwrap_err();
    assert!(error.to_string().contains("a.json"), "{error}");
}

#[cfg(windows)]
#[test]
fn grok_has_no_file_for_all_users_on_windows() {
    let plan = Machine::with(&guard("Bash")).migrate("grok", Scope::Managed);
    assert!(!plan.hooks[0].outcome.runs());
    assert!(plan.edits.is_empty());
}

#[cfg(unix)]
#[test]
fn grok_needs_system_entries_where_only_managed_hooks_are_allowed() {
    let mut policy = guard("Bash");
    policy["allowManagedHooksOnly"] = true.into();
    let machine = Machine::with(&policy);
    let plan = machine.migrate("grok", Scope::User);
    assert_eq!(plan.hooks[0].outcome, Outcome::Unsupported);
    let plan = machine.migrate("grok", Scope::Managed);
    assert!(plan.hooks[0].outcome.runs());
}

#[cfg(unix)]
#[test]
fn groks_system_file_may_be_saved_in_other_ways() {
    let machine = Machine::with(&guard("Bash"));
    let file = machine.write_groks_system_file();
    let written = format!("a = 1\n\n{}", fs::read_to_string(&file).unwrap());
    for saved in [written.replace('\n', "\r\n"), written.trim_end().to_owned()] {
        fs::write(&file, &saved).unwrap();
        assert_eq!(machine.migrate("grok", Scope::Managed).changes().count(), 0);
    }

    fs::write(&file, written.replace('\n', "\r\n")).unwrap();
    machine.drop_in("write.json", &guard("Write"));
    machine.migrate("grok", Scope::Managed);
    let text = fs::read_to_string(&file).unwrap();
    assert!(text.contains("search_replace") && !text.replace("\r\n", "").contains('\n'));

    fs::write(&file, format!("{written}allow_managed_hooks_only = true\n")).unwrap();
    let request = machine.request("grok", Scope::Managed);
    let error = Plan::of(&machine.project, &request, None).unwrap_err();
    let line = written.lines().count() + 1;
    assert!(error.to_string().contains(&format!(":{line}:")), "{error}");
}

#[cfg(unix)]
#[test]
fn a_system_file_that_users_cannot_read_guards_nobody() {
    use std::os::unix::fs::PermissionsExt;
    let machine = Machine::with(&guard("Bash"));
    let file = machine.write_groks_system_file();
    fs::set_permissions(file, fs::Permissions::from_mode(0o600)).unwrap();
    let mut request = machine.request("grok", Scope::Managed);
    request.as_team = true;
    let plan = Plan::of(&machine.project, &request, None).unwrap();
    assert_eq!(plan.hooks[0].outcome, Outcome::Unsupported);
    assert_eq!(plan.failures.len(), 1);
}
