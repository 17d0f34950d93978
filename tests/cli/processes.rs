//! The lives of hooks' processes, and the limits on webhooks.

use crate::sandbox::Host::{Gemini, Grok};
use crate::sandbox::*;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::process::Child;
use std::time::{Duration, Instant};
use tiny_http::{Header, Request, Response, Server};

const ANNOUNCE: &str = r#"echo '{"async": true}'"#;
const BLOCK: &str = r#"{"decision": "block", "reason": "from the webhook"}"#;
const PATIENCE: Duration = Duration::from_secs(20);

fn is_running(sandbox: &Sandbox, pid_file: &str) -> bool {
    let state = sandbox.shell(&format!("ps -o stat= -p $(cat {pid_file})"));
    !state.out.trim().is_empty() && !state.out.trim().starts_with('Z')
}

/// Starts `script` as the entry for a shell call.
fn start_call(sandbox: &Sandbox, script: &str) -> Child {
    let call = json!({ "toolName": "run_terminal_command", "toolInput": { "command": "ls" } });
    let payload = sandbox.payload(Grok, "PreToolUse", call).to_string();
    sandbox.start_script(script, &payload)
}

fn start_bridge(sandbox: &Sandbox) -> Child {
    start_call(sandbox, "exec hookmigrate run grok")
}

fn answer(sandbox: &Sandbox) -> Value {
    sandbox.finish(start_bridge(sandbox)).json()
}

/// Signals only the entry's own process, and checks that nothing keeps the host's pipes open.
fn stop(sandbox: &Sandbox, entry: Child, signal: &str) {
    let started = Instant::now();
    sandbox
        .shell(&format!("kill -{signal} {}", entry.id()))
        .exits(0);
    assert_eq!(sandbox.finish(entry).out, "");
    assert!(started.elapsed() < PATIENCE);
}

struct Webhook {
    server: Server,
    url: String,
}

impl Webhook {
    fn new() -> Self {
        let server = Server::http("127.0.0.1:0").unwrap();
        let port = server.server_addr().to_ip().unwrap().port();
        let url = format!("http://localhost:{port}/hook");
        Self { server, url }
    }

    fn handler(&self, extra: Value) -> Value {
        merged(
            json!({ "type": "http", "url": self.url, "timeout": 60 }),
            extra,
        )
    }

    fn sandbox(&self, extra: Value) -> Sandbox {
        Sandbox::with(&[("PreToolUse", "Bash", self.handler(extra))])
    }

    fn request(&self) -> Request {
        self.server.recv_timeout(PATIENCE).unwrap().unwrap()
    }

    fn was_called(&self) -> bool {
        self.server.try_recv().unwrap().is_some()
    }

    /// The bridge's answer when the webhook gives this body.
    fn answer_with(&self, sandbox: &Sandbox, body: &str) -> Value {
        let bridge = start_bridge(sandbox);
        self.request().respond(Response::from_string(body)).ok();
        sandbox.finish(bridge).json()
    }
}

#[test]
#[cfg_attr(wine, ignore = "under Wine, bash takes minutes for this much text")]
fn a_hook_that_goes_to_the_background_can_still_read_and_print() {
    let script = format!(
        "{ANNOUNCE}; until [ -e go ]; do sleep 0.01; done; \
         seq 99999 && seq 99999 >&2 && cat > input"
    );
    let handler = hook_with(&script, json!({ "timeout": 60 }));
    let sandbox = Sandbox::migrated(&[("PreToolUse", "Write", handler)]);
    let input = json!({ "file_path": "a", "content": "x".repeat(3 << 20) });
    assert_eq!(sandbox.before(Gemini, "write_file", input), json!({}));
    sandbox.write("go", "");
    eventually("it has read all of its input", || {
        sandbox.read("input").len() > 3 << 20
    });
}

#[test]
fn a_hook_in_the_background_outlives_its_timeout() {
    // The hook must announce itself in time, and on Windows bash starts slowly.
    let timeout = if cfg!(windows) { 10 } else { 3 };
    let work = format!("sleep {}; echo working && touch finished", timeout + 1);
    let handler = hook_with(
        &format!("{ANNOUNCE}; {work}"),
        json!({ "timeout": timeout }),
    );
    let sandbox = Sandbox::migrated(&[("PreToolUse", "Bash", handler)]);
    assert_eq!(answer(&sandbox), json!({}));
    eventually("the hook finishes", || sandbox.exists("finished"));
}

#[test]
#[cfg_attr(windows, ignore = "Windows has no signals")]
fn sigterm_does_not_wait_for_a_webhook() {
    let webhook = Webhook::new();
    let sandbox = Sandbox::with(&[
        ("PreToolUse", "Bash", webhook.handler(json!({}))),
        ("PreToolUse", "Bash", hook("echo $$ > pid")),
    ]);
    let bridge = start_bridge(&sandbox);
    let _unanswered = webhook.request();
    eventually("the command has ended", || {
        !sandbox.read("pid").is_empty() && !is_running(&sandbox, "pid")
    });
    stop(&sandbox, bridge, "TERM");
}

