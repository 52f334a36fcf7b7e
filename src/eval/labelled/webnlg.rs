//! The accuracy of `t2t verify` on WebNLG, with half of the triples corrupted.

use std::collections::BTreeMap;
use std::path::Path;

use super::read::split_name;
use super::{LabelledReport, Row};
use crate::engine::{Verdict, Verifier};
use crate::error::Result;
use crate::eval::data::locate;
use crate::io::{Statements, read_statements};
use crate::parallel::{Pace, map_chunks};

/// One triple of each text is tried: true, with its object replaced, true, with its arguments swapped, and so on.
pub fn score_verifier(path: &Path, limit: Option<usize>, verifier: Verifier, threads: usize) -> Result<LabelledReport> {
    let file = locate(path, &["test.jsonl", "dev.jsonl"])?;
    let mut texts = read_statements(&file)?.collect::<Result<Vec<_>>>()?;
    texts.retain(|text| !text.triples.is_empty());
    let (mut random, all) =
        (fastrand::Rng::with_seed(0), Vec::from_iter(texts.iter().flat_map(|text| text.triples.clone())));
    random.shuffle(&mut texts);
    texts.truncate(limit.unwrap_or(usize::MAX));
    let cases = texts.into_iter().enumerate().map(|(index, Statements { text, triples, .. })| {
        let mut triple = triples[random.usize(..triples.len())].clone();
        // Another object of the same relation is the harder decoy, where the data has one.
        let is_new = |other: &&[String; 3]| triples.iter().all(|own| !own.contains(&other[2]));
        let alike = Vec::from_iter(all.iter().filter(is_new).filter(|other| other[1] == triple[1]));
        let decoys = if alike.is_empty() { all.iter().filter(is_new).collect() } else { alike };
        let kind = match random.choice(decoys) {
            Some(decoy) if index % 4 == 1 => {
                triple[2].clone_from(&decoy[2]);
                "replaced"
            }
            _ if index % 2 == 1 => {
                triple.swap(0, 2);
                "swapped"
            }
            _ => "true",
        };
        (kind, text, triple)
    });
    let cases = Vec::from_iter(cases);
    let judge = move |chunk: Vec<(&'static str, String, [String; 3])>| {
        let is_right = |(kind, text, triple): (_, String, _)| {
            Ok((kind, (verifier.verify(&text, &[triple])?[0].verdict == Verdict::Supported) == (kind == "true")))
        };
        chunk.into_iter().map(is_right).collect::<Result<Vec<_>>>()
    };
    let results =
        map_chunks(cases.into_iter(), Pace { threads, chunk: 4 }, judge).collect::<Result<Vec<_>>>()?.concat();
    let accuracy = |kind: Option<&str>| {
        let own = results.iter().filter(|result| kind.is_none_or(|kind| kind == result.0));
        100.0 * super::mean(own.map(|result| f64::from(u8::from(result.1))))
    };
    let parts = BTreeMap::from(["true", "replaced", "swapped"].map(|kind| (kind.to_owned(), accuracy(Some(kind)))));
    let row = Row { system: "t2t verify".into(), score: accuracy(None), parts };
    Ok(LabelledReport::new("webnlg".into(), "accuracy", &split_name(&file), results.len(), vec![row]))
}
