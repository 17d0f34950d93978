//! Searches a long transcript from its end.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

/// Real searches end within a few lines. One that does not must not read a whole long conversation.
const FARTHEST_BYTES: u64 = crate::limits::PAYLOAD_BYTES as u64;

/// What `pick` makes of the last line that it accepts.
pub fn find_last<T>(path: &Path, mut pick: impl FnMut(&[u8]) -> Option<T>) -> Option<T> {
    let mut file = path.is_file().then(|| File::open(path))?.ok()?;
    let size = file.metadata().ok()?.len();
    let (mut end, mut window) = (size, 32 * 1024);
    while end > 0 && size - end < FARTHEST_BYTES && window <= 2 * FARTHEST_BYTES {
        let start = end.saturating_sub(window);
        let mut bytes = vec![0; (end - start) as usize];
        file.seek(SeekFrom::Start(start)).and_then(|_| file.read_exact(&mut bytes)).ok()?;
        let first_whole = if start == 0 { Some(0) } else { memchr::memchr(b'\n', &bytes) };
        if let Some(first) = first_whole {
            if let Some(found) = bytes[first..].rsplit(|byte| *byte == b'\n').find_map(&mut pick) {
                return Some(found);
            }
            end = start + first as u64;
        }
        window *= 2;
    }
    None
}
