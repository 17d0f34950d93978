mod build_id;
mod static_link;
mod tables;

use std::path::PathBuf;

fn main() {
    let out = PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    build_id::emit().expect("the sources can be read");
    tables::compile(&out);
    static_link::request(&out);
}
