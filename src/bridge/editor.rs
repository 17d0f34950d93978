//! Inside an editor some hosts show hooks no tool call, and the prompt is the last thing to refuse.

use super::snapshot::{HookSnapshot, Section};
use crate::claude::Decision;
use crate::host::Reply;
use crate::jsonc::Document;
use crate::places;
use crate::sys::HostProcess;
use crate::tables::{Event, HostTable};
use anyhow::Result;

pub fn check_prompt(host: &HostTable, snapshot: &HookSnapshot, reply: &mut Reply) -> Result<()> {
    if host.editor_flags.is_empty()
        || !HostProcess::find().is_some_and(|process| process.has_flag(host.editor_flags))
    {
        return Ok(());
    }
    let before_tool = snapshot.hooks(Section::Hooks(Event::PreToolUse), |_| true)?;
    let has_guards = before_tool.iter().any(|it| it.hook.is_guard())
        || (snapshot.header.lost_guards.iter()).any(|lost| !lost.tools.is_empty());
    if has_guards && Document::value_of(&places::personal_config())["unguardedEditor"] != true {
        reply.decision = Decision::Block(host.editor_refusal().sentence());
    } else if !before_tool.is_empty() || snapshot.has(Section::Hooks(Event::PostToolUse)) {
        reply.messages.push(host.gap("editor-warning").why.into());
    }
    Ok(())
}
