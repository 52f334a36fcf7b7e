//! An extractive model's answers, gathered by the word that heads them.

use std::collections::BTreeMap;
use std::ops::Range;

use super::scene::Scene;
use crate::mode::Spans;

/// A span whose logit trails the best by more than this has no weight to speak of.
const FAINTEST: f32 = 14.0;
pub const LEAST: Reply = Reply { log_odds: -10.0, log_share: -8.0, words: 0..0 };
const MOST_LOG_ODDS: f32 = 4.0;

/// Some scenes in a row, as one text.
pub struct Context {
    pub text: String,
    /// Each scene's number, and the byte at which it starts.
    starts: Vec<(usize, usize)>,
}

/// What a model makes of the spans that have one head.
#[derive(Clone)]
pub struct Reply {
    /// Against other spans and no answer,
    pub log_odds: f32,
    /// and among spans alone.
    pub log_share: f32,
    /// The likeliest of them.
    pub words: Range<usize>,
}

impl Context {
    pub fn new<'a>(texts: impl Iterator<Item = (usize, &'a str)>) -> Self {
        let (mut text, mut starts) = (String::new(), Vec::new());
        for (scene, own) in texts {
            text.extend((!text.is_empty()).then_some(' '));
            starts.push((scene, text.len()));
            text += own;
        }
        Self { text, starts }
    }

    /// By scene and head. `head` gives that of some words of a scene, if they can be an answer.
    pub fn replies(
        &self,
        scenes: &[Scene],
        spans: &Spans,
        head: impl Fn(usize, Range<usize>) -> Option<usize>,
    ) -> BTreeMap<(usize, usize), Reply> {
        let highest = spans.all.iter().map(|span| span.1).fold(f32::MIN, f32::max);
        let mut strong = Vec::from_iter(spans.all.iter().filter(|span| span.1 > highest - FAINTEST));
        strong.sort_by(|one, other| other.1.total_cmp(&one.1));
        let (mut total, mut masses) = (0.0, BTreeMap::new());
        for (bytes, logit) in strong {
            let (scene, start) = self.starts[self.starts.partition_point(|&(_, start)| start <= bytes.start) - 1];
            let (mass, words) =
                ((logit - highest).exp(), scenes[scene].words_of(&(bytes.start - start..bytes.end - start)));
            total += mass;
            if let Some(head) = head(scene, words.clone()).filter(|_| bytes.end - start <= scenes[scene].text.len()) {
                masses.entry((scene, head)).or_insert((0.0, words)).0 += mass;
            }
        }
        let none = (spans.no_answer - highest).exp();
        let reply = |(place, (mass, words)): (_, (f32, _))| {
            let log_odds = (mass / (f32::max(total - mass, 0.0) + none)).ln().clamp(LEAST.log_odds, MOST_LOG_ODDS);
            (place, Reply { log_odds, log_share: (mass / total).ln().max(LEAST.log_share), words })
        };
        masses.into_iter().map(reply).collect()
    }
}
