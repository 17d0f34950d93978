//! Holds an event against the `deny` and `ask` rules. No process starts for this.

use super::launch::HookResults;
use super::log::HookEntry;
use super::serve::Call;
use super::snapshot::{RuleName, SessionRules};
use crate::claude::permissions::{
    Access, Cause, Folders, List, PastLimits, RuleSet, Ruling, files_of_call,
};
use crate::claude::{Decision, HookEvent, Settings, ToolCall, Verdict};
use crate::host::{self, Reply};
use crate::json::{Fields, Object, lazy_object};
use crate::sys::paths::{self, Style};
use crate::tables::Event;
use anyhow::Result;

const SHELL_TOOL: &str = "Bash";
const SEARCH_TOOL: &str = "Grep";
/// A host may attach files to the `prompt` of these, as it does to the user's.
const PROMPTING_TOOLS: [&str; 2] = ["Agent", "CronCreate"];

/// The session's rules, and the call that they are about.
pub(super) struct Judge<'a> {
    call: &'a Call<'a>,
    rules: SessionRules<'a>,
    /// No rule stops the call as the model made it.
    has_passed: bool,
    /// For the log: the rule that decided.
    pub entries: Vec<HookEntry>,
}

impl<'a> Judge<'a> {
    /// `None` if the session has no rules, or if they have judged this read with its command.
    pub fn of(call: &'a Call<'a>, event: &HookEvent) -> Option<Self> {
        if event.is_part_of_command {
            return None;
        }
        Some(Self {
            call,
            rules: call.snapshot.rules()?,
            has_passed: false,
            entries: Vec::new(),
        })
    }

    /// Keeps denied files from the hooks as well as from the model.
    pub fn before_hooks(&mut self, event: &mut HookEvent, reply: &mut Reply) -> Result<()> {
        match event.kind {
            Event::PreToolUse => self.refuse_early(event, reply),
            Event::UserPromptSubmit => self.refuse_attachments(event.text("prompt"), event, reply),
            Event::PostToolUse => self.filter_search(event, reply),
            _ => Ok(()),
        }
    }

    /// `rewritten` is the input that a hook gave the call.
    pub fn after_hooks(
        &mut self,
        event: &HookEvent,
        rewritten: Option<&Object>,
        reply: &mut Reply,
    ) -> Result<()> {
        let is_settled = reply.is_refusal() || self.has_passed && rewritten.is_none();
        if event.kind != Event::PreToolUse || is_settled {
            return Ok(());
        }
        let (set, changed) = match rewritten {
            Some(input) => (self.rules.all()?, with_input(&event.views, input)),
            None => (self.unchanged_call_rules()?, Vec::new()),
        };
        let views = if changed.is_empty() {
            &event.views
        } else {
            &changed
        };
        self.judge(&set, views, event, reply)?;
        if !reply.is_refusal() && self.call.host.reads_through_shell() {
            self.ask_about_reads(&set, views, event, reply)?;
        }
        for view in views {
            if !reply.is_refusal() && PROMPTING_TOOLS.contains(&view.name.as_str()) {
                self.refuse_attachments(view.input.text("prompt"), event, reply)?;
            }
        }
        if !reply.is_refusal() {
            self.narrow_search(views, event, reply)?;
        }
        Ok(())
    }

    /// The rules that this entry holds against a call as the model made it.
    fn unchanged_call_rules(&self) -> Result<RuleSet> {
        if self.call.stands_in {
            return self.rules.all();
        }
        self.rules.own()
    }

