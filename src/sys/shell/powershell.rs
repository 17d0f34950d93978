//! Finds the commands in PowerShell text. Of its expressions, only those that hold commands count.

mod words;

use super::Word;
use super::script::{Action, Assignment, Script, SimpleCommand, Step};
use words::is_quote;

/// Of blocks and expansions inside each other.
const MAX_NESTING: usize = 64;
/// A command may follow each of these directly.
const KEYWORDS: [&str; 13] = [
    ".", "do", "else", "elseif", "exit", "for", "if", "param", "return", "switch", "throw",
    "until", "while",
];
/// The rest of the line goes to a program as it stands.
const STOP_PARSING: &str = "--%";

pub fn read(source: &str) -> Script {
    let mut reader = Reader {
        source,
        at: 0,
        depth: 0,
        heeds_quotes: true,
        script: Script {
            is_understood: true,
            ..Script::default()
        },
    };
    reader.block(None, false);
    // A quote or a comment that was misread must not hide the commands after it.
    if !reader.script.is_understood && !reader.script.is_past_limits {
        (reader.at, reader.heeds_quotes) = (0, false);
        reader.block(None, false);
    }
    reader.script
}

struct Reader<'a> {
    source: &'a str,
    at: usize,
    depth: usize,
    heeds_quotes: bool,
    script: Script,
}

/// One element of a pipeline, as far as it has been read.
#[derive(Default)]
struct Element {
    words: Vec<Word>,
    start: usize,
    end: usize,
    kind: Kind,
    is_piped: bool,
    /// The variable that gets its value.
    assigned_to: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Kind {
    #[default]
    Undecided,
    Command,
    /// It starts with a variable, a type or a string, and runs nothing by itself.
    Expression,
}

impl<'a> Reader<'a> {
    fn rest(&self) -> &'a str {
        &self.source[self.at..]
    }

    fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    fn next(&mut self) -> Option<char> {
        let letter = self.peek()?;
        self.at += letter.len_utf8();
        Some(letter)
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_there = self.rest().starts_with(text);
        if is_there {
            self.at += text.len();
        }
        is_there
    }

