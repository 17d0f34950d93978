//! How a system spells paths, and which spellings name the same file.

use super::windows;
use icu_normalizer::ComposingNormalizerBorrowed;
use std::borrow::Cow;
use std::path::Path;

/// macOS shows each of the user's files below this folder too, and not through a link.
const DATA_VOLUME: &str = "/system/volumes/data/";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Linux,
    MacOs,
    Windows,
}

impl Style {
    pub const HERE: Self = if cfg!(windows) {
        Self::Windows
    } else if cfg!(target_os = "macos") {
        Self::MacOs
    } else {
        Self::Linux
    };

    /// Whether its usual file system opens `.env` for `.ENV`, and so starts `git` for `GIT`.
    pub fn ignores_case(self) -> bool {
        self != Self::Linux
    }

    /// Whether two words start the same program.
    pub fn is_same_program(self, one: &str, other: &str) -> bool {
        one == other || self.ignores_case() && one.eq_ignore_ascii_case(other)
    }

    /// With `/` between the names, as git, globs and committed files need it.
    pub fn slashed(self, path: &Path) -> Cow<'_, str> {
        let text = path.to_string_lossy();
        if self == Self::Windows {
            return text.replace('\\', "/").into();
        }
        text
    }

    /// An absolute path as permission rules spell it.
    pub fn posix(self, path: &Path) -> Cow<'_, str> {
        let text = path.to_string_lossy();
        match self {
            Self::Windows => windows::to_posix(&text).into(),
            Self::MacOs => match text.get(..DATA_VOLUME.len()) {
                Some(start) if start.eq_ignore_ascii_case(DATA_VOLUME) => {
                    format!("/{}", &text[start.len()..]).into()
                }
                _ => text,
            },
            Self::Linux => text,
        }
    }

    /// Lower case, letter by letter, so that a part of a text folds as it does in the whole.
    #[inline]
    pub fn folded(self, text: &str) -> String {
        if text.is_ascii() {
            return text.to_ascii_lowercase();
        }
        if self != Self::MacOs {
            return text.chars().flat_map(char::to_lowercase).collect();
        }
        // There `ſ` opens `s`, and a letter with a separate accent opens the composed one.
        let upper = text.chars().flat_map(char::to_uppercase);
        let lower = upper.flat_map(char::to_lowercase);
        let normalizer = ComposingNormalizerBorrowed::new_nfc();
        normalizer.normalize_iter(lower).collect()
    }

    /// An absolute path, ready to be compared without case.
    pub fn key(self, path: &Path) -> String {
        self.folded(&self.posix(path))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_same(style: Style, one: &str, other: &str) -> bool {
        style.key(Path::new(one)) == style.key(Path::new(other))
    }

    #[test]
    fn macos_has_several_spellings_of_a_file() {
        for other in [
            "/Users/a/SECRÉT",
            "/Users/a/secre\u{301}t",
            "/Users/a/ſecrét",
            "/System/Volumes/Data/Users/a/secrét",
        ] {
            assert!(is_same(Style::MacOs, "/Users/a/secrét", other), "{other}");
        }
        assert!(!is_same(Style::MacOs, "/a/secrét", "/a/secret"));
    }

    #[test]
    fn a_backslash_separates_only_on_windows() {
        assert!(is_same(Style::Windows, r"C:\a\b", "c:/A/b."));
        assert!(!is_same(Style::Linux, r"/a\b", "/a/b"));
        assert_eq!(Style::Windows.slashed(Path::new(r"a\b")), "a/b");
        assert_eq!(Style::Linux.slashed(Path::new(r"a\b")), r"a\b");
    }
}
