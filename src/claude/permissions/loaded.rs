//! Reads the `deny` and `ask` rules of every layer of settings.

use super::{Fault, List, Rule, Source, label};
use crate::claude::{Layer, Origin, Scope, Settings};
use crate::json::Fields;
use crate::jsonc::{Rejection, Span};
use crate::sys;
use crate::tables::Reason;

const SECTION: &str = "permissions";

/// One item of a list, whether or not it works.
#[derive(Clone, Debug)]
pub struct LoadedRule {
    /// A hash of its list and its text.
    pub id: String,
    /// Its text, without what could be a secret. Only this may be printed.
    pub label: String,
    pub list: List,
    pub span: Span,
    pub origin: Origin,
    /// Whose settings hold it. `None` for a managed rule.
    pub scope: Option<Scope>,
    pub parsed: Result<Rule, Fault>,
    /// Why Claude Code cannot parse its file.
    pub rejection: Option<Rejection>,
}

impl LoadedRule {
    /// Why it stops nothing in Claude Code.
    #[must_use]
    pub fn dead_reason(&self) -> Option<Reason> {
        Some(self.parsed.as_ref().err()?.reason(&self.label))
    }

    /// The form that works, for a dead rule that has one.
    #[must_use]
    pub fn instead(&self) -> Option<String> {
        self.parsed.as_ref().err()?.instead().map(label)
    }
}

impl Settings {
    /// In the order in which they are written. `disableAllHooks` does not concern them.
    #[must_use]
    pub fn rules(&self) -> Vec<LoadedRule> {
        self.rules_in(self.layers())
    }

    /// Those of one scope's files, and the managed ones.
    #[must_use]
    pub fn rules_for(&self, scope: Scope) -> Vec<LoadedRule> {
        let layers = self.layers();
        self.rules_in(layers.filter(|it| self.scope_of(it).is_none_or(|its| its == scope)))
    }

    fn rules_in<'a>(&self, layers: impl Iterator<Item = &'a Layer>) -> Vec<LoadedRule> {
        let mut rules = Vec::new();
        for (file, layer) in layers.enumerate() {
            for list in [List::Deny, List::Ask] {
                self.add_rules(layer, file, list, &mut rules);
            }
        }
        rules
    }

    #[must_use]
    pub fn allow_rule_count(&self, scope: Scope) -> usize {
        let layers = self.layers_of(scope).iter();
        layers
            .map(|layer| layer.document.root[SECTION].items("allow").len())
            .sum()
    }

    fn add_rules(&self, layer: &Layer, file: usize, list: List, rules: &mut Vec<LoadedRule>) {
        let written = &layer.document.root[SECTION][list.name()];
        if written.is_null() {
            return;
        }
        let scope = self.scope_of(layer);
        let base = match scope {
            Some(Scope::User) => self.env.claude_home(),
            _ => self.project.clone(),
        };
        let rejection = layer.rejection();
        for (span, item) in layer.document.items_in(SECTION, list.name()) {
            let source = Source {
                list,
                index: rules.len(),
                file,
                base: &base,
                home: self.env.home(),
            };
            let parsed = match item.as_str() {
                Some(text) if written.is_array() => Rule::parse(text, source),
                _ => Err(Fault::Malformed),
            };
            rules.push(LoadedRule {
                id: sys::digest(format!("{} {item}", list.name())),
                label: label(item.as_str().unwrap_or("(not text)")),
                list,
                span,
                origin: layer.origin,
                scope,
                parsed,
                rejection: rejection.clone(),
            });
        }
    }

    fn scope_of(&self, layer: &Layer) -> Option<Scope> {
        [Scope::Project, Scope::User].into_iter().find(|scope| {
            let mut layers = self.layers_of(*scope).iter();
            layers.any(|it| it.document.path == layer.document.path)
        })
    }
}
