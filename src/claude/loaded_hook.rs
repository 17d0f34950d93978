//! The hooks of one settings file, each with the reason why it never fires, if there is one.

use super::{Hook, Origin, Plugin, faults};
use crate::jsonc::{Document, FlawKind, RawHook, Rejection, Shape, Span};
use crate::tables::{CLAUDE, Reason, claude as gaps};

/// A group with such a matcher is a note from a migration to a host, and no hook.
pub const MARKER_PREFIX: &str = "hookmigrate_serves_";

#[derive(Clone, Debug)]
pub struct LoadedHook {
    pub hook: Hook,
    /// As the file has it.
    pub raw: RawHook,
    /// Why it never fires, whatever the state of its file.
    pub dead_reason: Option<Reason>,
    /// Why Claude Code rejects the hook's whole file.
    pub rejection: Option<Rejection>,
}

/// Why Claude Code cannot parse the file.
pub(super) fn syntax_rejection(document: &Document) -> Option<Rejection> {
    let accepted = [FlawKind::ByteOrderMark, FlawKind::Utf16, FlawKind::Empty];
    document.flaw_besides(&accepted).map(Rejection::from)
}

pub fn hooks_in(document: &Document, origin: Origin, plugin: Option<&Plugin>) -> Vec<LoadedHook> {
    let mut rejection = syntax_rejection(document);
    let mut hooks = Vec::new();
    for raw in &document.hooks {
        if raw.matcher().starts_with(MARKER_PREFIX) {
            continue;
        }
        let (hook, malformation) = Hook::read(raw, origin, plugin);
        let dead_reason = match (&raw.shape, malformation) {
            (Shape::Shadowed(key), _) => Some(gaps::SHADOWED.reason(&[("key", key)])),
            (_, Some(cause)) if raw.event == "hooks" => {
                Some(gaps::HOOKS_NOT_AN_OBJECT.reason(&[("cause", &cause)]))
            }
            (_, Some(cause)) if hook.event().is_some() => {
                if hook
                    .event()
                    .is_some_and(|it| it.facts().malformed_voids_file)
                {
                    rejection.get_or_insert(Rejection {
                        line: raw.span.line,
                        cause: format!("a malformed `{}` hook", raw.event),
                    });
                }
                Some(gaps::MALFORMED.reason(&[("cause", &cause)]))
            }
            _ => faults::never_fires(&hook),
        };
        hooks.push(LoadedHook {
            hook,
            raw: raw.clone(),
            dead_reason,
            rejection: None,
        });
    }
    for loaded in &mut hooks {
        loaded.rejection.clone_from(&rejection);
    }
    hooks
}

impl LoadedHook {
    /// The line to look at: that of the event or matcher if it is to blame, else the hook's own.
    pub fn place(&self) -> Span {
        let line = match &self.dead_reason {
            Some(reason) if reason.is(&gaps::UNKNOWN_EVENT) => self.raw.event_line,
            Some(reason) if reason.id.starts_with("matcher") => self.raw.matcher_line,
            _ => return self.hook.span.clone(),
        };
        Span::at(&self.hook.span.file, line)
    }

    pub fn unknown_keys(&self) -> impl Iterator<Item = &String> {
        let of_group = self.raw.group.keys();
        let of_handler = self
            .raw
            .handler
            .as_object()
            .into_iter()
            .flat_map(|it| it.keys());
        of_group
            .filter(|key| !CLAUDE.group_keys.contains(&key.as_str()))
            .chain(of_handler.filter(|key| !CLAUDE.handler_keys.contains(&key.as_str())))
    }
}
