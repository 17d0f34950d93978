//! Chooses a webhook's proxy by Claude Code's rules, which are not those of the HTTP client.

use crate::env::Env;
use std::net::IpAddr;
use ureq::Proxy;
use ureq::http::Uri;

/// The first that is set serves every URL, whatever its scheme.
const PROXY_VARIABLES: [&str; 4] = ["https_proxy", "HTTPS_PROXY", "http_proxy", "HTTP_PROXY"];
/// Both lists count.
const BYPASS_VARIABLES: [&str; 2] = ["no_proxy", "NO_PROXY"];

pub fn for_url(env: &Env, url: &Uri) -> Result<Option<Proxy>, ureq::Error> {
    let host = url.host().unwrap_or_default().to_ascii_lowercase();
    let is_secure = url.scheme_str() == Some("https");
    let port = url.port_u16().unwrap_or(if is_secure { 443 } else { 80 });
    if is_loopback(&host) || values(env, &BYPASS_VARIABLES).any(|list| is_listed(list, &host, port))
    {
        return Ok(None);
    }
    let address = values(env, &PROXY_VARIABLES).next();
    address.map(Proxy::new).transpose()
}

fn values<'a>(env: &'a Env, variables: &[&str]) -> impl Iterator<Item = &'a str> {
    variables
        .iter()
        .filter_map(|name| env.var(name))
        .filter(|value| !value.is_empty())
}

fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host == "localhost" || address.is_ok_and(|address| address.to_canonical().is_loopback())
}

/// An entry is a host, `host:port`, or `.domain`. A `*` counts only as the whole list.
fn is_listed(list: &str, host: &str, port: u16) -> bool {
    if list == "*" {
        return true;
    }
    let with_port = format!("{host}:{port}");
    list.to_ascii_lowercase()
        .split(|letter: char| letter == ',' || letter.is_whitespace())
        .any(|entry| match entry.strip_prefix('.') {
            Some(domain) => host == domain || host.ends_with(entry),
            None => entry == host || entry == with_port,
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_localhost_and_loopback_addresses_are_local() {
        for host in ["localhost", "127.0.0.1", "127.0.0.2", "[::1]"] {
            assert!(is_loopback(host), "{host}");
        }
        for host in ["a.localhost", "localhost.", "127.0.0.1.test"] {
            assert!(!is_loopback(host), "{host}");
        }
    }

    #[test]
    fn the_bypass_list_reads_as_in_claude_code() {
        let cases = [
            ("*", "a.test", true),
            ("x,*", "a.test", false),
            ("x y, A.test", "a.test", true),
            ("a.test", "sub.a.test", false),
            (".a.test", "a.test", true),
            (".a.test", "sub.a.test", true),
            (".a.test", "data.test", false),
            ("*.a.test", "sub.a.test", false),
            ("a.test:80", "a.test", true),
            ("a.test:81", "a.test", false),
        ];
        for (list, host, expected) in cases {
            assert_eq!(is_listed(list, host, 80), expected, "{host} in {list}");
        }
    }
}
