//! Claude Code's layers of settings. Migration, bridge and doctor all read hooks through here.

use super::loaded_hook::{hooks_in, syntax_rejection};
use super::{LoadedHook, Origin, Scope, plugins};
use crate::env::Env;
use crate::json::Fields;
use crate::jsonc::{Document, Rejection, Span, Unreadable};
use crate::sys::{OrLog, git, paths};
use crate::tables::{CLAUDE, Reason, claude as gaps};
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

const DISABLE_ALL: &str = "disableAllHooks";
const MANAGED_ONLY: &str = "allowManagedHooksOnly";

/// One settings file.
#[derive(Clone, Debug)]
pub struct Layer {
    pub document: Arc<Document>,
    pub origin: Origin,
}

impl Layer {
    fn read(path: &Path, origin: Origin) -> Result<Option<Self>, Unreadable> {
        let document = Document::read(path)?.map(Arc::new);
        Ok(document.map(|document| Self { document, origin }))
    }

    pub fn rejection(&self) -> Option<Rejection> {
        syntax_rejection(&self.document)
    }

    pub fn hooks(&self) -> Vec<LoadedHook> {
        hooks_in(&self.document, self.origin, None)
    }
}

/// The layers that hold in every project.
#[derive(Clone)]
pub struct UserSettings {
    env: Env,
    user: Result<Option<Layer>, Unreadable>,
    managed: Option<Layer>,
    live_hook_count: OnceLock<usize>,
}

impl UserSettings {
    pub fn read(env: &Env) -> Self {
        let mut managed = None;
        for path in CLAUDE.files.managed {
            let layer = Layer::read(&env.system_file(path), Origin::User);
            managed = managed.or(layer.or_log("read the managed settings").flatten());
        }
        Self {
            env: env.clone(),
            user: Layer::read(&Settings::user_file(env), Origin::User),
            managed,
            live_hook_count: OnceLock::new(),
        }
    }

    /// Of the user's file and the plugins that it enables.
    pub fn live_hook_count(&self) -> usize {
        *self.live_hook_count.get_or_init(|| {
            let (settings, _) = Settings::load_what_can_be(self, None);
            let (hooks, _) = settings.hooks(Scope::User);
            hooks.iter().filter(|it| it.dead_reason.is_none()).count()
        })
    }
}

#[derive(Debug, Default)]
pub struct Settings {
    pub env: Env,
    pub project: PathBuf,
    /// False in a folder that is not trusted, of which nothing may be used.
    pub has_project: bool,
    pub user: Option<Layer>,
    /// Shared first, then local.
    pub of_project: Vec<Layer>,
    pub managed: Option<Layer>,
    /// What runs in place of the project's hooks, while the user has not agreed to a change.
    pub agreed_hooks: Option<Vec<LoadedHook>>,
}

impl Settings {
    pub fn user_file(env: &Env) -> PathBuf {
        env.claude_home().join(CLAUDE.files.shared)
    }

    /// The shared file of a project, or the user's file.
    pub fn main_file(env: &Env, project: &Path, scope: Scope) -> PathBuf {
        match scope {
            Scope::Project => project.join(CLAUDE.files.folder).join(CLAUDE.files.shared),
            Scope::User => Self::user_file(env),
        }
    }

    /// A linked worktree also has the local file of the main checkout.
    pub fn project_files(env: &Env, project: &Path) -> Vec<(PathBuf, Origin)> {
        if env.is_home(project) {
            return Vec::new();
        }
        let local_file = Path::new(CLAUDE.files.folder).join(CLAUDE.files.local);
        let mut files = vec![
            (
                Self::main_file(env, project, Scope::Project),
                Origin::Shared,
            ),
            (project.join(&local_file), Origin::Personal),
        ];
        if let Some(root) = git::main_checkout(project)
            && root != project
            && !env.is_home(&root)
        {
            files.push((root.join(local_file), Origin::Personal));
        }
        files
    }

    /// Only the files of `scope` must be readable. Claude Code passes over other broken ones.
    pub fn load(
        user: &UserSettings,
        project: Option<&Path>,
        scope: Scope,
    ) -> Result<Self, Unreadable> {
        let (settings, broken) = Self::load_what_can_be(user, project);
        for error in broken {
            let is_users = error.span.file == Self::user_file(&user.env);
            if is_users == (scope == Scope::User) {
                return Err(error);
            }
        }
        Ok(settings)
    }

