//! `HOOKMIGRATE_LOG` shows the errors that change no answer.

use crate::sandbox::Host::Gemini;
use crate::sandbox::*;
use serde_json::json;

#[test]
fn the_debug_log_is_off_by_default_and_never_joins_the_answer() {
    let sandbox = Sandbox::migrated(&[("PreToolUse", "Bash", hook(DENY))]);
    let call = json!({ "tool_name": "run_shell_command", "tool_input": { "command": "ls" } });
    let payload = sandbox.payload(Gemini, "BeforeTool", call).to_string();
    // A file in place of the state folder makes every write of state fail.
    sandbox.write("blocked", "");
    let run = "XDG_STATE_HOME=$PWD/blocked hookmigrate run gemini";

    let quiet = sandbox.feed(run, &payload);
    assert!(is_refusal(&quiet.json()));
    assert_eq!(quiet.err, "");

    let logged = sandbox.feed(&format!("HOOKMIGRATE_LOG=1 {run}"), &payload);
    assert_eq!(logged.out, quiet.out);
    assert!(
        logged.err.contains("cannot open the session's state"),
        "{}",
        logged.err
    );

    let to_file = format!("HOOKMIGRATE_LOG=1 HOOKMIGRATE_LOG_FILE=$PWD/debug.txt {run}");
    assert_eq!(sandbox.feed(&to_file, &payload).err, "");
    assert_eq!(sandbox.read("debug.txt"), logged.err);
}
