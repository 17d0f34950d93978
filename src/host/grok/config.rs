//! The hook files that Grok loads, its own and Claude's, and our entries among them.

use super::system_file::{self, SystemFile};
use super::table::{NOT_GIT_ROOT, OWN, TABLE};
use super::{Grok, files, hook_policy, lints, markers, raw_hooks, rules};
use crate::claude::permissions::LoadedRule;
use crate::claude::{JsRegex, LoadedHook, Matcher, Scope, Settings};
use crate::compat::{Assessment, RuleAssessment};
use crate::env::Env;
use crate::host::entries::{self, EntryPlan};
use crate::host::{
    Companions, Config, EntriesFormat, Headless, HostFile, Lint, Migration, NativeEntries, Served,
    Setup, Target, Trust, toml_file,
};
use crate::jsonc::{Document, Group, RawHook, Rejection, Shape, Span};
use crate::sys::paths;
use crate::tables::{CLAUDE, HostTable, Reason, forward};
use serde_json::Value;
use std::path::{Path, PathBuf};

impl Config for Grok {
    fn table(&self) -> &'static HostTable {
        &TABLE
    }

    fn trust(&self, env: &Env, project: &Path) -> Trust {
        if is_switched_off(env, OWN.variables.trusted)
            || home_file(env, OWN.files.config)["folder_trust"]["enabled"] == false
        {
            return Trust::Trusted;
        }
        let store = home_file(env, OWN.files.trust);
        TABLE.trust_by_list(env, project, &store["folders"], |item| {
            item["trusted"].as_bool()
        })
    }

    fn setup(&self, env: &Env, project: &Path) -> Setup {
        setup_of(env, project, |_| true)
    }

    fn setup_without_siblings(&self, env: &Env, project: &Path) -> Setup {
        let scope = Scope::Project;
        let target = Target {
            env,
            project,
            scope,
        };
        let (own, is_package) = (files::entries(target), files::is_package(target));
        setup_of(env, project, |file| {
            !is_package || !files::is_of_a_package(file) || file == own
        })
    }

    fn rejection(&self, document: &Document) -> Option<Rejection> {
        if let Some(flaw) = document.flaws.first() {
            return Some(flaw.into());
        }
        let hooks = document.hooks.iter();
        hooks
            .filter(|hook| TABLE.own_event(&hook.event).is_some())
            .find_map(type_error)
    }

    fn matches(&self, matcher: &str, _event: &str, subject: &str) -> bool {
        if subject.is_empty() || matcher.is_empty() || matcher == "*" {
            return true;
        }
        let is_list = matcher.split('|').all(|it| Matcher::words(it).eq([it]));
        if is_list {
            return matcher.split('|').any(|name| stands_for(name, subject));
        }
        // Grok's regex engine has no look-around.
        if ["(?=", "(?!", "(?<"].iter().any(|it| matcher.contains(it)) {
            return false;
        }
        let Ok(regex) = JsRegex::new(matcher) else {
            return false;
        };
        let mut aliases = OWN.matcher_aliases.iter().map(|(alias, _)| *alias);
        regex.is_match(subject) || aliases.any(|it| stands_for(it, subject) && regex.is_match(it))
    }

    /// Only entries after a tool have a matcher. The marker would silence a guard that is added for
    /// another tool.
    fn entries(&self, plan: &EntryPlan) -> Vec<Group> {
        let mut groups = Vec::new();
        for event in &plan.events {
            let command = if event.name == "PreToolUse" && !plan.guards.is_empty() {
                entries::guarding_command(self, plan.scope, &plan.guards, true)
            } else {
                entries::ordinary_command(&TABLE, plan.scope, event.name)
            };
            let mut matcher = None;
            if !TABLE.always.contains(&event.name) {
                matcher = event.tools.matcher();
            }
            groups.extend(plan.groups(event, vec![(matcher, command)], &[]));
        }
        groups
    }

    fn lints(&self) -> &'static [&'static Lint] {
        lints::ALL
    }

    fn entries_file(&self, target: Target) -> PathBuf {
        files::entries(target)
    }

    fn entries_format(&self, scope: Scope) -> Option<&dyn EntriesFormat> {
        match scope {
            Scope::Managed => Some(&SystemFile),
            Scope::Project | Scope::User => None,
        }
    }

    fn assess(&self, hook: &LoadedHook) -> Assessment {
        let mut assessment = Assessment::of(hook, &TABLE);
        raw_hooks::keep_running(hook, &mut assessment);
        assessment
    }

    fn why_entries_never_run(&self, target: Target, _setup: &Setup) -> Option<Reason> {
        hook_policy::why_entries_never_run(target)
    }

    fn assess_rule(&self, rule: &LoadedRule) -> RuleAssessment {
        rules::assess(rule)
    }

    fn why_unloadable(&self, target: Target) -> Option<Reason> {
        let has_repository = files::repository_root(target.env, target.project).is_some();
        if target.scope == Scope::Project && !has_repository {
            return Some(NOT_GIT_ROOT.reason(&[]));
        }
        None
    }

    fn native(&self) -> Result<&dyn NativeEntries, &'static str> {
        Err(OWN.no_native)
    }

    fn headless(&self) -> Option<&dyn Headless> {
        Some(self)
    }

    fn fixed_texts(&self) -> Vec<&'static str> {
        vec![OWN.marker.command, system_file::BEGIN, system_file::END]
    }

    fn program_path(&self, hook: &RawHook) -> Option<PathBuf> {
        let line = hook.command();
        let needs_shell = line.contains(|it: char| it.is_whitespace() || "|&;<>$~`".contains(it));
        if needs_shell || line.is_empty() {
            return None;
        }
        Some(paths::absolute(hook.span.file.parent()?, line))
    }

    fn companions(&self, migration: &Migration) -> Companions {
        markers::plan(migration)
    }

    fn without_companions(&self, target: Target) -> Companions {
        markers::plan_removal(target)
    }

    fn has_marked(&self, settings: &Settings) -> bool {
        let mut layers = settings.layers();
        layers.any(|layer| markers::marker_in(&layer.document).is_some())
    }

    fn hooks_turned_off(&self, target: Target) -> Vec<(Span, Reason)> {
        markers::alone(target)
    }

    fn hooks_turned_off_in_git(&self, target: Target) -> Option<(Span, Reason)> {
        markers::staged_alone(target)
    }

    fn served(&self, target: Target, cwd: &Path, settings: &Settings) -> Served {
        markers::served(target, cwd, settings)
    }
}

