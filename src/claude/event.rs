//! One Claude Code event, and the payload that a hook gets for it.

use super::permissions::{BASH, POWERSHELL};
use super::{Outcome, ToolResult};
use crate::json::{Fields, Lazy, LazyObject, Object, Verbatim, object, write_line};
use crate::limits;
use crate::sys::paths::{self, Style};
use crate::sys::shell::Script;
use crate::tables::{CLAUDE, Event};
use serde::ser::{SerializeMap, Serializer};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::cell::OnceCell;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Agent {
    pub id: String,
    pub kind: String,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct ToolCall {
    pub name: String,
    pub input: LazyObject,
    pub mcp_server: Option<String>,
    #[serde(skip)]
    script: OnceCell<Script>,
    /// Its command is PowerShell, whatever the tool's name says.
    #[serde(skip)]
    in_powershell: bool,
    #[serde(skip)]
    powershell_script: OnceCell<Script>,
}

impl ToolCall {
    pub fn new(name: &str, input: LazyObject) -> Self {
        Self {
            name: name.to_owned(),
            input,
            ..Self::default()
        }
    }

    pub fn of_mcp(server: &str, tool: &str, input: LazyObject) -> Self {
        let name = format!(
            "{}{}__{}",
            CLAUDE.mcp_prefix,
            mcp_name_part(server),
            mcp_name_part(tool)
        );
        Self {
            mcp_server: Some(server.to_owned()),
            ..Self::new(&name, input)
        }
    }

    pub fn copy(&self) -> Self {
        Self {
            mcp_server: self.mcp_server.clone(),
            ..self.with_input(self.input.clone())
        }
    }

    pub fn with_input(&self, input: LazyObject) -> Self {
        Self {
            in_powershell: self.in_powershell,
            ..Self::new(&self.name, input)
        }
    }

    /// On Windows a host's shell takes PowerShell, so a command meets the guards of both tools.
    pub fn add_powershell_views(style: Style, views: &mut Vec<Self>) {
        if style != Style::Windows {
            return;
        }
        let mut twins = Vec::new();
        for view in views.iter_mut() {
            view.in_powershell = CLAUDE.runs_commands(&view.name);
            if view.name == BASH {
                twins.push(Self::new(POWERSHELL, view.input.clone()));
            }
        }
        views.extend(twins);
    }

    /// `None` if it has no command in PowerShell.
    pub fn powershell_script(&self) -> Option<&Script> {
        if !self.in_powershell && self.name != POWERSHELL {
            return None;
        }
        let source = self.input.text("command");
        let script = &self.powershell_script;
        Some(script.get_or_init(|| Script::parse_powershell(source)))
    }

    /// Spells its paths as the disk does. A script that guards `.env` does not know `.ENV`.
    pub fn respell_paths(&mut self, project: &Path) {
        if !Style::HERE.ignores_case() || CLAUDE.tool(&self.name).is_none() {
            return;
        }
        for key in CLAUDE.path_fields {
            if let Some(typed) = self.input.field(key).as_str() {
                let stored = paths::as_stored(Path::new(typed), project);
                let stored = Lazy::of(stored.to_string_lossy());
                self.input.insert((*key).to_owned(), stored);
            }
        }
    }

    pub fn script(&self) -> &Script {
        self.script
            .get_or_init(|| Script::parse(self.input.text("command")))
    }
}

/// A server's or tool's name as Claude Code spells it within the name of an MCP tool.
fn mcp_name_part(name: &str) -> String {
    name.replace(
        |letter: char| !letter.is_ascii_alphanumeric() && letter != '-',
        "_",
    )
}

#[derive(Debug)]
pub struct HookEvent {
    pub kind: Event,
    pub agent: Option<Agent>,
    /// The Claude tools that one host call amounts to. A hook sees the first that it matches.
    pub views: Vec<ToolCall>,
    pub result: Option<ToolResult>,
    /// Where a command runs, if not in the session's folder.
    pub cwd: Option<PathBuf>,
    /// The host's record of a subagent's conversation.
    pub agent_transcript: Option<PathBuf>,
    /// Why the host's call could not be translated whole.
    pub why_unknown: Option<String>,
    /// The host's tool that it stands for, if that is not the one which was called.
    pub stands_for: Option<&'static str>,
    /// The action has already happened, so a block comes too late.
    pub is_past: bool,
    /// It stands for a file that a shell command reads. That command has an event of its own.
    pub is_part_of_command: bool,
    fields: Object,
}

/// What every payload of a call has in common.
pub struct Surroundings<'a> {
    pub session_id: &'a str,
    pub transcript: &'a Path,
    pub cwd: &'a Path,
    pub permission_mode: &'a str,
    /// Keys that Claude Code does not send.
    pub extra: &'a [(&'a str, &'a Value)],
}

impl HookEvent {
    pub fn new(kind: Event) -> Self {
        Self {
            kind,
            agent: None,
            views: Vec::new(),
            result: None,
            cwd: None,
            agent_transcript: None,
            why_unknown: None,
            stands_for: None,
            is_past: false,
            is_part_of_command: false,
            fields: Object::new(),
        }
    }

