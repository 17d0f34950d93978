//! The files that a shell command names, as far as Claude Code can tell.

mod cmdlets;

use super::arguments::{Argument, Arguments, has_flag};
use super::path_pattern::{MAX_PATH_BYTES, resolve, resolve_native};
use super::powershell::{cmdlet_named, plain_program};
use super::wrappers::{has_name, layers, program_name};
use super::{Folders, POWERSHELL, PastLimits};
use crate::claude::ToolCall;
use crate::json::Fields;
use crate::sys::paths;
use crate::sys::shell::{Action, Script, Values, Word};
use crate::tables::{CLAUDE, ClaudeFileProgram};
use indexmap::IndexSet;
use std::path::{Path, PathBuf};

/// How many of the latest `cd` targets a relative path also counts from.
const MAX_FOLDERS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    /// Its contents are read.
    Read,
    /// Only its name or attributes are, as by `ls`, `stat` and `cd`.
    List,
    /// It may be made, changed or removed. Claude Code also counts most files of `sed` and `cp` here.
    Write,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct FileUse {
    /// Absolute. It may be a folder, may not exist, and keeps a `*` as it is written.
    pub path: PathBuf,
    pub access: Access,
    /// It is named inside an argument, as in `echo $(cat file)`, where rules on paths do not look.
    pub is_in_argument: bool,
}

impl FileUse {
    fn may_exist(&self, folders: Folders) -> bool {
        paths::is_on_other_server(&self.path, folders.project) || self.path.exists()
    }
}

/// Each file once, in order. A `cd` may fail, so a relative path after one is listed for each folder.
///
/// # Errors
/// The command is too long or too deeply nested.
pub fn files_of_call(call: &ToolCall, folders: Folders) -> Result<Vec<FileUse>, PastLimits> {
    let source = call.input.text("command");
    let mut files = IndexSet::new();
    if call.name != POWERSHELL && may_name_files(source) {
        let script = call.script();
        let mut finder = Finder::new(folders, false);
        finder.follow(script)?;
        if let Some(guess) = script.guess_at_unread(source) {
            finder.follow(&guess)?;
        }
        files = finder.files;
    }
    if let Some(script) = call.powershell_script() {
        // A host can be set to use bash on Windows too, but that reading garbles `a\b`.
        files.retain(|file| file.access == Access::Write || file.may_exist(folders));
        let mut finder = Finder::new(folders, true);
        finder.follow(script)?;
        files.extend(finder.files);
    }
    Ok(files.into_iter().collect())
}

/// A cheap test that spares most commands the parser.
fn may_name_files(source: &str) -> bool {
    if source.contains(['<', '>']) || sets_variables(source) {
        return true;
    }
    unquoted(source)
        .split(|letter: char| !letter.is_ascii_alphanumeric())
        .any(|word| program_named(word).is_some())
}

/// Such a command can put a word together from pieces.
pub(super) fn sets_variables(source: &str) -> bool {
    source.contains('=') && source.contains('$')
}

/// Brings together the letters of a word such as `c'a'\t`.
pub(super) fn unquoted(source: &str) -> String {
    source.replace("\\\n", "").replace(['\'', '"', '\\'], "")
}

pub(super) fn program_named(name: &str) -> Option<&'static ClaudeFileProgram> {
    CLAUDE
        .file_programs
        .iter()
        .find(|program| has_name(program.names, name))
}

struct Finder<'a> {
    folders: Folders<'a>,
    in_powershell: bool,
    /// The targets of `cd`, with the latest last.
    entered: Vec<PathBuf>,
    values: Values,
    is_in_argument: bool,
    files: IndexSet<FileUse>,
}

impl<'a> Finder<'a> {
    fn new(folders: Folders<'a>, in_powershell: bool) -> Self {
        Self {
            folders,
            in_powershell,
            entered: Vec::new(),
            values: Values::default(),
            is_in_argument: false,
            files: IndexSet::new(),
        }
    }

