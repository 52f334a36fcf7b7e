//! Whether an event that a story only implies starts, or ends, before or after one that it tells of.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use regex::Regex;

use super::{extract, report, row};
use crate::document::{Hints, Sentence};
use crate::error::{Error, Result};
use crate::eval::data::{locate, stratified};
use crate::eval::labelled::LabelledReport;
use crate::eval::{Run, system};
use crate::io::parse::for_each_line;
use crate::task::temporal::{AFTER, BEFORE, ENDS};
use crate::text::{GivenMention, sentences, with_mentions};

/// Letters by which words are compared, since the set inflects them differently.
const STEM: usize = 4;

struct Claim {
    /// The story, and the event that it implies.
    doc: (String, String),
    /// The code points of the sentence that tells of the other event.
    told: [usize; 2],
    relation: &'static str,
    is_true: bool,
}

pub fn score_tracie(run: &Run) -> Result<LabelledReport> {
    let (file, mut claims) = (locate(run.data, &["test.txt", "dev.txt", "train.txt"])?, Vec::new());
    let form =
        Regex::new(r"^event: (.+?) (starts|ends) (before|after) (.+?) story: (.+)\tanswer: (positive|negative)$");
    let form = form.expect("the pattern is valid");
    for_each_line(&file, |line| {
        let wanted =
            "a line must be `event: ... starts|ends before|after ... story: ...<TAB>answer: positive|negative`";
        let [implied, point, order, told, story, answer] = form.captures(line).ok_or(wanted)?.extract().1;
        let relation = if point == "starts" { [BEFORE, AFTER] } else { ENDS }[usize::from(order == AFTER)];
        let told = telling(story, told).ok_or("the story has no sentence")?;
        claims.push(Claim {
            doc: (story.to_owned(), implied.to_owned()),
            told,
            relation,
            is_true: answer == "positive",
        });
        Ok(())
    })?;
    let names =
        BTreeMap::from_iter(claims.iter().map(|claim| claim.doc.clone()).zip((1_usize..).map(|line| line.to_string())));
    let claims = stratified(claims, run.limit.unwrap_or(usize::MAX), |claim| (claim.relation, claim.is_true));
    let mut docs: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    claims.iter().for_each(|claim| _ = docs.entry(&claim.doc).or_default().insert(claim.told));
    let mut all = Vec::new();
    for (doc @ (story, implied), told) in docs {
        let mentions = Vec::from_iter(told.into_iter().map(|[start, end]| GivenMention { start, end, kind: None }));
        let read = with_mentions(&names[doc], story, &mentions, Some(&[]))
            .map_err(|cause| Error::input(file.display(), cause))?;
        let hints =
            Some(Arc::new(Hints { subject: Some(implied.clone()), relation: Some("before".into()), date: None }));
        all.extend(read.into_iter().map(|sentence| Sentence { hints: hints.clone(), ..sentence }));
    }
    let found = extract(run, &[BEFORE, AFTER, ENDS[0], ENDS[1]], all)?;
    let scored = |system, holds: &dyn Fn(&Claim) -> bool| {
        let part = |claim: &Claim| if ENDS.contains(&claim.relation) { "ends" } else { "starts" };
        row(system, claims.iter().map(|claim| (part(claim), f64::from(holds(claim) == claim.is_true))))
    };
    let is_found = |claim: &Claim| {
        let mut triples = found.get(&*names[&claim.doc]).into_iter().flatten();
        triples.any(|triple| (&*triple.relation.text, triple.object.start) == (claim.relation, Some(claim.told[0])))
    };
    report(
        "tracie",
        "accuracy",
        &file,
        claims.len(),
        vec![scored(&system(run), &is_found), scored("always true", &|_| true)],
    )
}

/// The sentence that is most like an event's words. The set does not say which it took them from.
fn telling(story: &str, event: &str) -> Option<[usize; 2]> {
    let stems = |text: &str| {
        let words = text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
        BTreeSet::from_iter(words.map(|word| String::from_iter(word.to_lowercase().chars().take(STEM))))
    };
    let (wanted, all) = (stems(event), sentences("", story));
    let likeness = |sentence: &&Sentence| {
        let own = stems(&sentence.text);
        1000 * own.intersection(&wanted).count() / own.union(&wanted).count().max(1)
    };
    all.iter().rev().max_by_key(likeness).map(Sentence::evidence).map(|sentence| [sentence.start, sentence.end])
}
