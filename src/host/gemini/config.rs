//! Gemini CLI's settings files, and our entries in them.

use super::table::{OWN, TABLE};
use super::{Gemini, importer, lints, notes, rules};
use crate::claude::permissions::LoadedRule;
use crate::claude::{Hook, JsRegex, LoadedHook, Scope};
use crate::compat::{Assessment, RuleAssessment, Subscription};
use crate::env::Env;
use crate::host::entries::{self, EntryPlan, EventPlan};
use crate::host::{
    Config, Headless, HostFile, Lint, Migration, NativeEntries, Setup, Target, Trust,
};
use crate::jsonc::{Document, Group, RawHook, Rejection};
use crate::sys::paths;
use crate::tables::{HostTable, Reason};
use serde_json::Value;
use std::path::{Path, PathBuf};

/// From the weakest to the strongest.
pub fn layers(env: &Env, project: &Path) -> Vec<(PathBuf, Scope)> {
    let mut layers = Vec::new();
    for scope in [Scope::User, Scope::Project, Scope::Managed] {
        let path = Gemini.entries_file(Target {
            env,
            project,
            scope,
        });
        // In the home folder the two are one file.
        if layers.iter().all(|(known, _)| *known != path) {
            layers.push((path, scope));
        }
    }
    layers
}

/// The value of the strongest layer that sets it.
pub fn setting(env: &Env, project: &Path, pointer: &str) -> Option<Value> {
    let mut layers = layers(env, project).into_iter().rev();
    layers.find_map(|(path, _)| Document::value_of(&path).pointer(pointer).cloned())
}

impl Config for Gemini {
    fn table(&self) -> &'static HostTable {
        &TABLE
    }

    fn trust(&self, env: &Env, project: &Path) -> Trust {
        match env.var(OWN.variables.trusted) {
            Some("true") => return Trust::Trusted,
            Some("false") => return Trust::Untrusted,
            _ => {}
        }
        let home = TABLE.home(env);
        let of_user = Document::value_of(&home.join(TABLE.files.user_entries));
        if of_user["security"]["folderTrust"]["enabled"] == false {
            return Trust::Trusted;
        }
        let file = env.path(OWN.files.trust_variable);
        let rules = Document::value_of(&file.unwrap_or_else(|| home.join(OWN.files.trust)));
        let project = paths::real(project);
        let rules = rules.as_object().into_iter().flatten();
        let closest = rules
            .filter(|(folder, level)| trust_rule_covers(folder, level, &project))
            .max_by_key(|(folder, _)| folder.len());
        match closest {
            Some((_, level)) if level == "DO_NOT_TRUST" => Trust::Untrusted,
            Some(_) => Trust::Trusted,
            None => TABLE.trust_of_unlisted(env),
        }
    }

    fn setup(&self, env: &Env, project: &Path) -> Setup {
        let mut setup = Setup {
            stops_on_bad_file: true,
            needs_trust_for_user_hooks: true,
            ..Setup::default()
        };
        for (path, scope) in layers(env, project) {
            match Document::read(&path) {
                Ok(Some(document)) => add_file(&mut setup, document, scope),
                Ok(None) => {}
                Err(error) => setup.unreadable.push(error),
            }
        }
        setup
    }

    fn rejection(&self, document: &Document) -> Option<Rejection> {
        let flaw = document.flaw_besides(TABLE.accepted_flaws())?;
        Some(flaw.into())
    }

    fn matches(&self, matcher: &str, event: &str, subject: &str) -> bool {
        let matcher = matcher.trim();
        if matcher.is_empty() || matcher == "*" || subject.is_empty() {
            return true;
        }
        if TABLE.is_tool_event(event)
            && let Ok(regex) = JsRegex::new(matcher)
        {
            return regex.is_match(subject);
        }
        matcher == subject
    }

    fn entries(&self, plan: &EntryPlan) -> Vec<Group> {
        let mut groups = Vec::new();
        for event in &plan.events {
            let mut env = OWN.entry_env.to_vec();
            if event.name == "SessionStart" {
                env.extend(OWN.start_entry_env);
            }
            groups.extend(plan.groups(event, commands(plan, event), &env));
        }
        groups
    }

    fn lints(&self) -> &'static [&'static Lint] {
        lints::ALL
    }

    fn entries_file(&self, target: Target) -> PathBuf {
        if target.scope == Scope::Managed
            && let Some(path) = target.env.path(OWN.files.system_variable)
        {
            return path;
        }
        TABLE.default_entries_file(target)
    }

    fn assess(&self, hook: &LoadedHook) -> Assessment {
        let mut assessment = Assessment::of(hook, &TABLE);
        // In an editor the prompt is refused in the guard's place.
        if !assessment.subscriptions.guarded_tools().is_empty() {
            let prompt = Subscription::new("BeforeAgent", "");
            assessment.subscriptions.extend([prompt]);
        }
        assessment
    }

    fn assess_rule(&self, rule: &LoadedRule) -> RuleAssessment {
        rules::assess(rule)
    }

    fn native(&self) -> Result<&dyn NativeEntries, &'static str> {
        Ok(self)
    }

    fn headless(&self) -> Option<&dyn Headless> {
        Some(self)
    }

    fn fixed_texts(&self) -> Vec<&'static str> {
        let variables = OWN.entry_env.iter().chain(OWN.start_entry_env);
        variables.map(|(_, value)| *value).collect()
    }

    fn is_imported_copy(&self, hook: &Hook, own: &RawHook) -> bool {
        importer::made(hook, own)
    }

    fn notes(&self, migration: &Migration) -> Vec<Reason> {
        notes::about(migration)
    }
}

