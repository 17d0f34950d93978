//! What a hook's code cannot do. Where part of it was not read, it can do anything.

use super::Assessment;
use super::source_text::{Code, PRINTS, Pattern, TO_STANDARD_ERROR, relies_on_others};
use crate::claude::{Hook, Program};
use crate::jsonc::Span;
use crate::sys::shell::{self, Script, SimpleCommand, Word};
use crate::tables::{CLAUDE, claude as gaps};

/// Programs that print nothing.
const QUIET: &[&str] = &[
    ":",
    "[",
    "[[",
    "afplay",
    "cd",
    "chmod",
    "cp",
    "exit",
    "export",
    "false",
    "ln",
    "logger",
    "mkdir",
    "mv",
    "notify-send",
    "paplay",
    "read",
    "return",
    "rm",
    "say",
    "set",
    "sleep",
    "test",
    "touch",
    "true",
];
/// Programs that may print, but that nobody uses to refuse a call.
const PLAIN: &[&str] = &[
    "basename",
    "cat",
    "cut",
    "date",
    "dirname",
    "echo",
    "head",
    "jq",
    "osascript",
    "printf",
    "pwd",
    "tail",
    "tee",
    "tr",
    "wc",
];

static STARTS_OTHERS: Pattern =
    Pattern::new(r"subprocess|child_process|\b(system|popen|spawn|exec)\w*\(|\$`");
