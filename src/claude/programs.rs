//! The programs of many hooks. Settings often give one command to several events.

use super::{Hook, Program};
use crate::env::Env;
use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

impl Program {
    /// In the order of `hooks`. Each command is parsed, and its scripts are read, once.
    pub fn of_each<'a>(
        env: &Env,
        hooks: impl Iterator<Item = &'a Hook>,
        project: &Path,
    ) -> Vec<Rc<Self>> {
        let mut known = HashMap::new();
        let mut programs = Vec::new();
        for hook in hooks {
            let plugin_root = hook.plugin.as_ref().map(|plugin| &plugin.root);
            let program = known
                .entry((hook.command(), plugin_root))
                .or_insert_with(|| Rc::new(Self::of_hook(env, hook, project)));
            programs.push(Rc::clone(program));
        }
        programs
    }
}
