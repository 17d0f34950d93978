//! Reads shell commands with a real parser. Nothing here runs one.

use std::cell::RefCell;
use std::ops::Range;
use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

/// Beyond this much work a text counts as not understood, so that no command can stall a call.
const MAX_PARSE_STEPS: usize = 5000;

#[derive(Debug, Default)]
pub struct Word {
    /// Quotes removed. Expansions stay as they were written.
    pub text: String,
    /// Its value is only known when the command runs.
    pub is_dynamic: bool,
    /// An unquoted expansion, which can become several words.
    pub is_split: bool,
}

#[derive(Debug)]
pub struct SimpleCommand {
    pub words: Vec<Word>,
    /// Where it is written, with its quotes and assignments.
    pub range: Range<usize>,
    /// It follows `&&`, so a failure may be that of an earlier command.
    pub is_conditional: bool,
    /// It is part of another command's argument.
    pub is_nested: bool,
}

#[derive(Debug)]
pub struct Variable {
    pub name: String,
    /// The whole expansion, as in `${NAME:-default}`.
    pub range: Range<usize>,
    /// The shell will split its value at spaces.
    pub is_split: bool,
    pub is_quoted: bool,
}

#[derive(Debug, Default)]
pub struct Script {
    pub commands: Vec<SimpleCommand>,
    pub variables: Vec<Variable>,
    pub assigned: Vec<String>,
    /// The files after `<`, `>` and their like.
    pub redirects: Vec<Word>,
    pub is_understood: bool,
    /// It has a here-document that the shell expands, and that may be another script.
    pub has_open_document: bool,
}

impl Script {
    pub fn parse(source: &str) -> Self {
        let Some(tree) = syntax_tree(source) else {
            return Self::default();
        };
        let mut script = Self {
            is_understood: !tree.root_node().has_error(),
            ..Self::default()
        };
        let mut cursor = tree.walk();
        let mut outer: Vec<Node> = Vec::new();
        let (mut open_commands, mut follows_and) = (0, false);
        loop {
            let node = cursor.node();
            let text = |node: Node| source[node.byte_range()].to_owned();
            match node.kind() {
                "&&" => follows_and = true,
                "file_redirect" => script.redirects.extend(redirected_file(node, source)),
                "heredoc_start" => {
                    script.has_open_document |= !text(node).contains(['\'', '"', '\\'])
                }
                "command" | "declaration_command" | "unset_command" | "test_command" => {
                    let is_conditional = std::mem::take(&mut follows_and);
                    let (words, is_nested) = (words_of(node, source), open_commands > 0);
                    script.commands.push(SimpleCommand {
                        words,
                        range: node.byte_range(),
                        is_conditional,
                        is_nested,
                    });
                }
                "variable_name" => match outer
                    .last()
                    .filter(|parent| parent.kind().ends_with("expansion"))
                {
                    Some(parent) => {
                        let holder = outer
                            .iter()
                            .rev()
                            .skip(1)
                            .find(|node| node.kind() != "concatenation");
                        let is_split = holder
                            .is_some_and(|node| matches!(node.kind(), "command" | "command_name"));
                        let is_quoted = holder.is_some_and(|node| node.kind() == "string");
                        script.variables.push(Variable {
                            name: text(node),
                            range: parent.byte_range(),
                            is_split,
                            is_quoted,
                        });
                    }
                    None => script.assigned.push(text(node)),
                },
                _ => {}
            }
            if cursor.goto_first_child() {
                open_commands += usize::from(node.kind() == "command");
                outer.push(node);
                continue;
            }
            while !cursor.goto_next_sibling() {
                let Some(parent) = outer.pop() else {
                    return script;
                };
                open_commands -= usize::from(parent.kind() == "command");
                cursor.goto_parent();
            }
        }
    }

    /// Variables that the script reads and must get from its environment.
    pub fn inherited(&self) -> impl Iterator<Item = &Variable> {
        let read_into = self
            .commands
            .iter()
            .filter(|command| command.program() == "read");
        let read_into = read_into
            .flat_map(|command| &command.words)
            .map(|word| &word.text);
        let own: std::collections::HashSet<_> = self.assigned.iter().chain(read_into).collect();
        let is_named = |name: &str| !name.starts_with(|first: char| first.is_ascii_digit());
        self.variables
            .iter()
            .filter(move |variable| is_named(&variable.name) && !own.contains(&variable.name))
    }
}

