//! The permission rules of a session: which of them this entry judges, and how they are kept.

use crate::bridge::session::SessionPlace;
use crate::claude::permissions::{LoadedRule, Monorepo, Rule, RuleSet};
use crate::claude::{Scope, Settings};
use crate::compat::{Skips, Subscriptions, ToolList};
use crate::host::{Host, Target};
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

const DAMAGED: &str = "this session's copy of the permission rules is damaged";

/// What a verdict calls a rule.
#[derive(Serialize, Deserialize)]
pub struct RuleName {
    pub label: String,
    pub file: PathBuf,
    pub line: usize,
}

impl RuleName {
    pub fn of(rule: &LoadedRule) -> Self {
        Self {
            label: rule.label.clone(),
            file: rule.span.file.clone(),
            line: rule.span.line,
        }
    }
}

/// Where each part of the rules lies in the text that follows the hooks.
#[derive(Serialize, Deserialize)]
pub struct RuleLayout {
    /// The host's tools that a rule concerns.
    guards: ToolList,
    own: Range<usize>,
    all: Range<usize>,
    /// A line of JSON for each rule.
    names: Range<usize>,
}

impl RuleLayout {
    pub(super) fn length(&self) -> usize {
        self.names.end
    }
}

/// A call parses only the part that it needs.
#[derive(Clone, Copy)]
pub struct SessionRules<'a> {
    pub(super) layout: &'a RuleLayout,
    pub(super) text: &'a str,
}

impl<'a> SessionRules<'a> {
    pub fn guards(self) -> &'a ToolList {
        &self.layout.guards
    }

    /// Without those that the other scope's entry judges.
    pub fn own(self) -> Result<RuleSet> {
        self.set(self.layout.own.clone())
    }

    /// For a call that this entry changes, since the other one never sees the change.
    pub fn all(self) -> Result<RuleSet> {
        self.set(self.layout.all.clone())
    }

    pub fn name(self, index: usize) -> Result<RuleName> {
        let names = self.text.get(self.layout.names.clone()).context(DAMAGED)?;
        serde_json::from_str(names.lines().nth(index).context(DAMAGED)?).context(DAMAGED)
    }

    fn set(self, range: Range<usize>) -> Result<RuleSet> {
        let text = self.text.get(range).context(DAMAGED)?;
        RuleSet::from_text(text.to_owned()).context(DAMAGED)
    }
}

/// Gathers the rules of the project, and of the package in which the session started.
#[derive(Default)]
pub(super) struct RuleReader {
    rules: Vec<Rule>,
    names: Vec<RuleName>,
    /// The indexes of the rules that the other scope's entry judges.
    left_to_other: HashSet<usize>,
    /// The scopes of those entries.
    pub leaves_to: BTreeSet<Scope>,
    files: Vec<PathBuf>,
    /// The project of each file that has one, by the file's number.
    projects: BTreeMap<usize, PathBuf>,
    needed: Subscriptions,
    /// A rule of this scope that the installed entries do not wholly serve.
    pub unserved: Option<RuleName>,
}

impl RuleReader {
    pub fn add(&mut self, host: &dyn Host, scope: Scope, settings: &Settings) -> Result<()> {
        let mut rules = settings.rules();
        rules.retain(|rule| !self.files.contains(&rule.span.file));
        let (env, project) = (&settings.env, &settings.project);
        let of_managed = scope_for_managed(host, scope, settings, &rules);
        for its_scope in [Scope::Managed, Scope::User, Scope::Project] {
            let of_scope = rules.iter();
            let of_scope: Vec<_> = of_scope
                .filter(|rule| rule.scope.unwrap_or(of_managed) == its_scope)
                .collect();
            if of_scope.is_empty() {
                continue;
            }
            let skips = match Skips::read(env, project, its_scope) {
                Err(error) if its_scope == scope => return Err(error.into()),
                skips => skips.unwrap_or_default(),
            };
            let installed = host.installed_for_session(Target {
                env,
                project,
                scope: its_scope,
            });
            let already_left = self.left_to_other.len();
            for loaded in of_scope {
                if !skips.has_rule(loaded, host.table()) {
                    self.add_rule(
                        host,
                        loaded,
                        project,
                        its_scope == scope,
                        &installed.subscriptions,
                    );
                }
            }
            if self.left_to_other.len() > already_left {
                self.leaves_to.insert(its_scope);
            }
        }
        Ok(())
    }