fn setup_of(env: &Env, project: &Path, is_read: impl Fn(&Path) -> bool) -> Setup {
    let repository = files::repository_root(env, project);
    let root = repository.unwrap_or(project);
    let loads_claude_files = !is_switched_off(env, OWN.variables.claude_hooks)
        && home_file(env, OWN.files.config)["compat"]["claude"]["hooks"] != false;
    let mut setup = Setup {
        ignores_project: repository.is_none(),
        all_off: hook_policy::managed_only(env),
        ..Setup::default()
    };
    for (folder, scope) in [(env.home(), Scope::User), (root, Scope::Project)] {
        if scope == Scope::Project && env.is_home(root) {
            continue;
        }
        let project = root;
        for path in files::hook_files(Target {
            env,
            project,
            scope,
        }) {
            if is_read(&path) {
                add_file(&mut setup, &path, scope, false);
            }
        }
        if loads_claude_files {
            for name in [CLAUDE.files.shared, CLAUDE.files.local] {
                let path = folder.join(CLAUDE.files.folder).join(name);
                add_file(&mut setup, &path, scope, true);
            }
        }
    }
    add_system_file(&mut setup, env, root);
    setup
}

/// A TOML file in Grok's home. Empty if it is absent or damaged.
fn home_file(env: &Env, name: &str) -> Value {
    toml_file::value_of(&TABLE.home(env).join(name))
}

fn is_switched_off(env: &Env, variable: &str) -> bool {
    matches!(env.var(variable), Some("0" | "false"))
}

fn add_file(setup: &mut Setup, path: &Path, scope: Scope, is_claudes: bool) {
    match Document::read(path) {
        Ok(Some(document)) => setup.files.push(HostFile {
            rejection: Grok.rejection(&document),
            document,
            scope,
            is_claudes,
        }),
        Err(error) if !is_claudes => setup.unreadable.push(error),
        _ => {}
    }
}

fn add_system_file(setup: &mut Setup, env: &Env, project: &Path) {
    let scope = Scope::Managed;
    let path = files::entries(Target {
        env,
        project,
        scope,
    });
    match SystemFile.read(&path) {
        Ok(Some(document)) => setup.files.push(HostFile {
            document,
            scope,
            is_claudes: false,
            rejection: None,
        }),
        Ok(None) => {}
        Err(error) => setup.unreadable.push(error),
    }
}

/// One value of the wrong type makes Grok skip the whole file.
fn type_error(hook: &RawHook) -> Option<Rejection> {
    let handler = &hook.handler;
    let (line, cause) = if let Shape::Malformed(cause) = hook.shape {
        (hook.span.line, format!("a malformed entry ({cause})"))
    } else if is_not(handler.get("timeout"), Value::is_u64) {
        (
            hook.timeout_line,
            "a timeout that is not a whole number".into(),
        )
    } else if !handler["type"].is_string()
        || is_not(handler.get("command"), Value::is_string)
        || is_not(handler.get("env"), Value::is_object)
    {
        (hook.span.line, "a missing or mistyped field".into())
    } else if is_not(hook.group.get("matcher"), Value::is_string) {
        (hook.matcher_line, "a mistyped matcher".into())
    } else {
        return None;
    };
    Some(Rejection { line, cause })
}

fn is_not(value: Option<&Value>, has_type: fn(&Value) -> bool) -> bool {
    value.is_some_and(|value| !value.is_null() && !has_type(value))
}

/// Whether a name in one of Grok's own matchers meets this tool.
fn stands_for(name: &str, tool: &str) -> bool {
    let aliased = forward(OWN.matcher_aliases, name).unwrap_or_default();
    name == tool || aliased.split(' ').any(|it| it == tool)
}
