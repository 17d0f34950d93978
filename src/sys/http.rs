//! Posts a payload for an `http` hook.

mod proxy;

use super::jobs::watch_parent_during;
use crate::env::Env;
use crate::limits;
use crate::sys::{ExitStatus, ProcessOutput};
use std::io::Read;
use std::time::{Duration, Instant};
use ureq::http::Uri;
use ureq::tls::{RootCerts, TlsConfig};

/// The client sets these from the body.
const FRAMING_HEADERS: [&str; 2] = ["content-length", "transfer-encoding"];

/// A static program must not load the system's resolver modules, which may be from another glibc.
#[cfg(all(target_env = "gnu", target_feature = "crt-static"))]
#[expect(unsafe_code, reason = "glibc has no other switch")]
fn use_built_in_resolvers() {
    use std::ffi::{c_char, c_int};
    unsafe extern "C" {
        fn __nss_configure_lookup(database: *const c_char, services: *const c_char) -> c_int;
    }
    static ONCE: std::sync::Once = std::sync::Once::new();
    // SAFETY: both are static C strings, and `ONCE` holds back every lookup until this is done.
    ONCE.call_once(|| {
        _ = unsafe { __nss_configure_lookup(c"hosts".as_ptr(), c"files dns".as_ptr()) };
    });
}

pub fn post(
    env: &Env,
    url: &str,
    headers: &[(&str, String)],
    body: &[u8],
    timeout: Duration,
) -> ProcessOutput {
    let started = Instant::now();
    let limit = limits::HOOK_OUTPUT_BYTES + 2 * body.len();
    let response = watch_parent_during(|| send(env, url, headers, body, timeout, limit + 1));
    let mut stdout = match response {
        Ok(bytes) => bytes,
        Err(error) => return ProcessOutput::without_output(status_of(error), started.elapsed()),
    };
    let is_cut = stdout.len() > limit;
    stdout.truncate(limit);
    let status = match stdout.trim_ascii_start().first() {
        None | Some(b'{') => ExitStatus::Exited(0),
        Some(_) => ExitStatus::Failed("the response is not JSON".into()),
    };
    ProcessOutput {
        status,
        stdout,
        stderr: Vec::new(),
        is_cut,
        took: started.elapsed(),
    }
}

/// Returns at most `limit` bytes of the response.
fn send(
    env: &Env,
    url: &str,
    headers: &[(&str, String)],
    body: &[u8],
    timeout: Duration,
    limit: usize,
) -> Result<Vec<u8>, ureq::Error> {
    #[cfg(all(target_env = "gnu", target_feature = "crt-static"))]
    use_built_in_resolvers();
    let url = Uri::try_from(url).map_err(|error| ureq::Error::BadUri(error.to_string()))?;
    let mut request = agent_for(env, &url, timeout)?.post(url);
    let has_content_type = headers
        .iter()
        .any(|(name, _)| name.eq_ignore_ascii_case("content-type"));
    if !has_content_type {
        request = request.content_type("application/json");
    }
    for (name, value) in headers {
        if !FRAMING_HEADERS.contains(&name.to_ascii_lowercase().as_str()) {
            request = request.header(*name, value.replace(['\r', '\n', '\0'], ""));
        }
    }

    let response = request.send(body)?;
    if !response.status().is_success() {
        return Err(ureq::Error::StatusCode(response.status().as_u16()));
    }
    let mut bytes = Vec::new();
    let reader = response.into_body().into_reader();
    reader.take(limit as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn agent_for(env: &Env, url: &Uri, timeout: Duration) -> Result<ureq::Agent, ureq::Error> {
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
    #[cfg(windows)]
    let tls = tls.provider(ureq::tls::TlsProvider::NativeTls);
    let config = ureq::Agent::config_builder()
        .timeout_global(Some(timeout))
        // A redirect would take the headers' secrets to an address that nobody chose.
        .max_redirects(0)
        .proxy(proxy::for_url(env, url)?)
        .tls_config(tls.build());
    Ok(config.build().new_agent())
}

fn status_of(error: ureq::Error) -> ExitStatus {
    match error {
        ureq::Error::Timeout(_) => ExitStatus::TimedOut,
        // The error quotes the URL, which may hold a secret.
        ureq::Error::BadUri(_) => ExitStatus::Failed("the URL is not valid".into()),
        error => ExitStatus::Failed(error.to_string()),
    }
}
