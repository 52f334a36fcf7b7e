//! A benchmark's sentences with their answers, and the scoring of predictions against them.

use std::collections::HashMap;
use std::path::Path;

use super::baseline::Baseline;
use super::benchie::Line;
use super::curve::{self, Ranked, Verdict};
use super::prediction::Prediction;
use super::report::{Counts, Report};
use super::suite::Suite;
use super::{benchie, carb, oie2016};
use crate::error::{Error, Result};
use crate::io::parse::{Parsed, for_each_line};

const SAMPLE_SEED: u64 = 0;
/// The Penn Treebank's spellings of brackets, which some systems print.
const BRACKET_ESCAPES: [&str; 6] = ["-LRB-", "-RRB-", "-LSB-", "-RSB-", "-LCB-", "-RCB-"];

/// Every other sentence of a gold file, counting from 1: one half to read errors on, and one to keep as a check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Half {
    /// Sentences 1, 3, 5 and so on
    Odd,
    /// Sentences 2, 4, 6 and so on
    Even,
}

/// The gold data of one suite.
#[derive(Clone, Debug)]
pub struct Gold {
    suite: Suite,
    /// The file's name without its endings, then any selection made from it.
    split: String,
    entries: Vec<Entry>,
}

/// A sentence and its answers.
#[derive(Clone, Debug)]
struct Entry {
    /// Position among the file's sentences, from 1. A selection keeps it.
    number: usize,
    /// BenchIE's own name for the sentence.
    id: Option<String>,
    text: String,
    answers: Answers,
}

#[derive(Clone, Debug)]
enum Answers {
    Carb(Vec<carb::Tuple>),
    Benchie(Vec<benchie::Fact>),
    Oie2016(Vec<oie2016::Bag>),
}

impl Answers {
    fn count(&self) -> usize {
        match self {
            Self::Carb(tuples) => tuples.len(),
            Self::Benchie(facts) => facts.len(),
            Self::Oie2016(bags) => bags.len(),
        }
    }

    fn judge(&self, ranked: &[Ranked]) -> Vec<Verdict> {
        match self {
            Self::Carb(tuples) => carb::judge(tuples, ranked),
            Self::Benchie(facts) => benchie::judge(facts, ranked),
            Self::Oie2016(bags) => oie2016::judge(bags, ranked),
        }
    }
}

