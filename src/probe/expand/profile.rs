//! What a masked model says in a pattern about each of many texts, and how alike that makes them.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::model::LanguageModel;
use crate::model::kernels::rows::{dot, make_unit};
use crate::odds::normalise;
use crate::probe::ensemble::{add_share, mean};
use crate::probe::{CLOZES_AT_ONCE, Choices, Cloze, Prober, Template, best};

/// The likeliest words that a profile keeps.
const WORDS_KEPT: usize = 96;
/// The share of the usual probability that every profile gives every word, so that no one seed can rule a word out.
const SMOOTHING: f32 = 0.1;

pub struct Profile {
    /// From which the model predicts.
    pub vector: Vec<f32>,
    /// Probabilities, by piece.
    pub words: BTreeMap<u32, f32>,
}

impl Profile {
    pub fn probability(&self, word: u32) -> f32 {
        self.words.get(&word).copied().unwrap_or(0.0)
    }
}

/// A model that is asked nothing twice.
pub struct Profiler {
    pub prober: Prober,
    profiles: HashMap<Cloze, Arc<Profile>>,
    distributions: HashMap<Cloze, Arc<Vec<f32>>>,
}

/// `pattern` is built in.
pub fn cloze(pattern: &str, text: &str) -> Cloze {
    pattern.parse::<Template>().expect("a pattern has a slot").cloze(text, "")
}

impl Profiler {
    pub fn new(prober: Prober) -> Result<Self> {
        if !matches!(prober.model, LanguageModel::Masked(_)) {
            return Err(Error::model(
                prober.name,
                "set expansion needs a masked language model; choose one such as BERT",
            ));
        }
        Ok(Self { prober, profiles: HashMap::new(), distributions: HashMap::new() })
    }

    pub fn of_texts(&mut self, pattern: &str, texts: &[&str]) -> Result<Vec<Arc<Profile>>> {
        self.of(&Vec::from_iter(texts.iter().map(|text| cloze(pattern, text))))
    }

    pub fn of(&mut self, clozes: &[Cloze]) -> Result<Vec<Arc<Profile>>> {
        let prober @ Prober { model: LanguageModel::Masked(model), .. } = &self.prober else {
            unreachable!("it was checked")
        };
        let new = Vec::from_iter(BTreeSet::from_iter(clozes.iter().filter(|cloze| !self.profiles.contains_key(cloze))));
        let found = prober.in_chunks(&new, CLOZES_AT_ONCE, |_, clozes| {
            let masked = clozes.iter().map(|cloze| {
                let masked = prober.blanks(cloze)?.draft(vec![1]).masked(model);
                prober.check_length(cloze, masked.pieces.ids.len()).map(|()| masked)
            });
            model.read_with_vectors(&masked.collect::<Result<Vec<_>>>()?, |vector, all| {
                let words = best(all, WORDS_KEPT).into_iter().map(|word| (word as u32, all[word].exp()));
                Arc::new(Profile { vector: vector.to_vec(), words: words.collect() })
            })
        })?;
        self.profiles.extend(new.into_iter().cloned().zip(found));
        Ok(clozes.iter().map(|cloze| self.profiles[cloze].clone()).collect())
    }

    /// Log-probabilities over the whole vocabulary.
    pub fn distributions(&mut self, clozes: &[Cloze]) -> Result<Vec<Arc<Vec<f32>>>> {
        let new = Vec::from_iter(clozes.iter().filter(|cloze| !self.distributions.contains_key(cloze)).cloned());
        let found = self.prober.read(&new, Choices::Vocabulary, |_, all| Arc::new(all.to_vec()))?;
        self.distributions.extend(new.into_iter().zip(found));
        Ok(clozes.iter().map(|cloze| self.distributions[cloze].clone()).collect())
    }
}

/// Unit vectors, less what they all share.
pub fn centred<'a>(vectors: impl ExactSizeIterator<Item = &'a [f32]> + Clone) -> Vec<Vec<f32>> {
    let mean = mean(vectors.clone());
    let centre = |vector: &[f32]| {
        let mut vector = vector.to_vec();
        add_share(&mut vector, -1.0, &mean);
        make_unit(&mut vector);
        vector
    };
    vectors.map(centre).collect()
}

/// Each vector's mean cosine to the first `seeds`.
pub fn likeness(vectors: &[Vec<f32>], seeds: usize) -> Vec<f32> {
    let centre = mean(vectors[..seeds].iter().map(Vec::as_slice));
    vectors.iter().map(|vector| dot(vector, &centre)).collect()
}

/// The word that a pattern gives all the members of a class, such as their country, as a hidden variable.
pub struct Shared {
    /// The mean probability of each word over many texts.
    pub usual: BTreeMap<u32, f32>,
    /// The probability that each is the seeds' word.
    pub belief: BTreeMap<u32, f32>,
}

impl Shared {
    /// The first `seeds` of `profiles` are theirs. `together` is what the model says of them as one list.
    pub fn new(profiles: &[Arc<Profile>], seeds: usize, together: Option<&[f32]>) -> Self {
        // Seeds are far from independent witnesses, so they count as this many however many there are.
        const WITNESSES: f32 = 1.7;
        let mut usual = BTreeMap::<u32, f32>::new();
        for (&word, probability) in profiles.iter().flat_map(|profile| &profile.words) {
            *usual.entry(word).or_default() += probability / profiles.len() as f32;
        }
        let log_odds = |word: u32| {
            let lifts = profiles[..seeds].iter().map(|seed| (seed.probability(word) / usual[&word] + SMOOTHING).ln());
            let prior = together.map_or(usual[&word].ln(), |all| (usual[&word].ln() + all[word as usize]) / 2.0);
            prior + WITNESSES * lifts.sum::<f32>() / seeds as f32
        };
        let words = BTreeSet::from_iter(profiles[..seeds].iter().flat_map(|seed| seed.words.keys().copied()));
        let mut belief = Vec::from_iter(words.iter().copied().map(log_odds));
        normalise(&mut belief);
        Self { belief: words.into_iter().zip(belief.into_iter().map(f32::exp)).collect(), usual }
    }

    /// How much likelier than usual a text is to have the seeds' word, as a logarithm. A `power` below 1 asks it to
    /// have all the likely words, and not just one.
    pub fn lift(&self, profile: &Profile, power: f32) -> f32 {
        let term = |(word, probability): (&u32, &f32)| {
            Some(
                self.belief.get(word)?
                    * ((probability / self.usual[word] + SMOOTHING).powf(power) - SMOOTHING.powf(power)),
            )
        };
        (SMOOTHING.powf(power) + profile.words.iter().filter_map(term).sum::<f32>()).ln() / power
    }
}
