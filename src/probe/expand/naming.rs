//! The name of the seeds' class, and the names of its rivals.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::profile::{Profile, Profiler, Shared, cloze};
use super::wording;
use crate::error::Result;
use crate::output::lemma::lemma;
use crate::probe::ensemble::mean;
use crate::probe::search::is_word;
use crate::probe::{Prober, best};

/// The likeliest words of a pattern that are looked at.
const WORDS_TRIED: usize = 30;
/// At this joint probability a noun is certain, and below the least it is none.
const CERTAIN_NOUN: f32 = 0.15;
const LEAST_NOUN: f32 = 0.02;
const MOST_RIVALS: usize = 4;
const LEAST_RIVAL: f32 = 0.005;
/// How many times likelier a rival's name must be for the near candidates than for any seed.
const RIVAL_LEAD: f32 = 2.0;
/// The seeds that a list names. More make it no clearer.
const LISTED: usize = 6;

/// A word, and the confidence in it from 0 to 1.
#[derive(Clone, Debug)]
pub struct Guess {
    pub word: String,
    pub confidence: f32,
}

/// With commas between, and if it `is_closed`, "and" before the last.
pub fn list(members: &[impl AsRef<str>], is_closed: bool) -> String {
    match &Vec::from_iter(members.iter().take(LISTED).map(AsRef::as_ref))[..] {
        [others @ .., last] if is_closed && !others.is_empty() => {
            format!("{} {} {last}", others.join(", "), wording().and)
        }
        all => all.join(", "),
    }
}

fn singular(word: &str) -> String {
    lemma(&word.to_lowercase(), "NOUN")
}

fn is_plural(word: &str) -> bool {
    is_word(word) && singular(word) != word.to_lowercase()
}

/// The plural that Hearst patterns agree on most.
pub fn class(profiler: &mut Profiler, seeds: &[&str]) -> Result<String> {
    let found = profiler
        .distributions(&Vec::from_iter(wording().class.iter().map(|pattern| cloze(pattern, &list(seeds, true)))))?;
    let ranked = best(&mean(found.iter().map(|all| all.as_slice())), WORDS_TRIED);
    let words = Vec::from_iter(ranked.into_iter().map(|word| profiler.prober.text(&[word as u32]).to_lowercase()));
    Ok(words.iter().find(|word| is_plural(word)).unwrap_or(&words[0]).clone())
}

/// The noun that the seeds' names leave out, in the plural and then as it follows one name.
pub fn noun(profiler: &mut Profiler, seeds: &[&str]) -> Result<Option<(String, Guess)>> {
    let mut nouns = BTreeMap::<String, [f32; 2]>::new();
    let found = profiler.distributions(&wording().noun.each_ref().map(|pattern| cloze(pattern, &list(seeds, true))))?;
    for (pattern, all) in found.iter().enumerate() {
        for word in best(all, WORDS_TRIED) {
            nouns.entry(profiler.prober.text(&[word as u32]).to_lowercase()).or_default()[pattern] += all[word].exp();
        }
    }
    let joint =
        nouns.into_iter().filter(|(word, _)| is_plural(word)).map(|(word, [one, other])| (word, (one * other).sqrt()));
    let likeliest = joint.max_by(|one, other| one.1.total_cmp(&other.1)).filter(|noun| noun.1 >= LEAST_NOUN);
    Ok(likeliest.map(|(plural, probability)| {
        let mut word = singular(&plural);
        if seeds[0].starts_with(char::is_uppercase) {
            word.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
        }
        (plural, Guess { word, confidence: (probability / CERTAIN_NOUN).min(1.0) })
    }))
}

/// The seeds' shared word, if it is a name and theirs are too.
pub fn place(prober: &Prober, shared: &Shared, seeds: &[&str]) -> Option<Guess> {
    let (&word, &confidence) = shared.belief.iter().max_by(|one, other| one.1.total_cmp(other.1))?;
    let word = prober.text(&[word]);
    let is_name = |text: &str| text.starts_with(char::is_uppercase) && text.len() > 1;
    (is_name(&word) && seeds.iter().all(|seed| is_name(seed) && *seed != word)).then_some(Guess { word, confidence })
}

/// The class names that the `near` candidates have and the seeds do not.
pub fn rivals(prober: &Prober, seeds: &[Arc<Profile>], near: &[Arc<Profile>]) -> Vec<u32> {
    let Shared { usual, .. } = Shared::new(&[near, seeds].concat(), 1, None);
    let is_rival = |&(&word, &share): &(&u32, &f32)| {
        let is_name = |text: String| is_plural(&text) && text.starts_with(char::is_lowercase);
        share >= LEAST_RIVAL
            && seeds.iter().all(|seed| RIVAL_LEAD * seed.probability(word) < share)
            && is_name(prober.text(&[word]))
    };
    let (words, shares): (Vec<u32>, Vec<f32>) = usual.iter().filter(is_rival).unzip();
    best(&shares, MOST_RIVALS).into_iter().map(|place| words[place]).collect()
}
