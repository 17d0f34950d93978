//! Finds scripts with CRLF line ends.

use crate::compat::{Findings, Stage};
use crate::doctor::{DoctorContext, Rule};
use crate::jsonc::Span;
use crate::sys::paths::Style;

pub static RULE: Rule = Rule {
    id: "script-crlf",
    stage: Stage::Ignored,
    check,
};

fn check(context: &DoctorContext, findings: &mut Findings) {
    // Git checks scripts out with CRLF there, and its bash reads them.
    if Style::HERE == Style::Windows {
        return;
    }
    for file in context.programs().flat_map(|(_, program)| &program.files) {
        if !file.is_started && !file.is_shell() {
            continue;
        }
        let first_line = file
            .text
            .as_deref()
            .and_then(|text| text.split('\n').next())
            .unwrap_or_default();
        if first_line.starts_with("#!") && first_line.ends_with('\r') {
            findings.error(
                &Span::at(&file.path, 1),
                "This script has CRLF line ends, \
                 and the carriage return becomes part of each command's last word.",
                "Save it with LF line ends, and pin that in .gitattributes with `eol=lf`.",
            );
        }
    }
}
