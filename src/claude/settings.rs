//! Claude Code's layers of settings. Migration, bridge and doctor all read hooks through here.

use super::{Hook, Origin, Plugin, faults, plugins};
use crate::json::Fields;
use crate::jsonc::{Document, Flaw, FlawKind, RawHook, Shape, Span, Unreadable};
use crate::places::{self, Scope};
use crate::sys::git;
use crate::tables::{CLAUDE, Event, Reason, claude as gaps};
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

#[derive(Clone, Debug)]
pub struct Layer {
    pub document: Arc<Document>,
    pub origin: Origin,
}

/// A hook as its file has it.
#[derive(Clone, Debug)]
pub struct LoadedHook {
    pub hook: Hook,
    pub listed: RawHook,
    /// Why it never fires, whatever the state of its file.
    pub fault: Option<Reason>,
    /// The line, and the thing on it, for which Claude Code rejects the hook's whole file.
    pub rejection: Option<(usize, String)>,
}

#[derive(Debug, Default)]
pub struct Settings {
    pub project: PathBuf,
    /// False in a folder that is not trusted, of which nothing may be used.
    pub has_project: bool,
    pub user: Option<Layer>,
    /// Shared first, then local.
    pub of_project: Vec<Layer>,
    pub managed: Option<Layer>,
}

/// A group with such a matcher is a note from a migration to a host, and no hook.
const MARKER_PREFIX: &str = "hookmigrate_serves_";

const DISABLE_ALL: &str = "disableAllHooks";

type Read = Result<Option<Layer>, Unreadable>;

fn read(path: &Path, origin: Origin) -> Read {
    Ok(Document::read(path)?.map(|document| Layer {
        document: Arc::new(document),
        origin,
    }))
}

static USER: LazyLock<Read> = LazyLock::new(|| read(&Settings::user_file(), Origin::User));
static MANAGED: LazyLock<Option<Layer>> = LazyLock::new(|| {
    CLAUDE
        .files
        .managed
        .iter()
        .find_map(|path| read(Path::new(path), Origin::User).ok()?)
});

impl Settings {
    pub fn user_file() -> PathBuf {
        places::claude_home().join(CLAUDE.files.shared)
    }

    /// The shared file of a project, or the user's file.
    pub fn main_file(project: &Path, scope: Scope) -> PathBuf {
        match scope {
            Scope::Project => project.join(CLAUDE.files.folder).join(CLAUDE.files.shared),
            Scope::User => Self::user_file(),
        }
    }

    pub fn project_files(project: &Path) -> Vec<(PathBuf, Origin)> {
        let files = &CLAUDE.files;
        if places::is_home(project) {
            return Vec::new();
        }
        let root =
            git::main_checkout(project).filter(|root| root != project && !places::is_home(root));
        let locals = [project].into_iter().chain(root.as_deref());
        let locals = locals.map(|folder| {
            (
                folder.join(files.folder).join(files.local),
                Origin::Personal,
            )
        });
        [(
            project.join(files.folder).join(files.shared),
            Origin::Shared,
        )]
        .into_iter()
        .chain(locals)
        .collect()
    }

    /// Only the files of `scope` must be readable. Claude Code passes over a broken one of another layer.
    pub fn load(project: Option<&Path>, scope: Scope) -> Result<Self, Unreadable> {
        let (settings, mut broken) = Self::load_what_can_be(project);
        broken.retain(|error| (error.span.file == Self::user_file()) == (scope == Scope::User));
        broken.into_iter().next().map_or(Ok(settings), Err)
    }

    pub fn load_what_can_be(project: Option<&Path>) -> (Self, Vec<Unreadable>) {
        let mut broken = Vec::new();
        let mut keep = |layer: Read| layer.map_err(|error| broken.push(error)).ok().flatten();
        let user = keep(USER.clone());
        let files = project.map(Self::project_files).unwrap_or_default();
        let of_project = files
            .iter()
            .filter_map(|(path, origin)| keep(read(path, *origin)))
            .collect();
        let has_project = project.is_some();
        let project = project.map_or_else(places::home, Path::to_owned);
        (
            Self {
                has_project,
                project,
                user,
                of_project,
                managed: MANAGED.clone(),
            },
            broken,
        )
    }

    /// Teammates do not have a file that git ignores. The bridge need not know.
    pub fn with_ignored_files_personal(mut self) -> Self {
        for layer in &mut self.of_project {
            let path = &layer.document.path;
            if layer.origin == Origin::Shared
                && (git::looks_ignored(path)
                    || !places::real(path).starts_with(git::root_of(path).unwrap_or(&self.project)))
            {
                layer.origin = Origin::Personal;
            }
        }
        self
    }

    /// What a fresh clone on a bare machine would have.
    pub fn of_team(project: &Path) -> Result<Self, Unreadable> {
        let shared = read(
            &project.join(CLAUDE.files.folder).join(CLAUDE.files.shared),
            Origin::Shared,
        )?;
        let settings = Self {
            project: project.to_owned(),
            has_project: true,
            of_project: shared.into_iter().collect(),
            ..Self::default()
        };
        let mut settings = settings.with_ignored_files_personal();
        settings
            .of_project
            .retain(|layer| layer.origin == Origin::Shared);
        Ok(settings)
    }

    pub fn is_disabled_for_team(&self) -> bool {
        self.of_project
            .iter()
            .any(|layer| layer.origin == Origin::Shared && layer.document.root.is_true(DISABLE_ALL))
    }

    /// From the weakest to the strongest.
    pub fn layers(&self) -> impl DoubleEndedIterator<Item = &Layer> {
        self.user
            .iter()
            .chain(&self.of_project)
            .chain(&self.managed)
    }