#[test]
#[cfg_attr(windows, ignore = "Windows has no signals")]
fn the_bridge_and_its_hooks_end_with_the_entrys_shell() {
    for signal in ["TERM", "KILL"] {
        let script = "sleep 60 & echo $! > pid; touch ready; wait";
        let sandbox = Sandbox::with(&[("PreToolUse", "Bash", hook(script))]);
        let shell = start_call(&sandbox, "hookmigrate run grok || exit 2");
        eventually("the hook starts", || sandbox.exists("ready"));
        stop(&sandbox, shell, signal);
        eventually("the hook ends", || !is_running(&sandbox, "pid"));

        let webhook = Webhook::new();
        let sandbox = webhook.sandbox(json!({}));
        let shell = start_call(&sandbox, "hookmigrate run grok || exit 2");
        let _unanswered = webhook.request();
        stop(&sandbox, shell, signal);
    }
}

#[test]
fn a_webhook_is_called_only_if_its_url_is_allowed() {
    let webhook = Webhook::new();
    let sandbox = webhook.sandbox(json!({}));
    for list in [json!([]), json!(["http://localhost:*/other"])] {
        sandbox.write_json(LOCAL, &json!({ "allowedHttpHookUrls": list }));
        assert!(text(&answer(&sandbox)["systemMessage"]).contains("allowedHttpHookUrls"));
        assert!(!webhook.was_called());
    }

    let sandbox = webhook.sandbox(json!({}));
    sandbox.write_json(
        LOCAL,
        &json!({ "allowedHttpHookUrls": ["http://localhost:*"] }),
    );
    assert!(is_refusal(&webhook.answer_with(&sandbox, BLOCK)));
}

#[test]
fn a_header_gets_only_variables_that_both_lists_allow() {
    let webhook = Webhook::new();
    let handler = json!({ "headers": { "X-Key": "$A,$B,$C" }, "allowedEnvVars": ["A", "B"] });
    let mut sandbox = webhook.sandbox(handler);
    sandbox.write_json(LOCAL, &json!({ "httpHookAllowedEnvVars": ["B", "C"] }));
    sandbox.env = vec![("A", "a".into()), ("B", "b".into()), ("C", "c".into())];
    let bridge = start_bridge(&sandbox);
    let request = webhook.request();
    let mut headers = request.headers().iter();
    let key = headers.find(|header| header.field.equiv("X-Key")).unwrap();
    assert_eq!(key.value, ",b,");
    drop(request);
    sandbox.finish(bridge).exits(0);
}

#[test]
fn a_response_past_the_limit_refuses_a_guarded_call() {
    let webhook = Webhook::new();
    let body = json!({ "padding": "x".repeat(9 << 20) }).to_string();
    let answer = webhook.answer_with(&webhook.sandbox(json!({})), &body);
    assert!(text(&answer["reason"]).contains("longer than the limit"));
}

#[test]
fn a_redirect_is_not_followed() {
    let (webhook, elsewhere) = (Webhook::new(), Webhook::new());
    let sandbox = webhook.sandbox(json!({ "timeout": 10 }));
    let bridge = start_bridge(&sandbox);
    let location = Header::from_bytes("Location", elsewhere.url.as_str()).unwrap();
    let redirect = Response::empty(302).with_header(location);
    webhook.request().respond(redirect).unwrap();
    assert!(text(&sandbox.finish(bridge).json()["systemMessage"]).contains("302"));
    assert!(!elsewhere.was_called());
}

#[test]
fn a_silent_webhook_times_out() {
    let webhook = Webhook::new();
    let sandbox = webhook.sandbox(json!({ "timeout": 0.2, "onFailure": "block" }));
    assert!(text(&answer(&sandbox)["reason"]).contains("timed out"));
}

#[test]
fn only_a_remote_webhook_goes_through_the_proxy() {
    let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
    let env = vec![(
        "HTTP_PROXY",
        format!("http://{}", proxy.local_addr().unwrap()),
    )];
    let webhook = Webhook::new();
    let mut sandbox = webhook.sandbox(json!({}));
    sandbox.env.clone_from(&env);
    assert!(is_refusal(&webhook.answer_with(&sandbox, BLOCK)));

    let mut sandbox = webhook.sandbox(json!({ "url": "http://hooks.test/" }));
    sandbox.env = env;
    let bridge = start_bridge(&sandbox);
    let (connection, _) = proxy.accept().unwrap();
    let line = BufReader::new(connection).lines().next().unwrap().unwrap();
    assert!(line.contains("hooks.test"), "{line}");
    sandbox.finish(bridge).exits(0);
}

#[test]
fn a_matcher_too_costly_to_decide_runs_its_guard_and_spares_the_others() {
    let mut hooks = vec![("PreToolUse", "^mcp__(a+)+$", hook("touch wrong"))];
    for matcher in ["^mcp__(?=(a+)+$)", "^mcp__(?=(a+)+b)", r"^mcp__(a+)+\1$"] {
        hooks.push(("PreToolUse", matcher, hook(DENY)));
    }
    let sandbox = Sandbox::migrated(&hooks);
    let tool = format!("{}__x", "a".repeat(60));
    assert_eq!(sandbox.before(Grok, &tool, json!({}))["reason"], "refused");
    assert!(!sandbox.exists("wrong"));
}
