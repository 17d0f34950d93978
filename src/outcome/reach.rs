//! Which of a host's tools a Claude matcher meets.

use super::ANY_TOOL;
use crate::claude::{Condition, Hook, Matcher};
use crate::tables::{CLAUDE, HostTable, HostTool, Text};
use std::collections::BTreeSet;

#[derive(Debug, Default)]
pub struct MatchedTools {
    /// What the hook was evidently written for.
    pub meant: BTreeSet<Text>,
    /// What else a regex might match. The host must pass these on too, and the bridge decides.
    pub possible: BTreeSet<Text>,
}

impl MatchedTools {
    pub fn of(hook: &Hook, host: &HostTable) -> Self {
        let condition = hook.handler.condition.as_deref().and_then(Condition::parse);
        let matcher = condition.map_or_else(
            || Matcher::parse(&hook.matcher),
            |rule| Matcher::Names(vec![rule.tool.to_owned()]),
        );
        let rows = host.tools.iter().filter(|row| matcher.matches(row.claude));
        let mut reach = Self {
            meant: rows.flat_map(HostTool::names).collect(),
            ..Self::default()
        };
        match &matcher {
            Matcher::All => reach.meant = [ANY_TOOL].into(),
            Matcher::Invalid(_) => {}
            Matcher::Names(names) => {
                reach.meant.extend(
                    names
                        .iter()
                        .any(|name| name.starts_with(CLAUDE.mcp_prefix))
                        .then_some(host.mcp_pattern),
                );
            }
            Matcher::Regex(regex) => {
                let meets_builtin = CLAUDE.tool_names().any(|name| matcher.matches(name));
                let means_mcp = !meets_builtin
                    || hook.matcher.contains("mcp")
                    || regex.is_match("mcp__server__tool");
                reach
                    .meant
                    .extend(host.other_tools.iter().filter(|name| regex.is_match(name)));
                if means_mcp {
                    &mut reach.meant
                } else {
                    &mut reach.possible
                }
                .insert(host.mcp_pattern);
                reach
                    .possible
                    .extend(regex.is_match("a_later_tool").then_some(ANY_TOOL));
            }
        }
        reach
    }

    pub fn all(&self) -> impl Iterator<Item = Text> {
        self.meant.union(&self.possible).copied()
    }
}
