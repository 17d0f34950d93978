//! One `deny` or `ask` rule: what it says, and which tools it can stop.

use super::path_pattern::Glob;
use super::syntax::RuleText;
use super::wildcards::fits;
use super::{Anchor, CommandForm, Fault, POWERSHELL, PathPattern, domain};
use crate::sys::paths::{self, Style, windows};
use crate::tables::{CLAUDE, forward};
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum List {
    Deny,
    Ask,
}

impl List {
    /// Its key in the settings.
    #[must_use]
    pub fn name(self) -> &'static str {
        match self {
            Self::Deny => "deny",
            Self::Ask => "ask",
        }
    }
}

/// Where a rule is written.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    pub list: List,
    /// The caller's number for the rule, which a verdict gives back.
    pub index: usize,
    /// The caller's number for the settings file. A `!` exception holds only within its file.
    pub file: usize,
    /// What `/x` counts from: the project, or the folder of the user's settings.
    pub base: &'a Path,
    pub home: &'a Path,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathKind {
    Read,
    Edit,
}

/// What a rule says of a call, beyond the tool's name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// `Bash`, `Bash(*)`, `Gr*` or `mcp__server`.
    EveryCall,
    Command {
        form: CommandForm,
        pattern: String,
    },
    Path {
        kind: PathKind,
        pattern: PathPattern,
    },
    /// A host in lower case, which may have a `*`.
    Domain(String),
    /// `Tool(field:pattern)`.
    Field {
        name: String,
        pattern: String,
    },
    /// A type of subagent.
    Agent(String),
    /// A skill's name, or its start followed by `*`.
    Skill(String),
}

/// A rule that does something in Claude Code.
#[derive(Clone, Debug)]
pub struct Rule {
    pub list: List,
    pub index: usize,
    /// The name before the parenthesis, in today's spelling.
    pub tool: String,
    pub target: Target,
    pub(super) file: usize,
    /// What a path counts from, unless that is the working folder.
    pub(super) base: Option<PathBuf>,
}

impl Rule {
    /// # Errors
    /// The rule is malformed, or stops nothing in Claude Code.
    pub fn parse(text: &str, source: Source) -> Result<Self, Fault> {
        let RuleText { tool, pattern } = RuleText::split(text).ok_or(Fault::Malformed)?;
        let target = match pattern.as_deref() {
            None | Some("*") => {
                check_tool(tool, "")?;
                Target::EveryCall
            }
            Some(pattern) => target_of(tool, pattern, source)?,
        };
        let base = match &target {
            Target::Path { pattern, .. } => match pattern.anchor {
                Anchor::Root => Some(PathBuf::from("/")),
                Anchor::Home => Some(source.home.to_owned()),
                Anchor::Settings => Some(source.base.to_owned()),
                Anchor::WorkingFolder => None,
            },
            _ => None,
        };
        Ok(Self {
            list: source.list,
            index: source.index,
            tool: tool.to_owned(),
            target,
            file: source.file,
            base,
        })
    }

    /// For a set that joins the rules of several readings.
    #[must_use]
    pub fn renumbered(&self, index: usize, file: usize) -> Self {
        Self {
            index,
            file,
            ..self.clone()
        }
    }

    /// Whether it also keeps files out of wider searches and out of prompts.
    #[must_use]
    pub fn hides_files(&self) -> bool {
        let Target::Path { kind, pattern } = &self.target else {
            return false;
        };
        self.list == List::Deny && *kind == PathKind::Read && !pattern.is_exception
    }

    /// The Claude tools that it can stop. A name may have a `*`, as in `mcp__server__*`.
    #[must_use]
    pub fn tools(&self) -> Vec<String> {
        let facts = &CLAUDE.permissions;
        let is_denial = self.list == List::Deny;
        let mut tools = vec![self.tool.as_str()];
        match &self.target {
            Target::Path { pattern, .. } if pattern.is_exception => tools.clear(),
            Target::Path { kind, .. } => {
                if *kind == PathKind::Read {
                    tools.extend(facts.search_tools);
                }
                if *kind == PathKind::Edit || is_denial {
                    tools.extend(facts.edit_tools);
                }
                if is_denial {
                    tools.extend(command_tools());
                }
            }
            Target::EveryCall if is_mcp_server(&self.tool) => {
                return vec![format!("{}__*", self.tool)];
            }
            Target::EveryCall | Target::Command { .. } => {
                if fits(&self.tool, "Bash") {
                    tools.extend(command_tools().filter(|tool| *tool != POWERSHELL));
                }
                if is_denial && fits(&self.tool, "Read") {
                    tools.extend(facts.edit_tools);
                }
            }
            _ => {}
        }
        tools.sort_unstable();
        tools.dedup();
        tools.into_iter().map(str::to_owned).collect()
    }
}

