//! A JavaScript regex that cannot hang.

use super::cost::worst_case_steps;
use super::syntax::{Node, Syntax};
use crate::limits;
use std::sync::Arc;

/// A backtracking search that could take more steps is not started.
const MAX_STEPS: u64 = 100_000_000;
/// Counted repeats are compiled as copies, so a short pattern can ask for any amount of memory.
const MAX_COMPILED_BYTES: usize = 1024 * 1024;

/// A match depends only on the pattern and the subject. One that is too costly to decide counts as
/// a match, so that a guard still runs.
#[derive(Clone, Debug)]
pub struct JsRegex(Arc<Engine>);

#[derive(Debug)]
enum Engine {
    Linear(regex_lite::Regex),
    /// For what the linear engine lacks, such as look-around and back-references.
    Backtracking(regress::Regex, Node),
    /// Valid, but nested too deeply to bound its cost.
    Undecidable,
}

impl JsRegex {
    pub fn new(pattern: &str) -> Result<Self, String> {
        if pattern.len() > limits::REGEX_BYTES {
            let limit = limits::REGEX_BYTES;
            return Err(format!("it is longer than the limit of {limit} bytes"));
        }
        let syntax = Syntax::parse(pattern);
        if let Some(syntax) = &syntax
            && syntax.is_exact
            && let Some(regex) = compile_linear(&syntax.root)
        {
            return Ok(Self(Arc::new(Engine::Linear(regex))));
        }
        let regex =
            regress::Regex::new(pattern).map_err(|error| error.to_string().to_lowercase())?;
        let engine = match syntax {
            Some(syntax) => Engine::Backtracking(regex, syntax.root),
            None => Engine::Undecidable,
        };
        Ok(Self(Arc::new(engine)))
    }

    pub fn is_match(&self, subject: &str) -> bool {
        match &*self.0 {
            Engine::Linear(regex) => regex.is_match(subject),
            Engine::Backtracking(regex, root) => {
                if worst_case_steps(root, subject.len()) <= MAX_STEPS {
                    return regex.find(subject).is_some();
                }
                // The linear form matches all that the pattern does, so it can still say no.
                compile_linear(root).is_none_or(|wider| wider.is_match(subject))
            }
            Engine::Undecidable => true,
        }
    }
}

fn compile_linear(root: &Node) -> Option<regex_lite::Regex> {
    regex_lite::RegexBuilder::new(&root.linear_form())
        .size_limit(MAX_COMPILED_BYTES)
        .build()
        .ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn regex(pattern: &str) -> JsRegex {
        JsRegex::new(pattern).expect("the pattern is valid")
    }

    fn random_text(random: &mut fastrand::Rng, parts: &[&str], longest: usize) -> String {
        (0..random.usize(..=longest))
            .map(|_| parts[random.usize(..parts.len())])
            .collect()
    }

    #[test]
    fn ordinary_patterns_use_the_linear_engine() {
        for pattern in [
            "^(Edit|Write)(Tool)?$|mcp__.*__(write|edit).*",
            r"^mcp__(?<server>[\w-]+?)__\S{1,64}\b",
            "^mcp__(a+)+$",
            "Bash(git .*|){",
        ] {
            assert!(matches!(*regex(pattern).0, Engine::Linear(_)), "{pattern}");
        }
    }

    #[test]
    fn syntax_that_rust_reads_otherwise_keeps_its_javascript_meaning() {
        let cases = [
            (r"\ABash\z", "Bash", false),
            (r"\<Bash\>", "<Bash>", true),
            ("[[:alpha:]]", "Bash", false),
            ("[a&&b]", "&", true),
            ("a[]", "a", false),
            ("a[^]", "a\n", true),
            ("a.", "a\r", false),
            (r"\s", "\u{a0}", true),
            ("a{,2}", "a", false),
        ];
        for (pattern, subject, expected) in cases {
            assert_eq!(regex(pattern).is_match(subject), expected, "{pattern}");
        }
        for invalid in ["(?i)bash", "(?P<a>b)", "a**", "^*", "[z-a]", "a{2,1}"] {
            assert!(JsRegex::new(invalid).is_err(), "{invalid}");
        }
    }

    #[test]
    fn usual_look_around_is_decided_for_long_tool_names() {
        let tool = "mcp__plugin_some-company_issue-tracker__list_all_secret_comments";
        for pattern in [
            "^(?!mcp__.*__(read|list|get).*).*$",
            "^((?!secret).)*$",
            "mcp__.*__(?!list|.*_)[a-z]+_all.*",
            r"^(\w+)__\1$",
        ] {
            assert!(!regex(pattern).is_match(tool), "{pattern}");
        }
    }

    #[test]
    fn giving_up_counts_as_a_match_and_affects_nothing_else() {
        let subject = format!("mcp__{}!", "a".repeat(60));
        let runaway = regex("^mcp__(?=(a+)+$)");
        for _ in 0..10 {
            assert!(runaway.is_match(&subject));
        }
        assert!(!runaway.is_match("mcp__a!"));
        assert!(!runaway.is_match(&subject[1..]));
        assert!(!regex("^mcp__(a+)+$").is_match(&subject));
        assert!(!regex("^(?!mcp)(.)(.)(.)(.)").is_match(&subject));
    }

    #[test]
    fn random_patterns_agree_with_the_full_engine() {
        let parts: Vec<_> =
            r"a b a b - é . ^ $ | ( ( ) ) (?: (?= (?! (?<= (?<n> (?i: [ [^ ] ] * + ?
            { } {2} {1,} {0,2} \b \B \w \W \d \s \S \1 \k<n> \x61 \u0062 \cJ \0 \- \] \ x 1"
                .split_whitespace()
                .collect();
        let letters = ["a", "a", "b", "A", "-", "1", " ", "\n", "é", "]", "{", "x"];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..30_000 {
            let pattern = random_text(&mut random, &parts, 7);
            let (ours, full) = (JsRegex::new(&pattern), regress::Regex::new(&pattern));
            assert_eq!(ours.is_ok(), full.is_ok(), "{pattern}");
            let (Ok(ours), Ok(full)) = (ours, full) else {
                continue;
            };
            let wider = Syntax::parse(&pattern).and_then(|syntax| compile_linear(&syntax.root));
            for _ in 0..8 {
                let subject = random_text(&mut random, &letters, 4);
                let expected = full.find(&subject).is_some();
                assert_eq!(ours.is_match(&subject), expected, "{pattern} {subject:?}");
                if expected && let Some(wider) = &wider {
                    assert!(wider.is_match(&subject), "{pattern} {subject:?}");
                }
            }
        }
    }
}
