//! `--native`: one ordinary Gemini CLI entry for each hook, with every change of meaning flagged.

use super::TABLE;
use crate::claude::{Command, Hook, LoadedHook, Matcher, Program};
use crate::hosts::entries;
use crate::json::Group;
use crate::outcome::{ANY_TOOL, Assessment, MatchedTools};
use crate::shell::{self, Placeholder};
use crate::tables::gemini::{
    NATIVE_FEATURE, NATIVE_MCP, NATIVE_MOMENT, NATIVE_PROTOCOL, NATIVE_VARIABLES,
};
use crate::tables::{CLAUDE, HostMoment, Reason};
use serde_json::json;
use std::collections::BTreeSet;

pub fn entries(source: &LoadedHook, program: &Program, assessment: &mut Assessment) -> Vec<Group> {
    translate(&source.hook, program, assessment).unwrap_or_else(|reason| {
        *assessment = Assessment::unsupported(&source.hook, &TABLE, reason);
        Vec::new()
    })
}

fn translate(
    hook: &Hook,
    program: &Program,
    assessment: &mut Assessment,
) -> Result<Vec<Group>, Reason> {
    let lacks = |feature| NATIVE_FEATURE.reason(&[("feature", feature)]);
    let command = hook.command().ok_or_else(|| lacks("http"))?;
    if hook.handler.condition.is_some() || command.in_powershell {
        return Err(lacks(if command.in_powershell { "shell" } else { "if" }));
    }
    let (native, lost): (Vec<&HostMoment>, Vec<_>) =
        assessment.moments.iter().partition(|row| row.native);
    let lost = lost.first().map(|row| {
        NATIVE_MOMENT.reason(&[(
            "moment",
            row.values.first().map_or(row.event.name(), |pair| pair.1),
        )])
    });
    let Some(first) = native.first() else {
        return Err(lost.unwrap_or_else(|| lacks("this event")));
    };
    let (matchers, mcp_gap) = matchers(hook, &native);
    if matchers.is_empty() {
        return Err(NATIVE_MCP.reason(&[]));
    }

    let line = command_line(command);
    let rewritten = |name: &&str| {
        *name == TABLE.variables.project
            || *name == "HOME"
            || name.starts_with(|first: char| first.is_ascii_digit())
    };
    let variables: BTreeSet<_> = shell::placeholders(&line)
        .map(|variable| variable.name)
        .filter(|name| !rewritten(name))
        .collect();
    let names = variables
        .iter()
        .map(|name| format!("${name}"))
        .collect::<Vec<_>>()
        .join(", ");
    let features = [
        ("async", hook.handler.is_async),
        ("onFailure", hook.handler.blocks_on_failure),
        (
            CLAUDE.variables.env_file,
            program.mentions(CLAUDE.variables.env_file),
        ),
    ];
    let reasons = [
        Some(NATIVE_PROTOCOL.reason(&[])),
        lost,
        mcp_gap,
        (!names.is_empty()).then(|| NATIVE_VARIABLES.reason(&[("names", &names)])),
    ];
    let features = features
        .into_iter()
        .filter(|feature| feature.1)
        .map(|feature| lacks(feature.0));
    reasons
        .into_iter()
        .flatten()
        .chain(features)
        .for_each(|reason| assessment.add(reason));

    let milliseconds = (hook.timeout().as_secs_f64() * TABLE.timeout_units_per_s as f64)
        .round()
        .max(1.0) as u64;
    let handler = json!({ "name": entries::native_name(&hook.label), "type": "command", "command": line, "timeout": milliseconds });
    Ok(matchers
        .into_iter()
        .map(|matcher| Group {
            event: first.host.to_owned(),
            matcher,
            handler: handler.clone(),
        })
        .collect())
}

fn matchers(hook: &Hook, rows: &[&HostMoment]) -> (Vec<Option<String>>, Option<Reason>) {
    if !rows[0].event.is_about_a_tool() {
        let matcher = Matcher::parse(&hook.matcher);
        let values = || rows.iter().flat_map(|row| row.values);
        let wanted: Vec<_> = values()
            .filter(|pair| matcher.matches(pair.1))
            .map(|pair| Some(pair.0.to_owned()))
            .collect();
        let takes_all =
            matches!(matcher, Matcher::All) || !TABLE.exact_matchers.contains(&rows[0].host);
        return (if takes_all { vec![None] } else { wanted }, None);
    }
    let mut tools = MatchedTools::of(hook, &TABLE).meant;
    if tools.contains(ANY_TOOL) {
        return (vec![None], None);
    }
    // Creating a file through an edit is still an edit to a script that reads Gemini CLI's fields.
    let matcher = Matcher::parse(&hook.matcher);
    let is_only_creation = |name: &str| {
        let mut rows = TABLE
            .tools
            .iter()
            .filter(|row| row.host == name && matcher.matches(row.claude))
            .peekable();
        rows.peek().is_some() && rows.all(|row| !row.when_empty.is_empty())
    };
    tools.retain(|name| !is_only_creation(name));
    let mcp = tools
        .remove(TABLE.mcp_pattern)
        .then(|| mcp_patterns(&hook.matcher, &matcher));
    let gap = mcp
        .as_ref()
        .is_some_and(Option::is_none)
        .then(|| NATIVE_MCP.reason(&[]));
    let names: Vec<_> = tools
        .into_iter()
        .map(str::to_owned)
        .chain(mcp.flatten().unwrap_or_default())
        .collect();
    (
        Vec::from_iter((!names.is_empty()).then(|| Some(format!("^({})$", names.join("|"))))),
        gap,
    )
}

fn mcp_patterns(text: &str, matcher: &Matcher) -> Option<Vec<String>> {
    let rename = |pattern: &str| {
        pattern
            .replacen(CLAUDE.mcp_prefix, TABLE.mcp_prefix, usize::MAX)
            .replace("__", TABLE.mcp_separator)
    };
    match matcher {
        Matcher::Names(names) => Some(
            names
                .iter()
                .filter(|name| name.starts_with(CLAUDE.mcp_prefix))
                .map(|name| rename(name))
                .collect(),
        ),
        // The look-ahead keeps the pattern's other alternatives away from Gemini CLI's own tools.
        _ if text.contains(CLAUDE.mcp_prefix) => Some(vec![format!(
            "(?={}).*?(?:{}).*",
            TABLE.mcp_prefix,
            rename(text)
        )]),
        _ => matcher
            .matches("mcp__server__tool")
            .then(|| vec![TABLE.mcp_pattern.to_owned()]),
    }
}

/// `${NAME:?}` is the one spelling that Gemini CLI leaves to the shell, in or out of quotes.
fn command_line(command: &Command) -> String {
    let (claude, gemini) = (
        CLAUDE.variables.project,
        format!("${{{}:?}}", TABLE.variables.project),
    );
    let Some(args) = &command.args else {
        let is_project = |variable: &Placeholder| {
            variable.name == claude && !variable.default.is_some_and(|text| text.contains('{'))
        };
        return shell::substitute(&command.line, |variable| {
            is_project(variable).then(|| gemini.clone())
        });
    };
    let word = |word: &String| {
        let pieces = word
            .split(&format!("${{{claude}}}"))
            .map(|piece| {
                if piece.is_empty() {
                    String::new()
                } else {
                    shell::quote(piece)
                }
            })
            .collect::<Vec<_>>();
        if word.is_empty() {
            shell::quote("")
        } else {
            pieces.join(&format!("\"{gemini}\""))
        }
    };
    [&command.line]
        .into_iter()
        .chain(args)
        .map(word)
        .collect::<Vec<_>>()
        .join(" ")
}
