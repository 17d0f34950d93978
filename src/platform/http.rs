//! Posts a payload for an `http` hook.

use crate::claude::{ExitStatus, ProcessOutput};
use crate::limits;
use std::io::Read;
use std::time::{Duration, Instant};
use ureq::tls::{RootCerts, TlsConfig};

/// A static program must not load the system's resolver modules, which may be from another glibc.
#[cfg(static_glibc)]
fn use_built_in_resolvers() {
    use std::ffi::{c_char, c_int};
    unsafe extern "C" {
        fn __nss_configure_lookup(database: *const c_char, services: *const c_char) -> c_int;
    }
    static ONCE: std::sync::Once = std::sync::Once::new();
    // SAFETY: both are static C strings, and `ONCE` holds back every lookup until this is done.
    ONCE.call_once(|| {
        _ = unsafe { __nss_configure_lookup(c"hosts".as_ptr(), c"files dns".as_ptr()) }
    });
}

pub fn post(
    url: &str,
    headers: &[(&str, String)],
    body: &[u8],
    timeout: Duration,
) -> ProcessOutput {
    let started = Instant::now();
    #[cfg(static_glibc)]
    use_built_in_resolvers();
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .build();
    // A redirect would take the headers' secrets to an address that nobody chose.
    let config = ureq::Agent::config_builder()
        .timeout_global(Some(timeout))
        .max_redirects(0)
        .tls_config(tls);
    let mut request = config.build().new_agent().post(url);
    let own = |name: &str| {
        ["content-length", "transfer-encoding"]
            .iter()
            .any(|own| name.eq_ignore_ascii_case(own))
    };
    if !headers
        .iter()
        .any(|(name, _)| name.eq_ignore_ascii_case("content-type"))
    {
        request = request.content_type("application/json");
    }
    for (name, value) in headers.iter().filter(|(name, _)| !own(name)) {
        request = request.header(*name, value.replace(['\r', '\n', '\0'], ""));
    }

    let (mut stdout, limit) = (Vec::new(), limits::HOOK_OUTPUT_BYTES + 2 * body.len());
    let answered = request.send(body).and_then(|response| {
        if !response.status().is_success() {
            return Err(ureq::Error::StatusCode(response.status().as_u16()));
        }
        Ok(response
            .into_body()
            .into_reader()
            .take(limit as u64)
            .read_to_end(&mut stdout)?)
    });
    let ending = match answered {
        Ok(_)
            if stdout
                .trim_ascii()
                .first()
                .is_none_or(|first| *first == b'{') =>
        {
            ExitStatus::Exited(0)
        }
        Ok(_) => ExitStatus::Failed("the response is not JSON".into()),
        Err(ureq::Error::Timeout(_)) => ExitStatus::TimedOut,
        Err(ureq::Error::BadUri(_)) => ExitStatus::Failed("the URL is not valid".into()),
        Err(error) => ExitStatus::Failed(error.to_string()),
    };
    ProcessOutput {
        ending,
        is_cut: stdout.len() == limit,
        stdout,
        stderr: Vec::new(),
        took: started.elapsed(),
    }
}
