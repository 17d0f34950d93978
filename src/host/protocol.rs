//! How the bridge talks to a host: its payloads in, its answers out.

use super::{NestedRunner, SessionState, search};
use crate::claude::permissions::{IgnoredFiles, PathRules};
use crate::claude::{Decision, HookEvent, Message, ToolCall, ToolResult};
use crate::env::Env;
use crate::json::{LazyObject, Object};
use crate::tables::Reason;
use anyhow::{Result, ensure};
use serde::Serialize;
use std::fmt;
use std::path::{Path, PathBuf};

/// Opens the reason for which a question was refused.
pub const NOBODY_TO_ASK: &str = "A hook wants the user's approval, and nobody can give it here: ";

/// A host's payload, which only that host's folder looks into.
pub struct Payload(pub LazyObject);

/// A host's answer, as JSON text.
pub struct Answer(String);

impl Answer {
    pub fn new(fields: &impl Serialize) -> Self {
        Self(serde_json::to_string(fields).expect("an answer is plain data"))
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

/// One event, as the host sent it.
#[derive(Clone, Copy)]
pub struct Incoming<'a> {
    pub env: &'a Env,
    pub payload: &'a LazyObject,
    pub envelope: &'a EventEnvelope,
}

pub trait Protocol {
    fn envelope(&self, env: &Env, payload: &Payload) -> Result<EventEnvelope>;
    /// The Claude events that it amounts to. One call may touch many files, or be no event at all.
    fn decode(&self, incoming: Incoming, state: &mut SessionState) -> Result<Vec<HookEvent>>;
    /// Carries a hook's change of `shown` over to the host's arguments, on top of `earlier` ones.
    fn rewrite(
        &self,
        incoming: Incoming,
        earlier: Option<Object>,
        shown: &ToolCall,
        updated: &Object,
    ) -> Result<Object>;
    /// Also delivers whatever waits in `state` and this event can carry.
    fn encode(&self, incoming: Incoming, reply: Reply, state: &mut SessionState) -> Answer;
    /// One line of the host's transcript in Claude's terms.
    fn messages(&self, env: &Env, line: &[u8], cwd: &Path) -> Vec<Message>;

    /// Refuses a tool call when the bridge cannot do its job.
    fn refusal(&self, reason: &str) -> Answer;
    /// Lets any event go on, with a message for the user if there is one.
    fn go_on(&self, message: Option<&str>) -> Answer;

    /// Whether the host warns of a project hook that it has not seen. Our entry hides those from it.
    fn warns_of_new_hooks(&self) -> bool {
        false
    }

    /// Changes the host's arguments, `input` if a hook has rewritten them, so that a search leaves
    /// out the denied files. `Err` refuses the call, which is all that the default can do.
    fn narrow_search(
        &self,
        incoming: Incoming,
        call: &ToolCall,
        denied: &PathRules,
        _input: &mut Option<Object>,
    ) -> Result<()> {
        let folder = search::folder_of(call, &incoming.envelope.cwd);
        let files = search::denied_below(&folder, denied, IgnoredFiles::Searched)?;
        ensure!(files.is_empty(), "search a folder without them");
        Ok(())
    }

    /// A search's result without the denied files. `None` leaves it as it is.
    fn filter_search(
        &self,
        _incoming: Incoming,
        _call: &ToolCall,
        _result: &ToolResult,
        _denied: &PathRules,
    ) -> Option<ToolResult> {
        None
    }

    /// The files that the host sends to the model with a prompt, with no tool call.
    fn attached_files(&self, _incoming: Incoming, _prompt: &str) -> Vec<PathBuf> {
        Vec::new()
    }

    /// How `prompt` and `agent` hooks ask the host's model. `runs_judges` in its table must agree.
    fn nested_run(&self) -> Option<&dyn NestedRunner> {
        None
    }

    /// Asked at each prompt: whether this run of the host hides tool calls from hooks.
    fn blind_spot(&self, _env: &Env) -> Option<BlindSpot> {
        None
    }

    /// Whether the model has no tool to read text, so that `Read` hooks must meet its commands.
    fn reads_through_shell(&self) -> bool {
        false
    }
}

pub struct BlindSpot {
    /// For a project with guards. `None` if the user has chosen to go without them.
    pub refusal: Option<Reason>,
    pub warning: Reason,
}

/// What the bridge must know of a payload before it has any state.
#[derive(Debug, Default)]
pub struct EventEnvelope {
    pub session_id: String,
    pub project: PathBuf,
    /// Set where `project` was worked out from files, which a session can change. It tells this
    /// entry from the session's others, so that the first project can be kept.
    pub entry_key: Option<String>,
    pub cwd: PathBuf,
    pub transcript: PathBuf,
    pub permission_mode: String,
    /// In the host's words.
    pub event: String,
    /// What the host's own matchers test, such as the tool's name.
    pub subject: String,
    pub role: Role,
    pub turn: Turn,
    /// The payload holds only the start of the tool's input.
    pub is_cut_off: bool,
    /// On a host that may start several of our entries for one event: the event's id, and the name
    /// of the entry that got it this time.
    pub delivery: Option<(String, String)>,
}

/// What an event means for the session.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Role {
    /// The host has started or resumed a session, so hooks are read afresh.
    Starts,
    /// A new session within a run, which keeps that run's hooks.
    Restarts,
    /// A subagent with a session of its own is about to start.
    Spawns,
    /// From such a subagent.
    Subagent,
    #[default]
    Ordinary,
}

/// The order that the bridge must keep where the host keeps none.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Turn {
    #[default]
    Any,
    /// The host goes on without waiting for this event, so the session's next ones wait for it.
    HoldsOthers,
    /// It can overtake the start of the session.
    AwaitsStart,
}

/// The combined answer, for the host to put in its own words.
#[derive(Debug, Default)]
pub struct Reply {
    pub decision: Decision,
    /// The names of the hooks that blocked. Empty if the refusal is the bridge's own.
    pub blocked_by: Vec<String>,
    /// The host's arguments after a rewrite.
    pub input: Option<Object>,
    /// What the model should read in place of a tool's result.
    pub output: Option<String>,
    /// For the user.
    pub messages: Vec<String>,
    /// The subagent that this event belongs to.
    pub agent_id: Option<String>,
    /// The other scope's entry may have the one rewrite that the host keeps on this event.
    pub is_contested: bool,
    /// No entry follows this call, so nothing can wait for its result.
    pub lacks_entry_after: bool,
}

impl Reply {
    pub fn is_refusal(&self) -> bool {
        matches!(self.decision, Decision::Block(_))
    }

    /// A question must neither hang nor pass when nobody is there to answer it.
    pub(super) fn refuse_unless_asked(&mut self, can_ask: impl FnOnce() -> bool) {
        if let Decision::Ask(reason) = &self.decision
            && !can_ask()
        {
            self.decision = Decision::Block(format!("{NOBODY_TO_ASK}{reason}"));
        }
    }
}
