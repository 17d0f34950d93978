//! The pattern of `WebFetch(domain:…)`.

use super::wildcards::fits;
use url::{Host, Url};

/// A rule's host in the form that a parsed URL has. `None` if no URL can have it.
pub fn normalized(pattern: &str) -> Option<String> {
    let host = match Host::parse(pattern) {
        Ok(host) => host.to_string(),
        // `10.0.*.1` ends in a number, and is then refused for not being an address.
        Err(url::ParseError::InvalidIpv4Address) if pattern.contains('*') => pattern.to_lowercase(),
        Err(_) => return None,
    };
    Some(host.trim_end_matches('.').to_owned())
}

pub fn host_of(url: &str) -> Option<String> {
    let url = Url::parse(url).ok()?;
    Some(url.host_str()?.trim_end_matches('.').to_lowercase())
}

/// A leading `*.` stands for subdomains at any depth. Any other `*` stays within one label.
pub fn matches(pattern: &str, host: &str) -> bool {
    if pattern == "*" {
        return true;
    }
    let parent = pattern.strip_prefix("*.");
    let mut labels = host.rsplit('.');
    for wanted in parent.unwrap_or(pattern).rsplit('.') {
        if !labels.next().is_some_and(|label| fits(wanted, label)) {
            return false;
        }
    }
    labels.next().is_some() == parent.is_some()
}
