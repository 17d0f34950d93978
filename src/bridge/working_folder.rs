//! Where a hook starts.

use super::serve::Call;
use crate::claude::{Hook, HookEvent, Program};
use crate::env::Env;
use crate::sys::git;
use std::path::{Path, PathBuf};

/// Where one call runs, if that is not where its session started.
#[derive(Default)]
pub struct CallPlace {
    cwd: Option<PathBuf>,
    /// The root of the session's repository, and that of the worktree in which a subagent works.
    worktree: Option<(PathBuf, PathBuf)>,
}

impl CallPlace {
    pub fn of(call: &Call, event: &HookEvent) -> Self {
        let (session_cwd, call_cwd) = (&call.session.place.cwd, call.cwd_of(event));
        let agent_cwd = &call.incoming.envelope.cwd;
        if call_cwd == session_cwd {
            return Self::default();
        }
        let mut place = Self::default();
        if call_cwd.is_dir() {
            place.cwd = Some(call_cwd.to_owned());
        }
        if let (Some(main), Some(other)) = (git::root_of(session_cwd), git::root_of(agent_cwd)) {
            // A script of the same name in an unrelated repository is not the user's hook.
            let is_related = other.starts_with(call.host.table().home(call.incoming.env))
                || git::main_checkout(other) == git::main_checkout(main);
            if other != main && is_related {
                place.worktree = Some((main.to_owned(), other.to_owned()));
            }
        }
        place
    }

    /// As in Claude Code, where the call runs. But a hook that names a file relative to the project
    /// would fail there and let the call pass, so it starts where that file is.
    pub fn start_folder(&self, env: &Env, hook: &Hook, project: &Path) -> PathBuf {
        let Some(cwd) = &self.cwd else {
            return project.to_owned();
        };
        let files = Program::of_hook(env, hook, project).relative_files(project);
        if files.is_empty() {
            return cwd.clone();
        }
        if let Some((main, worktree)) = &self.worktree
            && let Ok(inside) = project.strip_prefix(main)
        {
            let twin = worktree.join(inside);
            let lacks = files
                .iter()
                .any(|file| project.join(file).exists() && !twin.join(file).exists());
            if twin.is_dir() && !lacks {
                return twin;
            }
        }
        project.to_owned()
    }
}
