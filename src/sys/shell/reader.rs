//! Walks the syntax tree of shell text, once.
//!
//! A chain of `&&` is a tree as deep as the chain is long. So the walk does not recurse, and never
//! asks a node for its parent or sibling, which the library finds by descending from the root.

use super::parser::syntax_tree;
use super::rough;
use super::script::{Action, Assignment, Script, SimpleCommand, Step, Variable};
use super::word::{Word, is_expansion};
use std::collections::HashSet;
use tree_sitter::Node;

/// Of commands and expansions inside each other. Each level reads the text of those below it again.
const MAX_NESTING: usize = 64;

pub fn read(source: &str) -> Script {
    let past_limits = Script {
        is_past_limits: true,
        ..Script::default()
    };
    let Some(tree) = syntax_tree(source) else {
        return past_limits;
    };
    let mut reader = Reader {
        source,
        script: Script {
            is_understood: !tree.root_node().has_error(),
            ..Script::default()
        },
        ancestors: Vec::new(),
        scope: Scope::default(),
        outer_scopes: Vec::new(),
        is_document_open: false,
    };
    let mut cursor = tree.walk();
    while reader.outer_scopes.len() <= MAX_NESTING {
        reader.enter(cursor.node());
        if cursor.goto_first_child() {
            continue;
        }
        reader.leave();
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return reader.script;
            }
            reader.leave();
        }
    }
    past_limits
}

/// What holds inside one command or expansion.
#[derive(Clone, Copy, Default)]
struct Scope {
    is_nested: bool,
    is_in_argument: bool,
    operator: Option<Operator>,
    last_command: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Operator {
    And,
    Pipe,
}

struct Reader<'a> {
    source: &'a str,
    script: Script,
    ancestors: Vec<Node<'a>>,
    scope: Scope,
    outer_scopes: Vec<Scope>,
    /// The shell expands the text of the latest here-document.
    is_document_open: bool,
}

impl<'a> Reader<'a> {
    fn enter(&mut self, node: Node<'a>) {
        let kind = node.kind();
        let written = &self.source[node.byte_range()];
        match kind {
            "&&" => self.scope.operator = Some(Operator::And),
            "|" | "|&" => self.scope.operator = Some(Operator::Pipe),
            "comment" => self.script.prose.push(node.byte_range()),
            "heredoc_body" => self.add_document(node),
            "subshell" | "compound_statement" | "case_statement" => self.script.has_group = true,
            "redirected_statement" if node.child_by_field_name("body").is_none() => {
                self.script.has_group = true;
            }
            "heredoc_start" => {
                self.is_document_open = !written.contains(['\'', '"', '\\']);
                self.script.has_open_document |= self.is_document_open;
            }
            _ if hides_command(kind, written) => self.script.is_understood = false,
            "heredoc_redirect" => self.add_late_words(&children_named(node, "argument")),
            "file_redirect" => self.add_redirect(node),
            "variable_assignment" => self.add_assignment(node),
            "variable_name" => self.add_variable(written),
            _ if is_command(kind) => self.add_command(node),
            _ => {}
        }
        self.script.has_block |=
            matches!(kind, "do_group" | "if_statement" | "command_substitution");
        if opens_scope(kind) {
            self.outer_scopes.push(self.scope);
            self.scope.is_nested |= kind == "command";
            self.scope.is_in_argument |= is_expansion(kind) && is_argument(holder(&self.ancestors));
            self.scope.operator = None;
        }
        self.ancestors.push(node);
    }

    fn leave(&mut self) {
        if self
            .ancestors
            .pop()
            .is_some_and(|node| opens_scope(node.kind()))
        {
            self.scope = self.outer_scopes.pop().unwrap_or_default();
        }
    }

    fn is_in_command(&self) -> bool {
        self.ancestors
            .last()
            .is_some_and(|parent| parent.kind() == "command")
    }

    fn add_step(&mut self, action: Action) {
        self.script.steps.push(Step {
            action,
            is_in_argument: self.scope.is_in_argument,
        });
    }

    fn add_command(&mut self, node: Node) {
        let mut parts = Vec::new();
        for part in node.children(&mut node.walk()) {
            match part.kind() {
                "file_redirect" => parts.extend(children_named(part, "destination").iter().skip(1)),
                "herestring_redirect" => {}
                "variable_assignment" if node.kind() == "command" => {}
                _ => parts.push(part),
            }
        }
        let index = self.script.commands.len();
        let operator = self.scope.operator.take();
        self.script.commands.push(SimpleCommand {
            words: words_of(&parts, self.source),
            range: node.byte_range(),
            is_conditional: operator == Some(Operator::And),
            is_piped: operator == Some(Operator::Pipe),
            is_nested: self.scope.is_nested,
        });
        self.scope.last_command = Some(index);
        self.add_step(Action::Run(index));
    }

