//! What to answer when the bridge cannot do its job: refuse a guarded call, and warn of the rest.

use crate::claude::JsRegex;
use crate::env::PROGRAM;
use crate::host::{Answer, EventEnvelope, Host};
use crate::sys;
use crate::tables::Event;
use std::sync::{Arc, OnceLock};

pub struct Fallback {
    host: &'static dyn Host,
    /// From the entry's `--guards`. Without that flag, every tool call counts as guarded.
    guards: Option<String>,
    /// The host's event and tool, once they are known.
    event: OnceLock<(String, String)>,
}

impl Fallback {
    /// It also answers if the process panics or is aborted.
    pub fn install(host: &'static dyn Host, guards: Option<String>) -> Arc<Self> {
        let fallback = Arc::new(Self {
            host,
            guards,
            event: OnceLock::new(),
        });
        let on_abort = fallback.answer("it was aborted, most likely for want of memory");
        sys::print_on_abort(format!("{on_abort}\n"));
        let on_panic = fallback.clone();
        std::panic::set_hook(Box::new(move |panic| {
            super::print(&on_panic.answer(&format!("it crashed: {panic}")));
            std::process::exit(0);
        }));
        fallback
    }

    pub fn note_event(&self, envelope: &EventEnvelope) {
        if self.host.table().own_events.contains(&&*envelope.event) {
            let event = (envelope.event.clone(), envelope.subject.clone());
            self.event.get_or_init(|| event);
        }
    }

    pub fn answer(&self, problem: &str) -> Answer {
        let title = self.host.table().title;
        let help = format!("Run `{PROGRAM} doctor`, then restart {title}. Cause: {problem}");
        if self.may_be_guarded() {
            let reason = format!("{PROGRAM} cannot run this call's guard. {help}");
            self.host.refusal(&reason)
        } else {
            let message = format!("{PROGRAM} ran no hooks. {help}");
            self.host.go_on(Some(&message))
        }
    }

    fn may_be_guarded(&self) -> bool {
        let guards = self.guards.as_deref();
        let Some((event, tool)) = self.event.get() else {
            // Only an entry before a tool has the flag.
            return guards.is_some_and(|guards| !guards.is_empty());
        };
        if self.host.table().host_event(Event::PreToolUse) != Some(event) {
            return false;
        }
        match guards {
            None => true,
            Some("") => false,
            Some(guards) => {
                let pattern = format!("^(?:{})$", guards.replace('+', "|"));
                tool.is_empty() || JsRegex::new(&pattern).map_or(true, |it| it.is_match(tool))
            }
        }
    }
}
