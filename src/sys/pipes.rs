//! A large payload spends more time on a small pipe than on its JSON.

/// What a pipe holds by default.
pub const PIPE_BYTES: usize = 64 * 1024;

/// Asks for no more than `bytes`, since all of a user's pipes share one quota.
#[cfg(target_os = "linux")]
pub fn widen_pipe(pipe: impl std::os::fd::AsFd, bytes: usize) {
    use super::OrLog;
    rustix::pipe::fcntl_setpipe_size(pipe, bytes.min(1 << 20)).or_log("widen a pipe");
}

#[cfg(not(target_os = "linux"))]
pub fn widen_pipe<T>(_pipe: T, _bytes: usize) {}