    fn resolve(&self, path: &str, folder: &Path) -> PathBuf {
        if self.in_powershell {
            return resolve_native(&path.replace('\\', "/"), folder, self.folders.home);
        }
        resolve(path, folder, self.folders.home)
    }

    fn follow(&mut self, script: &Script) -> Result<(), PastLimits> {
        if script.is_past_limits {
            return Err(PastLimits);
        }
        self.entered.clear();
        self.values
            .set("HOME", &self.folders.home.to_string_lossy());
        self.values.set("PWD", &self.folders.cwd.to_string_lossy());
        for step in &script.steps {
            self.is_in_argument = step.is_in_argument;
            match &step.action {
                Action::Assign(assignment) => self.values.assign(assignment),
                Action::Read(index) => {
                    self.add(&self.values.fill(&script.redirects[*index]), Access::Read);
                }
                Action::Write(index) => {
                    self.add(&self.values.fill(&script.redirects[*index]), Access::Write);
                }
                Action::Run(index) => {
                    let words = &script.commands[*index].words;
                    let innermost = layers(self.values.fill_all(words))?
                        .pop()
                        .unwrap_or_default();
                    self.run(&innermost, words.iter().any(Word::has_variable))?;
                }
            }
        }
        Ok(())
    }

    fn add(&mut self, word: &Word, access: Access) {
        if word.has_variable() || word.text.is_empty() || word.text == "-" {
            return;
        }
        let entered = self.entered.iter().rev().map(PathBuf::as_path);
        for folder in entered.chain([self.folders.cwd]) {
            self.files.insert(FileUse {
                path: self.resolve(&word.text, folder),
                access,
                is_in_argument: self.is_in_argument,
            });
        }
    }

    fn named_by<'w>(&self, words: &'w [Word]) -> Option<(&'static ClaudeFileProgram, Named<'w>)> {
        let (first, rest) = words.split_first()?;
        let (program, arguments) = if self.in_powershell {
            let name = plain_program(&first.text);
            if let Some(cmdlet) = cmdlet_named(&name) {
                return Some((cmdlet, cmdlets::named_by(cmdlet, rest)));
            }
            find_program(&name, rest)?
        } else {
            find_program(program_name(&first.text), rest)?
        };
        Some((program, Named::by(program, arguments)))
    }

    fn run(&mut self, words: &[Word], had_variables: bool) -> Result<(), PastLimits> {
        let Some((program, mut named)) = self.named_by(words) else {
            return Ok(());
        };
        if named.operands.is_empty()
            && let Some(operand) = program.default_operand
        {
            named.operands.push(Word::literal(operand));
        }
        for file in &named.option_files {
            self.add(file, Access::Read);
        }
        if program.has_destination || named.destination.is_some() {
            self.add_destination(&mut named);
        }
        // Claude Code holds the source of a copy against `Edit` rules too, unless the copy is plain.
        let writes = program.writes && !named.only_prints(program)
            || program.has_destination
                && !self.in_powershell
                && (had_variables || !named.has_only(program.plain_flags.unwrap_or_default()));
        for operand in &named.operands {
            if program.reads {
                self.add(operand, Access::Read);
            }
            if program.lists {
                self.add(operand, Access::List);
            }
            if writes || program.has_destination && operand.text.starts_with('~') {
                self.add(operand, Access::Write);
            }
        }
        match named.operands.first() {
            Some(folder) if program.enters && !folder.has_variable() => self.enter(&folder.text),
            _ => Ok(()),
        }
    }

    /// The destination may be a folder, so each source's name is also written below it.
    fn add_destination(&mut self, named: &mut Named) {
        let Some(destination) = named.destination.take().or_else(|| named.operands.pop()) else {
            return;
        };
        self.add(&destination, Access::Write);
        if destination.has_variable() || destination.text.len() > MAX_PATH_BYTES {
            return;
        }
        for source in &named.operands {
            if let Some(name) = Path::new(&source.text).file_name() {
                let below = Path::new(&destination.text).join(name);
                self.add(&Word::literal(&below.to_string_lossy()), Access::Write);
            }
        }
    }

    fn enter(&mut self, folder: &str) -> Result<(), PastLimits> {
        let current = self
            .entered
            .last()
            .map_or(self.folders.cwd, PathBuf::as_path);
        let target = self.resolve(folder, current);
        if target.as_os_str().len() > MAX_PATH_BYTES {
            return Err(PastLimits);
        }
        self.values.set("PWD", &target.to_string_lossy());
        self.entered.retain(|known| *known != target);
        if self.entered.len() == MAX_FOLDERS {
            self.entered.remove(0);
        }
        self.entered.push(target);
        Ok(())
    }
}

