//! From a few seed pairs to patterns, from those to more pairs, and round again.

use std::collections::{BTreeMap, BTreeSet};

use super::function::Function;
use super::pattern::escaped;
use super::scene::{Item, Scene};

const ROUNDS: usize = 3;
const MOST_WORDS: usize = 8;
/// Of a pattern's pairs that the known ones bear on, the share that must agree with them.
const LEAST_AGREEMENT: f64 = 0.7;
/// Letters. A pattern with only shorter words, such as "of" or a comma, is taken to be vague.
const TELLING_WORD: usize = 5;
/// Of all the pairs of a vague pattern, the share that must be known.
const LEAST_KNOWN: f64 = 0.5;

type Pair = [String; 2];

/// All that one pattern matches.
#[derive(Default)]
struct Matches {
    items: Vec<usize>,
    pairs: BTreeSet<Pair>,
    is_vague: bool,
}

/// The patterns that the function's seeds lead to, and those of the `admitted` items that they match.
pub fn bootstrap(
    function: &Function,
    scenes: &[Scene],
    items: &[Item],
    admitted: &[usize],
) -> (Vec<String>, Vec<usize>) {
    let mut open = BTreeMap::<String, Matches>::new();
    for &index in admitted {
        let (scene, slots) = (&scenes[items[index].scene], items[index].slots);
        let between = &scene.words[scene.between(slots)];
        if between.len() > MOST_WORDS || scene.distance(slots).sentences > 0 {
            continue;
        }
        let mut ends = [("subject", slots[0]), ("object", slots[1])];
        ends.sort_by_key(|&(_, slot)| scene.mentions[slot].chars.start);
        let [first, last] = ends.map(|(name, slot)| match scene.mentions[slot].kind() {
            Some(kind) => format!("{{{name}:{kind}}}"),
            None => format!("{{{name}}}"),
        });
        let words = String::from_iter(between.iter().map(|word| escaped(&word.form) + " "));
        let matches = open.entry(format!("{first} {words}{last}")).or_default();
        matches.items.push(index);
        matches.pairs.insert(slots.map(|slot| scene.key(slot)));
        matches.is_vague = between.iter().all(|word| word.chars.len() < TELLING_WORD);
    }
    let (mut known, mut learned) = (BTreeSet::from_iter(function.seeds.iter().cloned()), BTreeMap::new());
    for round in 0..ROUNDS {
        let subjects = BTreeSet::from_iter(known.iter().map(|pair| &pair[0]));
        let is_trusted = |_: &String, Matches { pairs, is_vague, .. }: &mut Matches| {
            let agreeing = pairs.iter().filter(|&pair| known.contains(pair)).count() as f64;
            let is_judged = |[subject, object]: &&Pair| {
                subjects.contains(subject) || known.contains(&[object.clone(), subject.clone()])
            };
            // The user vouches for a seed, so one is enough. Learned pairs must bear each other out.
            agreeing >= if round == 0 && !*is_vague { 1.0 } else { 2.0 }
                && agreeing >= LEAST_AGREEMENT * pairs.iter().filter(is_judged).count() as f64
                && (!*is_vague || agreeing >= LEAST_KNOWN * pairs.len() as f64)
        };
        let trusted = Vec::from_iter(open.extract_if(.., is_trusted));
        known.extend(trusted.iter().flat_map(|(_, matches)| matches.pairs.iter().cloned()));
        learned.extend(trusted);
    }
    let mut matched = Vec::from_iter(learned.values().flat_map(|matches| matches.items.iter().copied()));
    matched.sort_unstable();
    (learned.into_keys().collect(), matched)
}
