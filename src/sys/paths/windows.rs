//! The many ways in which Windows spells one path. These work on text, so every system tests them.

const SEPARATORS: [char; 2] = ['\\', '/'];
/// Names under which a computer reaches its own drives, as in `\\localhost\c$`.
const OWN_HOSTS: [&str; 2] = ["localhost", "127.0.0.1"];

/// The letter and the rest of `C:\x` or `C:x`.
pub fn split_drive(path: &str) -> Option<(char, &str)> {
    let letter = path.chars().next().filter(char::is_ascii_alphabetic)?;
    Some((letter, path[1..].strip_prefix(':')?))
}

/// With backslashes, and `C:\x` for `\\?\C:\x`, `\\.\C:\x` and `\\localhost\C$\x`.
pub fn without_prefix(path: &str) -> String {
    let mut path = path.replace('/', r"\");
    let prefixes = [r"\\?\", r"\\.\", r"\??\"];
    if let Some(rest) = prefixes.iter().find_map(|it| path.strip_prefix(it)) {
        if split_drive(rest).is_some() {
            return rest.to_owned();
        }
        if let Some((device, share)) = rest.split_once('\\')
            && device.eq_ignore_ascii_case("UNC")
        {
            path = format!(r"\\{share}");
        }
    }
    on_own_drive(&path).unwrap_or(path)
}

fn on_own_drive(path: &str) -> Option<String> {
    let (host, rest) = path.strip_prefix(r"\\")?.split_once('\\')?;
    let (share, inside) = rest.split_once('\\').unwrap_or((rest, ""));
    let letter = share.strip_suffix('$')?;
    let is_own = OWN_HOSTS.iter().any(|own| own.eq_ignore_ascii_case(host));
    (is_own && letter.len() == 1).then(|| format!(r"{letter}:\{inside}"))
}

/// The file that a name opens. Windows drops dots and spaces at its end, and a colon starts the
/// name of a stream in the file.
pub fn file_of(name: &str) -> &str {
    let file = name.split(':').next().unwrap_or(name);
    match file.trim_end_matches(['.', ' ']) {
        "" => name,
        trimmed => trimmed,
    }
}

/// An absolute path as permission rules spell it: `/C/x`, or `//server/share/x`.
pub fn to_posix(path: &str) -> String {
    let path = without_prefix(path);
    let (drive, rest) = match split_drive(&path) {
        Some((letter, rest)) => (format!("/{letter}"), rest),
        None => (String::new(), path.as_str()),
    };
    let names: Vec<_> = rest.split('\\').map(file_of).collect();
    drive + &names.join("/")
}

/// `C:/x` for Git Bash's `/c/x`.
pub fn from_posix(path: &str) -> Option<String> {
    let path = path.strip_prefix("/cygdrive").unwrap_or(path);
    let rest = path.strip_prefix('/')?;
    let (drive, inside) = rest.split_once(SEPARATORS).unwrap_or((rest, ""));
    let is_letter = matches!(drive.as_bytes(), [letter] if letter.is_ascii_alphabetic());
    is_letter.then(|| format!("{}:/{inside}", drive.to_ascii_uppercase()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_file_has_one_posix_form() {
        for spelling in [
            r"C:\a\.env",
            r"C:/a\.env",
            r"\\?\C:\a\.env",
            "//./C:/a/.env",
            r"\??\C:\a\.env",
            r"\\LocalHost\C$\a\.env",
            r"\\?\unc\127.0.0.1\C$\a\.env",
            r"C:\a.\.env. .",
            r"C:\a::$INDEX_ALLOCATION\.env::$DATA",
        ] {
            assert_eq!(to_posix(spelling), "/C/a/.env", "{spelling}");
        }
        assert_eq!(to_posix(r"\\?\UNC\server\c$\x"), "//server/c$/x");
    }

    #[test]
    fn only_a_single_letter_is_a_drive_of_git_bash() {
        assert_eq!(from_posix("/c/a/b").as_deref(), Some("C:/a/b"));
        assert_eq!(from_posix("/cygdrive/d").as_deref(), Some("D:/"));
        for other in ["/cd/a", "c/a", "/", "//c/a", "/é/a"] {
            assert_eq!(from_posix(other), None, "{other}");
        }
    }
}
