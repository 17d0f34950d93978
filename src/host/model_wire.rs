//! How a host talks to its model, as far as a scripted model must know.

use serde_json::Value;

pub trait ModelWire: Sync {
    /// `None` if the request holds no conversation.
    fn read(&self, body: &Value) -> Option<ModelRequest>;
    /// The call as the model must make it, where that is not as hooks see it.
    fn spell(&self, _request: &ModelRequest, call: ToolUse) -> ToolUse {
        call
    }
    /// `id` differs for each request.
    fn write(&self, url: &str, id: &str, turn: ModelTurn) -> ModelResponse;
}

pub struct ModelRequest {
    /// The conversation so far, in the host's own format.
    pub messages: Vec<Value>,
    /// The names of the tools on offer.
    pub tools: Vec<String>,
}

impl ModelRequest {
    /// From the lists under `messages_key` and `tools`.
    pub fn of(body: &Value, messages_key: &str) -> Option<Self> {
        Some(Self {
            messages: body[messages_key].as_array()?.clone(),
            tools: tool_names(&body["tools"]),
        })
    }

    /// The conversation as JSON text, to search in.
    pub fn text(&self) -> String {
        Value::from(self.messages.as_slice()).to_string()
    }
}

/// The vendors' formats differ only in how deep they nest a tool's declaration.
fn tool_names(tools: &Value) -> Vec<String> {
    let mut names = Vec::new();
    for tool in tools.as_array().into_iter().flatten() {
        names.extend(tool_names(&tool["functionDeclarations"]));
        if let Some(name) = tool.get("function").unwrap_or(tool)["name"].as_str() {
            names.push(name.to_owned());
        }
    }
    names
}

/// A call in the host's own terms.
#[derive(Clone)]
pub struct ToolUse {
    pub name: String,
    pub input: Value,
}

impl ToolUse {
    pub fn new(name: &str, input: Value) -> Self {
        Self {
            name: name.to_owned(),
            input,
        }
    }
}

pub enum ModelMove {
    Say(String),
    Call(ToolUse),
}

pub struct ModelTurn {
    pub next: ModelMove,
    /// How full the context window is said to be.
    pub tokens: u64,
}

impl From<ModelMove> for ModelTurn {
    fn from(next: ModelMove) -> Self {
        Self { next, tokens: 50 }
    }
}

pub struct ModelResponse {
    pub content_type: &'static str,
    pub body: String,
}

impl ModelResponse {
    pub fn json(body: &Value) -> Self {
        Self {
            content_type: "application/json",
            body: body.to_string(),
        }
    }

    pub fn event_stream(body: String) -> Self {
        Self {
            content_type: "text/event-stream",
            body,
        }
    }
}
