//! Reads a session's hooks from the Claude files, and notes what the user should hear of them.

mod entries;
mod policy;

use super::rules::RuleReader;
use super::{Header, LostGuards, Section, SessionHook, write_line};
use crate::bridge::session::Session;
use crate::bridge::{Launcher, agreed, announce, log};
use crate::claude::{
    Hook, MARKER_PREFIX, Owner, OwnerKind, Scope, Settings, UserSettings, plugin_servers,
};
use crate::compat::{Assessment, Likeness, LocalGuards, OwnHooks, Skips, Subscription, ToolList};
use crate::env::{Env, PROGRAM};
use crate::host::entries::Installed;
use crate::host::{Host, Target, Trust};
use crate::jsonc::{Unreadable, read_bytes};
use crate::tables::{CLAUDE, Event, HostTable, claude as gaps};
use anyhow::Result;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

/// A hook that runs on this host.
struct Running {
    hook: SessionHook,
    assessment: Assessment,
}

struct Reader<'a> {
    env: &'a Env,
    user: UserSettings,
    host: &'a dyn Host,
    table: &'static HostTable,
    scope: Scope,
    header: Header,
    running: Vec<Running>,
    rules: RuleReader,
}

/// The header, and the lines of the hooks and rules.
pub(super) fn read(
    env: &Env,
    host: &dyn Host,
    scope: Scope,
    session: &Session,
) -> Result<(Header, String)> {
    let project = &session.place.project;
    let mut reader = Reader {
        env,
        user: UserSettings::read(env),
        host,
        table: host.table(),
        scope,
        header: Header::default(),
        running: Vec::new(),
        rules: RuleReader::default(),
    };
    let mut installed = reader.installed(project, scope);
    let settings = reader.add_folder(project, &installed)?;
    let served = host.served(
        Target {
            env,
            project,
            scope,
        },
        &session.place.cwd,
        &settings,
    );
    reader
        .running
        .retain(|running| !served.left_to_host.contains(&running.hook.hook.span.file));
    let left_to_wider = reader.add_policy(&settings, &installed)?;
    reader.header.has_several_entries = served.has_several_entries;
    if !served.has_several_entries {
        reader.note_unserved_rule(project);
    }
    for notice in &served.notices {
        reader.notify(&notice.sentence());
    }
    if let Some(package) = &served.package {
        reader.add_package(package)?;
    }
    reader.add_neighbours(&served.neighbours);
    reader.header.monorepo = reader.rules.monorepo(&session.place);
    installed.subscriptions.add_all(&served.of_other_files);
    reader.note_missing_entries(project, &installed);
    reader.header.tools_served_after = entries::tools_served_after(reader.table, &installed);
    if scope == Scope::Project && host.warns_of_new_hooks() {
        reader.note_new_hooks(session);
    }

    let mut lines = String::new();
    reader.write_running(&mut lines)?;
    reader.write_host_copies(project, &mut lines)?;
    match scope {
        Scope::Project => reader.write_user_copies(&settings, &mut lines)?,
        Scope::User | Scope::Managed => reader.header.contested = reader.contested(&settings),
    }
    reader.write_policy_copies(&left_to_wider, &settings, &mut lines)?;
    reader.header.skills = reader.skills();
    reader.header.leaves_to.extend(&reader.rules.leaves_to);
    reader.header.has_skipped_entry = served.has_skipped_entry;
    if let Some((layout, text)) = reader.rules.finish()? {
        reader.header.rules = Some(layout);
        lines.push_str(&text);
    }
    reader.header.log_name = log::name_for(served.package.as_ref().unwrap_or(project));
    Ok((reader.header, lines))
}

