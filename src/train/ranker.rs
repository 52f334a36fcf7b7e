//! Training the ranker: the triples that a true tree licenses, against the beam's other paths and against corruptions.

use std::path::Path;

use burn::tensor::Tensor;
use burn::tensor::activation::log_sigmoid;

use super::learner::Learner;
use crate::engine::Models;
use crate::error::Result;
use crate::model::HeadMix;
use crate::model::layers::floats;
use crate::parallel::{Pace, map_chunks};
use crate::rank::{Candidate, Description, Inputs, Network, RANKER_FILE, input_width};
use crate::search::GuidedWalk;
use crate::syntax::conllu::{Annotated, Word};
use crate::syntax::{Arc, Lexicon, Parse, Parser, Passage, Reading, Traits, Words};
use crate::task::oie::{DEFAULT_BEAM, Draft, Style, drafts};

const BATCH: usize = 256;
const PEAK_RATE: f64 = 4e-3;
/// The search never makes a corruption, so they shape the ranker without setting its probabilities.
const CONTRAST_WEIGHT: f32 = 0.1;

#[derive(Clone, Debug, clap::Args)]
pub struct Recipe {
    #[arg(long, default_value_t = 6)]
    pub epochs: usize,
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
    /// What the ranker learnt from, and its licence; kept in the file
    #[arg(long, default_value = "")]
    pub provenance: String,
}

struct Example {
    inputs: Vec<f32>,
    /// The inputs of a damaged copy, for a triple that is right.
    corruption: Option<Vec<f32>>,
    /// Each head's attention along the path.
    attention: Vec<f32>,
    /// From 0 to 1.
    truth: f32,
}

/// Trains a ranker for the head of `models` and writes it into `folder`. The head must not have seen the treebank.
pub fn train(
    treebank: Vec<Annotated>,
    models: &Models,
    recipe: &Recipe,
    threads: usize,
    folder: &Path,
    report: impl Fn(String),
) -> Result<()> {
    let parser = models.parser()?;
    let (width, heads, pace) = (parser.width(), parser.encoder.heads(), Pace { threads, chunk: 64 });
    let examples = map_chunks(treebank.into_iter(), pace, move |chunk| examples(&chunk, &parser));
    let mut examples: Vec<Example> = examples.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
    let licensed = examples.iter().filter(|example| example.truth == 1.0).count();
    report(format!("the beam found {} triples, of which the trees license {licensed}", examples.len()));

    let mut learner = Learner::new(PEAK_RATE, recipe.seed);
    let steps = examples.len().div_ceil(BATCH);
    for epoch in 0..recipe.epochs {
        learner.random.shuffle(&mut examples);
        let mut total = 0.0;
        for (index, batch) in examples.chunks(BATCH).enumerate() {
            let loss = loss(batch, &Network::load(&mut learner, width, heads)?, width, &learner);
            total += learner.step(loss, ((epoch * steps + index) as f64 + 0.5) / (recipe.epochs * steps) as f64)?;
        }
        report(format!("epoch {}: loss {:.4}", epoch + 1, total / steps as f32));
    }
    let (head_fingerprint, provenance) = (models.head.fingerprint()?, recipe.provenance.clone());
    learner.save(
        &folder.join(RANKER_FILE),
        &Description { version: Description::VERSION, head_fingerprint, heads, provenance },
    )
}

