//! One JSON line for each event. It holds no command, prompt, input or output.

use super::session::Session;
use super::snapshot::RuleName;
use crate::claude::{Decision, Hook, LostRefusal, Scope, Verdict};
use crate::host::{EventEnvelope, Reply};
use crate::jsonc::Span;
use crate::limits;
use crate::sys::{self, ExitStatus, OrLog, ProcessOutput, paths};
use crate::tables::HostTable;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};

const VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    #[default]
    Allowed,
    Blocked,
    Asked,
    Rewritten,
    /// It gave the model context.
    Informed,
    /// It ended the turn.
    Halted,
    Failed,
    TimedOut,
    /// It runs in the background.
    Started,
}

impl Effect {
    pub fn of(verdict: &Verdict) -> Self {
        match verdict.decision {
            Decision::Block(_) => return Self::Blocked,
            Decision::Ask(_) => return Self::Asked,
            Decision::Pass => {}
        }
        if verdict.halt.is_some() {
            Self::Halted
        } else if verdict.updated_input.is_some() || verdict.updated_output.is_some() {
            Self::Rewritten
        } else if verdict.has_failed {
            Self::Failed
        } else if verdict.context.is_empty() {
            Self::Allowed
        } else {
            Self::Informed
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Allowed => "allowed",
            Self::Blocked => "blocked",
            Self::Asked => "asked",
            Self::Rewritten => "rewritten",
            Self::Informed => "informed",
            Self::Halted => "halted",
            Self::Failed => "failed",
            Self::TimedOut => "timed out",
            Self::Started => "started",
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HookEntry {
    pub id: String,
    pub file: PathBuf,
    pub line: usize,
    pub script: String,
    pub exit_code: Option<i32>,
    pub duration_ms: u64,
    pub verdict: Effect,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lost_refusal: Option<LostRefusal>,
}

impl HookEntry {
    pub fn of(hook: &Hook, output: &ProcessOutput, verdict: &Verdict) -> Self {
        Self {
            id: run_id(&hook.event_name, &hook.identity),
            ..Self::at(&hook.span, hook.title(), output, verdict)
        }
    }

    /// For the permission rule that decided a call.
    pub(super) fn of_rule(name: &RuleName, decision: &Decision) -> Self {
        let (list, verdict) = match decision {
            Decision::Ask(_) => ("ask", Effect::Asked),
            _ => ("deny", Effect::Blocked),
        };
        Self {
            id: String::new(),
            file: name.file.clone(),
            line: name.line,
            script: format!("{list} rule {}", name.label),
            exit_code: None,
            lost_refusal: None,
            duration_ms: 0,
            verdict,
        }
    }

    pub fn at(span: &Span, script: String, output: &ProcessOutput, verdict: &Verdict) -> Self {
        let effect = match (&output.status, Effect::of(verdict)) {
            (ExitStatus::Backgrounded, _) => Effect::Started,
            (ExitStatus::TimedOut, Effect::Failed) => Effect::TimedOut,
            (ExitStatus::Failed(_), Effect::Allowed) => Effect::Failed,
            (_, effect) => effect,
        };
        Self {
            id: String::new(),
            file: span.file.clone(),
            line: span.line,
            script,
            exit_code: if let ExitStatus::Exited(code) = output.status {
                Some(code)
            } else {
                None
            },
            duration_ms: u64::try_from(output.took.as_millis()).unwrap_or(u64::MAX),
            verdict: effect,
            lost_refusal: match effect {
                Effect::Allowed | Effect::Informed => LostRefusal::in_output(&output.stdout),
                _ => None,
            },
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Entry {
    version: u32,
    pub time: jiff::Timestamp,
    pub host: String,
    pub scope: Scope,
    pub session: String,
    pub event: String,
    pub tool: Option<String>,
    pub verdict: Effect,
    /// Empty if none matched.
    pub hooks: Vec<HookEntry>,
}

impl Entry {
    pub(super) fn new(
        host: &HostTable,
        scope: Scope,
        session: &str,
        event: &str,
        tool: &str,
        hooks: Vec<HookEntry>,
    ) -> Self {
        Self {
            version: VERSION,
            time: jiff::Timestamp::now(),
            host: host.id.to_owned(),
            scope,
            session: bounded(session),
            event: bounded(event),
            tool: if tool.is_empty() {
                None
            } else {
                Some(bounded(tool))
            },
            verdict: Effect::Allowed,
            hooks,
        }
    }

    pub(super) fn decided(self, reply: &Reply) -> Self {
        let is_rewritten = self
            .hooks
            .iter()
            .any(|hook| hook.verdict == Effect::Rewritten);
        let verdict = match reply.decision {
            Decision::Block(_) => Effect::Blocked,
            Decision::Ask(_) => Effect::Asked,
            Decision::Pass if is_rewritten => Effect::Rewritten,
            Decision::Pass => Effect::Allowed,
        };
        Self { verdict, ..self }
    }

    /// A log that cannot be written never changes a verdict.
    pub(super) fn append_to(&self, state_folder: &Path, name: &str) {
        Log::named(state_folder, name)
            .append(self)
            .or_log("write the log");
    }
}

/// Names come from the host, so their length is capped to keep a line short.
fn bounded(name: &str) -> String {
    name.chars().take(128).collect()
}

/// Records that the bridge could not read the hooks.
pub(super) fn failure(host: &HostTable, scope: Scope, envelope: &EventEnvelope, session: &Session) {
    let entry = Entry::new(
        host,
        scope,
        &envelope.session_id,
        &envelope.event,
        "",
        Vec::new(),
    );
    Entry {
        verdict: Effect::Failed,
        ..entry
    }
    .append_to(&session.place.state_folder, &name_for(&envelope.project));
}

/// Copies of a handler under one event run as one, so they share this.
pub fn run_id(event: &str, identity: &str) -> String {
    sys::digest([event, identity].concat())
}

pub fn name_for(project: &Path) -> String {
    sys::digest_path(&paths::real(project))
}

/// A project's log: the current file, the one before it, and the hooks that ran in files before
/// that.
pub struct Log {
    pub current: PathBuf,
}

impl Log {
    pub fn named(state_folder: &Path, name: &str) -> Self {
        Self {
            current: state_folder.join("logs").join(name).with_extension("jsonl"),
        }
    }

    fn previous(&self) -> PathBuf {
        self.current.with_extension("1.jsonl")
    }

    fn seen_ids(&self) -> PathBuf {
        self.current.with_extension("ran")
    }

    /// One write to a file opened for appending keeps lines whole when calls run at once.
    fn append(&self, entry: &Entry) -> io::Result<()> {
        let mut line = serde_json::to_vec(entry)?;
        line.push(b'\n');
        let mut file = sys::open_private(&self.current, File::options().append(true))?;
        file.write_all(&line)?;
        if !is_full(&file.metadata()?) {
            return Ok(());
        }
        // On Windows, a lock on the log itself would make other calls' writes fail.
        let lock = self.current.with_extension("lock");
        let lock = sys::open_private(&lock, File::options().write(true))?;
        // The size is checked again under the lock, since another call may have just rotated it.
        if lock.try_lock().is_ok() && is_full(&fs::metadata(&self.current)?) {
            self.rotate()?;
        }
        Ok(())
    }

    /// Replaces the previous file with the current one, after noting which hooks ran in it.
    fn rotate(&self) -> io::Result<()> {
        let dropped = parse(&fs::read(self.previous()).unwrap_or_default());
        let ran: Vec<_> = self.hooks_that_ran(&dropped).into_iter().collect();
        sys::write_private(&self.seen_ids(), ran.join("\n").as_bytes())?;
        fs::rename(&self.current, self.previous())
    }

    pub fn reader(&self) -> Reader<'_> {
        Reader {
            log: self,
            file: File::open(self.previous()).ok(),
            first_line: None,
            unfinished: Vec::new(),
        }
    }

    /// As `HOST:ID`.
    pub fn hooks_that_ran(&self, entries: &[Entry]) -> BTreeSet<String> {
        let older = fs::read_to_string(self.seen_ids()).unwrap_or_default();
        let mut ran: BTreeSet<_> = older.lines().map(str::to_owned).collect();
        for entry in entries {
            for hook in &entry.hooks {
                ran.insert(format!("{}:{}", entry.host, hook.id));
            }
        }
        ran
    }
}

/// Reads a log from its oldest line on, and across rotations.
pub struct Reader<'a> {
    log: &'a Log,
    file: Option<File>,
    /// Tells the current file from its successor.
    first_line: Option<Vec<u8>>,
    unfinished: Vec<u8>,
}

impl Reader<'_> {
    /// What has been logged since the last call.
    pub fn read_on(&mut self) -> Vec<Entry> {
        let mut current = File::open(&self.log.current).ok();
        let first_line = current.as_mut().and_then(peek_first_line);
        // The open file is read to its end first, since it may just have been rotated.
        self.read_open_file();
        if first_line.is_some() && first_line != self.first_line {
            self.file = current;
            self.first_line = first_line;
            self.read_open_file();
        }
        let whole = memchr::memrchr(b'\n', &self.unfinished).map_or(0, |at| at + 1);
        parse(self.unfinished.drain(..whole).as_slice())
    }

    fn read_open_file(&mut self) {
        if let Some(file) = &mut self.file {
            file.read_to_end(&mut self.unfinished)
                .or_log("read the log");
        }
    }
}

fn is_full(metadata: &fs::Metadata) -> bool {
    metadata.len() > limits::LOG_BYTES as u64
}

/// `None` until the file has a whole line. Leaves the file at its start.
fn peek_first_line(file: &mut File) -> Option<Vec<u8>> {
    let mut line = Vec::new();
    BufReader::new(&*file).read_until(b'\n', &mut line).ok()?;
    file.rewind().ok()?;
    line.ends_with(b"\n").then_some(line)
}

/// A line that a full disk cut short is passed over.
fn parse(lines: &[u8]) -> Vec<Entry> {
    lines
        .split(|byte| *byte == b'\n')
        .filter_map(|line| serde_json::from_slice(line).ok())
        .collect()
}