/// The table's row for a command such as `cat` or `git diff`, and the words after that name.
fn find_program<'w>(
    name: &str,
    rest: &'w [Word],
) -> Option<(&'static ClaudeFileProgram, &'w [Word])> {
    let program = program_named(name)?;
    if !program.has_subcommands {
        return Some((program, rest));
    }
    let mut arguments = Arguments::new(rest, &[program.valued]);
    loop {
        if let Argument::Operand(word) = arguments.next()? {
            let subcommand = program_named(&format!("{name} {}", word.text))?;
            return Some((subcommand, arguments.rest));
        }
    }
}

/// A command's arguments, by what they are for.
#[derive(Default)]
struct Named<'a> {
    operands: Vec<Word>,
    option_files: Vec<Word>,
    destination: Option<Word>,
    /// The pattern of `grep`, or the program of `sed`.
    scripts: Vec<&'a str>,
    flags: Vec<&'a str>,
}

impl<'a> Named<'a> {
    fn by(program: &ClaudeFileProgram, words: &'a [Word]) -> Self {
        let valued = [
            program.valued,
            program.script_options,
            program.file_options,
            program.pair_options,
            program.destination_options,
        ];
        let mut arguments = Arguments::new(words, &valued);
        let mut operands: Vec<&Word> = Vec::new();
        let mut named = Self::default();
        while let Some(argument) = arguments.next() {
            match argument {
                Argument::Operand(word) => operands.push(word),
                Argument::Flags(flags) => named.flags.push(flags),
                Argument::Option { name, mut value } => {
                    if program.pair_options.contains(&name) {
                        value = arguments.next_text();
                    }
                    named.add_option(program, name, value);
                }
            }
        }
        if named.scripts.is_empty() {
            let count = program.script_operands.unwrap_or(0).min(operands.len());
            named
                .scripts
                .extend(operands.drain(..count).map(|word| word.text.as_str()));
        }
        named.operands = operands.into_iter().cloned().collect();
        named
    }

    fn add_option(&mut self, program: &ClaudeFileProgram, name: &'a str, value: &'a str) {
        self.flags.push(name);
        if program.script_options.contains(&name) {
            self.scripts.push(value);
        }
        if program.file_options.contains(&name) {
            self.option_files.push(Word::literal(value));
        }
        if program.destination_options.contains(&name) {
            self.destination = Some(Word::literal(value));
        }
    }

    fn has_flag(&self, flags: &'static [&'static str]) -> bool {
        self.flags.iter().any(|word| has_flag(word, flags))
    }

    fn has_only(&self, letters: &str) -> bool {
        let mut used = self.flags.iter().flat_map(|word| word.chars());
        used.all(|letter| letter == '-' || letters.contains(letter))
    }

    /// Claude Code takes any `sed` for a writer, except one like `sed -n 1,5p`.
    fn only_prints(&self, program: &ClaudeFileProgram) -> bool {
        self.has_flag(program.quiet_flags)
            && !self.has_flag(program.in_place_flags)
            && self
                .scripts
                .iter()
                .flat_map(|script| script.split(';'))
                .all(prints_lines)
    }
}

fn prints_lines(command: &str) -> bool {
    command.trim().strip_suffix('p').is_some_and(|lines| {
        lines
            .chars()
            .all(|letter| letter.is_ascii_digit() || letter == ',')
    })
}