impl Gold {
    /// Reads a gold file as published, or the one in the suite's folder: `test` if present, else `dev`.
    pub fn read(suite: Suite, path: &Path) -> Result<Self> {
        let file = suite.gold_file(path)?;
        let entries = match suite {
            Suite::Carb => read_tuples(&file, carb::parse, Answers::Carb)?,
            Suite::Benchie => read_facts(&file)?,
            Suite::Oie2016 => read_tuples(&file, oie2016::parse, Answers::Oie2016)?,
        };
        if entries.is_empty() {
            return Err(Error::input(file.display(), format_args!("holds no {suite} sentences")));
        }
        let split = file.file_prefix().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { suite, split, entries })
    }

    /// The tokenised sentences, in the file's order.
    pub fn sentences(&self) -> Vec<&str> {
        self.entries.iter().map(|entry| entry.text.as_str()).collect()
    }

    /// A sample of at most `count` sentences, the same on every run.
    pub fn limit(&self, count: usize) -> Self {
        if count >= self.entries.len() {
            return self.clone();
        }
        let mut numbers: Vec<_> = self.entries.iter().map(|entry| entry.number).collect();
        fastrand::Rng::with_seed(SAMPLE_SEED).shuffle(&mut numbers);
        self.select(&format!("sample of {count}"), |number| numbers[..count].contains(&number))
    }

    /// The sentences whose number in the gold file is odd, or even.
    pub fn half(&self, half: Half) -> Self {
        match half {
            Half::Odd => self.select("odd half", |number| number % 2 == 1),
            Half::Even => self.select("even half", |number| number % 2 == 0),
        }
    }

    fn select(&self, name: &str, keep: impl Fn(usize) -> bool) -> Self {
        let entries = self.entries.iter().filter(|entry| keep(entry.number)).cloned().collect();
        Self { suite: self.suite, split: format!("{}, {name}", self.split), entries }
    }

    /// Scores the predictions at `threshold`, and at every other for the curve. So pass those below it too.
    pub fn score(&self, predictions: &[Prediction], threshold: f32) -> Report {
        let judged = self.judged(predictions);
        let counts = Counts {
            sentences: self.entries.len(),
            facts: self.facts(),
            predictions: judged.len(),
            kept: judged.iter().filter(|(score, _)| *score >= threshold).count(),
            outside_gold: predictions.len() - judged.len(),
        };
        // Only BenchIE says of each triple, whatever the others are, that it is right or wrong.
        let calibration_error = if self.suite == Suite::Benchie { curve::calibration_error(&judged) } else { None };
        let curve = curve::sweep(judged, counts.facts);
        Report {
            calibration_error,
            baselines: Baseline::published(&self.suite.to_string()).chain(self.trivial_baseline()).collect(),
            ..Report::new(self.suite, &self.split, counts, curve, threshold)
        }
    }

    /// Each prediction's correctness. For BenchIE and OIE2016 it is 0 or 1. For CaRB it is the precision of its pair
    /// when all of `predictions` are matched one to one with the gold, so the worse of two alike gets 0.
    /// A prediction for a sentence outside the gold gets 0.
    #[cfg(test)]
    pub fn judge(&self, predictions: &[Prediction]) -> Vec<f32> {
        self.verdicts(predictions).into_iter().map(|verdict| verdict.unwrap_or_default().correctness as f32).collect()
    }

    fn facts(&self) -> usize {
        self.entries.iter().map(|entry| entry.answers.count()).sum()
    }

    fn trivial_baseline(&self) -> Option<Baseline> {
        (self.suite == Suite::Oie2016).then(|| {
            let repeats: Vec<_> = self.sentences().into_iter().flat_map(oie2016::repeat_sentence).collect();
            let f1 = curve::sweep(self.judged(&repeats), self.facts()).first().map_or(0.0, |point| point.f1);
            Baseline::repeat_sentence(&self.split, f1)
        })
    }

    /// The score and verdict of each prediction for a sentence of the gold.
    fn judged(&self, predictions: &[Prediction]) -> Vec<(f32, Verdict)> {
        let verdicts = predictions.iter().zip(self.verdicts(predictions));
        verdicts.filter_map(|(prediction, verdict)| Some((prediction.score, verdict?))).collect()
    }

    /// One item a prediction: `None` where its sentence is outside the gold.
    fn verdicts(&self, predictions: &[Prediction]) -> Vec<Option<Verdict>> {
        let mut index_by_key = HashMap::new();
        for (index, entry) in self.entries.iter().enumerate() {
            index_by_key.extend(entry.id.iter().chain([&entry.text]).map(|name| (sentence_key(name), index)));
        }
        let mut by_entry: Vec<Vec<Ranked>> = vec![Vec::new(); self.entries.len()];
        for (position, prediction) in predictions.iter().enumerate() {
            if let Some(&index) = index_by_key.get(&sentence_key(&prediction.sentence)) {
                by_entry[index].push((position, prediction));
            }
        }
        let mut verdicts = vec![None; predictions.len()];
        for (entry, mut ranked) in self.entries.iter().zip(by_entry) {
            ranked.sort_by(|(_, a), (_, b)| b.score.total_cmp(&a.score));
            for (&(position, _), verdict) in ranked.iter().zip(entry.answers.judge(&ranked)) {
                verdicts[position] = Some(verdict);
            }
        }
        verdicts
    }
}

/// A sentence without its spaces and punctuation, which every system's tokeniser treats differently.
fn sentence_key(text: &str) -> String {
    let mut key = BRACKET_ESCAPES.iter().fold(text.to_owned(), |text, escape| text.replace(escape, ""));
    key.retain(char::is_alphanumeric);
    key
}

/// Reads a file of one tuple a line, in which the lines of a sentence need not be adjacent.
fn read_tuples<T>(
    file: &Path,
    parse: fn(&str) -> Parsed<(&str, T)>,
    answers: fn(Vec<T>) -> Answers,
) -> Result<Vec<Entry>> {
    let mut sentences: Vec<(String, Vec<T>)> = Vec::new();
    let mut index_by_key = HashMap::new();
    for_each_line(file, |line| {
        let (text, tuple) = parse(line)?;
        let index = *index_by_key.entry(sentence_key(text)).or_insert_with(|| {
            sentences.push((text.to_owned(), Vec::new()));
            sentences.len() - 1
        });
        sentences[index].1.push(tuple);
        Ok(())
    })?;
    let entry = |((text, tuples), number)| Entry { number, id: None, text, answers: answers(tuples) };
    Ok(sentences.into_iter().zip(1..).map(entry).collect())
}

/// Reads BenchIE's file, in which a sentence heads its facts and a fact heads its wordings.
fn read_facts(file: &Path) -> Result<Vec<Entry>> {
    let mut entries: Vec<Entry> = Vec::new();
    for_each_line(file, |line| {
        match (benchie::parse(line)?, entries.last_mut().map(|entry| &mut entry.answers)) {
            (Line::Sentence { id, text }, _) => entries.push(Entry {
                number: entries.len() + 1,
                id: Some(id.to_owned()),
                text: text.to_owned(),
                answers: Answers::Benchie(Vec::new()),
            }),
            (Line::FactHeading, Some(Answers::Benchie(facts))) => facts.push(Vec::new()),
            (Line::Wording(wording), Some(Answers::Benchie(facts))) => {
                facts.last_mut().ok_or("expected a `Cluster` line before this triple")?.push(wording);
            }
            _ => return Err("expected a `sent_id:N` line before this one".into()),
        }
        Ok(())
    })?;
    Ok(entries)
}
