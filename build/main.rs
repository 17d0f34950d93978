mod build_id;
mod schema;
mod tables;

use std::path::PathBuf;

fn main() -> anyhow::Result<()> {
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    tables::compile(&out)?;
    mark_wine()?;
    Ok(build_id::emit()?)
}

/// Tests that are built for Windows elsewhere run under Wine, which cannot run them all.
fn mark_wine() -> anyhow::Result<()> {
    println!("cargo::rustc-check-cfg=cfg(wine)");
    if std::env::var("CARGO_CFG_TARGET_OS")? == "windows" && !cfg!(windows) {
        println!("cargo::rustc-cfg=wine");
    }
    Ok(())
}
