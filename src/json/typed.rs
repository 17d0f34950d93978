//! Reads a payload into a struct, without decoding the large fields that the struct does not name.

use super::LazyObject;
use serde::de::value::MapDeserializer;
use serde::de::{self, Deserializer, Visitor};
use serde::{Deserialize, forward_to_deserialize_any};

/// Decodes the fields that `T` names, and no others.
pub fn read_fields<'a, T: Deserialize<'a>>(payload: &'a LazyObject) -> serde_json::Result<T> {
    T::deserialize(NamedFields(payload))
}

struct NamedFields<'a>(&'a LazyObject);

impl<'a> Deserializer<'a> for NamedFields<'a> {
    type Error = serde_json::Error;

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _name: &'static str,
        keys: &'static [&'static str],
        visitor: V,
    ) -> serde_json::Result<V::Value> {
        let fields = keys
            .iter()
            .filter_map(|key| Some((*key, self.0.get(*key)?.value())));
        visitor.visit_map(MapDeserializer::new(fields))
    }

    fn deserialize_any<V: Visitor<'a>>(self, _visitor: V) -> serde_json::Result<V::Value> {
        Err(de::Error::custom("a payload is read as a struct"))
    }

    forward_to_deserialize_any! {
        <W: Visitor<'a>>
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}
