//! A name for a hook that its owner knows, and that is safe to log.
//!
//! Any argument may be a secret. So a name is made only of words that are known to be none: what
//! Claude Code itself shows, a script's or program's name, and a well-known tool's subcommand.

use super::Hook;
use crate::json::Fields;
use crate::sys::shell::Script;
use serde_json::Value;

const SCRIPT_ENDINGS: &[&str] = &[
    "sh", "bash", "zsh", "py", "js", "mjs", "cjs", "ts", "mts", "rb", "pl", "php", "ps1", "lua",
    "go",
];
/// Programs that say little about what a command is for.
const PLUMBING: &[&str] = &[
    "basename", "cat", "cut", "date", "dirname", "echo", "grep", "head", "jq", "mkdir", "printf",
    "sed", "tail", "tr", "wc",
];
/// Words of the shell that say nothing about it.
const CONTROL: &[&str] = &[
    ".", "case", "cd", "command", "exit", "export", "false", "for", "if", "read", "set", "source",
    "test", "true", "type", "which", "while",
];
/// Words after which comes a subcommand, a task or another program.
const TAKES_A_NAME: &[&str] = &[
    "-m", "bun", "bundle", "bunx", "cargo", "composer", "deno", "dlx", "docker", "dotnet", "exec",
    "gh", "git", "go", "just", "make", "mise", "mix", "npm", "npx", "pnpm", "poetry", "ruff",
    "run", "task", "uv", "uvx", "xargs", "yarn",
];
const INTERPRETERS: &[&str] = &[
    "bash", "node", "perl", "python", "python3", "ruby", "sh", "zsh",
];
/// Flags that take no value, so that the word after one is no secret.
const SWITCHES: &[&str] = &[
    "--no-install",
    "--quiet",
    "--silent",
    "--yes",
    "-I{}",
    "-q",
    "-r",
    "-s",
    "-y",
];
const LABEL_CHARS: usize = 48;
/// Keys and tokens are longer than this, or have more digits.
const WORD_CHARS: usize = 20;
const WORD_DIGITS: usize = 1;

impl Hook {
    /// The label, and the plugin that brings the hook.
    pub fn title(&self) -> String {
        let Some(plugin) = &self.plugin else {
            return self.label.clone();
        };
        let name = plugin.id.split('@').next().unwrap_or_default();
        format!("{} (plugin {})", self.label, shortened(name))
    }
}

pub fn has_script_ending(word: &str) -> bool {
    word.rsplit_once('.')
        .is_some_and(|(stem, ending)| !stem.is_empty() && SCRIPT_ENDINGS.contains(&ending))
}

/// The hook's `statusMessage`, else its script, else the start of its command, else its type.
pub fn label(handler: &Value) -> String {
    let line = handler.text("command");
    let name = status_name(handler.text("statusMessage")).or_else(|| {
        if line.is_empty() {
            return plain_name(handler.text("type"));
        }
        let args: Vec<_> = handler.texts("args").map(str::to_owned).collect();
        command_name(line, &args)
    });
    name.map_or_else(|| "inline".into(), |name| shortened(&name))
}

fn shortened(name: &str) -> String {
    name.chars().take(LABEL_CHARS).collect()
}

/// The message, up to its first word that is not prose.
fn status_name(message: &str) -> Option<String> {
    let mut words = Vec::new();
    for word in message.split_whitespace().take(LABEL_CHARS) {
        let bare = word.trim_matches(|letter: char| !letter.is_alphanumeric() && letter != '$');
        if bare.is_empty() {
            continue;
        }
        if !is_ordinary_word(&bare.replace(['\'', '/'], "")) {
            break;
        }
        words.push(bare);
    }
    if words.is_empty() {
        return None;
    }
    Some(words.join(" "))
}

fn is_ordinary_word(word: &str) -> bool {
    word.starts_with(char::is_alphanumeric)
        && word.chars().all(is_name_letter)
        && word.chars().count() <= WORD_CHARS
        && word.chars().filter(char::is_ascii_digit).count() <= WORD_DIGITS
}

fn is_name_letter(letter: char) -> bool {
    letter.is_alphanumeric() || "._-".contains(letter)
}

fn command_name(line: &str, args: &[String]) -> Option<String> {
    let mut words = shlex::split(line).unwrap_or_default();
    words.extend_from_slice(args);
    // Most hooks are named here, which spares them the shell's parser.
    if let Some(name) = script_name(&words) {
        return Some(name);
    }
    if !args.is_empty() {
        return program_name(&words);
    }
    let mut commands = commands_in(line);
    if let Some([shell, flag, inner, ..]) = commands.first().map(Vec::as_slice)
        && shell.ends_with("sh")
        && ["-c", "-lc"].contains(&flag.as_str())
    {
        commands = commands_in(inner);
    }
    let script = commands.iter().find_map(|words| script_name(words));
    script.or_else(|| most_telling(&commands))
}

/// The words of each command, with those that only make another's argument last.
fn commands_in(line: &str) -> Vec<Vec<String>> {
    let script = Script::parse(line);
    let mut commands: Vec<_> = script.commands.iter().collect();
    commands.sort_by_key(|command| (command.is_nested, command.range.start));
    let mut all = Vec::new();
    for command in commands {
        all.push(command.words.iter().map(|it| it.text.clone()).collect());
    }
    all
}

fn most_telling(commands: &[Vec<String>]) -> Option<String> {
    let names = commands.iter().filter_map(|words| program_name(words));
    names.min_by_key(|name| {
        let name = name.as_str();
        (CONTROL.contains(&name), PLUMBING.contains(&name))
    })
}

