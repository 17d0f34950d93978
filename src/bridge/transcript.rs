//! Keeps a copy of the host's transcript in Claude Code's format, converting only what is new.

use super::session::SessionPlace;
use crate::host::{Host, Incoming};
use crate::json::write_line;
use crate::sys::{self, OrLog};
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

/// A host repeats a message only while it is among the latest.
const REMEMBERED_KEYS: usize = 128;
/// A line may repeat, so a place in a rewritten file is known by several lines in a row.
const REMEMBERED_LINES: usize = 8;
/// Every call reads this much again at most, however long the last line is.
const FINGERPRINT_BYTES: usize = 8 * 1024;
const BUFFER_BYTES: usize = 64 * 1024;

#[derive(Default, Serialize, Deserialize)]
struct Cursor {
    read_to: u64,
    /// The length and digest of the bytes just before `read_to`, to notice a rewritten file.
    fingerprint: (usize, String),
    #[serde(default)]
    last_lines: LastLines,
    written_to: u64,
    lines: u64,
    /// Digests of the keys of the latest messages.
    recent: VecDeque<String>,
}

/// Digests of the latest whole lines that were read, newest first.
#[derive(Default, Serialize, Deserialize)]
struct LastLines(VecDeque<String>);

impl LastLines {
    fn push(&mut self, line: &[u8]) {
        self.0.push_front(sys::digest(line));
        self.0.truncate(REMEMBERED_LINES);
    }

    /// How many lines both have in common, counting back from the newest.
    fn overlap(&self, other: &Self) -> usize {
        let pairs = self.0.iter().zip(&other.0);
        pairs.take_while(|(ours, theirs)| ours == theirs).count()
    }
}

/// The path of the copy. A hook runs whether or not it could be brought up to date.
pub fn refresh(
    host: &dyn Host,
    incoming: Incoming,
    source: &Path,
    session: &SessionPlace,
) -> PathBuf {
    let copy = session
        .folder
        .join(sys::digest_path(source))
        .with_extension("jsonl");
    convert(host, incoming, source, &copy, &session.id).or_log("convert the transcript");
    copy
}

fn convert(
    host: &dyn Host,
    incoming: Incoming,
    source: &Path,
    copy: &Path,
    session_id: &str,
) -> io::Result<()> {
    let cwd = &incoming.envelope.cwd;
    let mut output = open_for_update(copy)?;
    let mut cursor_file = open_for_update(&copy.with_extension("cursor"))?;
    if !source.is_file() {
        return Err(io::ErrorKind::NotFound.into());
    }
    let mut input = BufReader::with_capacity(BUFFER_BYTES, File::open(source)?);
    cursor_file.lock()?;
    let mut stored = Vec::with_capacity(4096);
    // Through `take`, the read skips the system calls that ask for the file's size.
    (&cursor_file).take(u64::MAX).read_to_end(&mut stored)?;
    let mut cursor: Cursor = serde_json::from_slice(&stored).unwrap_or_default();
    let read_before = cursor.read_to;
    cursor.resume(&mut input)?;
    if input.fill_buf()?.is_empty() && read_before == cursor.read_to {
        return Ok(());
    }

    // Whatever lies past the cursor is from a call that was cut short.
    let length = output.seek(SeekFrom::End(0))?;
    if length > cursor.written_to {
        output.set_len(cursor.written_to)?;
        output.seek(SeekFrom::End(0))?;
    }
    let mut writer = BufWriter::with_capacity(BUFFER_BYTES, &mut output);
    let mut line = Vec::new();
    while next_line(&mut input, &mut line)? {
        cursor.read_to += line.len() as u64;
        cursor.fingerprint = fingerprint(&line);
        cursor.last_lines.push(&line);
        let messages = host.messages(incoming.env, &line, cwd);
        // Free a long line before writing its copy, so that both are not in memory at once.
        line.clear();
        line.shrink_to(BUFFER_BYTES);
        for message in messages {
            if message.key.as_deref().is_none_or(|key| cursor.is_new(key)) {
                write_line(&mut writer, &message.line(session_id, cwd, cursor.lines))?;
                cursor.lines += 1;
            }
        }
    }
    cursor.written_to = writer.stream_position()?;
    // Padding is cheaper than shortening the file.
    let json = format!("{:1$}", serde_json::to_string(&cursor)?, stored.len());
    cursor_file.rewind()?;
    cursor_file.write_all(json.as_bytes())
}

fn open_for_update(path: &Path) -> io::Result<File> {
    sys::open_private(path, File::options().read(true).write(true))
}

/// False at the end, and at a line that the host is still writing.
fn next_line(input: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<bool> {
    line.clear();
    input.read_until(b'\n', line)?;
    Ok(line.ends_with(b"\n"))
}

fn fingerprint(line: &[u8]) -> (usize, String) {
    let end = &line[line.len().saturating_sub(FINGERPRINT_BYTES)..];
    (end.len(), sys::digest(end))
}

impl Cursor {
    /// Moves to the first line that is not converted yet.
    fn resume(&mut self, input: &mut BufReader<File>) -> io::Result<()> {
        let mut end = vec![0; self.fingerprint.0];
        input.seek(SeekFrom::Start(
            self.read_to.saturating_sub(end.len() as u64),
        ))?;
        if self.read_to == 0 {
            return Ok(());
        }
        if input.read_exact(&mut end).is_ok() && sys::digest(&end) == self.fingerprint.1 {
            return Ok(());
        }
        // The host rewrote its file, as it does after a compaction. The copy keeps what it has,
        // as Claude Code's transcript would.
        self.read_to = self.find_place(input)?;
        input.seek(SeekFrom::Start(self.read_to))?;
        Ok(())
    }

    /// Where the lines that were read last now end, or 0 if they are gone. Of equally good places
    /// the first is taken, because a later one would skip the lines between them.
    fn find_place(&self, input: &mut BufReader<File>) -> io::Result<u64> {
        input.rewind()?;
        let mut line = Vec::new();
        let mut scanned = LastLines::default();
        let mut position = 0;
        let mut best_position = 0;
        let mut best_overlap = 0;
        while next_line(input, &mut line)? {
            position += line.len() as u64;
            scanned.push(&line);
            let overlap = scanned.overlap(&self.last_lines);
            if overlap > best_overlap {
                best_overlap = overlap;
                best_position = position;
            }
        }
        Ok(best_position)
    }

    fn is_new(&mut self, key: &str) -> bool {
        let key = sys::digest(key);
        let is_new = !self.recent.contains(&key);
        if is_new {
            self.recent.push_front(key);
            self.recent.truncate(REMEMBERED_KEYS);
        }
        is_new
    }
}
