//! Recognises a Claude hook again among the hooks in a host's own files.

use super::MatchedTools;
use crate::claude::{Hook, Matcher};
use crate::jsonc::RawHook;
use crate::sys::shell::Script;
use crate::tables::{CLAUDE, HostTable};
use std::collections::{BTreeSet, HashMap};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Likeness {
    /// The host's own migration command made it, and nobody has touched it since.
    Imported,
    /// The same command, on no call that the Claude hook lacks.
    SameHook,
    /// It starts the same script or program on the same event.
    SameProgram,
}

/// The hooks in a host's own files, by what they run.
pub struct OwnHooks<'a> {
    host: &'static HostTable,
    hooks: Vec<&'a RawHook>,
    by_program: HashMap<String, Vec<usize>>,
}

impl<'a> OwnHooks<'a> {
    pub fn new(host: &'static HostTable, hooks: Vec<&'a RawHook>) -> Self {
        let mut by_program: HashMap<_, Vec<_>> = HashMap::new();
        for (index, own) in hooks.iter().enumerate() {
            for program in programs(host, own.command()) {
                by_program.entry(program).or_default().push(index);
            }
        }
        Self {
            host,
            hooks,
            by_program,
        }
    }

    /// `is_imported` says whether the host's own migration command would have made an entry.
    pub fn like(
        &self,
        hook: &Hook,
        is_imported: impl Fn(&RawHook) -> bool,
    ) -> Vec<(&'a RawHook, Likeness)> {
        let (Some(command), false) = (hook.command(), self.hooks.is_empty()) else {
            return Vec::new();
        };
        let mut candidates = BTreeSet::<usize>::new();
        for line in [command.line.clone(), command.written()] {
            for program in programs(self.host, &line) {
                candidates.extend(self.by_program.get(&program).into_iter().flatten());
            }
        }
        let mut found = Vec::new();
        for own in candidates.into_iter().map(|index| self.hooks[index]) {
            let is_same_command =
                normalized(self.host, own.command()) == normalized(self.host, &command.line);
            let moves_scripts = self.host.files.imported_scripts.is_some();
            if (is_same_command || moves_scripts) && is_imported(own) {
                found.push((own, Likeness::Imported));
            } else if let Some(likeness) = likeness(self.host, hook, own, is_same_command) {
                found.push((own, likeness));
            }
        }
        found
    }
}

/// The line, with the host's name for the project in Claude's spelling.
fn normalized(host: &HostTable, line: &str) -> String {
    match host.variables.project {
        Some(name) => line.replace(name, CLAUDE.variables.project),
        None => line.to_owned(),
    }
}

/// The whole line, and each script or program in it that is more than a common utility.
fn programs(host: &HostTable, line: &str) -> BTreeSet<String> {
    let line = normalized(host, line);
    let mut programs = BTreeSet::new();
    for command in Script::parse(&line).commands {
        let mut words = command.words.iter().map(|word| word.text.as_str());
        let program = words
            .find(|word| !word.starts_with('-') && !CLAUDE.launchers.contains(&file_name(word)));
        if let Some(program) = program.map(file_name)
            && !CLAUDE.utilities.contains(&program)
        {
            programs.insert(program.to_owned());
        }
    }
    programs.insert(line);
    programs
}

fn file_name(word: &str) -> &str {
    word.rsplit(std::path::is_separator).next().unwrap_or(word)
}

fn likeness(
    host: &HostTable,
    hook: &Hook,
    own: &RawHook,
    is_same_command: bool,
) -> Option<Likeness> {
    let event = hook.event()?;
    let own_event = host.own_event(&own.event)?;
    let is_same_event =
        host.host_event(event) == Some(own_event) && host.main_event_in(own_event) == Some(event);
    if !is_same_event {
        return None;
    }
    let has_args = hook.command().is_some_and(|command| command.args.is_some());
    let is_plain = !has_args && hook.handler.condition.is_none();
    let labels = ["type", "command", "timeout", "name", "description"];
    if is_same_command && is_plain && own.has_only(&labels) && covers(host, hook, own.matcher()) {
        return Some(Likeness::SameHook);
    }
    Some(Likeness::SameProgram)
}

/// Whether the Claude hook runs wherever the host's own matcher would.
fn covers(host: &HostTable, hook: &Hook, own_matcher: &str) -> bool {
    let matcher = Matcher::parse(&hook.matcher);
    if own_matcher == hook.matcher || matches!(matcher, Matcher::All) {
        return true;
    }
    let Matcher::Names(names) = Matcher::parse(own_matcher) else {
        return false;
    };
    let tools = MatchedTools::of(hook, host).meant;
    names
        .iter()
        .all(|name| matcher.matches(name) || tools.contains(name.as_str()))
}