    pub fn load_what_can_be(
        user: &UserSettings,
        project: Option<&Path>,
    ) -> (Self, Vec<Unreadable>) {
        let env = &user.env;
        let mut settings = Self {
            env: env.clone(),
            project: project.unwrap_or(env.home()).to_owned(),
            has_project: project.is_some(),
            managed: user.managed.clone(),
            ..Self::default()
        };
        let mut broken = Vec::new();
        match user.user.clone() {
            Ok(layer) => settings.user = layer,
            Err(error) => broken.push(error),
        }
        for (path, origin) in project.iter().flat_map(|it| Self::project_files(env, it)) {
            match Layer::read(&path, origin) {
                Ok(layer) => settings.of_project.extend(layer),
                Err(error) => broken.push(error),
            }
        }
        (settings, broken)
    }

    /// Teammates do not have a file that git ignores. The bridge need not know.
    #[must_use]
    pub fn with_ignored_files_personal(mut self) -> Self {
        for layer in &mut self.of_project {
            let path = &layer.document.path;
            let root = git::root_of(path).unwrap_or(&self.project);
            if layer.origin == Origin::Shared
                && (git::looks_ignored(&self.env, path) || !paths::real(path).starts_with(root))
            {
                layer.origin = Origin::Personal;
            }
        }
        self
    }

    /// What a fresh clone on a bare machine would have.
    pub fn of_team(env: &Env, project: &Path) -> Result<Self, Unreadable> {
        let shared = Layer::read(
            &Self::main_file(env, project, Scope::Project),
            Origin::Shared,
        )?;
        let settings = Self {
            env: env.clone(),
            project: project.to_owned(),
            has_project: true,
            of_project: Vec::from_iter(shared),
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
        match scope {
            Scope::Project => &self.of_project,
            Scope::User => self.user.as_slice(),
        }
    }

    /// The hooks of a scope's files and of its plugins, and what is wrong with any plugin.
    pub fn hooks(&self, scope: Scope) -> (Vec<LoadedHook>, Vec<Reason>) {
        if let (Scope::Project, Some(agreed)) = (scope, &self.agreed_hooks) {
            return (agreed.clone(), Vec::new());
        }
        let mut hooks: Vec<_> = self
            .layers_of(scope)
            .iter()
            .flat_map(Layer::hooks)
            .collect();
        let (plugins, problems) = plugins::enabled(self, scope);
        let origin = match scope {
            Scope::Project => Origin::Personal,
            Scope::User => Origin::User,
        };
        for (plugin, documents) in &plugins {
            for document in documents {
                hooks.extend(hooks_in(document, origin, Some(plugin)));
            }
        }
        (hooks, problems)
    }

    /// The setting that turns hooks off, if any does.
    pub fn disabled(&self) -> Option<(Span, Reason)> {
        let mut layers = self.layers().rev();
        let strongest = layers.find(|layer| layer.document.root[DISABLE_ALL].is_boolean());
        for (layer, key) in [
            (strongest, DISABLE_ALL),
            (self.managed.as_ref(), MANAGED_ONLY),
        ] {
            if let Some(Layer { document, .. }) = layer
                && document.root.is_true(key)
            {
                let file = paths::shown(&self.env, &document.path, &self.project);
                let reason = gaps::DISABLED.reason(&[("key", key), ("file", &file)]);
                return Some((document.span_of(key), reason));
            }
        }
        None
    }

    /// The `env` of all layers.
    pub fn variables(&self) -> BTreeMap<String, String> {
        self.layers()
            .flat_map(|layer| variables(&layer.document.root["env"]))
            .collect()
    }

    /// All layers' items of a list setting. `None` if no layer sets it.
    pub fn list(&self, key: &str) -> Option<Vec<String>> {
        let mut items = None;
        for root in self.layers().map(|layer| &layer.document.root) {
            if root[key].is_array() {
                items
                    .get_or_insert_with(Vec::new)
                    .extend(root.texts(key).map(str::to_owned));
            }
        }
        items
    }
}

pub(super) fn variables(object: &Value) -> Vec<(String, String)> {
    let mut pairs = Vec::new();
    for (name, value) in object.as_object().into_iter().flatten() {
        let value = value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned);
        // No process can start with any other variable, so one would take every guard down.
        if !name.is_empty() && !name.contains(['=', '\0']) && !value.contains('\0') {
            pairs.push((name.clone(), value));
        }
    }
    pairs
}
