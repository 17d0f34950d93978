//! What becomes of a permission rule where files are read by commands, and nobody can be asked.

use super::table::{
    HOSTED_WEB, LISTINGS_ARE_COMMANDS, NOTEBOOKS_ARE_FILES, RULE_ASK_REFUSES, RULE_MCP_NAMES,
    RULE_ON_FILE_TOOL, RULE_SHELL_READS, SUBAGENT_TASK, TABLE,
};
use crate::claude::permissions::{List, LoadedRule, PathKind, Rule, Target, fits};
use crate::compat::{Outcome, RuleAssessment};
use crate::tables::Reason;

const WEB_TOOLS: [&str; 2] = ["WebSearch", "WebFetch"];
/// Codex does the work of these with a command or a patch, which no rule on their name meets.
const REPLACED_TOOLS: [&str; 3] = ["Grep", "Glob", "NotebookEdit"];

pub fn assess(loaded: &LoadedRule) -> RuleAssessment {
    let mut assessment = RuleAssessment::of(loaded, &TABLE);
    let Ok(rule) = &loaded.parsed else {
        return assessment;
    };
    let stops_nothing = assessment.subscriptions.is_empty();
    if names_any(rule, &WEB_TOOLS) && stops_nothing {
        return RuleAssessment::unsupported(&TABLE, HOSTED_WEB.reason(&[]));
    }
    let is_on_path = matches!(rule.target, Target::Path { .. });
    let is_replaced = REPLACED_TOOLS.contains(&rule.tool.as_str())
        || stops_nothing && names_any(rule, &REPLACED_TOOLS);
    if is_replaced && !is_on_path {
        return RuleAssessment::unsupported(&TABLE, RULE_ON_FILE_TOOL.reason(&[]));
    }
    if stops_nothing {
        return assessment;
    }

    assessment.reasons.retain(|it| !is_only_for_hooks(it, rule));
    if assessment.reasons.is_empty() {
        assessment.outcome = Outcome::Same;
    }
    for reason in differences(rule) {
        assessment.add(reason);
    }
    assessment
}

fn differences(rule: &Rule) -> Vec<Reason> {
    let mut gaps = Vec::new();
    if let Target::Path { kind, .. } = rule.target {
        if kind == PathKind::Read {
            gaps.push(&RULE_SHELL_READS);
        }
    } else if !fits(&rule.tool, "Bash")
        && (fits(&rule.tool, "Read") || names_any(rule, &REPLACED_TOOLS))
    {
        gaps.push(&RULE_ON_FILE_TOOL);
    }
    if names_any(rule, &WEB_TOOLS) {
        gaps.push(&HOSTED_WEB);
    }
    if has_mixed_mcp_name(rule) {
        gaps.push(&RULE_MCP_NAMES);
    }
    if rule.list == List::Ask {
        gaps.push(&RULE_ASK_REFUSES);
    }
    gaps.iter().map(|gap| gap.reason(&[])).collect()
}

fn is_only_for_hooks(reason: &Reason, rule: &Rule) -> bool {
    let reads_the_task = matches!(rule.target, Target::Field { .. });
    reason.is(&LISTINGS_ARE_COMMANDS)
        || reason.is(&NOTEBOOKS_ARE_FILES)
        || reason.is(&SUBAGENT_TASK) && !reads_the_task
}

fn names_any(rule: &Rule, tools: &[&str]) -> bool {
    tools.iter().any(|tool| fits(&rule.tool, tool))
}

/// The bridge tries an MCP tool's name with all `_` and with all `-`.
fn has_mixed_mcp_name(rule: &Rule) -> bool {
    let name = rule.tool.strip_prefix(TABLE.mcp_prefix);
    let parts = name.and_then(|name| name.split_once(TABLE.mcp_separator));
    parts.is_some_and(|(_, tool)| tool.contains('-') && tool.contains('_'))
}