fn command_tools<'a>() -> impl Iterator<Item = &'a str> {
    CLAUDE
        .tools
        .iter()
        .filter(|tool| tool.runs_commands)
        .map(|tool| tool.name)
}

pub(crate) fn is_mcp_server(name: &str) -> bool {
    name.strip_prefix(CLAUDE.mcp_prefix)
        .is_some_and(|server| !server.contains("__") && !server.contains('*'))
}

/// `rest` is what follows the name in the rule.
fn check_tool(name: &str, rest: &str) -> Result<(), Fault> {
    if name.contains('*')
        || name.starts_with(CLAUDE.mcp_prefix)
        || CLAUDE.tool_names().any(|known| known == name)
    {
        return Ok(());
    }
    let meant = forward(CLAUDE.removed_tools, name).or_else(|| {
        CLAUDE
            .tool_names()
            .find(|known| known.eq_ignore_ascii_case(name))
    });
    Err(Fault::UnknownTool {
        instead: meant.map(|tool| format!("{tool}{rest}")),
    })
}

fn target_of(tool: &str, pattern: &str, source: Source) -> Result<Target, Fault> {
    let facts = &CLAUDE.permissions;
    let field = split_field(pattern);
    let is_on_drive = windows::split_drive(pattern).is_some_and(|it| it.1.starts_with(['/', '\\']));
    if (field.is_none() || is_on_drive)
        && let Some(other) = forward(facts.pattern_belongs_to, tool)
        && !pattern.is_empty()
    {
        let instead = format!("{other}({pattern})");
        return Err(Fault::WrongTool { instead });
    }
    check_tool(tool, &format!("({pattern})"))?;
    if pattern.is_empty() || pattern == ":*" {
        let instead = tool.to_owned();
        return Err(Fault::EmptyPattern { instead });
    }
    // `Bash(command:*)` is an ordinary rule on the shell's `command`.
    if let Some((name, value)) = field
        && forward(facts.main_fields, tool) == Some(name)
        && pattern != "command:*"
        && !matches!(tool, "WebFetch" | "Agent" | "Skill")
    {
        let tool = forward(facts.pattern_belongs_to, tool).unwrap_or(tool);
        let instead = format!("{tool}({value})");
        return Err(Fault::IgnoredPattern { instead });
    }
    match (tool, field) {
        ("Bash" | "PowerShell", _) => command_target(tool, pattern),
        ("WebSearch", _) if pattern.contains(['*', '?']) => Err(Fault::IgnoredPattern {
            instead: tool.to_owned(),
        }),
        ("Read", _) => path_target(PathKind::Read, tool, pattern, source),
        ("Edit", _) => path_target(PathKind::Edit, tool, pattern, source),
        ("WebFetch", _) => domain_target(pattern),
        ("Skill", None) => Ok(skill_target(pattern)),
        ("Skill", Some((name, _))) if !facts.skill_fields.contains(&name) => {
            Ok(skill_target(pattern))
        }
        ("Monitor", Some((name, _))) if !facts.other_fields.contains(&name) => {
            let instead = format!("Bash({pattern})");
            Err(Fault::WrongTool { instead })
        }
        ("Agent", _) if field.is_none_or(|(name, _)| !facts.agent_fields.contains(&name)) => {
            agent_target(pattern, source.list)
        }
        (_, Some((name, value))) if !tool.contains('*') => Ok(Target::Field {
            name: name.to_owned(),
            pattern: value.to_owned(),
        }),
        _ => Err(Fault::IgnoredPattern {
            instead: tool.to_owned(),
        }),
    }
}

