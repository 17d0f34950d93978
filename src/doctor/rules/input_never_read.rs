//! Finds guards that look for the call in their arguments, and never read standard input.

use crate::claude::{Hook, Program, ScriptFile};
use crate::compat::source_text::{Code, Pattern, relies_on_others};
use crate::compat::{Findings, Stage};
use crate::doctor::{DoctorContext, Rule};
use crate::jsonc::Span;
use crate::sys::shell::{Script, SimpleCommand};

pub static RULE: Rule = Rule {
    id: "input-never-read",
    stage: Stage::Ignored,
    check,
};

static READS_INPUT: Pattern = Pattern::new(concat!(
    r"(?i)stdin|/dev/fd/0|<&0|(readFileSync|read|open)\(0|\binput\(|fileinput",
    r"|\bARGF\b|\bgets\b|php://input|xargs",
));
static READS_ARGUMENT: Pattern = Pattern::new(r"sys\.argv\[1\]|process\.argv\[2\]|ARGV\[0\]");
static OPENS_FUNCTION: Pattern = Pattern::new(r"^\s*(function +[\w-]+|[\w-]+ *\(\))");
/// Without a pipe or a file, these read the hook's input.
const READERS: &[&str] = &[
    "awk", "cat", "grep", "head", "jq", "node", "perl", "python", "python3", "read", "sed", "tee",
];

fn check(context: &DoctorContext, findings: &mut Findings) {
    for hook in context.sound().filter(|hook| hook.is_guard()) {
        let codes = Code::all_of(&hook.loaded.hook.span, &hook.program);
        if READS_INPUT.is_in_any(&codes) || relies_on_others(&hook.program, &codes) {
            continue;
        }
        if let Some(span) = first_empty_argument(&hook.loaded.hook, &hook.program, &codes) {
            findings.error(
                &span,
                "This guard reads its first argument, which is empty, and never its input. \
                 It does not see the call.",
                "Read the JSON on standard input, as in `jq -r .tool_input.command`.",
            );
        }
    }
}

fn first_empty_argument(hook: &Hook, program: &Program, codes: &[Code]) -> Option<Span> {
    let mut found = Vec::new();
    if reads_input(&program.syntax, &program.line, program) {
        return None;
    }
    if argument_line(&program.syntax, &program.line).is_some() {
        found.push(hook.span.clone());
    }
    // Every script was read, so after the command's own code there is one for each file.
    for (file, code) in program.files.iter().zip(&codes[1..]) {
        let mut span = code.find(&READS_ARGUMENT);
        if file.is_shell() {
            let script = Script::parse(&code.text);
            if reads_input(&script, &code.text, program) {
                return None;
            }
            span = argument_line(&script, &code.text).map(|line| code.span_of_line(line));
        }
        if gets_no_argument(file, hook, program) {
            found.extend(span);
        }
    }
    found.into_iter().next()
}

fn gets_no_argument(file: &ScriptFile, hook: &Hook, program: &Program) -> bool {
    if let Some(command) = hook.command()
        && let Some(args) = &command.args
    {
        return *args.last().unwrap_or(&command.line) == file.written;
    }
    let commands = program.syntax.commands.iter();
    let mut last_words = commands.filter_map(|command| command.words.last());
    file.is_certain && last_words.any(|word| word.text == file.written)
}

fn reads_input(script: &Script, source: &str, program: &Program) -> bool {
    script.commands.iter().any(|command| {
        READERS.contains(&command.program())
            && program.script_run_by(command).is_none()
            && !has_other_input(command, source)
    })
}

fn has_other_input(command: &SimpleCommand, source: &str) -> bool {
    let rest_of_line = source[command.range.start..].lines().next();
    command.is_piped
        || rest_of_line.is_some_and(|line| line.contains("<<<"))
        || (command.words.last()).is_some_and(|word| word.text == "$1")
}

/// The first line, from 0, that reads `$1` outside a function.
fn argument_line(script: &Script, source: &str) -> Option<usize> {
    let uses = script.variables.iter().filter(|it| {
        let written = source[it.range.clone()].trim_start_matches(['"', ' ']);
        // With a real default, the argument is only an option.
        let has_default = written.contains(":-") && !written.contains(":-}");
        it.name == "1" && !has_default
    });
    let mut starts = uses.map(|it| it.range.start).peekable();
    let (mut is_in_function, mut end) = (false, 0);
    for (index, line) in source.split_inclusive('\n').enumerate() {
        end += line.len();
        let opens = OPENS_FUNCTION.is_in(line);
        is_in_function |= opens;
        while starts.next_if(|start| *start < end).is_some() {
            if !is_in_function {
                return Some(index);
            }
        }
        if line.starts_with('}') || (opens && line.trim_end().ends_with('}')) {
            is_in_function = false;
        }
    }
    None
}
