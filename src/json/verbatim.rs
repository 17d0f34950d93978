//! Writes a tool's input by copying the JSON of its strings, which is neither decoded nor scanned.

use super::{Lazy, LazyObject};
use serde::{Serialize, Serializer};
use serde_json::ser::Formatter;
use std::io::{self, Write};

/// Only `write_line` can write it. Serde has no type for finished JSON, so that travels as bytes.
pub struct Verbatim<'a>(pub &'a LazyObject);

/// Writes the value as JSON, and a line end.
pub fn write_line(mut out: impl Write, value: &impl Serialize) -> io::Result<()> {
    let mut serializer = serde_json::Serializer::with_formatter(&mut out, BytesAsJson);
    value.serialize(&mut serializer)?;
    out.write_all(b"\n")
}

impl Serialize for Verbatim<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, field)| (key, Field(field))))
    }
}

struct Field<'a>(&'a Lazy);

impl Serialize for Field<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0.is_plain_string() {
            serializer.serialize_bytes(self.0.json().as_bytes())
        } else {
            self.0.serialize(serializer)
        }
    }
}

struct BytesAsJson;

impl Formatter for BytesAsJson {
    fn write_byte_array<W: Write + ?Sized>(&mut self, out: &mut W, json: &[u8]) -> io::Result<()> {
        out.write_all(json)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json::parse_object;

    #[test]
    fn the_line_is_what_decoding_and_encoding_would_give() -> anyhow::Result<()> {
        let text = r#" { "a" : "x\n\"é\u0001", "b": "\u0072m \/", "c": [ 1 ], "a\u0062": null } "#;
        let mut line = Vec::new();
        write_line(&mut line, &Verbatim(&parse_object(text.to_owned())?))?;
        let expected: serde_json::Value = serde_json::from_str(text)?;
        assert_eq!(String::from_utf8(line)?, format!("{expected}\n"));
        Ok(())
    }

    #[test]
    fn only_one_whole_object_is_read() {
        for text in [
            "",
            "[]",
            "{",
            "{}{}",
            r#"{"a":1}}"#,
            r#"{"a":1,}"#,
            r#"{"a":1} x"#,
        ] {
            assert!(parse_object(text.to_owned()).is_err(), "{text}");
        }
        assert!(parse_object(" { }\n".to_owned()).is_ok_and(|fields| fields.is_empty()));
    }
}
