//! Finds hooks that start a program that is not on `PATH`.

use crate::claude::Program;
use crate::claude::permissions::plain_program;
use crate::compat::source_text::Pattern;
use crate::compat::{Findings, Level, Stage};
use crate::doctor::{DoctorContext, Rule};
use crate::env::Env;
use crate::host::entries;
use crate::jsonc::Span;
use crate::sys::paths::Style;
use crate::sys::shell::{self, Script, SimpleCommand};
use crate::tables::Event;
use std::collections::BTreeSet;
use std::path::Path;

pub static RULE: Rule = Rule {
    id: "program-not-found",
    stage: Stage::Ignored,
    check,
};

/// Code that looks for its programs, or may bring some of its own.
static FINDS_PROGRAMS: Pattern = Pattern::new(concat!(
    r"\b(command -v|which|type|hash|source|eval|alias) |\bPATH=|--version",
    r"|(^|[;&\n]|then)\s*\. ",
));
/// In a script, any other name may be a function or stand in a branch that is never taken.
const NEEDED_IN_SCRIPTS: &[&str] = &["jq", "node", "python", "python3", "uv"];

fn check(context: &DoctorContext, findings: &mut Findings) {
    let env = context.env.with(&context.settings.variables());
    for hook in context.sound() {
        let mut names = needed_by(&hook.program);
        if let Some(bash) = &context.git_bash {
            names.retain(|name| !comes_with(bash, name));
        } else if context.lacks_bash() {
            // Until there is a bash, it cannot be told which programs come with it.
            names.clear();
        }
        if let Some(command) = hook.loaded.hook.command()
            && command.args.is_some()
            && is_bare_name(&command.line)
        {
            names.insert(command.line.clone());
        }
        let span = &hook.loaded.hook.span;
        report(&env, span, &names, hook.is_guard(), findings);
    }
    for host in &context.hosts {
        let before_tool = host.table.host_event(Event::PreToolUse);
        for hook in &host.own {
            let handler = &hook.raw.handler;
            let event = host.table.own_event(&hook.raw.event);
            if event.is_some()
                && entries::mode_of(handler).is_none()
                && handler["env"].get("PATH").is_none()
            {
                let is_guard = event == before_tool;
                let mut names = needed_by(&hook.program);
                if Style::HERE == Style::Windows {
                    names.retain(|name| !may_be_cmdlet(name));
                }
                report(&context.env, &hook.raw.span, &names, is_guard, findings);
            }
        }
    }
}

fn report(
    env: &Env,
    span: &Span,
    names: &BTreeSet<String>,
    is_guard: bool,
    findings: &mut Findings,
) {
    let (level, effect) = if is_guard {
        (Level::Warning, "the guard cannot do its job")
    } else {
        (Level::Note, "the hook fails")
    };
    for name in names.iter().filter(|name| !is_installed(env, name)) {
        findings.add(
            level,
            span,
            format!("`{name}` is not found on this machine, so {effect}."),
            "Install it on the PATH that the host starts with, or write its full path.",
        );
    }
}

fn is_installed(env: &Env, name: &str) -> bool {
    if name.starts_with('/') {
        // Git Bash has a root of its own.
        return Style::HERE == Style::Windows || Path::new(name).exists();
    }
    which::which_in_global(name, env.path("PATH")).is_ok_and(|mut found| found.next().is_some())
}

/// Git's bash, in `bin` or `usr/bin`, puts the folders of its tools on `PATH`.
fn comes_with(bash: &Path, name: &str) -> bool {
    for root in bash.ancestors().skip(2).take(2) {
        for folder in ["usr/bin", "mingw64/bin"].map(|it| root.join(it)) {
            if folder.join(name).is_file() || folder.join(format!("{name}.exe")).is_file() {
                return true;
            }
        }
    }
    false
}

/// On Windows a host starts its own hooks in PowerShell.
fn may_be_cmdlet(name: &str) -> bool {
    plain_program(name).contains('-')
}

fn needed_by(program: &Program) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    if FINDS_PROGRAMS.is_in(&program.line) || has_fallback(program) {
        return names;
    }
    if program.syntax.is_understood && !program.line.contains("()") {
        let commands = program.syntax.commands.iter();
        names.extend(commands.map(|command| command.program().to_owned()));
        names.retain(|name| is_bare_name(name) && !shell::BUILTINS.contains(&name.as_str()));
    }
    for file in program.files.iter().filter(|file| file.is_certain) {
        let text = file.text.as_deref().unwrap_or_default();
        if file.is_started {
            names.extend(file.interpreter().map(str::to_owned));
        }
        if file.is_shell() && !FINDS_PROGRAMS.is_in(text) {
            let script = Script::parse(text);
            let used = script.commands.iter().map(SimpleCommand::program);
            let needed = used.filter(|name| NEEDED_IN_SCRIPTS.contains(name));
            names.extend(needed.map(str::to_owned));
        }
    }
    names
}

/// As in `python3 x || python x`, or `black || echo skipped`. After `|| true`, nothing else does the job.
fn has_fallback(program: &Program) -> bool {
    program.line.split("||").skip(1).any(|rest| {
        let next = rest.split([' ', ';', ')']).find(|word| !word.is_empty());
        !matches!(next, Some("true" | ":" | "exit"))
    })
}

fn is_bare_name(word: &str) -> bool {
    word.starts_with(char::is_alphabetic)
        && word
            .chars()
            .all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter))
}
