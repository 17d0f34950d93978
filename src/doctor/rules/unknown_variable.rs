//! Finds hooks that read a variable that Claude Code does not set.

use crate::claude::Program;
use crate::compat::source_text::{Code, Pattern};
use crate::compat::{Findings, Stage};
use crate::doctor::{DoctorContext, Rule};
use crate::tables::CLAUDE;

pub static RULE: Rule = Rule {
    id: "unknown-variable",
    stage: Stage::Ignored,
    check,
};

static READS_VARIABLE: Pattern =
    Pattern::new(r#"(\$\{?|env\.|(environ|getenv|env)(\.get)?[(\[]["'])[A-Z][A-Za-z_]+"#);
static READS_INPUT: Pattern =
    Pattern::new(r"stdin|tool_input|session_id|\$\(cat\b|\bjq\b|readFileSync\(0");

/// How many uses in one script are looked into, since each takes a search of all the hook's code.
const MAX_USES: usize = 20;

fn check(context: &DoctorContext, findings: &mut Findings) {
    let from_settings = context.settings.variables();
    for hook in context.sound() {
        if !mentions_a_suspect(&hook.program) {
            continue;
        }
        let is_plugin = hook.loaded.hook.plugin.is_some();
        let codes = Code::all_of(&hook.loaded.hook.span, &hook.program);
        for (index, code) in codes.iter().enumerate() {
            // A script that also reads its input only falls back on the variable.
            if index > 0 && READS_INPUT.is_in(&code.text) {
                continue;
            }
            let unset = variables_in(code).filter(|(_, name)| {
                !from_settings.contains_key(*name) && is_never_set(name, is_plugin)
            });
            for (offset, name) in unset.take(MAX_USES) {
                if !has_default(&code.text[offset..], name) && !is_assigned(&codes, name) {
                    let message =
                        format!("Claude Code does not set `{name}`, so it is empty here.");
                    findings.warning(&code.span_at(offset), message, help_for(name));
                    break;
                }
            }
        }
    }
}

/// A cheap test that spares most hooks the regexes.
fn mentions_a_suspect(program: &Program) -> bool {
    let variables = &CLAUDE.variables;
    variables
        .never_set
        .iter()
        .any(|name| program.mentions(name))
        || program.mentions(variables.plugin_root)
}

/// Where each read of a variable starts, and the variable's name.
fn variables_in(code: &Code) -> impl Iterator<Item = (usize, &str)> {
    READS_VARIABLE.all_in(&code.text).map(|(offset, text)| {
        let name = text.rsplit(['$', '{', '.', '"', '\'']).next();
        (offset, name.unwrap_or_default())
    })
}

fn is_never_set(name: &str, is_plugin: bool) -> bool {
    let variables = &CLAUDE.variables;
    (name == variables.plugin_root && !is_plugin)
        || variables
            .never_set
            .iter()
            .any(|start| name.starts_with(start))
}

/// Whether the first use of `name` in `text` is like `${NAME:-value}`.
fn has_default(text: &str, name: &str) -> bool {
    let after = text.split_once(name).map_or("", |(_, after)| after);
    after.starts_with(":-") && !after.starts_with(":-}")
}

fn is_assigned(codes: &[Code], name: &str) -> bool {
    let assignments = [
        format!("{name}="),
        format!("read {name}"),
        format!("-r {name}"),
        format!("for {name} "),
    ];
    codes
        .iter()
        .any(|code| assignments.iter().any(|text| code.text.contains(text)))
}

fn help_for(name: &str) -> String {
    if name == CLAUDE.variables.plugin_root {
        format!(
            "Only a plugin's hooks get it. Use `${}`.",
            CLAUDE.variables.project
        )
    } else {
        "Read the JSON on standard input, as in `jq -r .tool_input.file_path`.".into()
    }
}