/// `field:pattern`, with the spaces around each removed.
pub(super) fn split_field(pattern: &str) -> Option<(&str, &str)> {
    let (name, value) = pattern.split_once(':')?;
    let (name, value) = (name.trim(), value.trim());
    let is_name = name
        .chars()
        .all(|letter| letter.is_alphanumeric() || "_-".contains(letter));
    (is_name && !name.is_empty() && !value.is_empty()).then_some((name, value))
}

fn command_target(tool: &str, pattern: &str) -> Result<Target, Fault> {
    let form = CommandForm::of(pattern);
    let command = pattern.strip_suffix(":*").unwrap_or(pattern);
    // Commands are trimmed, but of the patterns only those with a wildcard are.
    if form != CommandForm::Wildcard && command != command.trim() {
        let instead = format!("{tool}({}{})", command.trim(), &pattern[command.len()..]);
        return Err(Fault::IgnoredPattern { instead });
    }
    let pattern = pattern.to_owned();
    Ok(Target::Command { form, pattern })
}

fn agent_target(name: &str, list: List) -> Result<Target, Fault> {
    if list == List::Ask || name.contains('*') {
        let instead = format!("Agent(subagent_type:{name})");
        return Err(Fault::IgnoredPattern { instead });
    }
    Ok(Target::Agent(name.to_owned()))
}

fn skill_target(pattern: &str) -> Target {
    let name = pattern.trim_start_matches('/');
    match name.strip_suffix(":*").or(name.strip_suffix(" *")) {
        Some(start) => Target::Skill(format!("{start}*")),
        None => Target::Skill(name.replace('*', r"\*")),
    }
}

fn domain_target(pattern: &str) -> Result<Target, Fault> {
    let named = pattern.strip_prefix("domain:");
    if let Some(host) = named.and_then(domain::normalized) {
        return Ok(Target::Domain(host));
    }
    let address = named
        .or(pattern.strip_prefix("url:"))
        .unwrap_or(pattern)
        .trim();
    let address = address.split_once("://").map_or(address, |(_, rest)| rest);
    let host = address.split(['/', ':']).next().unwrap_or_default();
    let instead = format!("WebFetch(domain:{host})");
    Err(Fault::NotADomain { instead })
}

fn path_target(kind: PathKind, tool: &str, text: &str, source: Source) -> Result<Target, Fault> {
    let pattern = PathPattern::parse(text);
    if text.starts_with('/')
        && pattern.anchor == Anchor::Settings
        && is_meant_from_root(&pattern.glob, source)
    {
        let instead = format!("{tool}(/{text})");
        return Err(Fault::AbsolutePath { instead });
    }
    if let Some(rest) = text
        .strip_prefix("$HOME/")
        .or(text.strip_prefix("${HOME}/"))
    {
        let instead = Some(format!("{tool}(~/{rest})"));
        return Err(Fault::UnmatchablePath { instead });
    }
    if text.contains(":*") {
        let instead = format!("{tool}({})", text.replace(":*", "*"));
        return Err(Fault::IgnoredPattern { instead });
    }
    if text.starts_with("../") {
        let path = paths::absolute(source.base, text);
        let instead = Some(format!("{tool}(/{})", Style::HERE.posix(&path)));
        return Err(Fault::UnmatchablePath { instead });
    }
    let mut names = pattern.glob.trim_matches('/').split('/');
    if names.any(|name| matches!(name, "" | "." | "..")) || Glob::new(&pattern.glob).is_none() {
        return Err(Fault::UnmatchablePath { instead: None });
    }
    Ok(Target::Path { kind, pattern })
}

/// `/etc/x` does name a file of a project that has an `etc`.
fn is_meant_from_root(glob: &str, source: Source) -> bool {
    let path = Path::new(glob);
    let top = glob.split('/').nth(1).unwrap_or_default();
    let looks_absolute = CLAUDE.permissions.system_folders.contains(&top)
        || [source.base, source.home]
            .iter()
            .any(|folder| folder.parent().is_some() && path.starts_with(folder));
    looks_absolute && !source.base.join(top).exists()
}
