//! Tells Linux that much data is coming. By default a large call spends more on 4 KiB pages and a 64 KiB pipe than on
//! its JSON.

/// Data of this size makes a call large. A smaller one would pay more for clearing a huge page than it gains.
pub const LARGE_BYTES: usize = 64 * 1024;

/// Has the next 16 MiB of the heap come in huge pages, and stay with the process when they are freed.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn expect_large_data() {
    const HUGE_PAGE: usize = 2 << 20;
    const ROOM: usize = 8 * HUGE_PAGE;
    static ONCE: std::sync::Once = std::sync::Once::new();
    // SAFETY: the block is ours and is never read or written. The settings and the advice change no content.
    ONCE.call_once(|| unsafe {
        libc::mallopt(libc::M_TRIM_THRESHOLD, 2 * ROOM as i32);
        // This block must come from the heap. Later ones that outgrow it are mapped, and so returned when freed.
        libc::mallopt(libc::M_MMAP_THRESHOLD, 2 * ROOM as i32);
        let block = libc::malloc(HUGE_PAGE + ROOM);
        libc::mallopt(libc::M_MMAP_THRESHOLD, HUGE_PAGE as i32);
        if !block.is_null() {
            let lead = block.align_offset(HUGE_PAGE);
            libc::madvise(block.add(lead), ROOM, libc::MADV_HUGEPAGE);
            // Keeping the part in front of the first huge page makes the heap go on from there.
            std::hint::black_box(libc::realloc(block, lead));
        }
    });
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn expect_large_data() {}

/// Asks for no more than `bytes`, since all of a user's pipes share one quota.
#[cfg(target_os = "linux")]
pub fn widen_pipe(pipe: impl std::os::fd::AsFd, bytes: usize) {
    rustix::pipe::fcntl_setpipe_size(pipe, bytes.min(1 << 20)).ok();
}

#[cfg(not(target_os = "linux"))]
pub fn widen_pipe<T>(_pipe: T, _bytes: usize) {}
