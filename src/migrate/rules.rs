//! Each permission rule's outcome on one host, and the entries that the rules need.

use super::plan::Source;
use crate::claude::permissions::LoadedRule;
use crate::claude::{Origin, Scope};
use crate::compat::{Outcome, RuleAssessment, Skips, Subscriptions};
use crate::host::Host;
use crate::host::entries::Mode;
use crate::tables::{CLAUDE, HostTable, Reason, claude as gaps};

/// One rule on one host.
#[derive(Debug)]
pub struct PlannedRule {
    pub host: &'static HostTable,
    pub rule: LoadedRule,
    pub outcome: Outcome,
    pub reasons: Vec<Reason>,
}

#[derive(Default)]
pub(super) struct RuleOutcomes {
    pub rows: Vec<PlannedRule>,
    pub shared: Subscriptions,
    /// What only this user's or this machine's rules need.
    pub personal: Subscriptions,
    /// What the rules of the local file need.
    pub local: Subscriptions,
}

/// The scope's own rules, and the managed ones wherever the bridge is to run.
pub(super) fn to_migrate(source: &Source) -> Vec<LoadedRule> {
    let scope = source.request.scope;
    let mut rules = source.settings.rules_for(scope);
    let has_own = rules.iter().any(|rule| rule.scope == Some(scope));
    let takes_managed = scope != Scope::Project || has_own || !source.hooks.is_empty();
    rules.retain(|rule| takes_managed || rule.scope.is_some());
    rules
}

impl RuleOutcomes {
    pub fn of(
        host: &dyn Host,
        rules: &[LoadedRule],
        source: &Source,
        mode: Mode,
        skips: &Skips,
    ) -> Self {
        let table = host.table();
        let mut obstacle = super::outcomes::why_unloadable(host, source);
        if mode == Mode::Native {
            obstacle.get_or_insert(gaps::RULE_NATIVE.reason(&[]));
        }
        let always = Subscriptions::always(table);
        let mut outcomes = Self::default();
        for rule in rules {
            let mut assessment = host.assess_rule(rule);
            if assessment.outcome.runs() {
                if skips.has_rule(rule, table) {
                    assessment = RuleAssessment::left_out(Outcome::Skipped, Vec::new());
                } else if let Some(reason) = &obstacle {
                    assessment = RuleAssessment::unsupported(table, reason.clone());
                } else {
                    add_rejection(rule, table, source, &mut assessment);
                    outcomes.subscribe(rule, &assessment.subscriptions.and(&always));
                }
            }
            outcomes.rows.push(PlannedRule {
                host: table,
                rule: rule.clone(),
                outcome: assessment.outcome,
                reasons: assessment.reasons,
            });
        }
        outcomes
    }

    fn subscribe(&mut self, rule: &LoadedRule, subscriptions: &Subscriptions) {
        if rule.origin == Origin::Personal || rule.scope.is_none() {
            self.personal.add_all(subscriptions);
        } else {
            self.shared.add_all(subscriptions);
        }
        if rule.span.file.ends_with(CLAUDE.files.local) {
            self.local.add_all(subscriptions);
        }
    }
}

fn add_rejection(
    rule: &LoadedRule,
    host: &HostTable,
    source: &Source,
    assessment: &mut RuleAssessment,
) {
    if let Some(rejection) = &rule.rejection {
        assessment.add(gaps::FILE_REJECTED.reason(&[
            ("file", &source.target().shown(&rule.span.file)),
            ("line", &rejection.line.to_string()),
            ("cause", &rejection.cause),
            ("host", host.title),
        ]));
    }
}

/// The rules that this migration leaves behind.
pub(super) fn notes(source: &Source) -> Vec<Reason> {
    let (request, target) = (source.request, source.target());
    let mut notes = Vec::new();
    let allowed = source.settings.allow_rule_count(request.scope);
    if allowed > 0 {
        notes.push(gaps::ALLOW_RULES.reason(&[("count", &allowed.to_string())]));
    }
    if request.scope != Scope::Project {
        return notes;
    }
    let (Some(user), count @ 1..) = (&source.settings.user, request.user.live_rule_count()) else {
        return notes;
    };
    for host in &request.hosts {
        if host.installed(target.with_scope(Scope::User)).mode != Some(Mode::Bridge) {
            notes.push(gaps::USER_RULES.reason(&[
                ("file", &target.shown(&user.document.path)),
                ("count", &count.to_string()),
                ("host", host.table().title),
                ("id", host.table().id),
            ]));
        }
    }
    notes
}
