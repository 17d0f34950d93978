//! Sizes past which input is refused. `docs/bridge.md` lists them for users.

const MIB: usize = 1024 * 1024;

pub const SETTINGS_BYTES: usize = 4 * MIB;
pub const HOOKS_PER_FILE: usize = 5000;
pub const REGEX_BYTES: usize = 4096;
pub const PAYLOAD_BYTES: usize = 64 * MIB;
/// Of a field of a tool call. Hooks parse deeper JSON badly: Ruby fails at 100 levels and `jq` 1.6 at 128.
pub const INPUT_DEPTH: usize = 64;
/// Of standard output and of standard error, each, on top of twice the hook's input.
pub const HOOK_OUTPUT_BYTES: usize = 8 * MIB;
/// Of all that the judge of a `prompt` or `agent` hook is sent.
pub const JUDGE_MESSAGE_BYTES: usize = MIB;
/// A judge gets this much of the end of a longer conversation.
pub const JUDGE_CONVERSATION_BYTES: usize = MIB / 4;
/// Files or URLs in one tool call. Guards run once for each.
pub const TARGETS_PER_CALL: usize = 1000;
/// A longer script is read only this far.
pub const SCRIPT_BYTES: usize = MIB;
pub const LOG_BYTES: usize = MIB;
/// The longest timeout that Node's timers can hold, with room for our margin.
pub const TIMEOUT_S: u64 = 2_000_000;

pub fn describe(bytes: usize) -> String {
    format!("{} MiB", bytes / MIB)
}
