//! One hook, checked against Claude Code's schema.

use crate::json::{Fields, RawHook, Shape, Span};
use crate::limits;
use crate::places::digest;
use crate::tables::{CLAUDE, Event};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    /// In a file that the whole team has.
    Shared,
    /// In the local file, in a file that git ignores, or in a plugin on this machine.
    Personal,
    User,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plugin {
    pub id: String,
    pub root: PathBuf,
    pub options: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Command {
    pub line: String,
    pub args: Option<Vec<String>>,
    pub in_powershell: bool,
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
    /// Needs Claude Code's own model or MCP connections. Holds the handler's type.
    InClaude(String),
    #[default]
    Malformed,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Handler {
    pub action: Action,
    pub condition: Option<String>,
    pub timeout_s: Option<f64>,
    pub blocks_on_failure: bool,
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
        let identity = digest(
            serde_json::json!([written.map(|key| &listed.handler[key]), plugin_id]).to_string(),
        );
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
        };
        (hook, defect)
    }

    pub fn event(&self) -> Option<Event> {
        Event::named(&self.event_name)
    }

    pub fn timeout(&self) -> Duration {
        let of_event = self
            .event()
            .map(|event| event.facts().timeout_s)
            .filter(|seconds| *seconds > 0.0);
        let seconds = self
            .handler
            .timeout_s
            .or(of_event)
            .unwrap_or(CLAUDE.default_timeout_s);
        Duration::from_secs_f64(seconds.min(limits::TIMEOUT_S as f64))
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
        [&self.line]
            .into_iter()
            .chain(self.args.iter().flatten())
            .cloned()
            .collect::<Vec<_>>()
            .join(" ")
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
        let text = |key| typed::<String>(fields, key, "a string");
        let required = |key| text(key)?.ok_or(format!("`{key}` is missing"));
        let texts = |key| typed::<Vec<String>>(fields, key, "a list of strings");
        let flag = |key| typed::<bool>(fields, key, "true or false").map(Option::unwrap_or_default);
        let choice = |key, default, other| match text(key)? {
            Some(value) if value != default && value != other => {
                Err(format!("`{key}` must be `{default}` or `{other}`"))
            }
            value => Ok(value.is_some_and(|value| value == other)),
        };

        let action = match required("type")?.as_str() {
            "command" => Action::Command(Command {
                line: required("command")?,
                args: texts("args")?,
                in_powershell: choice("shell", "bash", "powershell")?,
            }),
            "http" => Action::Http(Webhook {
                url: required("url")?,
                headers: typed(fields, "headers", "an object of strings")?.unwrap_or_default(),
                allowed_variables: texts("allowedEnvVars")?.unwrap_or_default(),
            }),
            kind if CLAUDE.model_handlers.contains(&kind) => Action::InClaude(kind.to_owned()),
            kind => return Err(format!("there is no type `{kind}`")),
        };
        let timeout_s = typed::<f64>(fields, "timeout", "a number")?;
        if timeout_s.is_some_and(|seconds| seconds <= 0.0) {
            return Err("`timeout` must be above zero".into());
        }
        let is_command = matches!(action, Action::Command(_));
        let rewakes = is_command && flag("asyncRewake")?;
        Ok(Self {
            condition: text("if")?.filter(|rule| !rule.is_empty()),
            timeout_s,
            blocks_on_failure: !matches!(action, Action::InClaude(_))
                && choice("onFailure", "continue", "block")?,
            is_async: rewakes || is_command && flag("async")?,
            rewakes,
            action,
        })
    }
}

fn typed<T: DeserializeOwned>(fields: &Value, key: &str, kind: &str) -> Result<Option<T>, String> {
    fields
        .get(key)
        .map(T::deserialize)
        .transpose()
        .map_err(|_| format!("`{key}` must be {kind}"))
}

pub(super) fn has_script_ending(word: &str) -> bool {
    let endings = [
        "sh", "bash", "zsh", "py", "js", "mjs", "cjs", "ts", "mts", "rb", "pl", "php", "ps1",
        "lua", "go",
    ];
    word.rsplit_once('.')
        .is_some_and(|(stem, ending)| !stem.is_empty() && endings.contains(&ending))
}

/// Only a script's or program's own name qualifies: any other word could be a secret.
pub fn label(handler: &Value) -> String {
    let line = handler.text("command");
    let words = shlex::split(line)
        .unwrap_or_else(|| line.split_whitespace().take(1).map(str::to_owned).collect());
    let words = || {
        words
            .iter()
            .map(String::as_str)
            .chain(handler.texts("args"))
    };
    let name_of = |word: &str| {
        let name = word.trim_end_matches(';').rsplit('/').next()?;
        let is_plain = name
            .chars()
            .all(|letter| letter.is_alphanumeric() || "._-[".contains(letter));
        (is_plain && !name.is_empty() && !word.contains(['=', ':', '@']))
            .then(|| name.chars().take(48).collect())
    };
    let script = || {
        words()
            .filter_map(name_of)
            .find(|name: &String| has_script_ending(name))
    };
    let program = || {
        name_of(
            words()
                .take_while(|word| !word.contains("=$") && !word.contains("=`"))
                .find(|word| !word.contains('='))?,
        )
    };
    let kind = || name_of(handler.text("type")).filter(|_| line.is_empty());
    script()
        .or_else(program)
        .or_else(kind)
        .unwrap_or_else(|| "inline".into())
}
