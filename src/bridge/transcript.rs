//! Keeps a copy of the host's transcript in Claude Code's format, converting only what is new.

use super::session::Session;
use crate::hosts::Host;
use crate::{places, platform};
use serde::{Deserialize, Serialize};
use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

/// A host repeats a message only while it is among the latest.
const REMEMBERED_KEYS: usize = 128;
const FINGERPRINT_BYTES: usize = 512;
const BUFFER_BYTES: usize = 64 * 1024;

#[derive(Default, Serialize, Deserialize)]
struct Cursor {
    read_to: u64,
    /// Of the bytes just before `read_to`, to notice when the host has rewritten its file.
    fingerprint: (usize, String),
    written_to: u64,
    lines: u64,
    recent: VecDeque<String>,
}

/// The path of the copy. A hook runs whether or not it could be brought up to date.
pub fn refresh(host: &dyn Host, source: &Path, session: &Session, cwd: &Path) -> PathBuf {
    let copy = session
        .folder
        .join(places::digest_path(source))
        .with_extension("jsonl");
    convert(host, source, &copy, &session.id, cwd).ok();
    copy
}

fn convert(
    host: &dyn Host,
    source: &Path,
    copy: &Path,
    session_id: &str,
    cwd: &Path,
) -> io::Result<()> {
    let open = |path: &Path| platform::open_private(path, File::options().read(true).write(true));
    let (mut output, mut cursor_file) = (open(copy)?, open(&copy.with_extension("cursor"))?);
    let source = source
        .is_file()
        .then(|| File::open(source))
        .ok_or(io::ErrorKind::NotFound)??;
    let mut input = BufReader::with_capacity(BUFFER_BYTES, source);
    cursor_file.lock()?;
    let mut stored = Vec::with_capacity(4096);
    (&cursor_file).take(u64::MAX).read_to_end(&mut stored)?;
    let mut cursor: Cursor = serde_json::from_slice(&stored).unwrap_or_default();
    let read_before = cursor.read_to;
    cursor.resume(&mut input)?;
    if input.fill_buf()?.is_empty() && read_before == cursor.read_to {
        return Ok(());
    }

    if input.get_ref().metadata()?.len() > cursor.read_to + platform::LARGE_BYTES as u64 {
        platform::expect_large_data();
    }

    // Whatever lies past the cursor is from a call that was cut short.
    let length = output.seek(SeekFrom::End(0))?;
    if length > cursor.written_to {
        output.set_len(cursor.written_to)?;
        output.seek(SeekFrom::End(0))?;
    }
    let (mut writer, mut line) = (
        BufWriter::with_capacity(BUFFER_BYTES, &mut output),
        Vec::new(),
    );
    while next_line(&mut input, &mut line)? {
        cursor.read_to += line.len() as u64;
        cursor.fingerprint = fingerprint(&line);
        let messages = host.messages(&line, cwd);
        // A long line is let go before its copy is made.
        line.clear();
        line.shrink_to(BUFFER_BYTES);
        for message in messages {
            if message.key.as_deref().is_none_or(|key| cursor.is_new(key)) {
                serde_json::to_writer(&mut writer, &message.line(session_id, cwd, cursor.lines))?;
                writer.write_all(b"\n")?;
                cursor.lines += 1;
            }
        }
    }
    cursor.written_to = writer.stream_position()?;
    // Padding is cheaper than shortening the file.
    let json = format!("{:1$}", serde_json::to_string(&cursor)?, stored.len());
    cursor_file
        .rewind()
        .and_then(|()| cursor_file.write_all(json.as_bytes()))
}

/// False at the end, and at a line that the host is still writing.
fn next_line(input: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<bool> {
    line.clear();
    input.read_until(b'\n', line)?;
    Ok(line.ends_with(b"\n"))
}

fn fingerprint(line: &[u8]) -> (usize, String) {
    let end = &line[line.len().saturating_sub(FINGERPRINT_BYTES)..];
    (end.len(), places::digest(end))
}

impl Cursor {
    /// Moves to the first line that is not converted yet.
    fn resume(&mut self, input: &mut BufReader<File>) -> io::Result<()> {
        let mut line = vec![0; self.fingerprint.0];
        input.seek(SeekFrom::Start(
            self.read_to.saturating_sub(line.len() as u64),
        ))?;
        if self.read_to == 0
            || input.read_exact(&mut line).is_ok() && fingerprint(&line) == self.fingerprint
        {
            return Ok(());
        }
        // The host rewrote its file, as after a compaction. The copy keeps what it has, as Claude Code's would.
        input.rewind()?;
        let mut position = 0;
        self.read_to = 0;
        while next_line(input, &mut line)? {
            position += line.len() as u64;
            if fingerprint(&line) == self.fingerprint {
                self.read_to = position;
            }
        }
        input.seek(SeekFrom::Start(self.read_to)).map(drop)
    }

    fn is_new(&mut self, key: &str) -> bool {
        let key = places::digest(key);
        let is_new = !self.recent.contains(&key);
        if is_new {
            self.recent.push_front(key);
            self.recent.truncate(REMEMBERED_KEYS);
        }
        is_new
    }
}
