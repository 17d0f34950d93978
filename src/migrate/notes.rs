//! What a migration finds and does not move. Each gets one line.

use super::Request;
use crate::claude::{Action, LoadedHook, Matcher, Program, Settings};
use crate::host::Host;
use crate::host::entries::Installed;
use crate::json::Fields;
use crate::jsonc::Document;
use crate::places::{self, Scope};
use crate::sys::shell::{self, Script};
use crate::tables::{CLAUDE, HostTable, Reason, claude as gaps};
use std::collections::BTreeSet;
use std::io::Read;
use std::path::Path;
use std::sync::LazyLock;

pub(super) fn about(
    settings: &Settings,
    hooks: &[(LoadedHook, Program)],
    request: &Request,
) -> Vec<Reason> {
    let of_hosts = request
        .hosts
        .iter()
        .flat_map(|host| about_host(*host, settings, hooks, request));
    of_hosts
        .chain(about_project(settings, hooks, request))
        .collect()
}

fn about_project(
    settings: &Settings,
    hooks: &[(LoadedHook, Program)],
    request: &Request,
) -> Vec<Reason> {
    let shown = |path: &Path| places::shown(path, &settings.project);
    let live = || hooks.iter().filter(|(source, _)| source.fault.is_none());
    let broken =
        live().flat_map(|(_, program)| program.missing_files().chain(program.unstartable_files()));
    let broken = listed(broken.map(|file| shown(&file.path)));
    let keys = listed(
        live()
            .flat_map(|(source, _)| source.unknown_keys())
            .map(|key| format!("`{key}`")),
    );
    let folder = if request.scope == Scope::User {
        places::claude_home()
    } else {
        settings.project.join(CLAUDE.files.folder)
    };
    let with_hooks = listed(front_matter_hooks(&folder).map(|path| shown(&path)));
    let managed = settings
        .managed
        .as_ref()
        .filter(|layer| !layer.document.hooks.is_empty());
    let notes = [
        broken.map(|files| gaps::BROKEN_SCRIPTS.reason(&[("files", &files)])),
        keys.map(|keys| gaps::UNKNOWN_KEYS.reason(&[("keys", &keys)])),
        with_hooks.map(|files| gaps::FRONT_MATTER.reason(&[("files", &files)])),
        managed.map(|layer| gaps::MANAGED_HOOKS.reason(&[("file", &shown(&layer.document.path))])),
    ];
    notes.into_iter().flatten().collect()
}

fn about_host(
    host: &dyn Host,
    settings: &Settings,
    hooks: &[(LoadedHook, Program)],
    request: &Request,
) -> Vec<Reason> {
    let table = host.table();
    let layers = settings.layers_of(request.scope).iter();
    let denials: usize = layers
        .map(|layer| layer.document.root["permissions"].items("deny").len())
        .sum();
    let denials = (denials > 0 && !table.enforces_deny_rules).then(|| {
        gaps::DENY_RULES.reason(&[("count", &denials.to_string()), ("host", table.title)])
    });
    let of_user = (request.scope == Scope::Project && !request.as_team)
        .then(|| unmigrated_user_hooks(table))
        .flatten();
    let obstacles = if hooks.is_empty() {
        Vec::new()
    } else {
        host.obstacles(&settings.project)
    };
    [denials, stripped_variables(table, settings, hooks), of_user]
        .into_iter()
        .flatten()
        .chain(obstacles)
        .collect()
}

fn unmigrated_user_hooks(host: &HostTable) -> Option<Reason> {
    static LIVE: LazyLock<usize> = LazyLock::new(|| {
        let sources = Settings::load(None, Scope::User)
            .map(|settings| settings.sources(Scope::User).0)
            .unwrap_or_default();
        sources
            .iter()
            .filter(|source| source.fault.is_none())
            .count()
    });
    let entries = || {
        Document::read(&host.entries_file(&places::home(), Scope::User))
            .ok()
            .flatten()
    };
    (*LIVE > 0 && Installed::read(host, entries().as_ref()).mode.is_none()).then(|| {
        let file = places::shown(&Settings::user_file(), &places::home());
        gaps::USER_HOOKS.reason(&[
            ("file", &file),
            ("count", &LIVE.to_string()),
            ("host", host.title),
            ("id", host.id),
        ])
    })
}

