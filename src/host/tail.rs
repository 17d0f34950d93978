//! Searches a long transcript from its end.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

/// Real searches end within a few lines. One that does not must not read a whole long conversation.
const FARTHEST_BYTES: u64 = crate::limits::PAYLOAD_BYTES as u64;
const CHUNK_BYTES: u64 = 64 * 1024;

/// What `pick` makes of the last line that it accepts.
pub fn find_last<T>(path: &Path, mut pick: impl FnMut(&[u8]) -> Option<T>) -> Option<T> {
    // Opening a named pipe would block.
    if !path.is_file() {
        return None;
    }
    let mut file = File::open(path).ok()?;
    let size = file.metadata().ok()?.len();
    let (mut chunk, mut line) = (Vec::new(), Vec::new());
    let (mut chunk_end, mut line_end) = (size, size);
    while chunk_end > 0 && size - chunk_end < FARTHEST_BYTES {
        let chunk_start = chunk_end.saturating_sub(CHUNK_BYTES);
        read_range(&mut file, chunk_start, chunk_end, &mut chunk).ok()?;
        let starts = memchr::memrchr_iter(b'\n', &chunk).map(|at| chunk_start + at as u64 + 1);
        for start in starts.chain((chunk_start == 0).then_some(0)) {
            read_range(&mut file, start, line_end, &mut line).ok()?;
            line_end = start;
            if let Some(found) = pick(&line) {
                return Some(found);
            }
        }
        chunk_end = chunk_start;
    }
    None
}

fn read_range(file: &mut File, start: u64, end: u64, bytes: &mut Vec<u8>) -> io::Result<usize> {
    bytes.clear();
    bytes.reserve(usize::try_from(end - start).unwrap_or_default());
    file.seek(SeekFrom::Start(start))?;
    file.take(end - start).read_to_end(bytes)
}
