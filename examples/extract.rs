//! t2t as a library: `cargo run --release --example extract`

use t2t::engine::{Engine, Options};

fn main() -> t2t::Result<()> {
    let engine = Engine::new(&Options::default())?;
    for triple in engine.extract_text("observatory", include_str!("observatory.txt"))? {
        println!(
            "{:.2} ({:?}; {:?}; {:?})",
            triple.score, triple.subject.text, triple.relation.text, triple.object.text
        );
    }
    Ok(())
}
