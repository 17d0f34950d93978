//! Recognises a Claude hook again among the hooks in a host's own files.

use super::MatchedTools;
use crate::claude::{Hook, Matcher};
use crate::jsonc::RawHook;
use crate::sys::shell::Script;
use crate::tables::{CLAUDE, Event, HostTable, Text};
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

/// A hook is told of this many entries that start its program. More would say nothing new, and
/// would make the report grow with the product of the two files.
const MAX_NAMED: usize = 5;

/// The hooks in a host's own files, by their command.
pub struct OwnHooks<'a> {
    host: &'static HostTable,
    by_command: HashMap<String, Vec<OwnHook<'a>>>,
}

struct OwnHook<'a> {
    raw: &'a RawHook,
    command: String,
    /// The names in its matcher, if that is a list.
    names: Option<Vec<String>>,
}

impl<'a> OwnHooks<'a> {
    pub fn new(host: &'static HostTable, hooks: Vec<&'a RawHook>) -> Self {
        let mut by_command: HashMap<_, Vec<_>> = HashMap::new();
        let mut repeats: HashMap<_, usize> = HashMap::new();
        for raw in hooks {
            let entry = (&raw.span.file, &raw.event, raw.matcher(), &raw.handler);
            let count = repeats.entry(entry).or_default();
            *count += 1;
            if *count > MAX_NAMED {
                continue;
            }
            let command = normalized(host, raw.command());
            let names = match Matcher::parse(raw.matcher()) {
                Matcher::Names(names) => Some(names),
                _ => None,
            };
            let same = by_command
                .entry(wherever_moved(host, &command))
                .or_default();
            same.push(OwnHook {
                raw,
                command,
                names,
            });
        }
        Self { host, by_command }
    }

    /// The hook's copies. `is_imported` says whether the host's own migration command would have
    /// made an entry.
    pub fn like(
        &self,
        hook: &Hook,
        is_imported: impl Fn(&RawHook) -> bool,
    ) -> Vec<(&'a RawHook, Likeness)> {
        let (Some(command), false) = (hook.command(), self.by_command.is_empty()) else {
            return Vec::new();
        };
        let line = normalized(self.host, &command.line);
        let Some(candidates) = self.by_command.get(&wherever_moved(self.host, &line)) else {
            return Vec::new();
        };
        let is_plain = command.args.is_none() && hook.handler.condition.is_none();
        let event = hook.event().and_then(|event| twin_event(self.host, event));
        let coverage = Coverage::of(hook, self.host);
        let mut found = Vec::new();
        for own in candidates {
            if is_imported(own.raw) {
                found.push((own.raw, Likeness::Imported));
            } else if is_plain
                && own.command == line
                && event.is_some()
                && self.host.own_event(&own.raw.event) == event
                && coverage.includes(own)
                && own
                    .raw
                    .has_only(&["type", "command", "timeout", "name", "description"])
            {
                found.push((own.raw, Likeness::SameHook));
            }
        }
        found
    }
}

/// The calls on which a Claude hook runs.
struct Coverage<'a> {
    written: &'a str,
    matcher: Matcher,
    tools: BTreeSet<Text>,
}

impl<'a> Coverage<'a> {
    fn of(hook: &'a Hook, host: &HostTable) -> Self {
        Self {
            written: &hook.matcher,
            matcher: Matcher::parse(&hook.matcher),
            tools: MatchedTools::of(hook, host).meant,
        }
    }

    /// Whether the Claude hook runs wherever the host's own matcher would.
    fn includes(&self, own: &OwnHook) -> bool {
        if own.raw.matcher() == self.written || matches!(self.matcher, Matcher::All) {
            return true;
        }
        let Some(names) = &own.names else {
            return false;
        };
        let mut names = names.iter();
        names.all(|name| self.matcher.matches(name) || self.tools.contains(name.as_str()))
    }
}

/// The hooks in a host's own files, by their event and by each program that they start.
pub struct OwnPrograms<'a> {
    host: &'static HostTable,
    hooks: Vec<&'a RawHook>,
    by_program: HashMap<(Text, String), Vec<usize>>,
}

impl<'a> OwnPrograms<'a> {
    pub fn new(host: &'static HostTable, hooks: Vec<&'a RawHook>) -> Self {
        let mut by_program: HashMap<_, Vec<_>> = HashMap::new();
        for (index, own) in hooks.iter().enumerate() {
            if let Some(event) = host.own_event(&own.event) {
                for program in programs(host, own.command()) {
                    by_program.entry((event, program)).or_default().push(index);
                }
            }
        }
        Self {
            host,
            hooks,
            by_program,
        }
    }

    /// The first few that start a script or program of this hook, on the same event.
    pub fn shared_with(&self, hook: &Hook) -> Vec<&'a RawHook> {
        let event = hook.event().and_then(|event| twin_event(self.host, event));
        let (Some(command), Some(event), false) = (hook.command(), event, self.hooks.is_empty())
        else {
            return Vec::new();
        };
        let mut indexes = BTreeSet::<usize>::new();
        for line in BTreeSet::from([command.line.clone(), command.written()]) {
            for program in programs(self.host, &line) {
                let same = self.by_program.get(&(event, program));
                indexes.extend(same.into_iter().flatten().take(MAX_NAMED));
            }
        }
        let first = indexes.into_iter().take(MAX_NAMED);
        first.map(|index| self.hooks[index]).collect()
    }
}

/// The host's event that means just this one.
fn twin_event(host: &HostTable, event: Event) -> Option<Text> {
    let own_event = host.host_event(event)?;
    (host.main_event_in(own_event) == Some(event)).then_some(own_event)
}

/// What a command has in common with its copy, whose scripts the host may have moved.
fn wherever_moved(host: &HostTable, line: &str) -> String {
    let (Some(folder), Some(words)) = (host.files.imported_scripts, shlex::split(line)) else {
        return line.to_owned();
    };
    let inner_folder = folder.trim_start_matches(host.files.home);
    let endings = words.iter().filter_map(|it| it.rsplit(inner_folder).next());
    Vec::from_iter(endings).join(" ")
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