    pub fn layers_of(&self, scope: Scope) -> &[Layer] {
        if scope == Scope::User {
            self.user.as_slice()
        } else {
            &self.of_project
        }
    }

    /// The hooks of a scope's files and of the plugins that they enable, with what is wrong with any plugin.
    pub fn sources(&self, scope: Scope) -> (Vec<LoadedHook>, Vec<Reason>) {
        let layers = self.layers_of(scope);
        let mut sources: Vec<_> = layers
            .iter()
            .flat_map(|layer| sources_in(&layer.document, layer.origin, None))
            .collect();
        let (plugins, problems) = plugins::enabled(self, scope);
        let origin = if scope == Scope::User {
            Origin::User
        } else {
            Origin::Personal
        };
        for (plugin, documents) in &plugins {
            sources.extend(
                documents
                    .iter()
                    .flat_map(|document| sources_in(document, origin, Some(plugin))),
            );
        }
        (sources, problems)
    }

    /// The setting that turns hooks off, if any does.
    pub fn disabled(&self) -> Option<(Span, Reason)> {
        let (all, unmanaged) = (DISABLE_ALL, "allowManagedHooksOnly");
        let strongest = self
            .layers()
            .rev()
            .find(|layer| layer.document.root[all].is_boolean())
            .map(|layer| (layer, all));
        let mut switches = strongest
            .into_iter()
            .chain(self.managed.iter().map(|layer| (layer, unmanaged)));
        let (layer, key) = switches.find(|(layer, key)| layer.document.root.is_true(key))?;
        let file = places::shown(&layer.document.path, &self.project);
        Some((
            layer.document.span_of(key),
            gaps::DISABLED.reason(&[("key", key), ("file", &file)]),
        ))
    }

    pub fn env(&self) -> BTreeMap<String, String> {
        self.layers()
            .flat_map(|layer| variables(&layer.document.root["env"]))
            .collect()
    }

    /// All layers' items of a list setting. `None` if no layer sets it.
    pub fn list(&self, key: &str) -> Option<Vec<String>> {
        let roots = || self.layers().map(|layer| &layer.document.root);
        roots().any(|root| root[key].is_array()).then(|| {
            roots()
                .flat_map(|root| root.texts(key))
                .map(str::to_owned)
                .collect()
        })
    }
}

pub(super) fn variables(object: &Value) -> impl Iterator<Item = (String, String)> {
    let pairs = object.as_object().into_iter().flatten();
    let pairs = pairs.map(|(name, value)| {
        (
            name.clone(),
            value
                .as_str()
                .map_or_else(|| value.to_string(), str::to_owned),
        )
    });
    // No process can start with one of these, so it would take every guard down.
    pairs.filter(|(name, value)| {
        !name.is_empty() && !name.contains(['=', '\0']) && !value.contains('\0')
    })
}

impl Layer {
    pub fn rejection(&self) -> Option<&Flaw> {
        rejected_flaw(&self.document)
    }

    pub fn sources(&self) -> Vec<LoadedHook> {
        sources_in(&self.document, self.origin, None)
    }
}

fn rejected_flaw(document: &Document) -> Option<&Flaw> {
    document.flaw_besides(&[FlawKind::ByteOrderMark, FlawKind::Utf16, FlawKind::Empty])
}

fn sources_in(document: &Document, origin: Origin, plugin: Option<&Plugin>) -> Vec<LoadedHook> {
    let mut rejection = rejected_flaw(document).map(|flaw| (flaw.line, flaw.kind.to_string()));
    let mut sources = Vec::new();
    for listed in document
        .hooks
        .iter()
        .filter(|listed| !listed.matcher().starts_with(MARKER_PREFIX))
    {
        let (hook, defect) = Hook::read(listed, origin, plugin);
        let fault = match (&listed.shape, defect) {
            (Shape::Shadowed(key), _) => Some(gaps::SHADOWED.reason(&[("key", key)])),
            (_, Some(cause)) if hook.event().is_some() || listed.event == "hooks" => {
                if Event::named(&listed.event)
                    .is_some_and(|event| event.facts().malformed_voids_file)
                {
                    rejection.get_or_insert((
                        listed.span.line,
                        format!("a malformed `{}` hook", listed.event),
                    ));
                }
                Some(gaps::MALFORMED.reason(&[("cause", &cause)]))
            }
            _ => faults::never_fires(&hook),
        };
        sources.push(LoadedHook {
            hook,
            listed: listed.clone(),
            fault,
            rejection: None,
        });
    }
    sources
        .iter_mut()
        .for_each(|source| source.rejection.clone_from(&rejection));
    sources
}

impl LoadedHook {
    /// The line to look at: that of the event or matcher if the fault is there, else the hook's own.
    pub fn place(&self) -> Span {
        let line = match &self.fault {
            Some(fault) if fault.is(&gaps::UNKNOWN_EVENT) => self.listed.event_line,
            Some(fault) if fault.id.starts_with("matcher") => self.listed.matcher_line,
            _ => return self.hook.span.clone(),
        };
        Span::at(&self.hook.span.file, line)
    }

    pub fn unknown_keys(&self) -> impl Iterator<Item = &String> {
        let of_group = self
            .listed
            .group
            .keys()
            .filter(|key| !CLAUDE.group_keys.contains(&key.as_str()));
        let of_handler = self
            .listed
            .handler
            .as_object()
            .into_iter()
            .flat_map(|fields| fields.keys());
        of_group.chain(of_handler.filter(|key| !CLAUDE.handler_keys.contains(&key.as_str())))
    }
}

impl Hook {
    /// Its answer can stop a call or a prompt.
    pub fn is_guard(&self) -> bool {
        let facts = self.event().map(Event::facts);
        facts.is_some_and(|facts| facts.guards && facts.blocks) && !self.handler.is_async
    }
}
