//! Compiles `mappings/*.toml` into Rust statics, so that the bridge parses no table when it starts,
//! and a wrong key, type or name fails the build.
//!
//! `src/tables/schema.rs` describes the keys. `src/host/ID/schema.rs` describes a host's `[own]`
//! section, and the `own` keys of its tools. `[gap.some-id]` becomes the static `SOME_ID`.

use crate::schema::{Kind, Schema};
use anyhow::{Context, Result, bail, ensure};
use std::fmt::Write;
use std::fs;
use std::path::Path;
use toml::{Table, Value};

pub fn compile(out: &Path) -> Result<()> {
    let mut common = Schema::default();
    common.add_file("src/tables/schema.rs")?;
    let claude = read("claude")?;
    for entry in fs::read_dir("mappings")? {
        let path = entry?.path();
        if path.extension().is_none_or(|ending| ending != "toml") {
            continue;
        }
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let code = compile_one(&name, common.clone(), &claude)
            .with_context(|| format!("in {}", path.display()))?;
        fs::write(out.join(format!("{name}.rs")), code)?;
    }
    Ok(fs::write(out.join("event.rs"), event_enum(&claude))?)
}

fn read(name: &str) -> Result<Table> {
    Ok(fs::read_to_string(format!("mappings/{name}.toml"))?.parse()?)
}

fn event_enum(claude: &Table) -> String {
    let names = column(claude, "event", "name");
    format!(
        "#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
         pub enum Event {{ {} }}
         const EVENT_NAMES: &[&str] = &{names:?};",
        names.join(",")
    )
}

fn compile_one(name: &str, mut schema: Schema, claude: &Table) -> Result<String> {
    let is_host = name != "claude";
    if is_host {
        schema.add_file(&format!("src/host/{name}/schema.rs"))?;
    }
    let mut table = read(name)?;
    let compiler = Compiler {
        schema,
        names: Names::of(claude, &table),
    };
    let mut code = String::new();

    let mut gaps = Vec::new();
    for (id, gap) in take_section(&mut table, "gap")? {
        let mut gap = gap.as_table().context("a gap is a table")?.clone();
        gap.insert("id".into(), id.as_str().into());
        let constant = id.to_uppercase().replace('-', "_");
        let record = compiler.record("Gap", &gap).context(id)?;
        writeln!(code, "pub static {constant}: Gap = {record};")?;
        gaps.push(Value::from(constant));
    }
    table.insert("gaps".into(), gaps.into());

    if is_host {
        let own = compiler.record("Own", &take_section(&mut table, "own")?)?;
        writeln!(code, "pub static OWN: Own = {own};")?;
    }
    if compiler.schema.structs.contains_key("OwnTool") {
        let mut records = Vec::new();
        let rows = table.get_mut("tool").and_then(Value::as_array_mut);
        for row in rows.into_iter().flatten().filter_map(Value::as_table_mut) {
            records.push(compiler.record("OwnTool", &take_section(row, "own")?)?);
        }
        let records = records.join(",");
        writeln!(code, "pub static OWN_TOOLS: &[OwnTool] = &[{records}];")?;
    }
    let kind = if is_host { "HostTable" } else { "ClaudeTable" };
    let record = compiler.record(kind, &table)?;
    writeln!(code, "pub static TABLE: {kind} = {record};")?;
    Ok(code)
}

fn take_section(table: &mut Table, key: &str) -> Result<Table> {
    match table.remove(key) {
        None => Ok(Table::new()),
        Some(Value::Table(section)) => Ok(section),
        Some(_) => bail!("`{key}` must be a table"),
    }
}

fn column(table: &Table, rows: &str, key: &str) -> Vec<String> {
    let rows = table.get(rows).and_then(Value::as_array);
    let cells = rows.into_iter().flatten().filter_map(|row| row.get(key));
    cells.filter_map(Value::as_str).map(str::to_owned).collect()
}

fn texts(table: &Table, key: &str) -> Vec<String> {
    let items = table
        .get(key)
        .and_then(Value::as_array)
        .into_iter()
        .flatten();
    items.filter_map(Value::as_str).map(str::to_owned).collect()
}

/// What a table may refer to.
struct Names {
    claude_events: Vec<String>,
    claude_tools: Vec<String>,
    host_events: Vec<String>,
    host_tools: Vec<String>,
}

