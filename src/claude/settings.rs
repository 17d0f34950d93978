//! Claude Code's layers of settings. Migration, bridge and doctor all read hooks through here.

use super::loaded_hook::{hooks_in, syntax_rejection};
use super::plugins::Enabled;
use super::{LoadedHook, Managed, Origin, Scope, UserSettings, front_matter, plugins};
use crate::env::Env;
use crate::json::Fields;
use crate::jsonc::{Document, Rejection, Span, Unreadable};
use crate::sys::{git, paths};
use crate::tables::{CLAUDE, Reason, claude as gaps};
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const DISABLE_ALL: &str = "disableAllHooks";
const MANAGED_ONLY: &str = "allowManagedHooksOnly";

/// One settings file.
#[derive(Clone, Debug)]
pub struct Layer {
    pub document: Arc<Document>,
    pub origin: Origin,
}

impl Layer {
    pub(super) fn read(path: &Path, origin: Origin) -> Result<Option<Self>, Unreadable> {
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

#[derive(Debug, Default)]
pub struct Settings {
    pub env: Env,
    pub project: PathBuf,
    /// False in a folder that is not trusted, of which nothing may be used.
    pub has_project: bool,
    pub user: Option<Layer>,
    /// Shared first, then local.
    pub of_project: Vec<Layer>,
    pub managed: Managed,
    /// Nothing outside the repository may be used, as in a fresh clone on a bare machine.
    pub is_bare: bool,
    /// What runs in place of the project's hooks, while the user has not agreed to a change.
    pub agreed_hooks: Option<Vec<LoadedHook>>,
}

impl Settings {
    pub fn user_file(env: &Env) -> PathBuf {
        env.claude_home().join(CLAUDE.files.shared)
    }

    /// The shared file of a project, the user's file, or the main managed file.
    pub fn main_file(env: &Env, project: &Path, scope: Scope) -> PathBuf {
        match scope {
            Scope::Project => project.join(CLAUDE.files.folder).join(CLAUDE.files.shared),
            Scope::User => Self::user_file(env),
            Scope::Managed => Managed::main_file(env),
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
        if scope == Scope::Managed {
            return match settings.managed.broken.first() {
                Some(error) => Err(error.clone()),
                None => Ok(settings),
            };
        }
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
            if layer.origin == Origin::Shared
                && (git::looks_ignored(&self.env, path) || leads_outside(path, &self.project))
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
        Ok(settings.with_ignored_files_personal().in_fresh_clone())
    }

    /// The part of these settings that the whole team has.
    #[must_use]
    pub fn in_fresh_clone(&self) -> Self {
        Self {
            env: self.env.clone(),
            project: self.project.clone(),
            has_project: self.has_project,
            of_project: Vec::from_iter(self.shared_layer().cloned()),
            is_bare: true,
            ..Self::default()
        }
    }

    pub(super) fn shared_layer(&self) -> Option<&Layer> {
        let mut layers = self.of_project.iter();
        layers.find(|layer| layer.origin == Origin::Shared && !layer.document.root.is_null())
    }

    /// Whether a clone of the project's repository has this file or folder.
    pub(super) fn is_in_repository(&self, path: &Path) -> bool {
        let root = git::root_of(&self.project).unwrap_or(&self.project);
        let path = paths::real(path);
        path.starts_with(root) && !git::looks_ignored(&self.env, &path)
    }

    /// Whose a skill, an agent or a plugin is that needs no setting to be on.
    pub(super) fn origin_of_file(&self, path: &Path, scope: Scope) -> Origin {
        match scope {
            // The bridge expects the team's guards only beside a shared file.
            Scope::Project if self.shared_layer().is_some() && self.is_in_repository(path) => {
                Origin::Shared
            }
            Scope::Project => Origin::Personal,
            Scope::User => Origin::User,
            Scope::Managed => Origin::Managed,
        }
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
            .chain(&self.managed.layers)
    }

    pub fn layers_of(&self, scope: Scope) -> &[Layer] {
        match scope {
            Scope::Project => &self.of_project,
            Scope::User => self.user.as_slice(),
            Scope::Managed => &self.managed.layers,
        }
    }

    /// The hooks of a scope's files and of its plugins, and what is wrong with any plugin.
    pub fn hooks(&self, scope: Scope) -> (Vec<LoadedHook>, Vec<Reason>) {
        if let (Scope::Project, Some(agreed)) = (scope, &self.agreed_hooks) {
            return (agreed.clone(), Vec::new());
        }
        let (plugins, problems) = plugins::enabled(self, scope);
        (self.standing_hooks(scope, &plugins), problems)
    }

    /// Also the hooks that run only while a skill or an agent is active.
    pub fn hooks_with_front_matter(&self, scope: Scope) -> (Vec<LoadedHook>, Vec<Reason>) {
        let (plugins, problems) = plugins::enabled(self, scope);
        let mut hooks = match (scope, &self.agreed_hooks) {
            (Scope::Project, Some(agreed)) => agreed.clone(),
            _ => self.standing_hooks(scope, &plugins),
        };
        if let Some(folder) = self.claude_folder(scope) {
            for mut loaded in front_matter::hooks_under(&folder, Origin::Personal, None) {
                loaded.hook.origin = self.origin_of_file(&loaded.hook.span.file, scope);
                hooks.push(loaded);
            }
        }
        hooks.extend(plugins.iter().flat_map(Enabled::front_matter_hooks));
        (hooks, problems)
    }

    /// Those of `hooks_with_front_matter` that come with a plugin.
    pub fn plugin_hooks(&self, scope: Scope) -> (Vec<LoadedHook>, Vec<Reason>) {
        let (plugins, problems) = plugins::enabled(self, scope);
        let mut hooks: Vec<_> = plugins.iter().flat_map(Enabled::hooks).collect();
        hooks.extend(plugins.iter().flat_map(Enabled::front_matter_hooks));
        (hooks, problems)
    }

    /// Everything that a migration of this scope gives a row. Managed hooks run in every scope.
    pub fn hooks_to_migrate(&self, scope: Scope) -> (Vec<LoadedHook>, Vec<Reason>) {
        let (mut hooks, mut problems) = self.hooks_with_front_matter(scope);
        if scope != Scope::Managed {
            let (managed, of_managed) = self.hooks_with_front_matter(Scope::Managed);
            hooks.extend(managed);
            problems.extend(of_managed);
        }
        (hooks, problems)
    }

    fn standing_hooks(&self, scope: Scope, plugins: &[Enabled]) -> Vec<LoadedHook> {
        let layers = self.layers_of(scope).iter();
        let mut hooks: Vec<_> = layers.flat_map(Layer::hooks).collect();
        hooks.extend(plugins.iter().flat_map(Enabled::hooks));
        hooks
    }

    /// The folder that holds a scope's skills and agents.
    pub(super) fn claude_folder(&self, scope: Scope) -> Option<PathBuf> {
        match scope {
            Scope::Project if self.has_project && !self.env.is_home(&self.project) => {
                Some(self.project.join(CLAUDE.files.folder))
            }
            Scope::User if !self.is_bare => Some(self.env.claude_home()),
            _ => None,
        }
    }

    /// The setting that turns off all hooks but the managed ones, if any does.
    pub fn disabled(&self) -> Option<(Span, Reason)> {
        self.switched_off(self.layers(), DISABLE_ALL)
            .or_else(|| self.switched_off(self.managed.layers.iter(), MANAGED_ONLY))
    }

    /// Only a managed file can turn managed hooks off.
    pub fn disabled_in(&self, scope: Scope) -> Option<(Span, Reason)> {
        match scope {
            Scope::Managed => self.switched_off(self.managed.layers.iter(), DISABLE_ALL),
            Scope::Project | Scope::User => self.disabled(),
        }
    }

    /// The setting that turns off hooks of this origin, if any does.
    pub fn disabled_for(&self, origin: Origin) -> Option<(Span, Reason)> {
        if origin == Origin::Managed {
            return self.disabled_in(Scope::Managed);
        }
        self.disabled()
    }

    /// The strongest layer that sets `key` decides.
    fn switched_off<'a>(
        &self,
        layers: impl DoubleEndedIterator<Item = &'a Layer>,
        key: &str,
    ) -> Option<(Span, Reason)> {
        let mut documents = layers.map(|layer| &layer.document);
        let document = documents.rfind(|document| document.root[key].is_boolean())?;
        if !document.root.is_true(key) {
            return None;
        }
        let file = paths::shown(&self.env, &document.path, &self.project);
        let reason = gaps::DISABLED.reason(&[("key", key), ("file", &file)]);
        Some((document.span_of(key), reason))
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

/// Whether a link takes a file out of its repository. The project's own path has no links.
fn leads_outside(file: &Path, project: &Path) -> bool {
    let mut below_project = file.ancestors().take_while(|it| *it != project);
    below_project.any(Path::is_symlink)
        && !paths::real(file).starts_with(git::root_of(file).unwrap_or(project))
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