impl Reader<'_> {
    fn installed(&self, project: &Path, scope: Scope) -> Installed {
        let env = self.env;
        self.host.installed_for_session(Target {
            env,
            project,
            scope,
        })
    }

    fn notify(&mut self, text: &str) {
        self.header.notices.push(format!("{PROGRAM}: {text}"));
    }

    fn lose(&mut self, tools: ToolList, reason: String) {
        self.notify(&reason);
        self.header.lost_guards.push(LostGuards { tools, reason });
    }

    /// Adds the hooks that the folder's settings hold for this scope.
    fn add_folder(&mut self, folder: &Path, installed: &Installed) -> Result<Settings> {
        let (mut settings, broken) =
            Settings::load_what_can_be(&self.user, self.may_read(folder).then_some(folder));
        folder.clone_into(&mut settings.project);
        let main_file = Settings::main_file(self.env, folder, self.scope);
        for error in broken {
            if error.span.file == main_file {
                return Err(error.into());
            }
            if self.scope == Scope::Project && error.span.file != Settings::user_file(self.env) {
                self.note_broken_local_file(folder, &error, installed);
            }
        }

        if let Some(notice) = agreed::hold(self.host, self.scope, &mut settings)? {
            self.notify(&notice);
        }
        let launcher = self.header.launchers.len();
        self.header.launchers.push(Launcher::of(&settings));
        let has_main_file = settings
            .layers_of(self.scope)
            .iter()
            .any(|layer| layer.document.path == main_file && !layer.document.root.is_null());
        // `add_policy` sees to the managed files and their hooks.
        let is_policy = self.scope == Scope::Managed;
        if !is_policy && !has_main_file && !installed.shared_guards().is_empty() {
            let reason = gaps::FILE_GONE.reason(&[
                ("file", &main_file.to_string_lossy()),
                ("id", self.table.id),
                ("scope", self.scope.flag()),
                ("host", self.table.title),
            ]);
            self.lose(installed.shared_guards(), reason.sentence());
        }
        // Rules hold where hooks are turned off.
        self.rules.add(self.host, self.scope, &settings)?;
        if is_policy || settings.disabled().is_some() {
            return Ok(settings);
        }
        let (running, problems) = running_hooks(&settings, self.host, self.scope, launcher)?;
        self.running.extend(running);
        self.header.plugin_servers.extend(plugin_servers(&settings));
        for problem in problems {
            self.notify(&problem);
        }
        Ok(settings)
    }

    /// Claude Code passes over a broken local file. So do we, unless it had a guard.
    fn note_broken_local_file(&mut self, folder: &Path, error: &Unreadable, installed: &Installed) {
        let mut tools = LocalGuards::read(self.env, folder).on(self.table);
        if tools.is_empty() && spells_a_guard(&error.span.file) {
            tools = installed.guards.clone();
        }
        let reason =
            gaps::LOCAL_BROKEN.reason(&[("cause", &error.to_string()), ("host", self.table.title)]);
        self.lose(tools, reason.sentence());
    }

    fn add_package(&mut self, package: &Path) -> Result<()> {
        let known = self.running.len();
        self.add_folder(package, &self.installed(package, Scope::Project))?;
        // A package also loads the root's local file, and may enable the same plugins.
        let of_package = self.running.split_off(known);
        let files: HashSet<_> = self
            .running
            .iter()
            .map(|running| running.hook.hook.span.file.clone())
            .collect();
        for running in of_package {
            let hook = &running.hook.hook;
            let is_its_own = hook.plugin.is_some() || hook.span.file.starts_with(package);
            if is_its_own && !files.contains(&hook.span.file) {
                self.running.push(running);
            }
        }
        Ok(())
    }

    fn add_neighbours(&mut self, folders: &[PathBuf]) {
        for folder in folders {
            if self.may_read(folder) {
                let (settings, _) = Settings::load_what_can_be(&self.user, Some(folder));
                self.rules.add_of_neighbour(self.host, &settings);
            }
        }
    }

    /// Even a project's `env` can start a program, and some hosts run the user's entry anywhere.
    fn may_read(&self, project: &Path) -> bool {
        self.scope == Scope::Project || self.host.trust(self.env, project) == Trust::Trusted
    }

    fn skills(&self) -> Vec<Owner> {
        let owners = self.running.iter().flat_map(|it| &it.hook.hook.owner);
        let skills = owners.filter(|owner| owner.kind == OwnerKind::Skill);
        Vec::from_iter(skills.cloned().collect::<BTreeSet<_>>())
    }

    fn write_running(&self, lines: &mut String) -> Result<()> {
        for Running { hook, assessment } in &self.running {
            if let Some(row) = assessment.rows.first() {
                write_line(lines, Section::Hooks(row.claude), &hook.hook.matcher, hook)?;
            }
            if let Some(event) = assessment.raw_event {
                write_line(lines, Section::Raw(event), &hook.hook.matcher, hook)?;
            }
        }
        Ok(())
    }

    /// A guard is never left to the host's copy, which gets a payload that it may not understand.
    fn write_host_copies(&self, project: &Path, lines: &mut String) -> Result<()> {
        let setup = self.host.setup(self.env, project);
        let own_hooks = OwnHooks::new(self.table, setup.own_hooks());
        for Running { hook, .. } in &self.running {
            if hook.hook.is_guard() || hook.hook.owner.is_some() {
                continue;
            }
            for (own, likeness) in own_hooks.like(&hook.hook, |own| {
                self.host.is_imported_copy(&hook.hook, own)
            }) {
                if likeness != Likeness::SameProgram
                    && let Some(event) = self.table.own_event(&own.event)
                {
                    write_line(lines, Section::InHost(event), own.matcher(), hook)?;
                }
            }
        }
        Ok(())
    }

    fn write_user_copies(&mut self, settings: &Settings, lines: &mut String) -> Result<()> {
        let of_user = self.installed(&settings.project, Scope::User).subscriptions;
        if of_user.is_empty() || settings.disabled().is_some() {
            return Ok(());
        }
        self.header.user_entry_sees_shell =
            shell_subscription(self.table).is_some_and(|shell| of_user.covers(&shell));

        let mut ours = HashMap::new();
        for Running { hook, .. } in &self.running {
            let hook = &hook.hook;
            ours.insert((&hook.event_name, &hook.identity), &hook.handler);
        }
        let (theirs, _) = running_hooks(settings, self.host, Scope::User, 0).unwrap_or_default();
        for Running { hook, assessment } in &theirs {
            let Hook {
                event_name,
                identity,
                handler,
                matcher,
                ..
            } = &hook.hook;
            // A copy with other options, such as a longer timeout, must still run here.
            let is_served = ours.get(&(event_name, identity)) == Some(&handler)
                && assessment
                    .subscriptions
                    .to_run()
                    .beyond(&of_user)
                    .is_empty();
            if is_served && let Some(row) = assessment.rows.first() {
                write_line(lines, Section::OfUser(row.claude), matcher, hook)?;
                self.header.leaves_to.insert(Scope::User);
            }
        }
        Ok(())
    }

    fn contested(&self, settings: &Settings) -> Vec<String> {
        let of_project = self.installed(&settings.project, Scope::Project);
        if settings.of_project.is_empty()
            || of_project.subscriptions.is_empty()
            || settings.disabled().is_some()
        {
            return Vec::new();
        }
        let (running, _) =
            running_hooks(settings, self.host, Scope::Project, 0).unwrap_or_default();
        let mut events = BTreeSet::new();
        for row in running.iter().flat_map(|it| &it.assessment.rows) {
            if !row.late_subscribes.is_empty() {
                events.insert(row.host.to_owned());
            }
        }
        events.into_iter().collect()
    }

    fn note_new_hooks(&mut self, session: &Session) {
        let target = Target {
            env: self.env,
            project: &session.place.project,
            scope: self.scope,
        };
        let hooks = self.running.iter().map(|running| &running.hook.hook);
        if let Some(notice) = announce::new_hooks(self.table, target, &session.place, hooks) {
            self.notify(&notice);
        }
    }
}

