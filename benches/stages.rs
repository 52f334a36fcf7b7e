//! The time that each stage takes, on one thread: `cargo bench --bench stages`
//!
//! `T2T_BENCH_TEXT` names a file to read instead of the example. Throughput is in sentences.

use criterion::{Criterion, Throughput};
use t2t::engine::{Engine, Models, Options, Style};
use t2t::model::Pieces;
use t2t::output::{OutputFormat, TripleWriter};
use t2t::rank::{Inputs, Ranker};
use t2t::search::GuidedWalk;
use t2t::syntax::{Parse, Passage, Reading, Words};
use t2t::task::oie::{DEFAULT_BEAM, Draft, drafts};
use t2t::text::{screen, sentences};

fn search(passage: &Passage, parse: &Parse) -> Vec<Draft> {
    let words = Words::new(passage, &parse.tags, vec![false; parse.tags.len()]);
    let reading = Reading::new(&words, parse.tree.clone());
    drafts(&reading, &GuidedWalk::new(&reading, &parse.arcs, Some(&parse.attention)), DEFAULT_BEAM, Style::Compact)
}

fn stages(text: &str) -> t2t::Result<()> {
    let mut options = Options::default();
    options.models.threads = 1.try_into().ok();
    let (engine, models) = (Engine::new(&options)?, Models::find(&options.models, None)?);
    let parser = models.parser()?;
    let ranker = Ranker::load(models.ranker.as_ref().expect("the preset has a ranker"), &models.head)?;
    let (encoder, mix, sentences_read) = (&parser.encoder, ranker.head_mix()?, sentences("bench", text));
    let tokenise =
        || sentences_read.iter().flat_map(|sentence| Passage::split(sentence.words(), Default::default(), encoder));
    let passages: Vec<Passage> = tokenise().collect();
    let pieces: Vec<Pieces> = passages.iter().map(|passage| passage.pieces.clone()).collect();
    let parses = parser.parse(&passages, &mix)?;
    let search_all = || Vec::from_iter(passages.iter().zip(&parses).map(|(passage, parse)| search(passage, parse)));
    let (found, triples) = (search_all(), engine.extract_text("bench", text)?);

    let encode = || {
        let length = |pieces: &Pieces| pieces.ids.len();
        encoder.compute().in_batches(&pieces, length, |batch| encoder.encode(batch, &mix).attention(batch))
    };
    let rank = |(drafts, parse): (&Vec<Draft>, &Parse)| {
        let mut inputs = Inputs::default();
        drafts.iter().for_each(|draft| inputs.push(&draft.candidate(Style::Compact), parse));
        ranker.log_odds(inputs)
    };
    let write = || TripleWriter::new(std::io::sink(), OutputFormat::Jsonl, None).write(&triples);

    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    let mut group = criterion.benchmark_group("stage");
    group.throughput(Throughput::Elements(sentences_read.len() as u64));
    group.bench_function("split", |bencher| bencher.iter(|| sentences("bench", text)));
    group.bench_function("screen", |bencher| bencher.iter(|| Vec::from_iter(sentences_read.iter().map(screen))));
    group.bench_function("tokenise", |bencher| bencher.iter(|| Vec::from_iter(tokenise())));
    group.bench_function("encoder", |bencher| bencher.iter(encode));
    group.bench_function("encoder and head", |bencher| bencher.iter(|| parser.parse(&passages, &mix)));
    group.bench_function("search", |bencher| bencher.iter(search_all));
    group.bench_function("rank", |bencher| bencher.iter(|| Vec::from_iter(found.iter().zip(&parses).map(rank))));
    group.bench_function("write", |bencher| bencher.iter(write));
    group.bench_function("all but writing", |bencher| bencher.iter(|| engine.extract_text("bench", text)));
    group.finish();
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let text = match std::env::var_os("T2T_BENCH_TEXT") {
        Some(path) => std::io::read_to_string(t2t::io::open_text(path.as_ref())?)?,
        None => include_str!("../examples/observatory.txt").repeat(16),
    };
    Ok(t2t::parallel::on_one_thread(|| stages(&text))?)
}
