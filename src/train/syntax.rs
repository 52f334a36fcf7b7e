//! Training the syntax head on a frozen encoder's word vectors, which are computed once.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use burn::tensor::Tensor;
use half::f16;
use half::slice::HalfFloatSliceExt;
use half::vec::HalfFloatVecExt;

use super::augment::variant;
use super::learner::{Learner, cross_entropy};
use crate::error::{Error, Result};
use crate::model::layers::{floats, indices, read_floats};
use crate::model::{Checkpoint, Compute, Depth, Encoder, HeadMix, Layout, Pieces, Precision, Weights};
use crate::parallel::{Pace, map_chunks};
use crate::syntax::conllu::{Annotated, Word};
use crate::syntax::{Dep, Description, HEAD_FILE, Head, Language, Network, Passage, Size, Traits};

const BATCH_WORDS: usize = 800;

#[derive(Clone, Debug, clap::Args)]
pub struct Recipe {
    /// The language that the head is for
    #[arg(long, value_enum, default_value_t)]
    pub lang: Language,
    /// The encoder layers that make a word's vector; 0 is the embeddings, and 1.5 is layer 2 up to its attention
    #[arg(long, value_delimiter = ',', default_value = "1,2")]
    pub layers: Vec<Depth>,
    /// The head's width, a multiple of 32
    #[arg(long, default_value_t = 192)]
    pub width: usize,
    /// BiLSTM layers
    #[arg(long, default_value_t = 2)]
    pub depth: usize,
    #[arg(long, default_value_t = 8)]
    pub epochs: usize,
    /// The share of values dropped, from 0 to 0.9
    #[arg(long, default_value_t = 0.2)]
    pub dropout: f32,
    /// Shortened and renamed variants to add for each sentence
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub variants: usize,
    /// Start from the head in this folder, which must have the same layers and size, and know every tag
    #[arg(long, value_name = "DIR")]
    pub from: Option<PathBuf>,
    /// The learning rate at its peak
    #[arg(long, default_value_t = 0.0025)]
    pub rate: f64,
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
    /// What the head learnt from, and its licence; kept in the file
    #[arg(long, default_value = "")]
    pub provenance: String,
}

struct Example {
    words: Vec<Word>,
    /// `shapes.len()` vectors: one more than `words` where a stop was supplied.
    vectors: Vec<f16>,
    shapes: Vec<usize>,
}

/// Trains a head and writes it into `folder`. `report` hears of each stage.
pub fn train(
    mut treebank: Vec<Annotated>,
    checkpoint: &Checkpoint,
    recipe: &Recipe,
    threads: usize,
    folder: &Path,
    report: impl Fn(String),
) -> Result<()> {
    if recipe.width == 0 || !recipe.width.is_multiple_of(32) || !(0.0..=0.9).contains(&recipe.dropout) {
        return Err(Error::Options("--width must be a multiple of 32, and --dropout between 0 and 0.9".into()));
    }
    let encoder = Encoder::load(checkpoint, &recipe.layers, &Compute::cpu(Precision::Auto))?;
    let start = recipe.from.as_ref().map(|folder| Weights::open(&folder.join(HEAD_FILE))).transpose()?;
    let earlier = start.clone().map(Head::new).transpose()?.map(|head| head.description);
    let mut tags: BTreeSet<Traits> =
        treebank.iter().flat_map(|sentence| &sentence.words).map(|word| word.tag).collect();
    tags.extend(earlier.iter().flat_map(|head| &head.tags).map(|tag| Traits::from_tag(tag)));
    let tags = Vec::from_iter(tags);
    let Recipe { width, depth, .. } = *recipe;
    let size = Size { inputs: encoder.width(), width, depth, tags: tags.len(), relations: Dep::ALL.len() };

    let description = Description {
        version: Description::VERSION,
        language: recipe.lang,
        encoder: checkpoint.source.pinned().to_string(),
        encoder_fingerprint: checkpoint.fingerprint()?,
        layers: recipe.layers.clone(),
        size,
        tags: tags.iter().map(|tag| tag.tag()).collect(),
        relations: Dep::ALL.iter().map(|dep| dep.name().to_owned()).collect(),
        provenance: recipe.provenance.clone(),
    };
    let mut learner = Learner::new(recipe.rate, recipe.seed);
    let shape =
        |head: &Description| (head.encoder_fingerprint.clone(), head.layers.clone(), head.tags.clone(), head.size);
    if let Some((weights, _)) = start.as_ref().zip(earlier).filter(|(_, head)| shape(head) != shape(&description)) {
        return Err(weights.error("it has another encoder or size, or lacks a tag; train from the start instead"));
    }
    learner.start = start;
    let variants =
        (0..recipe.variants).flat_map(|_| &treebank).filter_map(|sentence| variant(sentence, &mut learner.random));
    treebank.extend(variants.collect::<Vec<_>>());

    let (total, encoder, language) = (treebank.len(), Arc::new(encoder), recipe.lang);
    let encoded =
        map_chunks(treebank.into_iter(), Pace { threads, chunk: 256 }, move |chunk| encode(chunk, language, &encoder));
    let mut examples: Vec<Example> = encoded.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
    report(format!(
        "encoded {} sentences; {} more were longer than the window",
        examples.len(),
        total - examples.len()
    ));

    for epoch in 0..recipe.epochs {
        let batches = shuffled_batches(&mut examples, &mut learner.random);
        let mut total = 0.0;
        for (index, batch) in batches.iter().enumerate() {
            let loss = loss(batch, size, &tags, recipe.dropout, &mut learner)?;
            let progress = (epoch as f64 + (index as f64 + 0.5) / batches.len() as f64) / recipe.epochs as f64;
            total += learner.step(loss, progress)?;
        }
        report(format!("epoch {}: loss {:.3}", epoch + 1, total / batches.len() as f32));
    }
    learner.save(&folder.join(HEAD_FILE), &description)
}

