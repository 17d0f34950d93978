use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::report::sarif::Level;
use crate::shell;
use crate::tables::gemini::TABLE;

pub static RULE: Rule = Rule {
    id: "gemini-expanded-variable",
    stage: Stage::Ignored,
    check,
};

fn check(exam: &DoctorContext, findings: &mut Findings) {
    let Some(gemini) = exam.host(&TABLE) else {
        return;
    };

    for hook in &gemini.own {
        let (line, syntax) = (hook.listed.command(), &hook.program.syntax);
        for variable in shell::placeholders(line) {
            let name = variable.name;
            let is_for_hooks = TABLE.variables.set_for_hooks.contains(&name);
            let is_own = syntax.assigned.iter().any(|own| own == name)
                || hook.listed.handler["env"].get(name).is_some();
            let is_set = std::env::var_os(name).is_some();
            let in_quotes = |used: &shell::Variable| {
                line[used.range.clone()].trim_start_matches(['"', ' ']) == format!("${name}")
                    && used.is_quoted
            };
            let (level, effect) = match variable.default {
                Some(_) if is_own || is_for_hooks => (
                    Level::Error,
                    "puts its default in its place when the file loads, before it has a value",
                ),
                Some(_) => (
                    Level::Warning,
                    "pastes its value or default into the command when the file loads, where the shell reads it as code",
                ),
                None if is_own && (is_set || !name.contains(char::is_lowercase)) => (
                    Level::Warning,
                    "replaces it when the file loads if its own environment has that name, whatever the command sets",
                ),
                None if is_for_hooks && syntax.variables.iter().any(in_quotes) => (
                    Level::Warning,
                    "replaces it with a path that is quoted already, which breaks inside double quotes if the path has a space",
                ),
                None => continue,
            };
            findings.add(
                level,
                &hook.listed.span,
                format!("The shell never sees `${name}`: Gemini CLI {effect}."),
                format!("Write `${{{name}:?}}`, which it leaves alone, or move the command into a script."),
            );
        }
    }
}
