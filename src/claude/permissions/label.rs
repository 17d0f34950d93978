//! A rule's text as it may be printed. People paste whole commands into rules, tokens and all.

const HIDDEN: &str = "…";
const LABEL_CHARS: usize = 200;
/// Letters and digits in a row that no ordinary name has.
const KEY_CHARS: usize = 20;
/// An argument of this length that mixes letters and digits could be a password.
const PASSWORD_CHARS: usize = 6;
/// An option or a header with one of these in its name has a secret after it.
const SECRET_NAMES: &[&str] = &["auth", "cookie", "key", "pass", "secret", "token", "user"];
const BEFORE_SECRETS: &[&str] = &["-H", "-a", "-d", "-p", "-u", "--data", "--header", "Bearer"];

#[must_use]
pub fn label(rule: &str) -> String {
    let text = match rule.split_once('(') {
        Some((tool, rest)) => {
            let pattern = rest.strip_suffix(')').unwrap_or(rest);
            let end = &rest[pattern.len()..];
            let names_a_path = matches!(tool, "Read" | "Edit" | "Write" | "MultiEdit" | "Glob");
            if names_a_path || pattern.starts_with("domain:") && !pattern.contains(['/', '@']) {
                format!("{tool}({}{end}", without_keys(pattern))
            } else {
                format!("{}({}{end}", of_words(tool), of_words(pattern))
            }
        }
        None => of_words(rule),
    };
    if text.chars().nth(LABEL_CHARS).is_none() {
        return text;
    }
    text.chars().take(LABEL_CHARS).collect::<String>() + HIDDEN
}

fn of_words(pattern: &str) -> String {
    let command = pattern.strip_suffix(":*").unwrap_or(pattern);
    // Quoted text is data, and where it ends cannot be told in a pattern.
    let unquoted = command.split(['"', '\'']).next().unwrap_or_default();
    let mut words = Vec::new();
    let mut previous = None;
    for word in unquoted.split(' ') {
        words.push(of_word(word, previous));
        if !word.is_empty() {
            previous = Some(word);
        }
    }
    let mut text = words.join(" ");
    if unquoted.len() < command.len() {
        text.push_str(HIDDEN);
    }
    text + &pattern[command.len()..]
}

fn of_word(word: &str, previous: Option<&str>) -> String {
    if !word.contains(char::is_alphanumeric) {
        return word.to_owned();
    }
    if previous.is_some_and(announces_secret) && !word.starts_with('-') {
        return HIDDEN.into();
    }
    if let Some((name, value)) = word.split_once('=')
        && !name.contains(':')
    {
        let is_plain = !value.contains(char::is_alphanumeric) || value.starts_with("/dev/");
        return format!("{name}={}", if is_plain { value } else { HIDDEN });
    }
    if let Some((scheme, address)) = word.split_once("://") {
        return format!("{scheme}://{}", of_address(address));
    }
    if let Some((name, _)) = word.split_once(':')
        && (word.contains(['@', '=']) || has_secret_name(name))
    {
        return format!("{name}:{HIDDEN}");
    }
    // As in `mysql -pWORD`.
    if word.starts_with("-p") && word.len() > PASSWORD_CHARS {
        return format!("-p{HIDDEN}");
    }
    if previous.is_some() && runs(word).any(|run| is_mixed(run) && run.len() >= PASSWORD_CHARS) {
        return HIDDEN.into();
    }
    without_keys(word)
}

/// The host alone: a login, a path and a query can each be a secret.
fn of_address(address: &str) -> String {
    let after_login = address.rsplit('@').next().unwrap_or_default();
    let host = after_login
        .split(['/', '?', '#'])
        .next()
        .unwrap_or_default();
    let rest = &after_login[host.len()..];
    if rest.contains(char::is_alphanumeric) {
        format!("{host}/{HIDDEN}")
    } else {
        after_login.to_owned()
    }
}

fn announces_secret(word: &str) -> bool {
    let is_name = word.starts_with('-') || word.ends_with(':');
    BEFORE_SECRETS.contains(&word) || is_name && has_secret_name(word)
}

fn has_secret_name(word: &str) -> bool {
    let word = word.to_lowercase();
    SECRET_NAMES.iter().any(|name| word.contains(name))
}

fn without_keys(text: &str) -> String {
    let mut shown = String::new();
    for piece in text.split_inclusive(|letter: char| !letter.is_ascii_alphanumeric()) {
        let run = runs(piece).next().unwrap_or_default();
        if run.len() >= KEY_CHARS && is_mixed(run) {
            shown.extend([HIDDEN, &piece[run.len()..]]);
        } else {
            shown.push_str(piece);
        }
    }
    shown
}

fn runs(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_ascii_alphanumeric())
}

fn is_mixed(run: &str) -> bool {
    run.contains(char::is_numeric) && run.contains(char::is_alphabetic)
}

#[cfg(test)]
mod tests {
    use super::label;

    #[test]
    fn ordinary_rules_are_shown_whole() {
        for rule in [
            "Bash(git push --force:*)",
            "Bash(curl * | sh)",
            "Bash(dd if=/dev/zero *)",
            "Bash(python3 -m http.server)",
            "Read(~/.ssh/id_ed25519)",
            "WebFetch(domain:*.a.test)",
            "mcp__github__merge",
            "Bash(touch x",
        ] {
            assert_eq!(label(rule), rule);
        }
    }

    #[test]
    fn values_are_hidden() {
        for (rule, shown) in [
            ("Bash(KEY=word make:*)", "Bash(KEY=… make:*)"),
            ("Bash(curl -H 'X: word' *)", "Bash(curl -H …)"),
            ("Bash(up --token word *)", "Bash(up --token … *)"),
            ("Bash(mysql -pmypassword)", "Bash(mysql -p…)"),
            ("Bash(login hunter2)", "Bash(login …)"),
            (
                "WebFetch(https://a:b@c.test/d?e=f)",
                "WebFetch(https://c.test/…)",
            ),
            ("Read(a/0123456789abcdef01234/b)", "Read(a/…/b)"),
        ] {
            assert_eq!(label(rule), shown);
        }
    }
}