    fn take_until(&mut self, is_end: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.find(is_end).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    /// Reads past the closing bracket, which follows the opening one that was just read.
    fn nested(&mut self, closer: char, is_table: bool) {
        if self.depth == MAX_NESTING {
            self.script.is_past_limits = true;
            self.script.is_understood = false;
            self.at = self.source.len();
            return;
        }
        self.depth += 1;
        self.block(Some(closer), is_table);
        self.depth -= 1;
    }

    /// In a hash table, `is_table`, each statement starts with a key.
    fn block(&mut self, closer: Option<char>, is_table: bool) {
        let mut element = Element::default();
        let mut is_at_key = is_table;
        loop {
            self.skip_blanks();
            let Some(letter) = self.peek() else {
                self.script.is_understood &= closer.is_none();
                return self.finish(&mut element);
            };
            if !"\n\r;|&(){}=>".contains(letter) || letter == '=' && element.kind == Kind::Command {
                if is_at_key {
                    element.kind = Kind::Expression;
                }
                self.add_word(&mut element);
                continue;
            }
            self.next();
            match letter {
                '>' => self.add_redirect(),
                '(' => self.add_group(&mut element),
                '=' => {
                    // With nothing before it, it may start a command's name.
                    self.script.is_understood &= element.kind == Kind::Expression;
                    is_at_key = false;
                    self.take_until(|it| !it.is_whitespace());
                    let name = element.words.last().and_then(Word::sole_variable);
                    element = Element {
                        assigned_to: name.map(str::to_owned),
                        ..Element::default()
                    };
                }
                // At the start it is the call operator, after which a string names a program.
                '&' if element.kind == Kind::Undecided => element.kind = Kind::Command,
                _ => {
                    self.finish(&mut element);
                    if Some(letter) == closer {
                        return;
                    }
                    is_at_key = is_table && "\n\r;".contains(letter);
                    self.after_separator(letter, &mut element);
                }
            }
        }
    }

    fn after_separator(&mut self, separator: char, next: &mut Element) {
        match separator {
            '{' => self.nested('}', false),
            '|' => next.is_piped = !self.eat("|"),
            '&' => {
                self.eat("&");
            }
            ')' | '}' => self.script.is_understood = false,
            _ => {}
        }
    }

    fn skip_blanks(&mut self) {
        loop {
            self.take_until(|it| !it.is_whitespace() || it == '\n' || it == '\r');
            if self.heeds_quotes && self.eat("<#") {
                let length = self.rest().find("#>");
                self.script.is_understood &= length.is_some();
                self.at = length.map_or(self.source.len(), |length| self.at + length + 2);
            } else if self.heeds_quotes && self.eat("#") {
                self.take_until(|it| it == '\n' || it == '\r');
            } else if !(self.eat("`\r\n") || self.eat("`\n") || self.eat("`\r") || self.eat("` ")) {
                return;
            }
        }
    }

    fn add_word(&mut self, element: &mut Element) {
        let (start, rest) = (self.at, self.rest());
        // The number of a stream belongs to its redirection.
        if matches!(rest.as_bytes(), [b'1'..=b'6' | b'*', b'>', ..]) {
            self.at += 1;
            return;
        }
        let starts_value = rest.starts_with(['$', '[', '@', ','])
            || self.heeds_quotes && rest.starts_with(is_quote);
        if element.kind == Kind::Undecided && starts_value {
            element.kind = Kind::Expression;
        }
        let word = self.word(element.kind == Kind::Expression);
        if element.kind == Kind::Undecided && is_keyword(&word.text) {
            if word.text == "." {
                element.kind = Kind::Command;
            }
            return;
        }
        // As in `foreach ($file in Get-ChildItem)`.
        if element.kind == Kind::Expression
            && self.source[start..self.at].eq_ignore_ascii_case("in")
        {
            *element = Element::default();
            return;
        }
        if element.kind == Kind::Undecided {
            element.kind = Kind::Command;
        }
        if element.words.is_empty() {
            element.start = start;
        }
        if word.text == STOP_PARSING {
            let line = self.take_until(|it| "\n\r|".contains(it));
            element
                .words
                .extend(line.split_whitespace().map(Word::literal));
        } else if !word.text.is_empty() || self.heeds_quotes {
            element.words.push(word);
        }
        element.end = self.at;
    }

    fn add_group(&mut self, element: &mut Element) {
        let start = self.at - 1;
        self.nested(')', false);
        if element.kind != Kind::Undecided {
            if element.words.is_empty() {
                element.start = start;
            }
            let mut word = Word::default();
            word.push_nested_command();
            element.words.push(word);
            element.end = self.at;
        }
    }

    fn add_redirect(&mut self) {
        self.eat(">");
        if self.eat("&") {
            self.next();
            return;
        }
        self.skip_blanks();
        let file = self.word(false);
        self.add_step(Action::Write(self.script.redirects.len()));
        self.script.redirects.push(file);
    }

    fn add_step(&mut self, action: Action) {
        self.script.steps.push(Step {
            action,
            is_in_argument: false,
        });
    }

    fn finish(&mut self, element: &mut Element) {
        let mut element = std::mem::take(element);
        if let Some(name) = element.assigned_to {
            let mut value = Word::default();
            if element.kind == Kind::Expression && element.words.len() == 1 {
                value = element.words.remove(0);
            } else {
                // Only a run would tell, so the variable is unknown again.
                value.push_variable("", "");
            }
            self.add_step(Action::Assign(Assignment {
                name,
                value,
                appends: false,
            }));
        }
        if element.kind == Kind::Command && !element.words.is_empty() {
            self.add_step(Action::Run(self.script.commands.len()));
            self.script.commands.push(SimpleCommand {
                words: element.words,
                range: element.start..element.end,
                is_conditional: false,
                is_piped: element.is_piped,
                is_nested: self.depth > 0,
            });
        }
    }
}

fn is_keyword(word: &str) -> bool {
    KEYWORDS.iter().any(|it| it.eq_ignore_ascii_case(word))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sys::shell::joined;

    fn commands(source: &str) -> Vec<String> {
        let script = read(source);
        script.commands.iter().map(|it| joined(&it.words)).collect()
    }

    #[test]
    fn a_command_is_found_wherever_it_can_run() {
        for source in [
            "a; rm x",
            "a | rm x",
            "a && rm x || b",
            "a &\nrm x",
            "a\rrm x",
            "if ($a) { rm x } else { b }",
            "if ($a) { b } rm x",
            "a (rm x) b",
            "a \"b $(rm x)\"",
            "a @(rm x)",
            "$a=rm x",
            "[string]$a += rm x",
            "@{ k = rm x; j = 1 }",
            "@{j=1\nk=\nrm x}",
            "a -b:@{k=rm x}",
            "do {} until ($a) rm x",
            "=#; rm x",
            "$#; rm x",
            "foreach ($a in rm x) {}",
            "return rm x",
            "& 'rm' \"x\"",
            ". rm ‘x’",
            "r`m `\r\n x",
            "& \"`u{72}m\" x",
            "rm <# ' #> x # '",
            "a 'b'#'\nrm x #'",
            "a --% '\nrm x #'",
            "a @'\n'\n'@; rm x",
            "a @\"\n\" $(rm x)\n\"@",
            r"a 'C:\'; rm x",
            r#"a "C:\"; rm x 2>&1 > b"#,
            "a '; rm x",
            "rm\u{a0}x; if (",
        ] {
            let found = commands(source);
            assert!(found.contains(&"rm x".into()), "{source}: {found:?}");
        }
    }

    #[test]
    fn text_is_no_command() {
        for source in [
            "a 'b; rm x'",
            "a \"b`\"; rm x\"",
            "a 'it''s; rm x'",
            "a # b; rm x",
            "a @'\nrm x\n'@",
            "a \"`$(rm x)\"",
            "'rm' | a",
            "@{ rm = 'x' } | a",
        ] {
            let found = commands(source);
            assert!(
                found.len() == 1 && found[0].starts_with('a'),
                "{source}: {found:?}"
            );
        }
    }

    #[test]
    fn any_text_is_read_to_its_end() {
        let parts: Vec<_> = "a é “ ' \" ` $ ${ @ ( ) { } = > & | ; # <# #> , . in --% \n u"
            .split(' ')
            .chain([" "])
            .collect();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let source: String = (0..10)
                .map(|_| parts[random.usize(..parts.len())])
                .collect();
            for command in read(&source).commands {
                assert!(source.get(command.range).is_some(), "{source}");
            }
        }
        assert!(read(&"\"$(".repeat(20_000)).is_past_limits);
    }
}