    /// The grammar files the words after `> file` under the redirection, though they are the command's.
    fn add_late_words(&mut self, parts: &[Node]) {
        if let Some(index) = self.scope.last_command {
            self.script.commands[index]
                .words
                .extend(words_of(parts, self.source));
        }
    }

    fn add_redirect(&mut self, node: Node) {
        let destinations = children_named(node, "destination");
        let Some((file, late_words)) = destinations.split_first() else {
            return;
        };
        if !self.is_in_command() {
            self.add_late_words(late_words);
        }
        let operator = self.source[node.start_byte()..file.start_byte()].trim_end();
        let names_descriptor = operator.ends_with('&') && file.kind() == "number";
        if names_descriptor {
            return;
        }
        let index = self.script.redirects.len();
        self.script.redirects.push(Word::of(*file, self.source));
        if operator.contains('>') {
            self.add_step(Action::Write(index));
        } else {
            self.add_step(Action::Read(index));
        }
    }

    /// The grammar misses a `$( )` that follows the indentation of a line.
    fn add_document(&mut self, node: Node) {
        self.script.prose.push(node.byte_range());
        if !self.is_document_open {
            return;
        }
        let parsed_ends: HashSet<_> = node
            .children(&mut node.walk())
            .filter(|part| is_expansion(part.kind()))
            .map(|part| part.end_byte())
            .collect();
        let mut missed = rough::substitutions(self.source, node.byte_range());
        missed.retain(|range| !parsed_ends.contains(&range.end));
        self.script.unread.extend(missed);
    }

    fn add_assignment(&mut self, node: Node) {
        let Some(name) = node.child_by_field_name("name") else {
            return;
        };
        // `A=1 make` sets `A` for that command alone.
        if self.is_in_command() {
            return;
        }
        let value = node.child_by_field_name("value");
        self.add_step(Action::Assign(Assignment {
            name: self.source[name.byte_range()].to_owned(),
            value: value
                .map(|value| Word::of(value, self.source))
                .unwrap_or_default(),
            appends: self.source[name.end_byte()..].starts_with('+'),
        }));
    }

    fn add_variable(&mut self, name: &str) {
        match self.ancestors.split_last() {
            Some((parent, outer)) if parent.kind().ends_with("expansion") => {
                let holder = holder(outer);
                self.script.variables.push(Variable {
                    name: name.to_owned(),
                    range: parent.byte_range(),
                    is_split: is_argument(holder),
                    is_quoted: holder.is_some_and(|node| node.kind() == "string"),
                });
            }
            _ => self.script.assigned.push(name.to_owned()),
        }
    }
}

/// The grammar takes some commands for text: a line that starts with a backslash, backticks inside
/// backticks, and a substitution inside `${ }`.
fn hides_command(kind: &str, written: &str) -> bool {
    match kind {
        "command_substitution" => written.starts_with('`') && written.contains("\\`"),
        "word" | "regex" => {
            let has_backtick = written.matches('`').count() > written.matches("\\`").count();
            has_backtick || written.starts_with('\n') || written.contains("$(")
        }
        _ => false,
    }
}

fn is_command(kind: &str) -> bool {
    matches!(
        kind,
        "command" | "declaration_command" | "unset_command" | "test_command"
    )
}

fn opens_scope(kind: &str) -> bool {
    is_command(kind) || is_expansion(kind) || kind == "variable_assignment"
}

/// The node that a word, or a piece of one, belongs to.
fn holder<'a>(ancestors: &[Node<'a>]) -> Option<Node<'a>> {
    ancestors
        .iter()
        .rfind(|node| node.kind() != "concatenation")
        .copied()
}

fn is_argument(holder: Option<Node>) -> bool {
    holder.is_some_and(|node| matches!(node.kind(), "command" | "command_name"))
}

fn children_named<'a>(node: Node<'a>, field: &str) -> Vec<Node<'a>> {
    node.children_by_field_name(field, &mut node.walk())
        .collect()
}

fn words_of(parts: &[Node], source: &str) -> Vec<Word> {
    let mut words: Vec<Word> = Vec::new();
    let mut previous_end = 0;
    for part in parts {
        // A backslash at the end of a line joins what stands on either side.
        let is_continued = source.get(previous_end..part.start_byte()) == Some("\\\n");
        match words.last_mut() {
            Some(word) if is_continued => word.append(*part, source),
            _ => words.push(Word::of(*part, source)),
        }
        previous_end = part.end_byte();
    }
    words
}
