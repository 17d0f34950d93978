//! A scripted model on loopback. `tests/real_hosts` uses it too.

pub use crate::host::{ModelMove, ModelRequest, ModelResponse, ModelTurn, ModelWire, ToolUse};

use crate::host;
use crate::sys::OrLog;
use anyhow::{Result, anyhow};
use serde_json::{Value, json};
use std::io::Read;
use tiny_http::{Header, Request, Response, Server};

/// Ends a host that would go on for ever, as when a hook blocks every stop.
const MOST_REQUESTS: usize = 60;
const MOST_REQUEST_BYTES: u64 = 64 * 1024 * 1024;

/// Decides what the model does.
pub trait Script: Send {
    fn next(&mut self, request: &ModelRequest) -> ModelTurn;
}

/// The protocol of the host with this id.
pub fn wire_of(host_id: &str) -> Option<&'static dyn ModelWire> {
    Some(host::named(host_id)?.headless()?.wire())
}

pub struct ScriptedModel {
    server: Server,
    /// Counts on over several runs, so that a resumed session meets no call id twice.
    requests: usize,
}

impl ScriptedModel {
    pub fn listen() -> Result<Self> {
        let server = Server::http("127.0.0.1:0")
            .map_err(|error| anyhow!("cannot listen on loopback: {error}"))?;
        Ok(Self {
            server,
            requests: 0,
        })
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.server.server_addr())
    }

    /// Answers requests until `work` returns.
    pub fn serve_during<T>(
        &mut self,
        wire: &dyn ModelWire,
        script: &mut dyn Script,
        work: impl FnOnce() -> T,
    ) -> T {
        let (server, requests) = (&self.server, &mut self.requests);
        std::thread::scope(|threads| {
            threads.spawn(move || {
                for mut request in server.incoming_requests() {
                    let response = response_to(&mut request, wire, script, requests);
                    send(request, response);
                }
            });
            let _stop = StopOnDrop(server);
            work()
        })
    }
}

/// Without it, a panic in the work would wait for the server for ever.
struct StopOnDrop<'a>(&'a Server);

impl Drop for StopOnDrop<'_> {
    fn drop(&mut self) {
        self.0.unblock();
    }
}

/// `None` refuses the request.
fn response_to(
    request: &mut Request,
    wire: &dyn ModelWire,
    script: &mut dyn Script,
    requests: &mut usize,
) -> Option<ModelResponse> {
    // A request for a proxy names a host where others have a path.
    if !request.url().starts_with('/') {
        log::debug!("refused to pass on a request for another machine");
        return None;
    }
    if request.url().to_lowercase().contains("count") {
        let tokens = json!({ "input_tokens": 50, "totalTokens": 50 });
        return Some(ModelResponse::json(&tokens));
    }
    let mut bytes = Vec::new();
    let mut reader = request.as_reader().take(MOST_REQUEST_BYTES);
    reader.read_to_end(&mut bytes).or_log("read a request")?;
    let body: Value = serde_json::from_slice(&bytes).or_log("parse a request")?;
    let conversation = wire.read(&body)?;
    *requests += 1;
    if *requests > MOST_REQUESTS {
        return None;
    }
    let mut turn = script.next(&conversation);
    if let ModelMove::Call(call) = turn.next {
        turn.next = ModelMove::Call(wire.spell(&conversation, call));
    }
    Some(wire.write(request.url(), &format!("call_{requests}"), turn))
}

fn send(request: Request, response: Option<ModelResponse>) {
    let response = match response {
        Some(ModelResponse { content_type, body }) => {
            let header = Header::from_bytes("content-type", content_type);
            Response::from_string(body).with_header(header.expect("a content type is ASCII"))
        }
        None => Response::from_string("{}").with_status_code(400),
    };
    request.respond(response).or_log("answer a request");
}
