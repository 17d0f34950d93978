//! Why the bridge reads payloads with a second JSON library: `cargo bench --bench json`.

use serde_json::json;
use serde_json::value::RawValue;
use sonic_rs::LazyValue;
use std::collections::HashMap;
use std::hint::black_box;
use std::time::Instant;

const ROUNDS: usize = 301;

fn main() {
    let text = "    let value = compute(\"item\", index); // a comment about it\n".repeat(16_000);
    let payload = json!({ "a": "b", "tool_input": { "file_path": "x", "content": text } });
    let bytes = payload.to_string().into_bytes();
    let (mut with_serde, mut with_sonic) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        let start = Instant::now();
        black_box(serde_json::from_slice::<HashMap<String, &RawValue>>(&bytes).unwrap());
        with_serde.push(start.elapsed());
        let start = Instant::now();
        black_box(sonic_rs::from_slice::<HashMap<String, LazyValue>>(&bytes).unwrap());
        with_sonic.push(start.elapsed());
    }
    with_serde.sort();
    with_sonic.sort();
    let (serde, sonic) = (with_serde[ROUNDS / 2], with_sonic[ROUNDS / 2]);
    println!("One scan of 1 MB: serde_json {serde:?}, sonic-rs {sonic:?}");
}
