//! Making a schema from a corpus, and setting its thresholds from examples.

use std::collections::BTreeMap;

use crate::engine::{Engine, Options};
use crate::error::{Error, Result};
use crate::io::Statements;
use crate::mode::Vectors;
use crate::model::kernels::rows::dot;
use crate::schema::{Entry, SchemaFile, Wording};
use crate::syntax::Lexicon;
use crate::task::labelled::DEFAULT_THRESHOLD;
use crate::triple::{Task, Triple};

/// The cosine at which two phrases are one relation.
const SAME_RELATION: f32 = 0.78;
const LONGEST_PHRASE: usize = 5;
/// The commonest phrases that are clustered, for each relation wanted.
const PHRASES_PER_RELATION: usize = 20;
const MOST_ALIASES: usize = 5;

/// Counts the relations of open triples.
#[derive(Default)]
pub struct Drafter {
    /// Each phrase's count and first triple.
    phrases: BTreeMap<String, (usize, String)>,
}

impl Drafter {
    /// Only asserted triples whose arguments both have a capital or a digit count: relations between named things.
    pub fn add(&mut self, triple: &Triple) {
        let (phrase, names) = (
            triple.relation.text.to_lowercase(),
            [&triple.subject, &triple.object].map(|argument| argument.entity.as_ref().unwrap_or(&argument.text)),
        );
        let implied = &Lexicon::english().implied;
        let is_named = |name: &&String| {
            let ends_as_name =
                |last: &str| last.len() > 2 && last.starts_with(|c: char| c.is_uppercase() || c.is_ascii_digit());
            name.split(' ').count() <= LONGEST_PHRASE && name.rsplit(' ').next().is_some_and(ends_as_name)
        };
        let is_plain =
            phrase.split(' ').count() <= LONGEST_PHRASE && phrase.chars().all(|c| c.is_alphabetic() || c == ' ');
        let is_copula = [&implied.be, &implied.was].into_iter().flatten().any(|form| *form == phrase);
        let names_nobody = !triple.relation.text.chars().skip(1).any(char::is_uppercase);
        if names.iter().all(is_named)
            && is_plain
            && names_nobody
            && !triple.negated
            && !is_copula
            && triple.modality.is_none()
        {
            self.phrases
                .entry(phrase)
                .or_insert_with_key(|phrase| (0, format!("{} {phrase} {}", names[0], names[1])))
                .0 += 1;
        }
    }

    /// The commonest relations, each with the phrases that mean the same as its aliases.
    pub fn draft(&self, vectors: &Vectors, relations: usize) -> Result<SchemaFile> {
        let mut ranked = Vec::from_iter(&self.phrases);
        ranked.sort_by_key(|(_, (count, _))| std::cmp::Reverse(*count));
        ranked.truncate(relations.saturating_mul(PHRASES_PER_RELATION));
        let (known, english) = (vectors.of(ranked.iter().map(|(phrase, _)| phrase.as_str()))?, Wording::english());
        let mut clusters: Vec<(usize, Vec<&String>)> = Vec::new();
        for (phrase, (count, _)) in ranked {
            let is_same = |first: &str| {
                english.is_passive(first) == english.is_passive(phrase)
                    && dot(&known[first], &known[phrase.as_str()]) >= SAME_RELATION
            };
            match clusters.iter_mut().find(|(_, phrases)| is_same(phrases[0])) {
                Some((total, phrases)) => {
                    *total += count;
                    phrases.push(phrase);
                }
                None => clusters.push((*count, vec![phrase])),
            }
        }
        clusters.sort_by_key(|(count, _)| std::cmp::Reverse(*count));
        let entry = |(_, phrases): (usize, Vec<&String>)| {
            let entry = Entry {
                description: Some(format!("as in: {}", self.phrases[phrases[0]].1)),
                aliases: phrases.iter().skip(1).take(MOST_ALIASES).map(|&phrase| phrase.clone()).collect(),
                templates: vec![format!("{{subject}} {} {{object}}.", phrases[0])],
                ..Entry::default()
            };
            (phrases[0].replace(' ', "_"), entry)
        };
        Ok(SchemaFile { relations: clusters.into_iter().take(relations).map(entry).collect(), ..SchemaFile::default() })
    }
}

/// Gives each label that the examples have the threshold with the best F1 on them.
pub fn tune(options: &Options, examples: &[Statements]) -> Result<SchemaFile> {
    let (mut file, kind, slot) =
        (options.schema_file()?, options.task.label_kind(), if options.task == Task::Relation { 1 } else { 2 });
    let mut wanted: BTreeMap<&str, usize> = BTreeMap::new();
    for (doc, label) in
        examples.iter().flat_map(|example| example.triples.iter().map(|triple| (&example.doc, &triple[slot])))
    {
        if !file.entries_mut(kind).contains_key(label) {
            return Err(Error::input(doc, format!("the schema has no label `{label}` for this task")));
        }
        *wanted.entry(label).or_default() += 1;
    }
    let engine = Engine::with_schema(&Options { min_score: Some(0.0), ..options.clone() }, &file, None)?;
    let mut scored: BTreeMap<String, Vec<(f32, bool)>> = BTreeMap::new();
    for Statements { doc, text, triples } in examples {
        for found in engine.extract_text(doc, text)?.into_iter().filter(|found| !found.negated) {
            let found_slots = [found.subject.text, found.relation.text, found.object.text];
            let is_right =
                triples.iter().any(|triple| [0, slot, 2].iter().all(|&slot| triple[slot] == found_slots[slot]));
            scored.entry(found_slots[slot].clone()).or_default().push((found.score, is_right));
        }
    }
    for (label, entry) in file.entries_mut(kind) {
        if let Some((scored, &wanted)) = scored.get_mut(label).zip(wanted.get(label.as_str())) {
            entry.threshold = best_threshold(scored, wanted)
                .map(|threshold| f64::from((threshold * 1e4).floor()) / 1e4)
                .or(entry.threshold);
        }
    }
    Ok(file)
}

/// Of the thresholds with the best F1, the one nearest the default, but not at the edge of a gap between scores.
fn best_threshold(scored: &mut [(f32, bool)], wanted: usize) -> Option<f32> {
    scored.sort_by(|one, other| other.0.total_cmp(&one.0));
    let f1 =
        |kept: usize| scored[..kept].iter().filter(|(_, is_right)| *is_right).count() as f32 / (kept + wanted) as f32;
    let kept =
        (1..=scored.len()).rev().filter(|&kept| f1(kept) > 0.0).max_by(|&one, &other| f1(one).total_cmp(&f1(other)))?;
    let (lowest_kept, highest_dropped) = (scored[kept - 1].0, scored.get(kept).map_or(0.0, |next| next.0));
    let margin = (lowest_kept - highest_dropped) / 4.0;
    Some(DEFAULT_THRESHOLD.max(highest_dropped + margin).min(lowest_kept - margin))
}
