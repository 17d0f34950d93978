//! Keeps denied files out of Grok's searches, which hand one glob to ripgrep.

use super::table::TABLE;
use crate::claude::ToolCall;
use crate::claude::permissions::{IgnoredFiles, MAX_WALKED, PathRules};
use crate::host::{Incoming, search};
use crate::json::{Fields, Object};
use anyhow::{Context, Result, ensure};
use ignore::WalkBuilder;
use ignore::overrides::{Override, OverrideBuilder};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf, is_separator};

const MAX_GLOB_BYTES: usize = 32 * 1024;
const TRY_ANOTHER: &str = "give another `path` or `glob`";

pub fn narrow(
    incoming: Incoming,
    call: &ToolCall,
    denied: &PathRules,
    input: &mut Option<Object>,
) -> Result<()> {
    let envelope = incoming.envelope;
    let folder = search::folder_of(call, &envelope.cwd);
    let search = Search {
        roots: [&folder, &envelope.cwd, &envelope.project],
        folder: &folder,
        denied,
    };
    let glob = match call.input.text("glob") {
        "" => search.excluding_glob()?,
        given => search.listing_glob(given)?,
    };
    let Some(glob) = glob else { return Ok(()) };
    ensure!(glob.len() <= MAX_GLOB_BYTES, TRY_ANOTHER);

    let sent = incoming.payload.field("toolInput").as_object();
    let mut arguments = input.take().or(sent.cloned()).context(TRY_ANOTHER)?;
    // Tool sets name the field differently, and each ignores the other's name.
    for row in TABLE.rows_of(&envelope.subject) {
        for (field, _) in row.all_fields().filter(|(_, meaning)| *meaning == "glob") {
            arguments.insert(field.to_owned(), glob.clone().into());
        }
    }
    *input = Some(arguments);
    Ok(())
}

#[derive(Default)]
struct Found {
    allowed: Vec<PathBuf>,
    has_denied: bool,
}

struct Search<'a> {
    folder: &'a Path,
    /// Ripgrep may match a path from any of these on.
    roots: [&'a Path; 3],
    denied: &'a PathRules<'a>,
}

impl Search<'_> {
    fn denied_files(&self) -> Result<Vec<PathBuf>> {
        search::denied_below(self.folder, self.denied, IgnoredFiles::Skipped)
    }

    /// `None` if the search meets no denied file.
    fn excluding_glob(&self) -> Result<Option<String>> {
        let files = self.denied_files()?;
        if files.is_empty() {
            return Ok(None);
        }
        for root in self.roots {
            ensure!(!files.iter().any(|it| root.starts_with(it)), TRY_ANOTHER);
        }
        Ok(Some(format!("!{}", self.glob_of(&files))))
    }

    /// One glob cannot both choose and exclude, so it lists the chosen files that are not denied.
    fn listing_glob(&self, given: &str) -> Result<Option<String>> {
        let is_exclusion = given.starts_with('!');
        let found = if is_exclusion {
            self.files_under(given)?
        } else {
            let unanchored = given.trim_start_matches("./").trim_start_matches('/');
            self.files_under(&format!("**/{unanchored}"))?
        };
        // An exclusion with a folder in it may count from another place than ours does.
        let may_meet_denied = found.has_denied || is_exclusion && !self.denied_files()?.is_empty();
        if !may_meet_denied {
            return Ok(None);
        }
        let glob = self.glob_of(&found.allowed);
        ensure!(
            !found.allowed.is_empty() && glob.len() <= MAX_GLOB_BYTES,
            TRY_ANOTHER
        );
        // A listed name also matches deeper down, where it may be denied.
        ensure!(!self.files_under(&glob)?.has_denied, TRY_ANOTHER);
        Ok(Some(glob))
    }

    /// As in ripgrep, a glob outranks `.gitignore`.
    fn files_under(&self, glob: &str) -> Result<Found> {
        let walk = WalkBuilder::new(self.folder)
            .hidden(false)
            .overrides(compiled(glob)?)
            .build();
        let mut found = Found::default();
        for (count, entry) in walk.flatten().enumerate() {
            ensure!(count < MAX_WALKED, search::too_many_files(MAX_WALKED));
            if !entry.path().is_file() {
                continue;
            }
            if self.denied.rule_for(entry.path()).is_some() {
                found.has_denied = true;
            } else if !entry.path().iter().any(|name| name == ".git") {
                found.allowed.push(entry.into_path());
            }
        }
        Ok(found)
    }

    /// Matches each of the files, wherever ripgrep runs.
    fn glob_of(&self, files: &[PathBuf]) -> String {
        let mut names = BTreeSet::new();
        for file in files {
            let relative = self
                .roots
                .iter()
                .filter_map(|it| file.strip_prefix(it).ok());
            let shortest = relative.min_by_key(|path| path.as_os_str().len());
            names.insert(as_glob(shortest.unwrap_or(file)));
        }
        format!("**/{{{}}}", Vec::from_iter(names).join(","))
    }
}

/// Each unusual byte becomes a `?`, so that no name needs escaping.
fn as_glob(path: &Path) -> String {
    let mut glob = String::new();
    for byte in path.as_os_str().as_encoded_bytes() {
        glob.push(match char::from(*byte) {
            letter if letter.is_ascii_alphanumeric() || "._-".contains(letter) => letter,
            letter if is_separator(letter) => '/',
            _ => '?',
        });
    }
    glob
}

fn compiled(glob: &str) -> Result<Override> {
    let mut builder = OverrideBuilder::new("/");
    builder.add(glob).context(TRY_ANOTHER)?;
    builder.build().context(TRY_ANOTHER)
}