fn shell_subscription(host: &HostTable) -> Option<Subscription> {
    let mut tools = host.tools.iter();
    let shell = tools.find(|row| CLAUDE.runs_commands(row.claude))?;
    let event = host.host_event(Event::PreToolUse)?;
    Some(Subscription::new(event, shell.host))
}

/// Whether the text of a file that does not parse has a rule, or a `PreToolUse` hook other
/// than a marker.
fn spells_a_guard(file: &Path) -> bool {
    let bytes = read_bytes(file).ok().flatten().unwrap_or_default();
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    let packed: String = text.split_whitespace().collect();
    if packed.contains(r#""deny":[""#) || packed.contains(r#""ask":[""#) {
        return true;
    }
    let Some((_, groups)) = text.split_once(Event::PreToolUse.name()) else {
        return false;
    };
    // A marker is added last, so it comes first only where it is alone.
    let first_group = groups.split("hooks").next().unwrap_or_default();
    !first_group.contains(MARKER_PREFIX)
}

/// The hooks, and what is wrong with any plugin.
fn running_hooks(
    settings: &Settings,
    host: &dyn Host,
    scope: Scope,
    launcher: usize,
) -> Result<(Vec<Running>, Vec<String>), Unreadable> {
    let mut skips = Skips::read(&settings.env, &settings.project, scope)?;
    if scope == Scope::Project && settings.agreed_hooks.is_some() {
        // The agreed skips are left out already, and a later one is a change like any other.
        skips = Skips::default();
    }
    let (hooks, problems) = if host.table().loads_skills_and_agents {
        settings.hooks_with_front_matter(scope)
    } else {
        settings.hooks(scope)
    };
    let mut running = Vec::new();
    for loaded in hooks {
        let assessment = host.assess(&loaded);
        if assessment.outcome.runs() && !skips.has(&loaded.hook, host.table()) {
            let hook = SessionHook {
                hook: loaded.hook,
                launcher,
            };
            running.push(Running { hook, assessment });
        }
    }
    let problems = problems.into_iter().map(|problem| problem.why).collect();
    Ok((running, problems))
}