fn script_name(words: &[String]) -> Option<String> {
    let mut previous = "";
    for (index, word) in words.iter().enumerate() {
        // The value of an option, as in `--token abc.js`, is a script only if it is a path.
        let is_option_value = previous.starts_with("--") && !word.contains('/');
        if !is_option_value && let Some(name) = as_script(word) {
            return launched_script(word, words.get(index + 1)).or(Some(name));
        }
        previous = word;
    }
    None
}

/// In `hooks/run.sh hooks/guard.py`, the first script only starts the second.
fn launched_script(launcher: &str, next: Option<&String>) -> Option<String> {
    let (top_folder, _) = launcher.trim_start_matches("./").split_once('/')?;
    let next = next?.trim_start_matches("./");
    if !next.strip_prefix(top_folder)?.starts_with('/') {
        return None;
    }
    as_script(next)
}

fn as_script(word: &str) -> Option<String> {
    let name = plain_name(word).filter(|name| has_script_ending(name))?;
    // An entry point is known by its folder.
    if ["main.", "index."].iter().any(|it| name.starts_with(it))
        && let Some(folder) = word.rsplit('/').nth(1)
        && is_ordinary_word(folder)
    {
        return Some(format!("{folder}/{name}"));
    }
    Some(name)
}

/// The program, and its subcommands if it is known to take any.
fn program_name(words: &[String]) -> Option<String> {
    let (program, args) = words.split_first()?;
    let mut names = vec![plain_name(program)?];
    let mut previous = names[0].as_str();
    if INTERPRETERS.contains(&previous) {
        match args.first().map(String::as_str) {
            Some("-m") => previous = "exec",
            Some(flag @ ("-c" | "-e")) => return Some(format!("{previous} {flag}")),
            Some(path) if path.contains('/') => return plain_name(path).or(names.pop()),
            _ => {}
        }
    }
    // The project's own `./run` is no known tool, so its arguments could be anything.
    if program.contains('/') {
        return names.pop();
    }
    let mut subcommands = Vec::new();
    for word in args.iter().filter(|it| !SWITCHES.contains(&it.as_str())) {
        let is_name = word == "-m" || is_ordinary_word(word);
        if !TAKES_A_NAME.contains(&previous) || !is_name {
            break;
        }
        // Only Python's `-m` is followed by a name.
        if word == "-m" && !names[0].starts_with("python") {
            break;
        }
        subcommands.push(word.clone());
        previous = word;
    }
    names.extend(subcommands);
    Some(names.join(" "))
}

/// The last part of a path, unless the word could be an assignment, a URL or a piece of code.
fn plain_name(word: &str) -> Option<String> {
    let path = without_leading_expansion(word.trim_end_matches(';'));
    let name = path.rsplit('/').next()?;
    if name.is_empty() || !name.chars().all(is_name_letter) || path.contains(['=', ':', '@']) {
        return None;
    }
    Some(name.to_owned())
}

/// `${DIR:-.}/a.sh` is a path, although it has a colon.
fn without_leading_expansion(word: &str) -> &str {
    match word.rfind("}/") {
        Some(end) if word.starts_with("${") => &word[end + 1..],
        _ => word,
    }
}

#[cfg(test)]
mod tests {
    use super::label;
    use serde_json::json;

    #[test]
    fn a_command_goes_by_its_script_or_its_start() {
        let cases = [
            (r#"node "${CLAUDE_PROJECT_DIR:-.}/a/guard.js""#, "guard.js"),
            (r#""${CLAUDE_PROJECT_DIR:-$(pwd)}"/hooks/guard"#, "guard"),
            (r#"bash "${R}/h/python.sh" "${R}/h/scan.py""#, "scan.py"),
            ("go run cmd/audit/main.go stop", "audit/main.go"),
            ("hooks/lint.sh src/main.py", "lint.sh"),
            ("if [ -f Cargo.toml ]; then cargo fmt; fi", "cargo fmt"),
            ("[ -n \"$CI\" ] || npm run -s lint -- --fix", "npm run lint"),
            ("jq -r .path | xargs npx prettier", "xargs npx prettier"),
            ("cd web && python3 -m pytest -q", "python3 -m pytest"),
            ("bash -c 'cd a; make check'", "make check"),
            ("node -e 'process.exit(2)'", "node -e"),
            ("if grep -q rm; then exit 2; fi", "grep"),
        ];
        for (command, name) in cases {
            assert_eq!(label(&json!({ "command": command })), name, "{command}");
        }
    }

    #[test]
    fn no_argument_or_value_gets_in() {
        let commands = [
            "notify hunter",
            "./run hunter",
            "npx --token hunter x",
            "git -m hunter",
            "make KEY=hunter",
            "npx notify hunter",
            "K=$(echo hunter) true",
            "echo ${KEY:-hunter}",
            "curl https://h.invalid/${A}/hunter.js",
            "echo 'unclosed hunter",
            "cat <<E\nhunter\nE",
        ];
        for command in commands {
            let name = label(&json!({ "command": command }));
            assert!(!name.contains("hunter"), "{command} gives {name}");
        }
    }

    #[test]
    fn a_status_message_counts_as_far_as_it_is_prose() {
        let cases = [
            ("🔒 Checking the command...", "Checking the command"),
            ("Posting with key=abc now", "Posting with"),
            ("Posting to https://h.invalid/abc", "Posting to"),
            ("Using $TOKEN", "Using"),
            ("Using sk-73519246", "Using"),
            ("${TOKEN}", "a.sh"),
        ];
        for (message, name) in cases {
            let handler = json!({ "command": "./a.sh", "statusMessage": message });
            assert_eq!(label(&handler), name);
        }
    }
}