fn stripped_variables(
    host: &HostTable,
    settings: &Settings,
    hooks: &[(LoadedHook, Program)],
) -> Option<Reason> {
    let kept = Some(host.variables.kept_in_actions).filter(|kept| !kept.is_empty())?;
    let from_settings = settings.env();
    let is_lost = |name: &str| {
        let is_of_the_shell = name.starts_with("BASH") || shell::OWN_VARIABLES.contains(&name);
        let is_exported = name.len() > 1
            && name.starts_with(char::is_uppercase)
            && !name.contains(char::is_lowercase)
            && !is_of_the_shell;
        is_exported
            && !name.starts_with("CLAUDE")
            && !kept.contains(&name)
            && !from_settings.contains_key(name)
    };
    let may_lose = |text: &&str| {
        text.split('$')
            .skip(1)
            .filter_map(|rest| Matcher::words(rest).next())
            .any(is_lost)
    };
    let (mut names, mut seen) = (Vec::new(), BTreeSet::new());
    for (source, program) in hooks.iter().filter(|(source, _)| source.fault.is_none()) {
        if let Action::Http(webhook) = &source.hook.handler.action {
            names.extend(webhook.allowed_variables.iter().cloned());
        }
        let files = program
            .files
            .iter()
            .filter(|file| file.is_shell() && seen.insert(&file.path));
        let scripts: Vec<_> = files
            .filter_map(|file| file.text.as_deref())
            .filter(may_lose)
            .map(Script::parse)
            .collect();
        names.extend(
            scripts
                .iter()
                .chain([&program.syntax])
                .flat_map(Script::inherited)
                .map(|variable| variable.name.clone()),
        );
    }
    names.retain(|name| is_lost(name));
    Some(
        host.gap("stripped-variables")
            .reason(&[("names", &listed(names.into_iter())?)]),
    )
}

fn front_matter_hooks(claude_folder: &Path) -> impl Iterator<Item = std::path::PathBuf> {
    let has_hooks = |path: &Path| {
        let mut start = Vec::new();
        std::fs::File::open(path)
            .and_then(|file| file.take(8192).read_to_end(&mut start))
            .ok();
        let start = String::from_utf8_lossy(&start);
        let mut lines = start
            .trim_start_matches('\u{feff}')
            .lines()
            .map(str::trim_end);
        lines.next() == Some("---")
            && lines
                .take_while(|line| *line != "---")
                .any(|line| line.starts_with("hooks:"))
    };
    let folders = CLAUDE
        .files
        .front_matter
        .iter()
        .map(|name| claude_folder.join(name))
        .filter(|folder| folder.is_dir());
    let walk = |folder| {
        ignore::WalkBuilder::new(folder)
            .standard_filters(false)
            .max_depth(Some(3))
            .follow_links(true)
            .build()
    };
    let paths = folders
        .flat_map(walk)
        .flatten()
        .map(ignore::DirEntry::into_path);
    paths.filter(move |path| {
        path.extension().is_some_and(|ending| ending == "md") && path.is_file() && has_hooks(path)
    })
}

/// A few, in order, and how many more.
fn listed(items: impl Iterator<Item = String>) -> Option<String> {
    const SHOWN: usize = 5;
    let items: Vec<_> = items.collect::<BTreeSet<_>>().into_iter().collect();
    let more = items
        .get(SHOWN..)
        .filter(|rest| !rest.is_empty())
        .map(|rest| format!(" and {} more", rest.len()));
    (!items.is_empty())
        .then(|| items[..items.len().min(SHOWN)].join(", ") + &more.unwrap_or_default())
}