fn encode(sentences: Vec<Annotated>, language: Language, encoder: &Encoder) -> Result<Vec<Example>> {
    let passages = sentences
        .into_iter()
        .filter_map(|sentence| Some((Passage::whole(sentence.forms(), language, encoder)?, sentence)));
    let passages: Vec<(Passage, Annotated)> = passages.collect();
    encoder.compute().in_batches(
        &passages,
        |(passage, _)| passage.pieces.ids.len(),
        |batch| {
            let pieces: Vec<&Pieces> = batch.iter().map(|(passage, _)| &passage.pieces).collect();
            let encoded = encoder.encode(&pieces, &HeadMix::default());
            let (vectors, width) = (read_floats(encoded.vectors)?, encoder.width());
            let examples = batch.iter().zip(encoded.words.sequences()).map(|((passage, sentence), rows)| Example {
                words: sentence.words.clone(),
                vectors: Vec::from_f32_slice(&vectors[rows.start * width..rows.end * width]),
                shapes: passage.shapes().collect(),
            });
            Ok(examples.collect())
        },
    )
}

/// Each batch has sentences of about one length, so that little is padding.
fn shuffled_batches<'a>(examples: &'a mut [Example], random: &mut fastrand::Rng) -> Vec<&'a [Example]> {
    random.shuffle(examples);
    examples.sort_by_key(|example| example.shapes.len());
    let (mut rest, mut batches) = (&*examples, Vec::new());
    while !rest.is_empty() {
        let fitting = rest.iter().zip(1..).take_while(|(example, count)| example.shapes.len() * count <= BATCH_WORDS);
        batches.extend(rest.split_off(..fitting.count().max(1)));
    }
    random.shuffle(&mut batches);
    batches
}

fn loss(batch: &[Example], size: Size, tags: &[Traits], dropout: f32, learner: &mut Learner) -> Result<Tensor<1>> {
    let (network, device) = (Network::load(learner, size)?, learner.device.clone());
    let lengths = batch.iter().map(|example| example.shapes.len());
    let layout = Layout::padded(lengths.clone(), lengths.max().unwrap_or(0));
    let mut vectors = vec![0.0; layout.rows() * size.inputs];
    for (example, rows) in batch.iter().zip(layout.sequences()) {
        example.vectors.convert_to_f32_slice(&mut vectors[rows.start * size.inputs..rows.end * size.inputs]);
    }
    learner.drop_out(&mut vectors, dropout);
    let vectors = floats(vectors, [layout.rows(), size.inputs], &device);
    let shapes = layout.spread(0, batch.iter().map(|example| example.shapes.iter().copied()));
    let states = network.states(vectors, &shapes, &layout, |states| {
        let mut mask = vec![1.0; layout.rows() * size.width];
        learner.drop_out(&mut mask, dropout);
        states * floats(mask, [layout.rows(), size.width], &device)
    });

    let words = || batch.iter().zip(layout.sequences()).flat_map(|(example, rows)| rows.clone().zip(&example.words));
    let heads = layout.spread(0, batch.iter().map(|example| example.words.iter().map(|word| word.head)));
    let of_tags = words().map(|(row, word)| (row, tags.partition_point(|&tag| tag < word.tag), 1.0));
    let of_arcs = words().flat_map(|(row, word)| word.soft_heads.iter().map(move |&(head, share)| (row, head, share)));
    let of_relations = words().map(|(row, word)| (row, word.dep as usize, 1.0));
    let relation_logits = network.relation_logits(&states, indices(&heads, [heads.len(), 1], &device), &layout);
    let total = cross_entropy(network.tag_logits(&states), of_tags) * 0.5
        + cross_entropy(network.arc_logits(&states, &layout), of_arcs)
        + cross_entropy(relation_logits, of_relations);
    Ok(total / BATCH_WORDS as f32)
}