impl SimpleCommand {
    pub fn program(&self) -> &str {
        self.words.first().map_or("", |word| &word.text)
    }
}

pub fn joined(words: &[Word]) -> String {
    words
        .iter()
        .map(|word| word.text.as_str())
        .collect::<Vec<_>>()
        .join(" ")
}

fn syntax_tree(source: &str) -> Option<Tree> {
    thread_local!(static PARSER: RefCell<Parser> = RefCell::new(Parser::new()));
    PARSER.with_borrow_mut(|parser| parse_with(parser, source))
}

fn parse_with(parser: &mut Parser, source: &str) -> Option<Tree> {
    // This also forgets a parse that ran out of steps.
    parser
        .set_language(&tree_sitter_bash::LANGUAGE.into())
        .ok()?;
    let mut steps = 0;
    let mut budget = |_: &ParseState| {
        steps += 1;
        if steps > MAX_PARSE_STEPS {
            std::ops::ControlFlow::Break(())
        } else {
            std::ops::ControlFlow::Continue(())
        }
    };
    let options = ParseOptions::new().progress_callback(&mut budget);
    parser.parse_with_options(
        &mut |at, _| source.as_bytes().get(at..).unwrap_or_default(),
        None,
        Some(options),
    )
}

/// `None` where the redirect names a descriptor, as in `>&2`.
fn redirected_file(redirect: Node, source: &str) -> Option<Word> {
    let destination = redirect.child_by_field_name("destination")?;
    let operator = &source[redirect.start_byte()..destination.start_byte()];
    if operator.trim_end().ends_with('&') && destination.kind() == "number" {
        return None;
    }
    let mut word = Word::default();
    word.append(destination, source, false);
    Some(word)
}

fn words_of(command: Node, source: &str) -> Vec<Word> {
    let mut cursor = command.walk();
    let is_plain = command.kind() == "command";
    let mut parts: Vec<_> = command.children(&mut cursor).collect();
    parts.retain(|part| {
        !(part.kind().ends_with("redirect") || is_plain && part.kind() == "variable_assignment")
    });
    // The grammar files the words after `> file` under the redirect.
    let mut redirect = command.next_sibling().filter(|_| is_plain);
    while let Some(node) = redirect.filter(|node| node.kind() == "file_redirect") {
        parts.extend(
            node.children_by_field_name("destination", &mut cursor)
                .skip(1),
        );
        redirect = node.next_sibling();
    }
    let mut words: Vec<Word> = Vec::new();
    let mut end = usize::MAX;
    for part in parts {
        // A backslash at the end of a line joins what stands on either side.
        if source.get(end..part.start_byte()) != Some("\\\n") {
            words.push(Word::default());
        }
        words
            .last_mut()
            .expect("a word was pushed")
            .append(part, source, false);
        end = part.end_byte();
    }
    words
}

impl Word {
    fn append(&mut self, node: Node, source: &str, is_quoted: bool) {
        let written = &source[node.byte_range()];
        match node.kind() {
            "command_name" | "concatenation" | "string" => {
                let is_quoted = is_quoted || node.kind() == "string";
                let mut cursor = node.walk();
                for part in node
                    .children(&mut cursor)
                    .filter(|part| part.kind() != "\"")
                {
                    self.append(part, source, is_quoted);
                }
            }
            "string_content" => {
                self.text += &shlex::split(&format!("\"{written}\""))
                    .unwrap_or_default()
                    .concat()
            }
            "word" | "raw_string" if !written.contains('{') || node.kind() == "raw_string" => {
                self.text += &shlex::split(written)
                    .map_or_else(|| written.to_owned(), |pieces| pieces.concat());
            }
            kind => {
                let is_expansion = kind.ends_with("expansion") || kind.ends_with("substitution");
                let is_home = written == "$HOME" || written == "${HOME}";
                self.is_dynamic |=
                    is_expansion && !is_home || matches!(kind, "word" | "ansi_c_string");
                self.is_split |= is_expansion && !is_home && !is_quoted;
                // A nested command is listed by itself, and copying it at each level would be quadratic.
                self.text += if kind.ends_with("substitution") {
                    "$(…)"
                } else {
                    written
                };
            }
        }
    }
}
