//! Scripts as text, in whatever language. The patterns are narrow, since a false alarm is a fault.

use crate::claude::Program;
use crate::json::Span;
use std::sync::OnceLock;

/// A regex that is compiled when first used.
pub struct Pattern(&'static str, OnceLock<regex_lite::Regex>);

impl Pattern {
    pub const fn new(source: &'static str) -> Self {
        Self(source, OnceLock::new())
    }

    fn regex(&self) -> &regex_lite::Regex {
        self.1
            .get_or_init(|| regex_lite::Regex::new(self.0).expect("the rules' patterns are valid"))
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.regex().is_match(text)
    }

    /// Where each match starts, and its text.
    pub fn all_in<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (usize, &'a str)> {
        self.regex()
            .find_iter(text)
            .map(|found| (found.start(), found.as_str()))
    }
}

pub static PRINTS: Pattern =
    Pattern::new(r"\b(echo|printf|puts|print)\b|console\.|std(err|out)\.write");
static REFUSES: Pattern = Pattern::new(
    r"(?i)\b(blocked|blocking|denied|not allowed|not permitted|refus(ed|ing)|forbidden|rejected)\b",
);
static ONLY_WARNS: Pattern =
    Pattern::new(r#"(?i)warn|(not|non|never|be)[ -]block|permission denied|>>|[^2]> *["$a-z/]"#);
/// Exit 2, an exit status that is worked out, or a refusal in JSON.
pub static DECIDES: Pattern = Pattern::new(
    r#"(?i)exit(_?code)?[ (=:]+(2\b|"?\$|[a-z_]+[.(\[)])|return 2\b|["']\\?(deny|block|ask)\\?["']|["'](deny|block|ask)\\"|continue\\?["']? *: *false"#,
);

pub fn announces_refusal(line: &str) -> bool {
    REFUSES.is_in(line) && PRINTS.is_in(line) && !ONLY_WARNS.is_in(line)
}

/// A hook's command, or one of its scripts, with comment lines emptied.
pub struct Code {
    pub text: String,
    start: Span,
    is_inline: bool,
}

impl Code {
    pub fn all_of(hook: &Span, program: &Program) -> Vec<Self> {
        let is_comment = |line: &str| {
            ["#", "//", "/*", "* ", "*/"]
                .iter()
                .any(|sign| line.trim_start().starts_with(sign))
        };
        let bare = |text: &str| {
            text.lines()
                .flat_map(|line| [if is_comment(line) { "" } else { line }, "\n"])
                .collect()
        };
        let files = program.files.iter().filter_map(|file| {
            Some(Self {
                text: bare(file.text.as_ref()?),
                start: Span::at(&file.path, 1),
                is_inline: false,
            })
        });
        [Self {
            text: bare(&program.line),
            start: hook.clone(),
            is_inline: true,
        }]
        .into_iter()
        .chain(files)
        .collect()
    }

    pub fn span_at(&self, offset: usize) -> Span {
        self.span_of_line(self.text[..offset].matches('\n').count())
    }

    /// The first line is 0.
    pub fn span_of_line(&self, index: usize) -> Span {
        if self.is_inline {
            self.start.clone()
        } else {
            Span::at(&self.start.file, index + 1)
        }
    }

    pub fn find(&self, pattern: &Pattern) -> Option<Span> {
        pattern
            .all_in(&self.text)
            .next()
            .map(|(offset, _)| self.span_at(offset))
    }
}

/// Whether part of the hook's code is somewhere that we have not read.
pub fn relies_on_others(program: &Program, codes: &[Code]) -> bool {
    static BORROWS: Pattern = Pattern::new(
        r#"(?m)^\s*(source|\.|exec) |(require\(|from |import )["']\.|^from (\.|_|lib|utils?|common|hook)|sys\.path"#,
    );
    program.files.iter().any(|file| file.text.is_none())
        || codes.iter().any(|code| BORROWS.is_in(&code.text))
}