fn examples(sentences: &[Annotated], parser: &Parser) -> Result<Vec<Example>> {
    let whole =
        |sentence| Some((Passage::whole(Annotated::forms(sentence), parser.language, &parser.encoder)?, sentence));
    let (passages, sentences): (Vec<Passage>, Vec<&Annotated>) = sentences.iter().filter_map(whole).unzip();
    let (mut parses, mut examples) = (parser.parse(&passages, &HeadMix::separate(parser.encoder.heads()))?, Vec::new());
    for ((passage, sentence), parse) in passages.iter().zip(sentences).zip(&mut parses) {
        let certain =
            |(dependent, word): (usize, &Word)| Arc { dependent, head: word.head, dep: word.dep, probability: 1.0 };
        let mut arcs: Vec<Arc> = sentence.words.iter().enumerate().map(certain).collect();
        let Some(tree) = sentence.tree() else {
            continue;
        };
        let tags: Vec<Traits> = sentence.words.iter().map(|word| word.tag).collect();
        let lexicon = Lexicon::of(passage.language);
        let tree = lexicon.renamed(&passage.words, &tags, &tree, &mut arcs);
        lexicon.rename(&passage.words, parse);
        let [true_words, words] = [&tags, &parse.tags].map(|tags| Words::new(passage, tags, vec![false; tags.len()]));
        let (truth, reading) = (Reading::new(&true_words, tree), Reading::new(&words, parse.tree.clone()));
        for style in [Style::Compact, Style::Full] {
            let licensed = drafts(&truth, &GuidedWalk::new(&truth, &arcs, None), usize::MAX, style);
            for (index, draft) in
                drafts(&reading, &GuidedWalk::new(&reading, &parse.arcs, None), DEFAULT_BEAM, style).iter().enumerate()
            {
                let truth = licensed.iter().map(|other| agreement(draft, other, style)).fold(0.0, f32::max);
                let candidate = draft.candidate(style);
                let along = |head| {
                    candidate.arcs.iter().map(|arc| parse.attention.between(head, arc.dependent, arc.head)).sum()
                };
                examples.push(Example {
                    inputs: inputs(&candidate, parse),
                    corruption: (truth == 1.0).then(|| inputs(&corrupted(&candidate, &reading, index), parse)),
                    attention: (0..parse.attention.channels()).map(along).collect(),
                    truth,
                });
            }
        }
    }
    Ok(examples)
}

fn inputs(candidate: &Candidate, parse: &Parse) -> Vec<f32> {
    let mut inputs = Inputs::default();
    inputs.push(candidate, parse);
    inputs.values
}

/// A compact triple is right or wrong. A full one is as right as the worst of its slots is close.
fn agreement(draft: &Draft, licensed: &Draft, style: Style) -> f32 {
    if style == Style::Compact || draft.has_same_words(licensed) {
        return f32::from(draft.has_same_words(licensed));
    }
    let closeness = |(one, other): (Vec<usize>, Vec<usize>)| {
        let shared = one.iter().filter(|word| other.contains(word)).count();
        if one == other { 1.0 } else { (2 * shared) as f32 / (one.len() + other.len()) as f32 }
    };
    draft.candidate(style).slots.into_iter().zip(licensed.candidate(style).slots).map(closeness).fold(1.0, f32::min)
}

/// Drops the negation if there is one, and otherwise cuts an argument short or swaps the two.
fn corrupted(candidate: &Candidate, reading: &Reading, choice: usize) -> Candidate {
    let mut damaged = candidate.clone();
    let [subject, relation, object] = &mut damaged.slots;
    let argument = if choice % 3 == 1 { &mut *subject } else { &mut *object };
    if let Some(place) = relation.iter().position(|&word| reading.is(word, Traits::NEGATOR)) {
        relation.remove(place);
    } else if !choice.is_multiple_of(3) && argument.len() > 1 {
        argument.drain(..argument.len() / 2);
    } else {
        std::mem::swap(subject, object);
    }
    damaged
}

fn loss(batch: &[Example], network: &Network, width: usize, learner: &Learner) -> Tensor<1> {
    let matrix = |columns: usize, row: &dyn Fn(&Example) -> Vec<f32>| {
        floats(batch.iter().flat_map(row).collect(), [batch.len(), columns], &learner.device)
    };
    let plain = network.forward(matrix(input_width(width), &|example| example.inputs.clone()));
    let damaged = network
        .forward(matrix(input_width(width), &|example| example.corruption.as_ref().unwrap_or(&example.inputs).clone()));
    let has_corruption = matrix(1, &|example| vec![f32::from(example.corruption.is_some())]);
    let contrast = log_sigmoid(plain.clone() - damaged) * has_corruption;

    let log_odds = match &network.trust {
        Some(trust) => {
            plain + (matrix(trust.dims()[1], &|example| example.attention.clone()) * trust.clone()).sum_dim(1)
        }
        None => plain,
    };
    let truth = matrix(1, &|example| vec![example.truth]);
    let likelihood = log_sigmoid(log_odds.clone()) * truth.clone() + log_sigmoid(-log_odds) * (-truth + 1.0);
    -(likelihood + contrast * CONTRAST_WEIGHT).mean()
}
