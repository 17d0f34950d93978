//! The bridge's log, for a terminal.

use super::text::{CYAN, DIM, GREEN, Page, RED, YELLOW, paint, safe};
use crate::bridge::log::{Effect, Entry, HookEntry};
use crate::sys::paths::Base;
use anstyle::Style;

pub fn style_of(effect: Effect) -> Style {
    match effect {
        Effect::Allowed => GREEN,
        Effect::Blocked | Effect::Halted | Effect::Failed | Effect::TimedOut => RED,
        Effect::Asked | Effect::Rewritten => YELLOW,
        Effect::Informed | Effect::Started => CYAN,
    }
}

/// What hooks can do to an event that goes on, from what matters most to a reader.
const BY_WEIGHT: [Effect; 8] = [
    Effect::Halted,
    Effect::Blocked,
    Effect::Asked,
    Effect::TimedOut,
    Effect::Failed,
    Effect::Rewritten,
    Effect::Informed,
    Effect::Started,
];

/// The log says only whether the host was stopped. Where it was not, the hooks tell what happened.
pub fn verdict_of(entry: &Entry) -> Effect {
    if !matches!(entry.verdict, Effect::Allowed | Effect::Rewritten) {
        return entry.verdict;
    }
    for effect in BY_WEIGHT {
        if entry.hooks.iter().any(|hook| hook.verdict == effect) {
            return effect;
        }
    }
    entry.verdict
}

/// No hook ran, and nothing else came of it.
pub fn is_idle(entry: &Entry) -> bool {
    entry.hooks.is_empty() && entry.verdict == Effect::Allowed
}

pub fn hook_name(hook: &HookEntry, project: Base) -> String {
    format!(
        "{} ({}:{})",
        hook.script,
        project.shown(&hook.file),
        hook.line
    )
}

pub fn entries(entries: &[Entry], project: Base) -> Page {
    let zone = jiff::tz::TimeZone::system();
    let mut page = Page::default();
    for entry in entries {
        let time = entry
            .time
            .to_zoned_datetime(zone.clone())
            .strftime("%F %T")
            .to_string();
        let what = format!(
            "{} {}",
            entry.event,
            entry.tool.as_deref().unwrap_or_default()
        );
        let result = match entry.verdict {
            Effect::Allowed if entry.hooks.is_empty() => paint(DIM, "no hook matched"),
            Effect::Failed if entry.hooks.is_empty() => paint(RED, "the hooks could not be read"),
            verdict => paint(style_of(verdict), verdict.name()),
        };
        page.raw(format!(
            "{}  {:6}  {:24}  {result}",
            paint(DIM, &time),
            safe(&entry.host),
            safe(&what)
        ));
        for hook in &entry.hooks {
            let exit = hook
                .exit_code
                .map(|code| format!("exit {code}, "))
                .unwrap_or_default();
            let details = paint(DIM, &format!("{exit}{} ms", hook.duration_ms));
            page.raw(format!(
                "    {}  {}  {details}",
                paint(style_of(hook.verdict), hook.verdict.name()),
                safe(&hook_name(hook, project))
            ));
        }
    }
    page
}