    /// Another project's entry judges these, but it never sees a rewrite that this entry makes.
    pub fn add_of_neighbour(&mut self, host: &dyn Host, settings: &Settings) {
        let mut rules = settings.rules();
        rules.retain(|it| it.scope == Some(Scope::Project) && !self.files.contains(&it.span.file));
        let skips = Skips::read(&settings.env, &settings.project, Scope::Project);
        let (skips, first) = (skips.unwrap_or_default(), self.rules.len());
        for loaded in &rules {
            if !skips.has_rule(loaded, host.table()) {
                self.add_rule(
                    host,
                    loaded,
                    &settings.project,
                    false,
                    &Subscriptions::default(),
                );
            }
        }
        self.left_to_other.extend(first..self.rules.len());
    }

    /// `installed` is what the entries of the rule's own scope provide.
    fn add_rule(
        &mut self,
        host: &dyn Host,
        loaded: &LoadedRule,
        project: &Path,
        is_own: bool,
        installed: &Subscriptions,
    ) {
        let Ok(rule) = &loaded.parsed else { return };
        let needed = host.assess_rule(loaded).subscriptions;
        let is_served = needed.to_run().beyond(installed).is_empty();
        let index = self.rules.len();
        if is_own && !is_served {
            self.unserved.get_or_insert_with(|| RuleName::of(loaded));
        }
        // An exception needs no entry, and must stay beside the rules of its file.
        if !is_own && is_served && !needed.is_empty() {
            self.left_to_other.insert(index);
        }
        self.needed.add_all(&needed);
        if self.files.last() != Some(&loaded.span.file) {
            self.files.push(loaded.span.file.clone());
            if loaded.scope == Some(Scope::Project) {
                self.projects.insert(self.files.len(), project.to_owned());
            }
        }
        self.rules.push(rule.renumbered(index, self.files.len()));
        self.names.push(RuleName::of(loaded));
    }

    pub fn monorepo(&self, place: &SessionPlace) -> Monorepo {
        let mut projects = self.projects.clone();
        projects.retain(|_, project| *project != place.project);
        Monorepo {
            start: place.cwd.clone(),
            projects,
        }
    }

    /// `None` if there are no rules.
    pub fn finish(&self) -> Result<Option<(RuleLayout, String)>> {
        if self.rules.is_empty() {
            return Ok(None);
        }
        let mut text = RuleSet::new(&self.rules).as_text().to_owned();
        let all = 0..text.len();
        let mut own = all.clone();
        if !self.left_to_other.is_empty() {
            let rules = self.rules.iter();
            let rules = rules.filter(|rule| !self.left_to_other.contains(&rule.index));
            text.push_str(RuleSet::new(rules).as_text());
            own = all.end..text.len();
        }
        let names_at = text.len();
        for name in &self.names {
            text.push_str(&serde_json::to_string(name)?);
            text.push('\n');
        }
        let layout = RuleLayout {
            guards: self.needed.guarded_tools(),
            own,
            all,
            names: names_at..text.len(),
        };
        Ok(Some((layout, text)))
    }
}

/// Managed rules go with the system's entries, or else with the user's, which run in every project.
fn scope_for_managed(
    host: &dyn Host,
    scope: Scope,
    settings: &Settings,
    rules: &[LoadedRule],
) -> Scope {
    if scope == Scope::Managed {
        return scope;
    }
    if rules.iter().all(|rule| rule.scope.is_some()) {
        return Scope::User;
    }
    let of_system = host.installed(Target {
        env: &settings.env,
        project: &settings.project,
        scope: Scope::Managed,
    });
    if of_system.subscriptions.is_empty() {
        Scope::User
    } else {
        Scope::Managed
    }
}
