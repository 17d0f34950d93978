//! Scripts as text, in whatever language. The patterns are narrow, since a false alarm is a fault.

use crate::claude::Program;
use crate::jsonc::Span;
use std::sync::OnceLock;

/// How many answers in one script are looked into, since each takes a search of the script.
const MAX_ANSWERS: usize = 20;

/// A regex that is compiled when first used.
pub struct Pattern {
    source: &'static str,
    compiled: OnceLock<regex_lite::Regex>,
}

impl Pattern {
    pub const fn new(source: &'static str) -> Self {
        Self {
            source,
            compiled: OnceLock::new(),
        }
    }

    fn regex(&self) -> &regex_lite::Regex {
        self.compiled.get_or_init(|| {
            regex_lite::Regex::new(self.source).expect("the rules' patterns are valid")
        })
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.regex().is_match(text)
    }

    pub fn is_in_any(&self, codes: &[Code]) -> bool {
        codes.iter().any(|code| self.is_in(&code.text))
    }

    pub fn first_in(&self, codes: &[Code]) -> Option<Span> {
        codes.iter().find_map(|code| code.find(self))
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
pub static TO_STANDARD_ERROR: Pattern = Pattern::new(r">&2|stderr|console\.(error|warn)");
static REFUSES: Pattern = Pattern::new(concat!(
    r"(?i)\b(blocked|blocking|denied|not allowed|not permitted",
    r"|refus(ed|ing)|forbidden|rejected)\b",
));
static ONLY_WARNS: Pattern =
    Pattern::new(r#"(?i)warn|(not|non|never|be)[ -]block|permission denied|>>|[^2]> *["$a-z/]"#);
/// Exit 2, an exit status that is worked out, or a refusal in JSON.
pub static DECIDES: Pattern = Pattern::new(concat!(
    r#"(?i)exit(_?code)?[ (=:]+(2\b|"?\$|[a-z_]+[.(\[)])"#,
    r"|return 2\b",
    r#"|["']\\?(deny|block|ask)\\?["']"#,
    r#"|["'](deny|block|ask)\\""#,
    r#"|continue\\?["']? *: *false"#,
));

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
    /// The command first, then each script that could be read.
    pub fn all_of(hook: &Span, program: &Program) -> Vec<Self> {
        let mut codes = vec![Self {
            text: without_comments(&program.line),
            start: hook.clone(),
            is_inline: true,
        }];
        for file in &program.files {
            if let Some(text) = &file.text {
                codes.push(Self {
                    text: without_comments(text),
                    start: Span::at(&file.path, 1),
                    is_inline: false,
                });
            }
        }
        codes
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

    /// Like `find`, but passes over JSON that is only the reason of an exit 2.
    pub fn find_answer(&self, pattern: &Pattern) -> Option<Span> {
        let mut offsets = pattern.all_in(&self.text).take(MAX_ANSWERS);
        let (offset, _) = offsets.find(|(offset, _)| !self.ends_in_exit_2(*offset))?;
        Some(self.span_at(offset))
    }

    fn ends_in_exit_2(&self, offset: usize) -> bool {
        static EXIT_2: Pattern = Pattern::new(r"(exit(Code)?[ (=]+|return )2\b");
        static NEXT_STEP: Pattern = Pattern::new(concat!(
            r"(?m)(exit(Code)?[ (=]+|return )2\b|>&2|stderr|console\.error",
            r"|\bexit[ (]+\d|(^|;)\s*(fi|else|elif|if|def|function)\b",
        ));
        let Some((_, step)) = NEXT_STEP.all_in(&self.text[offset..]).next() else {
            return false;
        };
        let line = self.text[..offset].rsplit('\n').next().unwrap_or_default();
        let is_on_stderr = [line, step]
            .iter()
            .any(|text| TO_STANDARD_ERROR.is_in(text));
        EXIT_2.is_in(step) || (is_on_stderr && EXIT_2.is_in(&self.text))
    }

    pub fn find(&self, pattern: &Pattern) -> Option<Span> {
        pattern
            .all_in(&self.text)
            .next()
            .map(|(offset, _)| self.span_at(offset))
    }
}

/// A comment's line stays as an empty one, so that line numbers still hold.
fn without_comments(text: &str) -> String {
    let mut code = String::with_capacity(text.len() + 1);
    for line in text.lines() {
        if !is_comment(line) {
            code.push_str(line);
        }
        code.push('\n');
    }
    code
}

fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    ["#", "//", "/*", "* ", "*/"]
        .iter()
        .any(|sign| line.starts_with(sign))
}

/// Whether part of the hook's code is somewhere that we have not read.
pub fn relies_on_others(program: &Program, codes: &[Code]) -> bool {
    static LOADS_OTHER_CODE: Pattern = Pattern::new(concat!(
        r"(?m)^\s*(source|\.|exec) ",
        r#"|(require\(|from |import )["']\."#,
        r"|^from (\.|_|lib|utils?|common|hook)",
        r"|sys\.path",
    ));
    program.files.iter().any(|file| file.text.is_none()) || LOADS_OTHER_CODE.is_in_any(codes)
}
