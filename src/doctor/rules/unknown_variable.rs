use crate::doctor::source_text::{Code, Pattern};
use crate::doctor::{DoctorContext, Findings, Rule, Stage};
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

fn check(exam: &DoctorContext, findings: &mut Findings) {
    let given = exam.settings.env();
    for hook in exam.sound() {
        let is_never_set = |name: &str| {
            let is_for_plugins =
                name == CLAUDE.variables.plugin_root && hook.source.hook.plugin.is_none();
            !given.contains_key(name)
                && (is_for_plugins
                    || CLAUDE
                        .variables
                        .never_set
                        .iter()
                        .any(|start| name.starts_with(start)))
        };
        let suspects = || {
            CLAUDE
                .variables
                .never_set
                .iter()
                .chain([&CLAUDE.variables.plugin_root])
        };
        if !suspects().any(|name| hook.program.mentions(name)) {
            continue;
        }
        let codes = Code::all_of(&hook.source.hook.span, &hook.program);
        for (index, code) in codes.iter().enumerate() {
            // A script that also reads its input only falls back on the variable.
            if index > 0 && READS_INPUT.is_in(&code.text) {
                continue;
            }
            let names = READS_VARIABLE.all_in(&code.text).map(|(offset, text)| {
                (
                    offset,
                    text.rsplit(['$', '{', '.', '"', '\''])
                        .next()
                        .unwrap_or_default(),
                )
            });
            let has_value = |offset: usize, name: &str| {
                let after = code.text[offset..]
                    .split_once(name)
                    .map_or("", |(_, after)| after);
                after.starts_with(":-") && !after.starts_with(":-}")
                    || codes.iter().any(|code| {
                        [
                            format!("{name}="),
                            format!("read {name}"),
                            format!("-r {name}"),
                            format!("for {name} "),
                        ]
                        .iter()
                        .any(|sets| code.text.contains(sets))
                    })
            };
            if let Some((offset, name)) = names
                .filter(|(_, name)| is_never_set(name))
                .take(20)
                .find(|(offset, name)| !has_value(*offset, name))
            {
                let help = if name == CLAUDE.variables.plugin_root {
                    format!(
                        "Only a plugin's hooks get it. Use `${}`.",
                        CLAUDE.variables.project
                    )
                } else {
                    "Read the JSON on standard input, as in `jq -r .tool_input.file_path`.".into()
                };
                findings.warning(
                    &code.span_at(offset),
                    format!("Claude Code does not set `{name}`, so it is empty here."),
                    help,
                );
            }
        }
    }
}
