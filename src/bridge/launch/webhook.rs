//! The request of an `http` hook.

use super::Run;
use crate::claude::Webhook;
use crate::env::Env;
use crate::sys::{self, ExitStatus, ProcessOutput, shell};
use std::time::Duration;
use wildmatch::WildMatchPattern;

pub fn post(env: &Env, webhook: &Webhook, run: &Run) -> ProcessOutput {
    if let Some(patterns) = &run.launcher.allowed_urls
        && !patterns.iter().any(|pattern| fits(pattern, &webhook.url))
    {
        let cause = "`allowedHttpHookUrls` does not list its URL".into();
        return ProcessOutput::without_output(ExitStatus::Failed(cause), Duration::ZERO);
    }
    let env = env.with(&run.launcher.variables);
    let mut headers = Vec::new();
    for (name, template) in &webhook.headers {
        let value = shell::substitute(template, |variable| {
            let value = env.var(variable.name).unwrap_or_default();
            let is_allowed = may_send(variable.name, webhook, run);
            Some(if is_allowed {
                value.to_owned()
            } else {
                String::new()
            })
        });
        headers.push((name.as_str(), value));
    }
    sys::post(&env, &webhook.url, &headers, run.input, run.hook.timeout())
}

/// Only `*` is special.
fn fits(pattern: &str, url: &str) -> bool {
    WildMatchPattern::<'*', '\0'>::new(pattern).matches(url)
}

/// The hook must list a variable, and so must the settings if they have such a list.
fn may_send(variable: &str, webhook: &Webhook, run: &Run) -> bool {
    let mut lists = run
        .launcher
        .allowed_variables
        .iter()
        .chain([&webhook.allowed_variables]);
    lists.all(|list| list.iter().any(|listed| listed == variable))
}
