//! Counts the sentences of files and folders, and extracts nothing. Timing it gives the cost of reading.

use std::path::PathBuf;

use t2t::io::{InputOptions, Inputs, serve_reader_child};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() {
    serve_reader_child();
    let paths = Vec::from_iter(std::env::args_os().skip(1).map(PathBuf::from));
    let inputs = Inputs::new(&paths, &InputOptions::default());
    let sentences = inputs.filter_map(|sentence| sentence.inspect_err(|error| eprintln!("{error}")).ok());
    println!("{} sentences", sentences.count());
}
