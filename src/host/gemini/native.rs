//! `--native`: one ordinary Gemini CLI entry for each hook, with every change of meaning flagged.

use super::Gemini;
use super::table::{
    NATIVE_FEATURE, NATIVE_MCP, NATIVE_MOMENT, NATIVE_PROTOCOL, NATIVE_VARIABLES, OWN, TABLE,
};
use crate::claude::permissions::{BASH, POWERSHELL};
use crate::claude::{Command, Hook, Matcher, Program, Settings};
use crate::compat::{ANY_TOOL, Assessment, MatchedTools};
use crate::host::{NativeEntries, entries};
use crate::jsonc::Group;
use crate::sys::shell::{self, Placeholder};
use crate::tables::{CLAUDE, HostEvent, Reason};
use serde_json::json;
use std::collections::BTreeSet;

impl NativeEntries for Gemini {
    fn entries_for(
        &self,
        hook: &Hook,
        program: &Program,
        settings: &Settings,
        assessment: &mut Assessment,
    ) -> Vec<Group> {
        match translate(hook, program, assessment) {
            Ok(groups) => {
                if settings
                    .variables()
                    .keys()
                    .any(|name| program.mentions(name))
                {
                    assessment.add(lacks("env"));
                }
                groups
            }
            Err(reason) => {
                *assessment = Assessment::unsupported(hook, &TABLE, reason);
                Vec::new()
            }
        }
    }
}

fn translate(
    hook: &Hook,
    program: &Program,
    assessment: &mut Assessment,
) -> Result<Vec<Group>, Reason> {
    if let Some(judge) = hook.judge() {
        return Err(lacks(judge.kind.name()));
    }
    let command = hook.command().ok_or_else(|| lacks("http"))?;
    if command.in_powershell {
        return Err(lacks("shell"));
    }
    if hook.handler.condition.is_some() {
        return Err(lacks("if"));
    }
    let (native, bridge_only): (Vec<&HostEvent>, Vec<_>) =
        assessment.rows.iter().partition(|row| row.native);
    let lost_event = bridge_only.first().copied().map(needs_the_bridge);
    let Some(first) = native.first() else {
        return Err(lost_event.unwrap_or_else(|| lacks("this event")));
    };
    let matchers = if first.claude.is_about_a_tool() {
        tool_matchers(hook)
    } else {
        value_matchers(hook, &native)
    };
    // Without the bridge, such a hook would get the commands of every system.
    let loses_powershell = first.claude.is_about_a_tool() && is_for_powershell_alone(hook);
    if matchers.of_groups.is_empty() {
        if loses_powershell {
            return Err(lacks(POWERSHELL));
        }
        return Err(NATIVE_MCP.reason(&[]));
    }
    let line = command_line(command);

    assessment.add(NATIVE_PROTOCOL.reason(&[]));
    if let Some(reason) = lost_event {
        assessment.add(reason);
    }
    if loses_powershell {
        assessment.add(lacks(POWERSHELL));
    }
    if matchers.loses_mcp_tools {
        assessment.add(NATIVE_MCP.reason(&[]));
    }
    if let Some(reason) = replaced_variables(&line) {
        assessment.add(reason);
    }
    if hook.handler.is_async {
        assessment.add(lacks("async"));
    }
    if hook.handler.blocks_on_failure {
        assessment.add(lacks("onFailure"));
    }
    if program.mentions(CLAUDE.variables.env_file) {
        assessment.add(lacks(CLAUDE.variables.env_file));
    }

    let handler = json!({
        "name": entries::native_name(&hook.label),
        "type": "command",
        "command": line,
        "timeout": timeout(hook),
    });
    let mut groups = Vec::new();
    for matcher in matchers.of_groups {
        groups.push(Group {
            event: first.host.to_owned(),
            matcher,
            handler: handler.clone(),
        });
    }
    Ok(groups)
}

fn lacks(feature: &str) -> Reason {
    NATIVE_FEATURE.reason(&[("feature", feature)])
}

fn needs_the_bridge(row: &HostEvent) -> Reason {
    let name = match row.values.first() {
        Some((_, claude_value)) => claude_value,
        None => row.claude.name(),
    };
    NATIVE_MOMENT.reason(&[("moment", name)])
}

/// Warns of the variables that Gemini CLI replaces before the shell sees the command.
fn replaced_variables(line: &str) -> Option<Reason> {
    let mut names = BTreeSet::new();
    for variable in shell::placeholders(line) {
        let name = variable.name;
        let is_positional = name.starts_with(|first: char| first.is_ascii_digit());
        if Some(name) != TABLE.variables.project && name != "HOME" && !is_positional {
            names.insert(name);
        }
    }
    if names.is_empty() {
        return None;
    }
    let names: Vec<_> = names.iter().map(|name| format!("${name}")).collect();
    Some(NATIVE_VARIABLES.reason(&[("names", &names.join(", "))]))
}

/// In Gemini CLI's units.
#[expect(
    clippy::cast_possible_truncation,
    clippy::cast_sign_loss,
    reason = "the product is rounded and positive"
)]
fn timeout(hook: &Hook) -> u64 {
    let units = hook.timeout().as_secs_f64() * f64::from(TABLE.timeout_units_per_s);
    units.round().max(1.0) as u64
}

