//! Inside an editor Gemini CLI shows hooks no tool call, so the prompt is the last thing to refuse.

use super::table::{EDITOR, EDITOR_WARNING, OWN};
use crate::env::Env;
use crate::host::BlindSpot;
use crate::jsonc::Document;
use crate::sys::{HostProcess, paths};
use crate::tables::Reason;

pub fn blind_spot(env: &Env) -> Option<BlindSpot> {
    if !HostProcess::find()?.has_flag(OWN.editor_flags) {
        return None;
    }
    let mut blind_spot = BlindSpot {
        refusal: None,
        warning: EDITOR_WARNING.reason(&[]),
    };
    if Document::value_of(&env.personal_config())["unguardedEditor"] != true {
        blind_spot.refusal = Some(refusal(env));
    }
    Some(blind_spot)
}

pub fn refusal(env: &Env) -> Reason {
    let file = paths::shown(env, &env.personal_config(), env.home());
    EDITOR.reason(&[("file", &file)])
}
