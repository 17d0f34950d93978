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
        let matcher = match condition {
            Some(condition) => Matcher::Names(vec![condition.tool.to_owned()]),
            None => Matcher::parse(&hook.matcher),
        };
        let rows = host
            .tools
            .iter()
            .filter(|row| row.claude_names().any(|name| matcher.matches(name)));
        let mut tools = Self {
            meant: rows.flat_map(HostTool::names).collect(),
            ..Self::default()
        };
        match &matcher {
            Matcher::All => tools.meant = [ANY_TOOL].into(),
            Matcher::Invalid(_) => {}
            Matcher::Names(names) => {
                if names.iter().any(|name| name.starts_with(CLAUDE.mcp_prefix)) {
                    tools.meant.insert(host.mcp_pattern);
                }
            }
            Matcher::Regex(regex) => {
                let meets_builtin = CLAUDE.tool_names().any(|name| matcher.matches(name));
                let means_mcp = !meets_builtin
                    || hook.matcher.contains("mcp")
                    || regex.is_match("mcp__server__tool");
                tools
                    .meant
                    .extend(host.other_tools.iter().filter(|name| regex.is_match(name)));
                if means_mcp {
                    tools.meant.insert(host.mcp_pattern);
                } else {
                    tools.possible.insert(host.mcp_pattern);
                }
                // A regex that matches a made-up name may match tools that the tables lack.
                if regex.is_match("a_later_tool") {
                    tools.possible.insert(ANY_TOOL);
                }
            }
        }
        tools
    }

    pub fn all(&self) -> impl Iterator<Item = Text> {
        self.meant.union(&self.possible).copied()
    }
}
