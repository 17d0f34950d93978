//! One hook, checked against Claude Code's schema.

mod label;

pub(super) use label::has_script_ending;
pub use label::label;

use super::{Judge, JudgeKind};
use crate::jsonc::{RawHook, Shape, Span};
use crate::limits;
use crate::sys::digest;
use crate::tables::{CLAUDE, Event};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    /// In a file that the whole team has, or in a plugin that such a file enables.
    Shared,
    /// In the local file, in a file that git ignores, or in a plugin that they enable.
    Personal,
    User,
    /// In an administrator's policy, or in a plugin that it enables.
    Managed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plugin {
    pub id: String,
    pub root: PathBuf,
    pub options: BTreeMap<String, String>,
    /// The settings file that turns it on. A plugin in a skills folder needs none.
    pub enabled_in: Option<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Command {
    pub line: String,
    pub args: Option<Vec<String>>,
    pub in_powershell: bool,
    /// `shell` says so. Otherwise PowerShell stands in on a Windows without bash.
    #[serde(default)]
    pub needs_bash: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Webhook {
    pub url: String,
    pub headers: BTreeMap<String, String>,
    pub allowed_variables: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Action {
    Command(Command),
    Http(Webhook),
    Judge(Judge),
    /// Needs Claude Code's own MCP connections. Holds the handler's type.
    InClaude(String),
    #[default]
    Malformed,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[expect(
    clippy::struct_excessive_bools,
    reason = "each is a key of the handler"
)]
pub struct Handler {
    pub action: Action,
    pub condition: Option<String>,
    pub timeout_s: Option<f64>,
    pub blocks_on_failure: bool,
    /// `onFailure` says so, which only a Windows without bash tells from the default.
    #[serde(default)]
    pub continues_on_failure: bool,
    pub is_async: bool,
    pub rewakes: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hook {
    /// As written, so it may be no event at all.
    pub event_name: String,
    pub matcher: String,
    pub handler: Handler,
    pub span: Span,
    pub origin: Origin,
    pub plugin: Option<Plugin>,
    /// The skill or agent in whose front matter it stands.
    pub owner: Option<super::Owner>,
    /// The script's name. Safe to log, unlike the command.
    pub label: String,
    /// Equal for handlers that Claude Code runs only once for an event.
    pub identity: String,
    /// Stays the same when the hook moves within its files. Skips and the log store it.
    pub id: String,
}

impl Hook {
    /// The hook, and why Claude Code cannot load it, if so.
    pub(super) fn read(
        listed: &RawHook,
        origin: Origin,
        plugin: Option<&Plugin>,
    ) -> (Self, Option<String>) {
        let (handler, defect) = match Handler::read(listed) {
            Ok(handler) => (handler, None),
            Err(cause) => (Handler::default(), Some(cause)),
        };
        let written = [
            "type", "command", "args", "shell", "url", "if", "prompt", "server", "tool",
        ];
        let plugin_id = plugin.map(|plugin| plugin.id.as_str());
        let identity = (written.map(|key| &listed.handler[key]), plugin_id);
        let identity = digest(serde_json::to_vec(&identity).expect("it is JSON already"));
        let hook = Self {
            event_name: listed.event.clone(),
            matcher: listed.matcher().to_owned(),
            label: label(&listed.handler),
            id: digest([listed.event.as_str(), listed.matcher(), &identity].join("\0")),
            identity,
            handler,
            span: listed.span.clone(),
            origin,
            plugin: plugin.cloned(),
            owner: None,
        };
        (hook, defect)
    }

    pub fn event(&self) -> Option<Event> {
        Event::named(&self.event_name)
    }

    /// Its answer can stop a call or a prompt.
    pub fn is_guard(&self) -> bool {
        let facts = self.event().map(Event::facts);
        facts.is_some_and(|facts| facts.guards && facts.blocks) && !self.handler.is_async
    }

    /// It gets each shell command as a whole, whatever the command does.
    pub fn takes_every_command(&self) -> bool {
        self.handler.condition.is_none() && super::Matcher::parse(&self.matcher).matches("Bash")
    }

    pub fn timeout(&self) -> Duration {
        let of_event = self.event().and_then(|event| event.facts().timeout_s);
        let seconds = self
            .handler
            .timeout_s
            .or(self.judge().map(Judge::default_timeout_s))
            .or(of_event)
            .unwrap_or(CLAUDE.default_timeout_s);
        let longest = Duration::from_secs(limits::TIMEOUT_S);
        Duration::from_secs_f64(seconds.min(longest.as_secs_f64()))
    }

    pub fn judge(&self) -> Option<&Judge> {
        match &self.handler.action {
            Action::Judge(judge) => Some(judge),
            _ => None,
        }
    }

    pub fn command(&self) -> Option<&Command> {
        match &self.handler.action {
            Action::Command(command) => Some(command),
            _ => None,
        }
    }
}

impl Command {
    pub fn written(&self) -> String {
        let mut words = vec![self.line.as_str()];
        words.extend(self.args.iter().flatten().map(String::as_str));
        words.join(" ")
    }
}

impl Handler {
    fn read(listed: &RawHook) -> Result<Self, String> {
        if let Shape::Malformed(cause) = listed.shape {
            return Err(cause.into());
        }
        if listed
            .group
            .get("matcher")
            .is_some_and(|matcher| !matcher.is_string())
        {
            return Err("`matcher` must be a string".into());
        }
        let fields = &listed.handler;
        let action = Action::read(fields)?;
        let timeout_s = typed::<f64>(fields, "timeout", "a number")?;
        if timeout_s.is_some_and(|seconds| seconds <= 0.0) {
            return Err("`timeout` must be above zero".into());
        }
        let is_command = matches!(action, Action::Command(_));
        let can_fail = matches!(action, Action::Command(_) | Action::Http(_));
        let rewakes = is_command && flag(fields, "asyncRewake")?;
        Ok(Self {
            condition: text(fields, "if")?.filter(|rule| !rule.is_empty()),
            timeout_s,
            blocks_on_failure: can_fail && chooses(fields, "onFailure", "continue", "block")?,
            continues_on_failure: fields["onFailure"] == "continue",
            is_async: rewakes || (is_command && flag(fields, "async")?),
            rewakes,
            action,
        })
    }
}

impl Action {
    fn read(fields: &Value) -> Result<Self, String> {
        match required(fields, "type")?.as_str() {
            "command" => Ok(Self::Command(Command {
                line: required(fields, "command")?,
                args: texts(fields, "args")?,
                in_powershell: chooses(fields, "shell", "bash", "powershell")?,
                needs_bash: fields["shell"] == "bash",
            })),
            "http" => Ok(Self::Http(Webhook {
                url: required(fields, "url")?,
                headers: typed(fields, "headers", "an object of strings")?.unwrap_or_default(),
                allowed_variables: texts(fields, "allowedEnvVars")?.unwrap_or_default(),
            })),
            "prompt" => Self::read_judge(JudgeKind::Prompt, fields),
            "agent" => Self::read_judge(JudgeKind::Agent, fields),
            kind if CLAUDE.model_handlers.contains(&kind) => Ok(Self::InClaude(kind.to_owned())),
            kind => Err(format!("there is no type `{kind}`")),
        }
    }

    fn read_judge(kind: JudgeKind, fields: &Value) -> Result<Self, String> {
        Ok(Self::Judge(Judge {
            kind,
            prompt: required(fields, "prompt")?,
            continues_on_block: kind == JudgeKind::Prompt && flag(fields, "continueOnBlock")?,
        }))
    }
}

fn typed<T: DeserializeOwned>(fields: &Value, key: &str, kind: &str) -> Result<Option<T>, String> {
    fields
        .get(key)
        .map(T::deserialize)
        .transpose()
        .map_err(|_| format!("`{key}` must be {kind}"))
}

fn text(fields: &Value, key: &str) -> Result<Option<String>, String> {
    typed(fields, key, "a string")
}

fn required(fields: &Value, key: &str) -> Result<String, String> {
    text(fields, key)?.ok_or_else(|| format!("`{key}` is missing"))
}

fn texts(fields: &Value, key: &str) -> Result<Option<Vec<String>>, String> {
    typed(fields, key, "a list of strings")
}

fn flag(fields: &Value, key: &str) -> Result<bool, String> {
    Ok(typed(fields, key, "true or false")?.unwrap_or(false))
}

/// Whether a field that takes one of two words has the one that is not its default.
fn chooses(fields: &Value, key: &str, default: &str, other: &str) -> Result<bool, String> {
    match text(fields, key)? {
        None => Ok(false),
        Some(word) if word == default => Ok(false),
        Some(word) if word == other => Ok(true),
        Some(_) => Err(format!("`{key}` must be `{default}` or `{other}`")),
    }
}