static MAY_ANSWER: Pattern =
    Pattern::new(r#"(?i)decision|\b(deny|block)|continue\\?["']? *[:=]|\breturn +2"#);
static ANY_EXIT: Pattern = Pattern::new(r"(?i)exit.{0,12}");
static HARMLESS_EXIT: Pattern = Pattern::new(r#"(?i)^exit[ (]+[01] *($|[);}"'#])"#);
static WRITES_OUTPUT: Pattern = Pattern::new(r"(?i)print|stdout|json\.dump\(|console\.");
static GIVES_CONTEXT: Pattern =
    Pattern::new(r#"(?i)context|stopReason|["']continue|continue\\?["']? *[:=]"#);
/// Python that prints a name's value, and not a text or an object that stands in its code.
static PRINTS_VALUE: Pattern = Pattern::new(r"(print|stdout\.write)\( *(\w\w|[^\Wfr])[\w.]*");
static PYTHON_IMPORT: Pattern = Pattern::new(r"(?m)(^|[:;])[ \t]*(from +\S+|import +[^#;\n]+)");
static LOADS_TEXT: Pattern = Pattern::new(r"open\(|read_(text|bytes)|eval\(|__import__");
/// Python modules that neither print nor fetch anything by themselves.
const PLAIN_MODULES: &str = "__future__ datetime fnmatch json os pathlib re shlex sys time typing";
/// Programs, beside the plain ones, that know nothing of Claude Code's env file.
const UNAWARE: &[&str] = &["git", "grep", "ls", "sed", "sort"];

impl Assessment {
    /// Corrects what the hook's entry alone suggests.
    pub fn judge_scripts(&mut self, hook: &Hook, program: &Program) {
        if self.reasons.iter().any(|it| it.is(&gaps::GUARD_LOST)) && !may_block(hook, program) {
            self.reasons.retain(|it| !it.is(&gaps::GUARD_LOST));
        }
        // It keeps its entries, so that it runs as soon as the script does.
        let mut broken = program.missing_files().chain(program.unstartable_files());
        if self.outcome.runs() && broken.next().is_some() {
            self.add(gaps::CANNOT_START.reason(&[]));
        }
    }
}

pub fn may_block(hook: &Hook, program: &Program) -> bool {
    let codes = Code::all_of(&hook.span, program);
    if hook.handler.blocks_on_failure || is_partly_unread(program, &codes) {
        return true;
    }
    for code in &codes {
        let mut exits = ANY_EXIT.all_in(&code.text);
        if MAY_ANSWER.is_in(&code.text) || exits.any(|(_, exit)| !HARMLESS_EXIT.is_in(exit)) {
            return true;
        }
    }
    !all_commands(program, |it| is_plain(it, program))
        || other_texts(program).any(|text| STARTS_OTHERS.is_in(text))
}

pub fn may_print(program: &Program) -> bool {
    if is_partly_unread(program, &Code::all_of(&Span::default(), program)) {
        return true;
    }
    if !all_that_print(program, |command| is_quiet(command, program)) {
        return true;
    }
    other_texts(program).flat_map(str::lines).any(|line| {
        let prints = PRINTS.is_in(line) || WRITES_OUTPUT.is_in(line);
        (prints && !TO_STANDARD_ERROR.is_in(line)) || STARTS_OTHERS.is_in(line)
    })
}

/// Whether its answer may hold context for the model, or end the turn.
pub fn may_give_context(program: &Program) -> bool {
    let codes = Code::all_of(&Span::default(), program);
    !is_self_contained(program, &codes)
        || GIVES_CONTEXT.is_in_any(&codes)
        || other_texts(program).any(|text| LOADS_TEXT.is_in(text) || prints_a_value(text))
        || !all_that_print(program, |it| is_quiet(it, program) || prints_own_words(it))
}

fn prints_a_value(python: &str) -> bool {
    let mut lines = python.lines().filter(|it| !TO_STANDARD_ERROR.is_in(it));
    lines.any(|line| {
        let mut printed = PRINTS_VALUE.all_in(line);
        printed.any(|(_, call)| !call.ends_with("json.dumps"))
    })
}

pub fn may_write_env_file(program: &Program) -> bool {
    let codes = Code::all_of(&Span::default(), program);
    if !is_self_contained(program, &codes) || program.mentions(CLAUDE.variables.env_file) {
        return true;
    }
    !all_commands(program, |it| {
        is_plain(it, program) || UNAWARE.contains(&it.program())
    })
}

/// Whether all of the shell code is understood, and `is_harmless` holds for each command.
fn all_commands(program: &Program, is_harmless: impl Fn(&SimpleCommand) -> bool) -> bool {
    shell_texts(program).all(|source| {
        let script = Script::parse(source);
        script.is_understood && script.commands.iter().all(&is_harmless)
    })
}

/// Whether `is_harmless` holds for every shell command whose output is the hook's.
fn all_that_print(program: &Program, is_harmless: impl Fn(&SimpleCommand) -> bool) -> bool {
    for source in shell_texts(program) {
        let Some(ranges) = shell::commands_on_stdout(source) else {
            return false;
        };
        for range in ranges {
            let script = Script::parse(&source[range]);
            let command = script.commands.iter().find(|it| !it.is_nested);
            if !command.is_some_and(&is_harmless) {
                return false;
            }
        }
    }
    true
}

/// Whether every key that the command can print stands in its own text.
fn prints_own_words(command: &SimpleCommand) -> bool {
    let Some((_, words)) = command.words.split_first() else {
        return true;
    };
    match command.program() {
        "echo" | "printf" => !words.iter().any(|word| word.is_dynamic),
        "grep" => has_short_flag(words, 'q'),
        // `--arg` gives a string, never a whole object.
        "jq" => {
            let mut long_flags = words.iter().filter(|word| word.text.starts_with("--"));
            has_short_flag(words, 'n')
                && !has_short_flag(words, 'f')
                && long_flags.all(|flag| flag.text == "--arg")
                && words.last().is_some_and(is_object_filter)
        }
        _ => false,
    }
}

fn has_short_flag(words: &[Word], letter: char) -> bool {
    let mut flags = words.iter().filter_map(|word| word.text.strip_prefix('-'));
    flags.any(|flag| !flag.starts_with('-') && flag.contains(letter))
}

fn is_object_filter(filter: &Word) -> bool {
    // `{($name): …}` takes its key from elsewhere.
    let text = filter.text.replace(char::is_whitespace, "");
    !filter.is_dynamic && text.starts_with('{') && !text.contains("):")
}

/// Whether all of its code was read, and is shell or Python with plain modules only.
fn is_self_contained(program: &Program, codes: &[Code]) -> bool {
    if is_partly_unread(program, codes) {
        return false;
    }
    let mut others = program.files.iter().filter(|file| !file.is_shell());
    others.all(|file| {
        let is_python = file.path.extension().is_some_and(|it| it == "py");
        is_python && file.text.as_deref().is_some_and(is_plain_python)
    })
}

fn is_plain_python(text: &str) -> bool {
    for (_, import) in PYTHON_IMPORT.all_in(text) {
        let import = import.trim_start_matches([':', ';', ' ', '\t']);
        let (_, modules) = import.split_once(' ').unwrap_or_default();
        for module in modules.split(',') {
            let name = module.trim().split(['.', ' ']).next().unwrap_or_default();
            if !PLAIN_MODULES.split(' ').any(|plain| plain == name) {
                return false;
            }
        }
    }
    !STARTS_OTHERS.is_in(text)
}

fn is_partly_unread(program: &Program, codes: &[Code]) -> bool {
    // A compiled program has an empty text.
    let mut texts = program.texts();
    !program.syntax.is_understood || texts.any(str::is_empty) || relies_on_others(program, codes)
}

fn shell_texts(program: &Program) -> impl Iterator<Item = &str> {
    let files = program.files.iter().filter(|file| file.is_shell());
    std::iter::once(program.line.as_str()).chain(files.filter_map(|file| file.text.as_deref()))
}

fn other_texts(program: &Program) -> impl Iterator<Item = &str> {
    let files = program.files.iter().filter(|file| !file.is_shell());
    files.filter_map(|file| file.text.as_deref())
}

fn is_plain(command: &SimpleCommand, program: &Program) -> bool {
    is_quiet(command, program) || PLAIN.contains(&command.program())
}

/// A script that was read is judged by its own text.
fn is_quiet(command: &SimpleCommand, program: &Program) -> bool {
    command.words.is_empty()
        || QUIET.contains(&command.program())
        || program.script_run_by(command).is_some()
}
