//! What has been found out about hooks' code in this run. Judging a script costs more than the
//! rest of a migration, and every host asks again, as does each project that has the same script.

use super::script_effects::{may_give_context, may_write_env_file};
use crate::claude::Program;
use crate::sys;
use std::collections::HashMap;
use std::sync::Mutex;

#[derive(Default)]
pub struct KnownEffects {
    gives_context: Answers,
    writes_env_file: Answers,
}

impl KnownEffects {
    pub(super) fn may_give_context(&self, program: &Program) -> bool {
        self.gives_context.about(program, may_give_context)
    }

    pub(super) fn may_write_env_file(&self, program: &Program) -> bool {
        self.writes_env_file.about(program, may_write_env_file)
    }
}

/// By a digest of the code.
#[derive(Default)]
struct Answers(Mutex<HashMap<String, bool>>);

impl Answers {
    /// `judge` must go by the command and the scripts' text, and not by where they are.
    fn about(&self, program: &Program, judge: fn(&Program) -> bool) -> bool {
        let files = program.files.iter().map(|file| (&file.written, &file.text));
        let code = (
            &program.line,
            program.syntax.is_understood,
            Vec::from_iter(files),
        );
        let key = sys::digest(serde_json::to_vec(&code).expect("it is plain data"));
        if let Some(answer) = self.0.lock().expect("no planner panics").get(&key) {
            return *answer;
        }
        let answer = judge(program);
        self.0
            .lock()
            .expect("no planner panics")
            .insert(key, answer);
        answer
    }
}
