//! The hook files that Codex loads, and our entries among them.

use super::entries::entries_at;
use super::table::{GUARDS_ENTRY_CHANGED, LINKED_WORKTREE, MOVED_HOOKS, OWN, TABLE};
use super::{Codex, assess, files, importer, inline_hooks, lints, rejection, review, rules};
use crate::claude::permissions::LoadedRule;
use crate::claude::{Hook, JsRegex, LoadedHook, Matcher, Scope, Settings};
use crate::compat::{Assessment, RuleAssessment};
use crate::env::Env;
use crate::host::entries::{EntryPlan, Installed};
use crate::host::{
    Config, Headless, HostFile, Lint, Migration, NativeEntries, Served, Setup, Target, Trust,
};
use crate::jsonc::{Document, Group, RawHook, Rejection, Span};
use crate::sys::{OrLog, git};
use crate::tables::{HostTable, Reason, forward, short_list};
use std::path::{Path, PathBuf};

impl Config for Codex {
    fn table(&self) -> &'static HostTable {
        &TABLE
    }

    fn trust(&self, env: &Env, project: &Path) -> Trust {
        let config = files::config_in(&TABLE.home(env));
        TABLE.trust_by_list(env, project, &config["projects"], |item| {
            let level = item["trust_level"].as_str()?;
            Some(level == "trusted")
        })
    }

    fn setup(&self, env: &Env, project: &Path) -> Setup {
        let mut setup = Setup::default();
        for (folder, scope) in files::layers(env, project) {
            match files::config_in(&folder)["features"]["hooks"].as_bool() {
                Some(true) => setup.all_off = None,
                Some(false) => setup.all_off = Some(Span::at(&folder.join(OWN.config), 1)),
                None => {}
            }
            let mut path = folder.join(TABLE.files.user_entries);
            // Codex takes the main checkout's hooks, but only for a folder that the worktree has.
            if scope == Scope::Project && folder.is_dir() {
                path = git::in_main_checkout(&path);
            }
            match Document::read(&path) {
                Ok(Some(document)) => setup.files.push(HostFile {
                    rejection: self.rejection(&document),
                    document,
                    scope,
                    is_claudes: false,
                }),
                Ok(None) => {}
                Err(error) => setup.unreadable.push(error),
            }
            if let Some(document) = inline_hooks::read(&path.with_file_name(OWN.config)) {
                setup.files.push(HostFile {
                    rejection: None,
                    document,
                    scope,
                    is_claudes: false,
                });
            }
        }
        setup
    }

    fn rejection(&self, document: &Document) -> Option<Rejection> {
        rejection::of(document)
    }

    fn matches(&self, matcher: &str, event: &str, subject: &str) -> bool {
        if matcher.is_empty() || matcher == "*" || OWN.unmatched_events.contains(&event) {
            return true;
        }
        if matcher.split('|').all(|it| Matcher::words(it).eq([it])) {
            return matcher.split('|').any(|name| stands_for(name, subject));
        }
        // Codex's regex engine has no look-around.
        if ["(?=", "(?!", "(?<"].iter().any(|it| matcher.contains(it)) {
            return false;
        }
        let Ok(regex) = JsRegex::new(matcher) else {
            return false;
        };
        let mut aliases = OWN.matcher_aliases.iter();
        regex.is_match(subject) || aliases.any(|it| it.1 == subject && regex.is_match(it.0))
    }

    fn entries(&self, plan: &EntryPlan) -> Vec<Group> {
        entries_at(plan, 0)
    }

    fn entries_in(&self, target: Target, plan: &EntryPlan) -> Vec<Group> {
        match target.scope {
            Scope::User | Scope::Managed => entries_at(plan, 0),
            Scope::Project => entries_at(plan, files::depth(target.project)),
        }
    }

    fn headless(&self) -> Option<&dyn Headless> {
        Some(self)
    }

    fn lints(&self) -> &'static [&'static Lint] {
        lints::ALL
    }

    /// Someone who only has Codex installed need not hear of it in every project.
    fn is_set_up(&self, env: &Env, project: &Path) -> bool {
        let mut layers = files::layers(env, project).into_iter();
        layers.any(|(folder, scope)| match scope {
            Scope::Project => folder.is_dir() || git::in_main_checkout(&folder).is_dir(),
            Scope::User => folder.join(TABLE.files.user_entries).exists(),
            Scope::Managed => false,
        })
    }

    fn assess(&self, hook: &LoadedHook) -> Assessment {
        assess::of(hook)
    }

    fn assess_rule(&self, rule: &LoadedRule) -> RuleAssessment {
        rules::assess(rule)
    }

    fn native(&self) -> Result<&dyn NativeEntries, &'static str> {
        Err(OWN.no_native)
    }

    fn is_imported_copy(&self, hook: &Hook, own: &RawHook) -> bool {
        importer::made(hook, own)
    }

    fn needs_agreement(&self) -> bool {
        true
    }

    fn why_entries_never_run(&self, target: Target, setup: &Setup) -> Option<Reason> {
        let loaded = self.loaded_entries_file(target);
        if loaded != self.entries_file(target) && Installed::in_file(&TABLE, &loaded).mode.is_none()
        {
            return Some(LINKED_WORKTREE.reason(&[("file", &target.shown(&loaded))]));
        }
        setup.why_entries_are_off(&TABLE, target)
    }

    fn note_on_moved_hooks(
        &self,
        target: Target,
        before: &Document,
        after: &Document,
    ) -> Option<Reason> {
        let lost = review::newly_skipped(target.env, before, after);
        let places = lost
            .iter()
            .map(|it| format!("{}:{}", target.shown(&it.span.file), it.span.line));
        Some(MOVED_HOOKS.reason(&[("places", &short_list(places)?)]))
    }

    fn installed_for_session(&self, target: Target) -> Installed {
        let own = self.installed(target);
        if own.mode.is_some() {
            return own;
        }
        Installed::in_file(&TABLE, &self.loaded_entries_file(target))
    }

    fn served(&self, target: Target, cwd: &Path, _settings: &Settings) -> Served {
        let document = Document::read(&self.loaded_entries_file(target));
        let document = document.or_log("read the entries").flatten();
        let mut neighbours = files::projects_around(cwd);
        neighbours.retain(|project| project != target.project);
        Served {
            neighbours,
            has_skipped_entry: document
                .is_some_and(|it| review::skips_some_entries(target.env, &it)),
            ..Served::default()
        }
    }

    fn notes(&self, migration: &Migration) -> Vec<Reason> {
        let installed = self.installed(migration.target);
        let gains_first_guard =
            installed.guards.is_empty() && !migration.guarded_tools().is_empty();
        if installed.mode.is_some() && gains_first_guard {
            return vec![GUARDS_ENTRY_CHANGED.reason(&[])];
        }
        Vec::new()
    }
}

impl Codex {
    /// In a linked worktree, Codex takes a project's hooks from the main checkout.
    fn loaded_entries_file(&self, target: Target) -> PathBuf {
        let written = self.entries_file(target);
        match target.scope {
            Scope::Project => git::in_main_checkout(&written),
            Scope::User | Scope::Managed => written,
        }
    }
}

/// Whether a name in one of Codex's own matchers meets this tool.
fn stands_for(name: &str, tool: &str) -> bool {
    name == tool || forward(OWN.matcher_aliases, name) == Some(tool)
}
