//! Most hooks only name a script. Starting it directly spares each call a shell, as `make` does.

use crate::tables::CLAUDE;
use std::process::Command;

/// Programs that no shell has built in. Any other needs a `/` in its name.
const INTERPRETERS: [&str; 4] = ["bash", "node", "python3", "sh"];

/// What the shell would start, if its line is only plain words and the command's own variables.
pub fn without_shell(shell: &Command) -> Option<Command> {
    let arguments: Vec<_> = shell.get_args().collect();
    let [flag, line] = arguments[..] else {
        return None;
    };
    if shell.get_program() != CLAUDE.shell || flag != "-c" {
        return None;
    }
    let mut words = Vec::new();
    for written in line.to_str()?.split(' ').filter(|word| !word.is_empty()) {
        words.push(expanded(written, shell)?);
    }
    let (program, operands) = words.split_first()?;
    if !program.contains('/') && !INTERPRETERS.contains(&program.as_str()) {
        return None;
    }

    let mut command = Command::new(program);
    command.args(operands);
    for (name, value) in shell.get_envs() {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    if let Some(folder) = shell.get_current_dir() {
        command.current_dir(folder).env("PWD", folder);
    }
    Some(command)
}

fn expanded(written: &str, shell: &Command) -> Option<String> {
    let parts: Vec<_> = written.split('"').collect();
    // An open quote holds a space, or is a mistake.
    if parts.len() % 2 == 0 {
        return None;
    }
    let mut word = String::new();
    for (index, part) in parts.iter().enumerate() {
        let mut pieces = part.split('$');
        word.push_str(pieces.next().filter(|text| is_plain(text))?);
        for piece in pieces {
            let (name, rest) = split_name(piece)?;
            let (_, value) = shell.get_envs().find(|(known, _)| *known == name)?;
            let value = value?.to_str()?;
            // Outside quotes the shell splits a value, expands its wildcards and drops an empty one.
            let is_quoted = index % 2 == 1;
            if !is_plain(rest) || !(is_quoted || (is_plain(value) && !value.is_empty())) {
                return None;
            }
            word.extend([value, rest]);
        }
    }
    Some(word)
}

/// The name of a variable and what follows it, from the text after a `$`.
fn split_name(text: &str) -> Option<(&str, &str)> {
    if let Some(braced) = text.strip_prefix('{') {
        return braced.split_once('}');
    }
    let end = text.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
    Some(text.split_at(end.unwrap_or(text.len())))
}

fn is_plain(text: &str) -> bool {
    text.chars()
        .all(|letter| letter.is_ascii_alphanumeric() || "_-./".contains(letter))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shell(line: &str) -> Command {
        let mut shell = Command::new(CLAUDE.shell);
        shell.args(["-c", line]);
        shell.envs([("PLAIN", "/a/b"), ("ODD", "/a b/*"), ("EMPTY", "")]);
        shell
    }

    #[test]
    fn the_program_gets_the_words_that_the_shell_would_give_it() -> std::io::Result<()> {
        for words in [
            r#""$ODD"/x.sh  --flag"#,
            r#""${ODD}/x" $PLAIN/y ${PLAIN}z"#,
            r#""" "$EMPTY" a"b"$PLAIN"$ODD$ODD""#,
        ] {
            let mut shell = shell(&format!(r#"/usr/bin/printf "$F" {words}"#));
            shell.env("F", "[%s]");
            let mut direct = without_shell(&shell).expect("the line is plain");
            assert_eq!(direct.output()?.stdout, shell.output()?.stdout, "{words}");
        }
        Ok(())
    }

    #[test]
    fn anything_else_is_left_to_the_shell() {
        for line in [
            "",
            "exit 2",
            "./a; ./b",
            "./a\n./b",
            "./a > log",
            "A=b/c ./a",
            "~/a",
            "./*.sh",
            "./a 'b'",
            r#"./a "b c""#,
            "$ODD/a",
            "./a $EMPTY",
            "./a $HOME",
            "./a ${PLAIN:-b}",
            "./a $(b)",
            "./a $",
        ] {
            assert!(without_shell(&shell(line)).is_none(), "{line}");
        }
    }
}