    /// An event that carries only the value that its matchers test.
    pub fn about(kind: Event, subject: &str) -> Self {
        let mut event = Self::new(kind);
        if let Some(key) = kind.facts().subject {
            event.set(key, subject);
        }
        if kind == Event::PreCompact {
            event.set("custom_instructions", Value::Null);
        }
        event
    }

    pub fn before_tool(views: Vec<ToolCall>) -> Self {
        Self::of_tool(Event::PreToolUse, views)
    }

    pub fn of_tool(event: Event, views: Vec<ToolCall>) -> Self {
        Self {
            views,
            ..Self::new(event)
        }
    }

    pub fn after_tool(views: Vec<ToolCall>, outcome: Outcome) -> Self {
        match outcome {
            Ok(result) => Self {
                result: Some(result),
                ..Self::of_tool(Event::PostToolUse, views)
            },
            Err(error) => Self::of_tool(Event::PostToolUseFailure, views)
                .with("error", error)
                .with("is_interrupt", false),
        }
    }

    pub fn prompt(text: &str) -> Self {
        Self::new(Event::UserPromptSubmit).with("prompt", text)
    }

    pub fn prompt_text(&self) -> &str {
        self.fields.text("prompt")
    }

    /// `Stop`, or `SubagentStop` if there is an agent.
    pub fn stop(agent: Option<Agent>, last_message: &str) -> Self {
        let event = if agent.is_some() {
            Event::SubagentStop
        } else {
            Event::Stop
        };
        let fields = json!({
            "stop_hook_active": false,
            "last_assistant_message": last_message,
            "background_tasks": [],
            "session_crons": [],
        });
        Self {
            agent,
            fields: object(fields),
            ..Self::new(event)
        }
    }

    pub fn notification(kind: &str, message: &str) -> Self {
        Self::about(Event::Notification, kind).with("message", message)
    }

    pub fn after_compaction(trigger: &str, summary: &str) -> [Self; 2] {
        [
            Self::about(Event::SessionStart, "compact"),
            Self::about(Event::PostCompact, trigger).with("compact_summary", summary),
        ]
    }

    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.set(key, value);
        self
    }

    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.fields.insert(key.to_owned(), value.into());
    }

    pub fn without_recourse(self) -> Self {
        Self {
            is_past: true,
            ..self
        }
    }

    pub fn by(self, agent: Option<Agent>) -> Self {
        Self { agent, ..self }
    }

    /// Why the call cannot be shown whole. No guard may pass it then.
    pub fn why_unseen(&self) -> Option<String> {
        if let Some(problem) = &self.why_unknown {
            return Some(problem.clone());
        }
        let mut fields = self.views.iter().flat_map(|view| view.input.values());
        if fields.all(Lazy::is_readable) {
            return None;
        }
        Some(format!(
            "This call is more than {} levels deep, or has a number out of range, so its guard cannot read it.",
            limits::INPUT_DEPTH
        ))
    }

    /// `None` for the main agent.
    pub fn agent_id(&self) -> Option<&str> {
        self.agent.as_ref().map(|agent| agent.id.as_str())
    }

    pub fn text(&self, key: &str) -> &str {
        self.fields.text(key)
    }

    /// What a matcher tests, on an event that is not about a tool.
    pub fn subject(&self) -> Option<&str> {
        match self.kind.facts().subject? {
            "agent_type" => Some(self.agent.as_ref().map_or("", |agent| &agent.kind)),
            key => Some(self.fields.text(key)),
        }
    }

    pub fn payload(&self, common: &Surroundings, view: Option<&ToolCall>) -> Vec<u8> {
        let fields = view.iter().flat_map(|call| call.input.values());
        let mut bytes =
            Vec::with_capacity(4096 + fields.map(|field| field.json().len()).sum::<usize>());
        let payload = Payload {
            event: self,
            common,
            view,
        };
        write_line(&mut bytes, &payload).expect("JSON can be written to memory");
        bytes
    }
}

struct Payload<'a> {
    event: &'a HookEvent,
    common: &'a Surroundings<'a>,
    view: Option<&'a ToolCall>,
}

impl Serialize for Payload<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self {
            event,
            common,
            view,
        } = *self;
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("session_id", common.session_id)?;
        map.serialize_entry("transcript_path", &common.transcript.to_string_lossy())?;
        map.serialize_entry(
            "cwd",
            &event.cwd.as_deref().unwrap_or(common.cwd).to_string_lossy(),
        )?;
        map.serialize_entry("permission_mode", common.permission_mode)?;
        if let Some(agent) = &event.agent {
            map.serialize_entry("agent_id", &agent.id)?;
            map.serialize_entry("agent_type", &agent.kind)?;
        }
        map.serialize_entry("hook_event_name", event.kind.name())?;
        if let Some(call) = view {
            map.serialize_entry("tool_name", &call.name)?;
            map.serialize_entry("tool_input", &Verbatim(&call.input))?;
            if let Some(result) = &event.result {
                map.serialize_entry("tool_response", &result.response(call))?;
            }
            if let Some(name) = &call.mcp_server {
                map.serialize_entry("mcp_server", &json!({ "name": name }))?;
            }
        }
        for (key, value) in &event.fields {
            map.serialize_entry(key, value)?;
        }
        for (key, value) in common.extra {
            map.serialize_entry(key, value)?;
        }
        map.end()
    }
}
