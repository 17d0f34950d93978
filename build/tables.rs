//! Compiles `mappings/*.toml` into Rust statics, so the bridge parses no table at start-up
//! and a mistake in one is a compile error.
//!
//! `[[tool]]` becomes `tools: &[ToolRow]`, `[files]` becomes `files: Files`, an inline table
//! becomes a list of pairs, and `[gap.some-id]` becomes the static `SOME_ID`.

use heck::{ToShoutySnakeCase, ToUpperCamelCase};
use std::{fs, path::Path};
use toml_edit::{DocumentMut, Item, Table, Value};

pub fn compile(out: &Path) {
    println!("cargo::rerun-if-changed=mappings");
    let mut paths: Vec<_> = fs::read_dir("mappings")
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.retain(|path| {
        path.extension()
            .is_some_and(|extension| extension == "toml")
    });
    paths.sort();

    let mut code = String::new();
    for path in paths {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let document: DocumentMut = fs::read_to_string(&path)
            .unwrap()
            .parse()
            .unwrap_or_else(|error| panic!("{name}.toml: {error}"));
        let is_source = name == "claude";
        if is_source {
            code += &event_enum(&document);
        }
        let kind = if is_source { "Claude" } else { "Host" };
        code += &format!(
            "pub mod {name} {{ use super::*; pub static TABLE: {kind}Table = {}; {} }}\n",
            record(kind, "Table", &document),
            gap_statics(&document)
        );
    }
    fs::write(out.join("tables.rs"), code).unwrap();
}

fn event_enum(claude: &Table) -> String {
    let rows = claude["moment"].as_array_of_tables().unwrap();
    let variants: Vec<_> = rows
        .iter()
        .map(|row| row["event"].as_str().unwrap())
        .collect();
    format!(
        "#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)] pub enum Event {{ {} }}
         const EVENT_NAMES: &[&str] = &{variants:?};",
        variants.join(",")
    )
}

fn gap_statics(document: &Table) -> String {
    let mut code = String::new();
    for (id, gap) in document["gap"].as_table().unwrap() {
        let mut gap = gap.as_table().unwrap().clone();
        gap["id"] = toml_edit::value(id);
        code += &format!(
            "pub static {}: Gap = {};",
            id.to_shouty_snake_case(),
            record("", "Gap", &gap)
        );
    }
    code
}

fn record(kind: &str, name: &str, table: &Table) -> String {
    let fields = table.iter().map(|(key, item)| match item {
        Item::Table(gaps) if key == "gap" => {
            format!(
                "gaps: &[{}],",
                list(
                    gaps.iter()
                        .map(|(id, _)| format!("&{}", id.to_shouty_snake_case()))
                )
            )
        }
        Item::Table(section) => format!(
            "{key}: {},",
            record(kind, &key.to_upper_camel_case(), section)
        ),
        Item::ArrayOfTables(rows) => {
            let rows = rows
                .iter()
                .map(|row| record(kind, &key.to_upper_camel_case(), row));
            format!("{key}s: &[{}],", list(rows))
        }
        _ => format!("{key}: {},", literal(key, item.as_value().unwrap())),
    });
    format!(
        "{kind}{name} {{ {} ..Blank::BLANK }}",
        fields.collect::<String>()
    )
}

fn literal(key: &str, value: &Value) -> String {
    match value {
        Value::String(text) if key == "event" || key == "events" => {
            format!("Event::{}", text.value())
        }
        Value::String(text) => format!("{:?}", text.value()),
        Value::Array(items) => format!("&[{}]", list(items.iter().map(|item| literal(key, item)))),
        Value::InlineTable(pairs) => {
            format!(
                "&[{}]",
                list(
                    pairs
                        .iter()
                        .map(|(name, item)| format!("({name:?}, {})", literal("", item)))
                )
            )
        }
        number_or_flag => number_or_flag.clone().decorated("", "").to_string(),
    }
}

fn list(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(",")
}
