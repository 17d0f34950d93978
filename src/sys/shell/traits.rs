//! What a script's syntax tree says about the shell that it needs, and about what it prints.

use super::parser::syntax_tree;
use std::ops::Range;
use tree_sitter::Node;

/// The first construct that Bash has and a POSIX shell lacks, and where it starts.
pub fn first_bashism(source: &str) -> Option<(usize, &'static str)> {
    let tree = syntax_tree(source)?;
    if tree.root_node().has_error() {
        return None;
    }
    let mut pending = vec![tree.root_node()];
    while let Some(node) = pending.pop() {
        let children: Vec<_> = node.children(&mut node.walk()).collect();
        for child in &children {
            if let Some(name) = bashism(*child, node, source) {
                return Some((child.start_byte(), name));
            }
        }
        pending.extend(children.into_iter().rev());
    }
    None
}

fn bashism(node: Node, parent: Node, source: &str) -> Option<&'static str> {
    let is_in_expansion = parent.kind() == "expansion";
    Some(match node.kind() {
        "[[" => "[[ … ]]",
        "<<<" => "<<<",
        "|&" => "|&",
        "&>" | "&>>" => "&>",
        "function" => "function",
        "declare" => "declare",
        "array" => "name=(…)",
        "process_substitution" => "<(…)",
        "/" | "//" if is_in_expansion => "${name/…}",
        ":" if is_in_expansion => "${name:start}",
        "^^" | ",," if is_in_expansion => "${name,,}",
        "command_name" if &source[node.byte_range()] == "source" => "source",
        "binary_expression" if parent.kind() == "test_command" && compares_twice(node) => {
            "[ … == … ]"
        }
        _ => return None,
    })
}

fn compares_twice(expression: Node) -> bool {
    let operator = expression.child_by_field_name("operator");
    operator.is_some_and(|it| it.kind() == "==")
}

/// The commands whose output is the script's own: not piped on, captured or redirected.
/// `None` if the script cannot be read.
pub fn commands_on_stdout(source: &str) -> Option<Vec<Range<usize>>> {
    let tree = syntax_tree(source)?;
    if tree.root_node().has_error() {
        return None;
    }
    let mut found = Vec::new();
    let mut pending = vec![(tree.root_node(), false)];
    while let Some((node, is_redirected)) = pending.pop() {
        let mut children: Vec<_> = node.named_children(&mut node.walk()).collect();
        let is_redirected = is_redirected || children.iter().any(|it| takes_stdout(*it, source));
        match node.kind() {
            "command_substitution" => {}
            "pipeline" => pending.extend(children.pop().map(|last| (last, is_redirected))),
            // The grammar hangs a redirection on a whole list, but it is the last command's.
            "list" => {
                pending.extend(children.pop().map(|last| (last, is_redirected)));
                pending.extend(children.into_iter().map(|child| (child, false)));
            }
            "redirected_statement" => {
                pending.extend(children.into_iter().map(|child| (child, is_redirected)));
            }
            _ if is_redirected => {}
            "command" => found.push(node.byte_range()),
            _ => pending.extend(children.into_iter().map(|child| (child, false))),
        }
    }
    Some(found)
}

fn takes_stdout(node: Node, source: &str) -> bool {
    let written = &source[node.byte_range()];
    node.kind() == "file_redirect"
        && written.trim_start_matches('1').starts_with('>')
        && !["&1", "/dev/stdout", "/dev/fd/"]
            .iter()
            .any(|same| written.contains(same))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bash_syntax_counts_only_outside_quotes() {
        for source in [
            "if [[ $a = b ]]; then exit 2; fi",
            "x=\"$(jq . <<< \"$in\")\"",
            "[ \"$a\" == b ]",
            "source ./env",
            "make &> log",
            "echo \"${a//b/c}\"",
            "echo ${a:0:3}",
            "a=(b c)",
            "diff <(a) b",
        ] {
            assert!(first_bashism(source).is_some(), "{source}");
        }
        for source in [
            "bash -c '[[ a == b ]]'",
            "grep '[[:space:]]' \"${a:-b/c}\" ${d%/*} ${e##*/}",
            "[ a = b ] && echo $((1 == 1)) source",
        ] {
            assert_eq!(first_bashism(source), None, "{source}");
        }
    }

    #[test]
    fn only_output_that_goes_nowhere_else_is_the_scripts() {
        for (source, expected) in [
            ("a && b > log", vec!["a"]),
            ("a | b 2>/dev/null", vec!["b"]),
            ("x=$(a); b >&2; { c; d; } >> log", vec![]),
            ("if a; then b >/dev/stdout; fi", vec!["b", "a"]),
        ] {
            let found = commands_on_stdout(source).unwrap().into_iter();
            let found: Vec<_> = found.map(|range| &source[range]).collect();
            assert_eq!(found, expected, "{source}");
        }
    }
}