#[derive(Default)]
struct Matchers {
    /// One for each group to write. `None` matches everything.
    of_groups: Vec<Option<String>>,
    /// The hook may match MCP tools in a way that no Gemini CLI matcher can.
    loses_mcp_tools: bool,
}

impl Matchers {
    fn everything() -> Self {
        Self {
            of_groups: vec![None],
            loses_mcp_tools: false,
        }
    }
}

/// Gemini CLI compares these matchers whole, so each value needs a group of its own.
fn value_matchers(hook: &Hook, rows: &[&HostEvent]) -> Matchers {
    let matcher = Matcher::parse(&hook.matcher);
    if matches!(matcher, Matcher::All) || !OWN.exact_matchers.contains(&rows[0].host) {
        return Matchers::everything();
    }
    let mut matchers = Matchers::default();
    for (gemini_value, claude_value) in rows.iter().flat_map(|row| row.values) {
        if matcher.matches(claude_value) {
            matchers.of_groups.push(Some((*gemini_value).to_owned()));
        }
    }
    matchers
}

fn tool_matchers(hook: &Hook) -> Matchers {
    let mut tools = MatchedTools::of(hook, &TABLE).meant;
    if tools.contains(ANY_TOOL) {
        return Matchers::everything();
    }
    let matcher = Matcher::parse(&hook.matcher);
    // Creating a file through an edit is still an edit to a script that reads Gemini CLI's fields.
    tools.retain(|tool| !matches_only_creation(&matcher, tool));
    if is_for_powershell_alone(hook) {
        tools.retain(|tool| TABLE.rows_of(tool).all(|row| row.claude != BASH));
    }
    let wants_mcp = tools.remove(TABLE.mcp_pattern);

    let mut matchers = Matchers::default();
    let mut names: Vec<_> = tools.into_iter().map(str::to_owned).collect();
    if wants_mcp {
        match mcp_patterns(&hook.matcher, &matcher) {
            Some(patterns) => names.extend(patterns),
            None => matchers.loses_mcp_tools = true,
        }
    }
    if !names.is_empty() {
        matchers
            .of_groups
            .push(Some(format!("^({})$", names.join("|"))));
    }
    matchers
}

fn is_for_powershell_alone(hook: &Hook) -> bool {
    let matcher = Matcher::parse(&hook.matcher);
    matcher.matches(POWERSHELL) && !matcher.matches(BASH)
}

/// Whether the matcher takes a Gemini CLI tool only for the calls in which it creates a file.
fn matches_only_creation(matcher: &Matcher, tool: &str) -> bool {
    let mut rows = TABLE
        .tools
        .iter()
        .filter(|row| row.host == tool && matcher.matches(row.claude))
        .peekable();
    rows.peek().is_some() && rows.all(|row| row.when_empty.is_some())
}

fn mcp_patterns(text: &str, matcher: &Matcher) -> Option<Vec<String>> {
    if let Matcher::Names(names) = matcher {
        let mcp_names = names
            .iter()
            .filter(|name| name.starts_with(CLAUDE.mcp_prefix));
        return Some(mcp_names.map(|name| rename_mcp(name)).collect());
    }
    if text.contains(CLAUDE.mcp_prefix) {
        // The look-ahead keeps the pattern's other alternatives away from Gemini CLI's own tools.
        let pattern = format!("(?={}).*?(?:{}).*", TABLE.mcp_prefix, rename_mcp(text));
        return Some(vec![pattern]);
    }
    if matcher.matches("mcp__server__tool") {
        return Some(vec![TABLE.mcp_pattern.to_owned()]);
    }
    None
}

fn rename_mcp(pattern: &str) -> String {
    pattern
        .replace(CLAUDE.mcp_prefix, TABLE.mcp_prefix)
        .replace("__", TABLE.mcp_separator)
}

/// The command as one shell line that uses Gemini CLI's variable for the project.
fn command_line(command: &Command) -> String {
    // `${NAME:?}` is the one spelling that Gemini CLI leaves to the shell, in or out of quotes.
    let project = format!(
        "${{{}:?}}",
        TABLE.variables.project.unwrap_or(CLAUDE.variables.project)
    );
    let Some(args) = &command.args else {
        return shell::substitute(&command.line, |variable| {
            is_project_variable(variable).then(|| project.clone())
        });
    };
    let mut words = vec![quote_word(&command.line, &project)];
    for arg in args {
        words.push(quote_word(arg, &project));
    }
    words.join(" ")
}

/// A placeholder whose default nests braces ends too early to be replaced whole.
fn is_project_variable(variable: &Placeholder) -> bool {
    variable.name == CLAUDE.variables.project
        && !variable.default.is_some_and(|text| text.contains('{'))
}

/// Quotes all of the word except Claude Code's project variable, which becomes `project`.
fn quote_word(word: &str, project: &str) -> String {
    if word.is_empty() {
        return shell::quote("");
    }
    let mut pieces = Vec::new();
    for piece in word.split(&format!("${{{}}}", CLAUDE.variables.project)) {
        if piece.is_empty() {
            pieces.push(String::new());
        } else {
            pieces.push(shell::quote(piece));
        }
    }
    pieces.join(&format!("\"{project}\""))
}
