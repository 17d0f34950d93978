//! JSON that programs send each other: payloads, answers and transcript lines.

use anyhow::{Result, anyhow};
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::fmt::Write;

pub type Object = serde_json::Map<String, Value>;

/// Half a character, which JavaScript leaves when it cuts a string, becomes U+FFFD.
pub fn parse_wire<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    // The error's further lines quote the input.
    sonic_rs::from_slice(bytes)
        .map_err(|error| anyhow!("{}", error.to_string().lines().next().unwrap_or_default()))
}

pub fn object(value: Value) -> Object {
    match value {
        Value::Object(fields) => fields,
        _ => Object::new(),
    }
}

/// Reads fields that may be absent or of another type.
pub trait Fields {
    fn field(&self, key: &str) -> &Value;

    fn text(&self, key: &str) -> &str {
        self.field(key).as_str().unwrap_or_default()
    }

    fn is_true(&self, key: &str) -> bool {
        self.field(key) == true
    }

    fn items(&self, key: &str) -> &[Value] {
        self.field(key).as_array().map_or(&[], Vec::as_slice)
    }

    fn texts(&self, key: &str) -> impl Iterator<Item = &str> {
        self.items(key).iter().filter_map(Value::as_str)
    }

    fn entries(&self, key: &str) -> impl Iterator<Item = (&String, &Value)> {
        self.field(key).as_object().into_iter().flatten()
    }
}

impl Fields for Object {
    fn field(&self, key: &str) -> &Value {
        self.get(key).unwrap_or(&Value::Null)
    }
}

impl Fields for Value {
    fn field(&self, key: &str) -> &Value {
        &self[key]
    }
}

/// As much as can be read of JSON that was cut off: a string up to the cut, anything else up to the last comma.
pub fn salvage(cut: &str) -> Value {
    let (mut closers, mut at_comma) = (String::new(), None);
    let (mut in_string, mut is_escaped) = (false, false);
    for (at, byte) in cut.bytes().enumerate() {
        match byte {
            _ if std::mem::take(&mut is_escaped) => {}
            b'\\' => is_escaped = true,
            b'"' => in_string = !in_string,
            _ if in_string => {}
            b'{' | b'[' if closers.len() == 128 => return Value::Null,
            b'{' => closers.insert(0, '}'),
            b'[' => closers.insert(0, ']'),
            b'}' | b']' => closers = closers.get(1..).unwrap_or_default().to_owned(),
            b',' => at_comma = Some((at, closers.clone())),
            _ => {}
        }
    }
    if in_string {
        // The cut may fall inside an escape, which is at most six bytes long.
        for end in (cut.len().saturating_sub(5)..=cut.len()).rev() {
            if let Some(start) = cut.get(..end)
                && let Ok(value) = parse_wire(format!("{start}\"{closers}").as_bytes())
            {
                return value;
            }
        }
    }
    let Some((at, closers)) = at_comma else {
        return Value::Null;
    };
    parse_wire(format!("{}{closers}", &cut[..at]).as_bytes()).unwrap_or_default()
}

/// The same JSON, with an escape for each letter beyond ASCII.
pub fn ascii_only(json: String) -> String {
    if json.is_ascii() {
        return json;
    }
    let mut ascii = String::with_capacity(2 * json.len());
    for letter in json.chars() {
        if letter.is_ascii() {
            ascii.push(letter);
            continue;
        }
        for unit in letter.encode_utf16(&mut [0; 2]) {
            write!(ascii, "\\u{unit:04x}").expect("a string can grow");
        }
    }
    ascii
}