    fn refuse_early(&mut self, event: &HookEvent, reply: &mut Reply) -> Result<()> {
        let (call, subject) = (self.call, &self.call.incoming.envelope.subject);
        if let Some(cause) = event.why_unseen()
            && self
                .rules
                .guards()
                .matches(event.stands_for.unwrap_or(subject))
        {
            reply.decision = Decision::Block(cause);
            return Ok(());
        }
        // A hook that was written for the host has rewritten the call, in the host's terms.
        if let Some(input) = &reply.input {
            let input = lazy_object(input.clone());
            let mut views = host::views(call.host.table(), subject, &input, |typed| {
                paths::absolute(call.cwd_of(event), typed)
            });
            ToolCall::add_powershell_views(Style::HERE, &mut views);
            self.judge(&self.rules.all()?, &views, event, reply)?;
        }
        // Claude Code's file tools refuse a denied path before any hook runs.
        let mut views = event.views.iter();
        if views.any(|view| matches!(&*view.name, "Read" | "Edit" | "Write")) {
            match strongest(
                &self.unchanged_call_rules()?,
                &event.views,
                folders(call, event),
            ) {
                Some(ruling) if ruling.list == List::Deny => self.apply(ruling, reply)?,
                Some(_) => {}
                None => self.has_passed = true,
            }
        }
        Ok(())
    }

    fn judge(
        &mut self,
        set: &RuleSet,
        views: &[ToolCall],
        event: &HookEvent,
        reply: &mut Reply,
    ) -> Result<()> {
        match strongest(set, views, folders(self.call, event)) {
            Some(ruling) => self.apply(ruling, reply),
            None => Ok(()),
        }
    }

    /// In Claude Code, `ask` on a path holds only for the file tools. Where commands do their work,
    /// it must hold for what those read.
    fn ask_about_reads(
        &mut self,
        set: &RuleSet,
        views: &[ToolCall],
        event: &HookEvent,
        reply: &mut Reply,
    ) -> Result<()> {
        let Some(command) = views.iter().find(|view| view.name == SHELL_TOOL) else {
            return Ok(());
        };
        let folders = folders(self.call, event);
        let asked = set.read_asks(folders);
        let Some(first_rule) = asked.first_rule() else {
            return Ok(());
        };
        let (index, cause) = match files_of_call(command, folders) {
            Ok(files) => {
                let mut reads = files.iter().filter(|file| file.access == Access::Read);
                let index = reads.find_map(|file| asked.rule_for(&file.path));
                (index, Cause::Matched)
            }
            Err(PastLimits) => (Some(first_rule), Cause::PastLimits),
        };
        let Some(index) = index else {
            return Ok(());
        };
        let list = List::Ask;
        self.apply(Ruling { list, index, cause }, reply)
    }

    fn apply(&mut self, ruling: Ruling, reply: &mut Reply) -> Result<()> {
        let name = self.rules.name(ruling.index)?;
        self.decide(&name, decision_of(ruling, &name), reply);
        Ok(())
    }

    fn decide(&mut self, name: &RuleName, decision: Decision, reply: &mut Reply) {
        self.entries = vec![HookEntry::of_rule(name, &decision)];
        if decision > reply.decision {
            reply.decision = decision;
        }
    }

    /// The host keeps one entry's rewrite, so each leaves out the files of all rules.
    fn narrow_search(
        &self,
        views: &[ToolCall],
        event: &HookEvent,
        reply: &mut Reply,
    ) -> Result<()> {
        let Some(search) = views.iter().find(|view| view.name == SEARCH_TOOL) else {
            return Ok(());
        };
        let (call, set) = (self.call, self.rules.all()?);
        let denied = set.read_denials(folders(call, event));
        if denied.first_rule().is_none() {
            return Ok(());
        }
        let narrowed = call
            .host
            .narrow_search(call.incoming, search, &denied, &mut reply.input);
        if let Err(cause) = narrowed {
            reply.decision = Decision::Block(format!(
                "This search could reach files that a permission rule denies: {cause}."
            ));
        }
        Ok(())
    }

