//! The library's side of `benches/interfaces.py`: `timed OPTIONS_AS_JSON OUTPUT.jsonl INPUT.jsonl...`
//!
//! It prints the seconds that each input takes once the models are loaded. The output keeps the last one's triples.

use std::fs::{File, read_to_string};
use std::time::Instant;

use serde_json::{Value, json};
use t2t::output::{OutputFormat, TripleWriter};
use t2t::request::{Extractor, options};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [named, output, inputs @ ..] = &arguments[..] else { return Err("give options, an output and inputs".into()) };
    let (extractor, mut seconds) = (Extractor::new(&options(&serde_json::from_str(named)?)?)?, Vec::new());
    for input in inputs {
        let (start, mut writer) = (Instant::now(), TripleWriter::new(File::create(output)?, OutputFormat::Jsonl, None));
        let records = read_to_string(input)?.lines().map(serde_json::from_str).collect::<Result<Vec<Value>, _>>()?;
        for outcome in extractor.extract(records.into_iter().map(Ok)) {
            writer.write(&outcome?.triples)?;
        }
        writer.finish()?;
        seconds.push(start.elapsed().as_secs_f64());
    }
    println!("{}", json!({ "seconds": seconds }));
    Ok(())
}
