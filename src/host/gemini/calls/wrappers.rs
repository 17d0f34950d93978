//! Gemini CLI takes `bash -c`, `cmd /c` or `pwsh -Command` off a command, and runs the rest itself.

/// Gemini CLI takes off no more wrappers than this.
const MAX_WRAPPERS: usize = 5;

/// The command that will run, where a shell would have run something else.
pub fn unwrapped(command: &str) -> Option<&str> {
    let mut inner = without_wrapper(command)?;
    for _ in 1..MAX_WRAPPERS {
        inner = without_wrapper(inner).unwrap_or(inner);
    }
    Some(inner)
}

fn without_wrapper(command: &str) -> Option<&str> {
    let (program, mut rest) = command.trim().split_once(char::is_whitespace)?;
    let program = program
        .trim_matches(['"', '\''])
        .rsplit(['/', '\\'])
        .next()?;
    let is_posix = match program.to_lowercase().trim_end_matches(".exe") {
        "sh" | "bash" | "zsh" => true,
        "cmd" | "powershell" | "pwsh" => false,
        _ => return None,
    };
    loop {
        let (flag, after) = rest.trim_start().split_once(char::is_whitespace)?;
        rest = after.trim_start();
        if ["-c", "/c", "-command"].contains(&flag.to_lowercase().as_str()) {
            break;
        }
        if is_posix || !flag.starts_with(['-', '/']) {
            return None;
        }
    }
    for quote in ['"', '\''] {
        if let Some(quoted) = rest.strip_prefix(quote) {
            // A POSIX shell runs a quoted command just as Gemini CLI does.
            return if is_posix {
                None
            } else {
                quoted.strip_suffix(quote)
            };
        }
    }
    Some(rest)
}