impl Names {
    fn of(claude: &Table, host: &Table) -> Self {
        Self {
            claude_events: column(claude, "event", "name"),
            claude_tools: [column(claude, "tool", "name"), texts(claude, "other_tools")].concat(),
            host_events: texts(host, "own_events"),
            host_tools: [
                column(host, "tool", "host"),
                texts(host, "other_tools"),
                texts(host, "event_tools"),
            ]
            .concat(),
        }
    }

    /// Checks a text against the alias that its field is declared with.
    fn check(&self, alias: &str, text: &str) -> Result<()> {
        let known = match alias {
            "Event" => &self.claude_events,
            "ClaudeToolName" => &self.claude_tools,
            "HostEventName" => &self.host_events,
            "HostToolName" => &self.host_tools,
            "Json" => {
                serde_json::from_str::<serde_json::Value>(text)?;
                return Ok(());
            }
            "SubscriptionText" => {
                let (event, tool) = text.split_once(' ').unwrap_or((text, ".*"));
                if ![".*", "{tools}"].contains(&tool) {
                    self.check("HostToolName", tool)?;
                }
                return self.check("HostEventName", event);
            }
            _ => return Ok(()),
        };
        ensure!(known.iter().any(|it| it == text), "`{text}` is no {alias}");
        Ok(())
    }
}

struct Compiler {
    schema: Schema,
    names: Names,
}

impl Compiler {
    fn record(&self, name: &str, table: &Table) -> Result<String> {
        let mut unused = table.clone();
        let mut code = format!("{name} {{");
        for (field, kind) in &self.schema.structs[name] {
            // `[[tool]]` fills `tools`.
            let singular = field.strip_suffix('s').unwrap_or(field);
            let literal = match unused.remove(field).or_else(|| unused.remove(singular)) {
                Some(value) => self.literal(kind, &value),
                None => self.absent(kind),
            };
            let literal = literal.with_context(|| format!("at `{field}`"))?;
            write!(code, "{field}: {literal},")?;
        }
        if let Some(key) = unused.keys().next() {
            bail!("{name} has no key `{key}`");
        }
        Ok(code + "}")
    }

    fn absent(&self, kind: &Kind) -> Result<String> {
        match kind {
            Kind::Optional(_) => Ok("None".into()),
            Kind::List(_) => Ok("&[]".into()),
            Kind::Named(name) if name == "bool" => Ok("false".into()),
            Kind::Named(name) if self.schema.aliases.contains_key(name) => {
                self.absent(&self.schema.aliases[name])
            }
            _ => bail!("the key is missing"),
        }
    }

    fn literal(&self, kind: &Kind, value: &Value) -> Result<String> {
        let mut items = Vec::new();
        match (kind, value) {
            (Kind::Named(name), _) => return self.named(name, value),
            (Kind::Optional(inner), _) => {
                return Ok(format!("Some({})", self.literal(inner, value)?));
            }
            (Kind::List(item), Value::Array(values)) => {
                for value in values {
                    items.push(self.literal(item, value)?);
                }
            }
            (Kind::List(item), Value::Table(pairs)) => {
                let Kind::Pair(left, right) = &**item else {
                    bail!("expected a list");
                };
                for (key, value) in pairs {
                    let key = self.literal(left, &key.as_str().into())?;
                    items.push(format!("({key}, {})", self.literal(right, value)?));
                }
            }
            _ => bail!("`{value}` has the wrong type"),
        }
        Ok(format!("&[{}]", items.join(",")))
    }

    fn named(&self, name: &str, value: &Value) -> Result<String> {
        if let Some(text) = value.as_str() {
            self.names.check(name, text)?;
        }
        if let Some(kind) = self.schema.aliases.get(name) {
            return self.literal(kind, value);
        }
        match (name, value) {
            ("str", Value::String(text)) => Ok(format!("{text:?}")),
            ("Event", Value::String(variant)) => Ok(format!("Event::{variant}")),
            ("Gap", Value::String(constant)) => Ok(format!("&{constant}")),
            ("bool", Value::Boolean(_)) | ("u32" | "u64" | "usize", Value::Integer(_)) => {
                Ok(value.to_string())
            }
            ("f64", Value::Float(number)) => Ok(format!("{number:?}")),
            (_, Value::Table(table)) if self.schema.structs.contains_key(name) => {
                self.record(name, table)
            }
            _ => bail!("`{value}` is no {name}"),
        }
    }
}
