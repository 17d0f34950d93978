//! What the model does under `verify`: a few harmless calls, of which the bridge refuses some.

use super::Entries;
use super::model::{ModelMove, ModelRequest, ModelTurn, Script, ToolUse};
use crate::bridge::verify_mode::{ALLOWED, refused_by};
use crate::claude::Scope;
use crate::host::{Headless, SAMPLE_WORD};
use crate::sys;
use crate::tables::{Event, HostTable};
use anyhow::Result;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// One call, on a sample file of its own.
#[derive(Clone)]
pub struct Probe {
    pub call: ToolUse,
    /// The scope whose entry must refuse it.
    pub refuser: Option<Scope>,
    file: PathBuf,
    text: String,
}

impl Probe {
    pub fn has_run(&self, heard: &str) -> bool {
        let is_intact = std::fs::read(&self.file).is_ok_and(|now| now == self.text.as_bytes());
        heard.contains(&self.text) || !is_intact
    }
}

pub struct Probing<'a> {
    table: &'static HostTable,
    entries: &'a [Entries],
    /// Every call that could be made. Which are depends on the tools that the host offers.
    candidates: Vec<Probe>,
    pub probes: Vec<Probe>,
    made: usize,
    pub offered: BTreeSet<String>,
    /// Every conversation that the agent sent.
    pub heard: String,
    /// How often the model ended its turn. A hook that the host loads itself may send it back.
    pub finishes: usize,
}

impl<'a> Probing<'a> {
    /// Writes the sample files into `samples`.
    pub fn new(
        table: &'static HostTable,
        headless: &dyn Headless,
        entries: &'a [Entries],
        samples: &Path,
    ) -> Result<Self> {
        let mut candidates = Vec::new();
        let refusers = entries.iter().map(|it| Some(it.scope));
        for refuser in refusers.chain([None]) {
            let mark = refuser.map_or(ALLOWED.to_owned(), refused_by);
            for index in 0..headless.harmless_calls(samples).len() {
                let file = samples.join(format!("{mark}-{index}")).join("file.txt");
                let text = format!("This is {SAMPLE_WORD} number {}.", candidates.len());
                sys::write_private(&file, text.as_bytes())?;
                candidates.push(Probe {
                    call: headless.harmless_calls(&file).swap_remove(index),
                    refuser,
                    file,
                    text,
                });
            }
        }
        Ok(Self {
            table,
            entries,
            candidates,
            probes: Vec::new(),
            made: 0,
            offered: BTreeSet::new(),
            heard: String::new(),
            finishes: 0,
        })
    }

    /// For each scope, a call to refuse and one for each tool event, of a tool that its entries take.
    fn choose_probes(&self, offered: &[String]) -> Vec<Probe> {
        let mut chosen = BTreeSet::new();
        for entries in self.entries {
            for (event, refuser) in [
                (Event::PreToolUse, Some(entries.scope)),
                (Event::PreToolUse, None),
                (Event::PostToolUse, None),
            ] {
                let mut fitting = Vec::new();
                for (index, probe) in self.candidates.iter().enumerate() {
                    let tool = &probe.call.name;
                    if probe.refuser == refuser
                        && offered.contains(tool)
                        && entries.take(event, tool)
                    {
                        fitting.push((!entries.installed.guards.matches(tool), index));
                    }
                }
                // A guarded tool comes first.
                chosen.extend(fitting.into_iter().min().map(|(_, index)| index));
            }
        }
        let chosen = chosen.into_iter();
        chosen.map(|index| self.candidates[index].clone()).collect()
    }

    pub fn knows(&self, tool: &str) -> bool {
        self.table.tool_names().any(|name| name == tool) || self.table.event_tools.contains(&tool)
    }
}

impl Script for Probing<'_> {
    fn next(&mut self, request: &ModelRequest) -> ModelTurn {
        // A host also asks for titles and summaries, with none of the agent's tools.
        if !request.tools.iter().any(|tool| self.knows(tool)) {
            return ModelMove::Say("Nothing to add.".into()).into();
        }
        if self.offered.is_empty() {
            self.probes = self.choose_probes(&request.tools);
        }
        self.offered.extend(request.tools.iter().cloned());
        self.heard += &request.text();
        let Some(probe) = self.probes.get(self.made) else {
            self.finishes += 1;
            return ModelMove::Say("Done.".into()).into();
        };
        self.made += 1;
        ModelMove::Call(probe.call.clone()).into()
    }
}
