mod build_id;
mod schema;
mod tables;

use std::path::PathBuf;

fn main() -> anyhow::Result<()> {
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    tables::compile(&out)?;
    Ok(build_id::emit()?)
}
