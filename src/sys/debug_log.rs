//! The debug log, for errors that change no answer. It is off unless `HOOKMIGRATE_LOG` is set.

use super::open_private;
use crate::env::Env;
use std::fmt::Display;
use std::fs::File;

/// A level such as `debug`, or a filter as for `RUST_LOG`.
const FILTER_VARIABLE: &str = "HOOKMIGRATE_LOG";
/// The hosts do not show a hook's standard error, so the log can go to a file instead.
const FILE_VARIABLE: &str = "HOOKMIGRATE_LOG_FILE";

pub fn start_debug_log(env: &Env) {
    let filter = match env.var(FILTER_VARIABLE) {
        None | Some("" | "0") => return,
        // A webhook library's debug lines hold URLs, which may hold secrets.
        Some("1" | "true" | "debug" | "trace") => "hookmigrate=debug",
        Some(filter) => filter,
    };
    let mut logger = env_logger::Builder::new();
    logger.parse_filters(filter);
    if let Some(path) = env.path(FILE_VARIABLE)
        && let Ok(file) = open_private(&path, File::options().append(true))
    {
        logger.target(env_logger::Target::Pipe(Box::new(file)));
    }
    logger.init();
}

pub trait OrLog<T> {
    /// Like `ok`, for an error that we go on without. `doing` finishes the sentence "cannot …".
    fn or_log(self, doing: &str) -> Option<T>;
}

impl<T, E: Display> OrLog<T> for Result<T, E> {
    fn or_log(self, doing: &str) -> Option<T> {
        self.inspect_err(|error| log::debug!("cannot {doing}: {error}"))
            .ok()
    }
}
