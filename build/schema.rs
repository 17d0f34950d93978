//! Reads the structs that describe the tables, so that their shape is written once, in Rust.

use anyhow::{Context, Result, bail};
use std::collections::HashMap;
use std::fs;
use syn::{GenericArgument, Item, PathArguments, Type};

#[derive(Clone)]
pub enum Kind {
    Named(String),
    Optional(Box<Kind>),
    List(Box<Kind>),
    Pair(Box<Kind>, Box<Kind>),
}

#[derive(Clone, Default)]
pub struct Schema {
    pub structs: HashMap<String, Vec<(String, Kind)>>,
    pub aliases: HashMap<String, Kind>,
}

impl Schema {
    pub fn add_file(&mut self, path: &str) -> Result<()> {
        let text = fs::read_to_string(path).with_context(|| format!("cannot read {path}"))?;
        for item in syn::parse_file(&text)?.items {
            match item {
                Item::Type(alias) => {
                    let kind = kind_of(&alias.ty)?;
                    self.aliases.insert(alias.ident.to_string(), kind);
                }
                Item::Struct(definition) => {
                    let mut fields = Vec::new();
                    for field in &definition.fields {
                        let name = field.ident.as_ref().context("a field has no name")?;
                        fields.push((name.to_string(), kind_of(&field.ty)?));
                    }
                    self.structs.insert(definition.ident.to_string(), fields);
                }
                _ => {}
            }
        }
        Ok(())
    }
}

fn kind_of(written: &Type) -> Result<Kind> {
    match written {
        Type::Reference(reference) => kind_of(&reference.elem),
        Type::Slice(slice) => Ok(Kind::List(Box::new(kind_of(&slice.elem)?))),
        Type::Tuple(tuple) if tuple.elems.len() == 2 => Ok(Kind::Pair(
            Box::new(kind_of(&tuple.elems[0])?),
            Box::new(kind_of(&tuple.elems[1])?),
        )),
        Type::Path(path) => {
            let last = path.path.segments.last().context("a type has no name")?;
            if let PathArguments::AngleBracketed(generics) = &last.arguments
                && let Some(GenericArgument::Type(inner)) = generics.args.first()
                && last.ident == "Option"
            {
                return Ok(Kind::Optional(Box::new(kind_of(inner)?)));
            }
            Ok(Kind::Named(last.ident.to_string()))
        }
        _ => bail!("a table cannot hold this kind of type"),
    }
}
