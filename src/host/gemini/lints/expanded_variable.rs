//! Finds variables that Gemini CLI replaces before the shell sees them.

use crate::compat::{Findings, Level, Stage};
use crate::env::Env;
use crate::host::gemini::table::OWN;
use crate::host::{HostContext, Lint, OwnHook};
use crate::sys::shell::{self, Placeholder, Variable};

pub static LINT: Lint = Lint {
    id: "gemini-expanded-variable",
    stage: Stage::Ignored,
    check,
};

fn check(gemini: &HostContext, findings: &mut Findings) {
    for hook in &gemini.own {
        for variable in shell::placeholders(hook.raw.command()) {
            let Some((level, effect)) = harm_of_replacing(&gemini.env, hook, &variable) else {
                continue;
            };
            let name = variable.name;
            findings.add(
                level,
                &hook.raw.span,
                format!("The shell never sees `${name}`: Gemini CLI {effect}."),
                format!(
                    "Write `${{{name}:?}}`, which it leaves alone, \
                         or move the command into a script."
                ),
            );
        }
    }
}

/// How bad it is that Gemini CLI replaces the variable, and what happens. `None` if it is harmless.
fn harm_of_replacing(
    env: &Env,
    hook: &OwnHook,
    variable: &Placeholder,
) -> Option<(Level, &'static str)> {
    let name = variable.name;
    let is_for_hooks = OWN.variables.set_for_hooks.contains(&name);
    let is_own = hook.program.syntax.assigned.iter().any(|own| own == name)
        || hook.raw.handler["env"].get(name).is_some();
    if let Some(default) = variable.default {
        if is_for_hooks && !is_own && names_the_project(name, default) {
            return None;
        }
        if is_own || is_for_hooks {
            let effect = "puts its default in its place when the file loads, before it has a value";
            return Some((Level::Error, effect));
        }
        let effect = "pastes its value or default into the command when the file loads, \
                      where the shell reads it as code";
        return Some((Level::Warning, effect));
    }
    if is_own && (env.var(name).is_some() || !name.contains(char::is_lowercase)) {
        let effect = "replaces it when the file loads if its own environment has that name, \
                      whatever the command sets";
        return Some((Level::Warning, effect));
    }
    let mut uses = hook.program.syntax.variables.iter();
    if is_for_hooks && uses.any(|used| is_quoted_use(used, name, hook.raw.command())) {
        let effect = "replaces it with a path that is quoted already, \
                      which breaks inside double quotes if the path has a space";
        return Some((Level::Warning, effect));
    }
    None
}

/// Whether `used` is `$name`, without braces, inside double quotes.
fn is_quoted_use(used: &Variable, name: &str, command: &str) -> bool {
    let written = command[used.range.clone()].trim_start_matches(['"', ' ']);
    used.is_quoted && written.strip_prefix('$') == Some(name)
}

/// A hook starts in the project's folder, so a default such as `.` or `$PWD` is as good as the value.
fn names_the_project(name: &str, default: &str) -> bool {
    let is_project = name != OWN.variables.plans && name != OWN.variables.session;
    is_project && (matches!(default, "." | "./") || default.starts_with('$'))
}
