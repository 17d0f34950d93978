//! The conversation that a judge gets at a stop.

use crate::limits;
use serde::Deserialize;
use serde_json::value::RawValue;
use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

/// Keeps one long result from displacing all that came before it.
const MESSAGE_BYTES: usize = limits::JUDGE_CONVERSATION_BYTES / 8;

#[derive(Deserialize)]
struct Line<'a> {
    #[serde(borrow)]
    message: &'a RawValue,
}

/// As many of a transcript's last messages as fit the limit. A session may have no transcript yet.
pub fn latest(transcript: &Path) -> io::Result<String> {
    let file = match File::open(transcript) {
        Ok(file) => file,
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(String::new()),
        Err(error) => return Err(error),
    };
    let (mut messages, mut bytes, mut is_whole) = (VecDeque::new(), 0, true);
    for line in BufReader::new(file).split(b'\n') {
        let line = line?;
        let Ok(Line { message }) = serde_json::from_slice(&line) else {
            continue;
        };
        let message = shortened(message.get());
        bytes += message.len();
        messages.push_back(message);
        while bytes > limits::JUDGE_CONVERSATION_BYTES
            && let Some(oldest) = messages.pop_front()
        {
            bytes -= oldest.len();
            is_whole = false;
        }
    }
    if !is_whole {
        messages.push_front("[Earlier messages are left out.]".into());
    }
    Ok(Vec::from(messages).join("\n"))
}

fn shortened(message: &str) -> String {
    if message.len() <= MESSAGE_BYTES {
        return message.to_owned();
    }
    let start = &message[..message.floor_char_boundary(MESSAGE_BYTES / 2)];
    let end = &message[message.ceil_char_boundary(message.len() - MESSAGE_BYTES / 2)..];
    format!("{start} [The middle is left out.] {end}")
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::io::Write;

    #[test]
    fn a_long_conversation_keeps_its_end() {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        for number in 0..20 {
            let text = "é".repeat(MESSAGE_BYTES);
            writeln!(
                file,
                r#"{{"message":"start-{number}.{text}end-{number}."}}"#
            )
            .unwrap();
        }
        let text = latest(file.path()).unwrap();
        assert!(text.len() < limits::JUDGE_CONVERSATION_BYTES + 100);
        assert!(text.starts_with("[Earlier") && !text.contains("start-0."));
        assert!(text.contains("start-19.") && text.contains("end-19."));
    }
}