    fn filter_search(&self, event: &mut HookEvent, reply: &mut Reply) -> Result<()> {
        let (Some(search), Some(result)) = (event.views.first(), &event.result) else {
            return Ok(());
        };
        if search.name != SEARCH_TOOL {
            return Ok(());
        }
        let (call, set) = (self.call, self.rules.all()?);
        let denied = set.read_denials(folders(call, event));
        if denied.first_rule().is_some()
            && let Some(kept) = call
                .host
                .filter_search(call.incoming, search, result, &denied)
        {
            reply.output = Some(kept.text.clone());
            event.result = Some(kept);
        }
        Ok(())
    }

    /// A hook cannot take a file out of a prompt, so the whole prompt is refused.
    fn refuse_attachments(
        &mut self,
        prompt: &str,
        event: &HookEvent,
        reply: &mut Reply,
    ) -> Result<()> {
        let call = self.call;
        let files = call.host.attached_files(call.incoming, prompt);
        if files.is_empty() {
            return Ok(());
        }
        let set = self.rules.all()?;
        let denied = set.read_denials(folders(call, event));
        for file in files {
            if let Some(index) = denied.rule_for(&file) {
                let name = self.rules.name(index)?;
                let reason = format!(
                    "The prompt attaches {}, which the permission rule `{}` denies. \
                     Send it without that file.",
                    paths::shown(call.incoming.env, &file, &call.snapshot.header.project),
                    name.label
                );
                self.decide(&name, Decision::Block(reason), reply);
                break;
            }
        }
        Ok(())
    }
}

/// Adds what Claude Code's own rules make of a call to what its hooks did.
pub fn judge_as_claude(settings: &Settings, event: &HookEvent, results: &mut HookResults) {
    let Verdict {
        decision,
        updated_input,
        ..
    } = &mut results.verdict;
    if event.kind != Event::PreToolUse || matches!(decision, Decision::Block(_)) {
        return;
    }
    let rules = settings.rules();
    let loaded = rules.iter().filter(|rule| rule.rejection.is_none());
    let set = RuleSet::new(loaded.filter_map(|rule| rule.parsed.as_ref().ok()));
    let folders = Folders {
        home: settings.env.home(),
        project: &settings.project,
        cwd: &settings.project,
        monorepo: None,
    };
    let ruling = match updated_input {
        Some(input) => strongest(&set, &with_input(&event.views, input), folders),
        None => strongest(&set, &event.views, folders),
    };
    if let Some(ruling) = ruling {
        let name = RuleName::of(&rules[ruling.index]);
        *decision = decision_of(ruling, &name);
        results.entries.push(HookEntry::of_rule(&name, decision));
    }
}

fn folders<'a>(call: &'a Call, event: &'a HookEvent) -> Folders<'a> {
    Folders {
        home: call.incoming.env.home(),
        project: &call.snapshot.header.project,
        cwd: call.cwd_of(event),
        monorepo: Some(&call.snapshot.header.monorepo),
    }
}

fn with_input(views: &[ToolCall], input: &Object) -> Vec<ToolCall> {
    let views = views.iter();
    views
        .map(|view| view.with_input(lazy_object(input.clone())))
        .collect()
}

/// One host call can amount to several Claude calls, and a rule on any of them holds.
fn strongest(set: &RuleSet, views: &[ToolCall], folders: Folders) -> Option<Ruling> {
    let rulings = views.iter().filter_map(|view| set.judge(view, folders));
    rulings.min_by_key(|ruling| ruling.list == List::Ask && ruling.cause == Cause::Matched)
}

fn decision_of(ruling: Ruling, name: &RuleName) -> Decision {
    let rule = &name.label;
    match (ruling.cause, ruling.list) {
        (Cause::PastLimits, _) => Decision::Block(format!(
            "This command is too long or too deeply nested to be checked against the permission \
             rule `{rule}`. Split it up."
        )),
        (Cause::Matched, List::Deny) => {
            Decision::Block(format!("The permission rule `{rule}` denies this call."))
        }
        (Cause::Matched, List::Ask) => {
            Decision::Ask(format!("The permission rule `{rule}` asks for approval."))
        }
    }
}
