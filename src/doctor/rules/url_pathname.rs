//! Finds scripts that use a file URL's `pathname` as a path.

use crate::compat::source_text::{Code, Pattern};
use crate::compat::{Findings, Stage};
use crate::doctor::{DoctorContext, Rule};

pub static RULE: Rule = Rule {
    id: "url-pathname",
    stage: Stage::Ignored,
    check,
};

static OF_A_FILE_URL: Pattern =
    Pattern::new(r"new URL\([^;\n]*(import\.meta\.url|file:)[^;\n]*\)\s*\.pathname");

fn check(context: &DoctorContext, findings: &mut Findings) {
    for (span, program) in context
        .programs()
        .filter(|(_, program)| program.mentions(".pathname"))
    {
        for code in Code::all_of(span, program) {
            for (offset, _) in OF_A_FILE_URL.all_in(&code.text) {
                let line_so_far = code.text[..offset].rsplit('\n').next().unwrap_or_default();
                if line_so_far.contains("decodeURI") {
                    continue;
                }
                findings.warning(
                    &code.span_at(offset),
                    "A URL's `pathname` keeps `%20` for a space, \
                     so this path is wrong in such a folder.",
                    "Use `fileURLToPath(…)` from `node:url`.",
                );
            }
        }
    }
}
