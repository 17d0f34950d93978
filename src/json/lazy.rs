//! JSON that is decoded only where something looks. Most of a large call passes through unread.

use super::wire::{Fields, Object, parse_wire};
use crate::limits;
use anyhow::Result;
use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;
use sonic_rs::FastStr;
use std::cell::OnceCell;
use std::rc::Rc;

/// One value. A clone shares its text.
#[derive(Clone, Debug)]
pub struct Lazy {
    /// Valid JSON, with no space around it.
    json: FastStr,
    /// `None` for a number out of range, or nesting past the parser's limit.
    decoded: OnceCell<Option<Rc<Value>>>,
    /// `None` if it is not an object.
    fields: OnceCell<Option<Rc<LazyObject>>>,
}

pub type LazyObject = IndexMap<String, Lazy>;

/// Checks the text, and keeps it for the fields to share. New memory costs more than the scan.
pub fn parse_object(text: String) -> Result<LazyObject> {
    split(&text.into())
}

fn split(text: &FastStr) -> Result<LazyObject> {
    // Only the parser that copies takes half a character in a key, and says what is wrong.
    shared_fields(text).map_or_else(|| parse_wire(text.as_bytes()), Ok)
}

fn shared_fields(text: &FastStr) -> Option<LazyObject> {
    let mut fields = LazyObject::new();
    let mut end = text.find('{')? + 1;
    for field in sonic_rs::to_object_iter(text.as_str()) {
        let (key, value) = field.ok()?;
        let json = value.as_raw_str();
        end = json.as_ptr().addr() - text.as_ptr().addr() + json.len();
        fields.insert(key.into_owned(), Lazy::of_json(text.slice_ref(json)));
    }
    (text[end..].trim_ascii() == "}").then_some(fields)
}

pub fn lazy_object(fields: Object) -> LazyObject {
    fields
        .into_iter()
        .map(|(key, value)| (key, Lazy::of(value)))
        .collect()
}

pub fn decoded_object(fields: &LazyObject) -> Object {
    fields
        .iter()
        .map(|(key, field)| (key.clone(), field.value().clone()))
        .collect()
}

impl Lazy {
    pub fn of(value: impl Serialize) -> Self {
        let json = sonic_rs::to_string(&value).expect("the value is plain data");
        Self::of_json(json.into())
    }

    fn of_json(json: FastStr) -> Self {
        Self {
            json,
            decoded: OnceCell::new(),
            fields: OnceCell::new(),
        }
    }

    pub fn json(&self) -> &str {
        &self.json
    }

    /// Null if it cannot be decoded, so what a guard will see must pass `is_readable` first.
    pub fn value(&self) -> &Value {
        self.decoded().unwrap_or(&Value::Null)
    }

    fn decoded(&self) -> Option<&Value> {
        self.decoded
            .get_or_init(|| parse_wire(self.json().as_bytes()).ok().map(Rc::new))
            .as_deref()
    }

    /// Whether both we and any hook can decode it.
    pub fn is_readable(&self) -> bool {
        self.json.starts_with('"')
            || self
                .decoded()
                .is_some_and(|value| depth(value) <= limits::INPUT_DEPTH)
    }

    pub fn is_null(&self) -> bool {
        self.json() == "null"
    }

    pub fn object(&self) -> Option<LazyObject> {
        let fields = self
            .fields
            .get_or_init(|| split(&self.json).ok().map(Rc::new));
        fields.as_deref().cloned()
    }

    /// Whether it is a string that we would write with the same bytes. A guard that searches its
    /// input as text must not be handed `\u0072m` for `rm`.
    pub(super) fn is_plain_string(&self) -> bool {
        let json = self.json().as_bytes();
        json.starts_with(b"\"")
            && escapes(json, b"\\u").all(|at| needs_long_escape(&json[at + 2..]))
            && escapes(json, b"\\/").next().is_none()
    }
}

/// Where an escape that begins with `start` stands in a JSON string.
fn escapes(json: &[u8], start: &'static [u8]) -> impl Iterator<Item = usize> {
    memchr::memmem::find_iter(json, start).filter(|at| !is_escaped(json, *at))
}

fn is_escaped(json: &[u8], at: usize) -> bool {
    let backslashes = json[..at].iter().rev().take_while(|byte| **byte == b'\\');
    backslashes.count() % 2 == 1
}

/// Whether the hex digits are those of a control character that has no short escape such as `\n`.
fn needs_long_escape(digits: &[u8]) -> bool {
    match digits {
        [b'0', b'0', b'0', last, ..] => matches!(last, b'0'..=b'7' | b'b' | b'e' | b'f'),
        [b'0', b'0', b'1', last, ..] => matches!(last, b'0'..=b'9' | b'a'..=b'f'),
        _ => false,
    }
}

fn depth(value: &Value) -> usize {
    let deepest = match value {
        Value::Array(items) => items.iter().map(depth).max(),
        Value::Object(fields) => fields.values().map(depth).max(),
        _ => return 0,
    };
    1 + deepest.unwrap_or(0)
}

impl Default for Lazy {
    fn default() -> Self {
        Self::of(Value::Null)
    }
}

impl Serialize for Lazy {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.value().serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Lazy {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        let value = sonic_rs::LazyValue::deserialize(json)?;
        Ok(Self::of_json(value.as_raw_faststr()))
    }
}

impl Fields for LazyObject {
    fn field(&self, key: &str) -> &Value {
        self.get(key).map_or(&Value::Null, Lazy::value)
    }
}