fn trust_rule_covers(folder: &str, level: &Value, project: &Path) -> bool {
    let folder = Path::new(folder);
    let trusted = if level == "TRUST_PARENT" {
        folder.parent()
    } else {
        Some(folder)
    };
    trusted.is_some_and(|folder| project.starts_with(paths::real(folder)))
}

fn add_file(setup: &mut Setup, document: Document, scope: Scope) {
    let config = &document.root["hooksConfig"];
    match config["enabled"].as_bool() {
        Some(true) => setup.all_off = None,
        Some(false) => setup.all_off = Some(document.span_after("hooksConfig", "enabled")),
        None => {}
    }
    if config["disabled"].is_array() {
        for (span, item) in document.items_in("hooksConfig", "disabled") {
            if let Value::String(name) = item {
                setup.disabled.entry(name).or_default().push(span);
            }
        }
    }
    setup.files.push(HostFile {
        rejection: Gemini.rejection(&document),
        document,
        scope,
        is_claudes: false,
    });
}

/// The matcher and the command of each entry of an event. No call meets two of them.
fn commands(plan: &EntryPlan, event: &EventPlan) -> Vec<(Option<String>, String)> {
    if event.name == "SessionStart" {
        return vec![(None, entries::warning_command(&Gemini, plan.scope))];
    }
    // Gemini CLI takes a shell's "not found" for a denial.
    let ordinary = entries::ordinary_command(&TABLE, plan.scope, event.name) + ";exit 0";
    if event.tools.is_empty() {
        return vec![(None, ordinary)];
    }
    let guards = &plan.guards;
    if event.name != "BeforeTool" || guards.is_empty() {
        return vec![(event.tools.matcher(), ordinary)];
    }

    let guarding = entries::guarding_command(&Gemini, plan.scope, guards, false);
    let mut commands = vec![(guards.matcher(), guarding)];
    let others = event.tools.without(guards);
    if guards.has_any_tool() || others.is_empty() {
        return commands;
    }
    if others.has_any_tool() {
        commands.push((Some(guards.matcher_for_the_rest()), ordinary));
    } else {
        commands.push((others.matcher(), ordinary));
    }
    commands
}
