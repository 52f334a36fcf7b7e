//! The spans and pairs that the classifiers are asked about, as rows of words and features.

use std::collections::HashMap;
use std::ops::Range;

use super::Description;
use crate::syntax::Dep;
use crate::task::labelled::{Kind, Outline};

/// The values that one feature may take. Any further ones share the last.
pub const VALUES: usize = 128;
/// Of a span: its first word, its last and its head. Of a pair: the first and last of each.
pub const ANCHORS: [usize; 2] = [3, 4];
pub const FEATURES: [usize; 2] = [6, 9];
/// A pair has two runs of this many words: those of its path in the tree, and those between its spans.
pub const STEPS: usize = 10;
/// Features of steps: up an arc, down one, and the rest.
pub const STEP_FEATURES: usize = 3 * VALUES;

/// A mention in a [`Stretch`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub words: Range<usize>,
    /// Its class among the types of mentions; 0 if that is unknown.
    pub kind: usize,
}

/// Neighbouring sentences as one run of words.
#[derive(Default)]
pub struct Stretch {
    heads: Vec<usize>,
    arcs: Vec<usize>,
    /// The first word of each sentence.
    pub starts: Vec<usize>,
    phrases: HashMap<Range<usize>, Kind>,
}

/// Each list has a fixed number of entries for an item.
#[derive(Clone, Default)]
pub struct Items {
    pub count: usize,
    /// Words, as are `steps`.
    pub anchors: Vec<usize>,
    pub features: Vec<usize>,
    pub steps: Vec<usize>,
    pub step_features: Vec<usize>,
}

impl Items {
    /// `offset` is the row of the other's first word.
    pub fn append(&mut self, other: &Self, offset: usize) {
        self.count += other.count;
        self.anchors.extend(other.anchors.iter().map(|word| word + offset));
        self.steps.extend(other.steps.iter().map(|word| word + offset));
        self.features.extend(&other.features);
        self.step_features.extend(&other.step_features);
    }

    fn push(&mut self, anchors: &[usize], features: &[usize]) {
        self.count += 1;
        self.anchors.extend(anchors);
        self.features.extend(features.iter().enumerate().map(|(slot, &value)| slot * VALUES + value.min(VALUES - 1)));
    }

    /// Of too many steps, those at the two ends stay. Too few are repeated, which leaves their maximum as it is.
    fn push_steps(&mut self, count: usize, step: impl Fn(usize) -> (usize, usize)) {
        for slot in 0..STEPS {
            let (word, feature) =
                step(if slot >= STEPS / 2 && count > STEPS { count + slot - STEPS } else { slot % count });
            self.steps.push(word);
            self.step_features.push(feature);
        }
    }
}

impl Stretch {
    pub fn new<'a>(outlines: impl IntoIterator<Item = &'a Outline>, description: &Description) -> Self {
        let (mut stretch, mut known) = (Self::default(), [None; Dep::ALL.len()]);
        let mut arc = |dep: Dep| {
            let place = || description.arcs.iter().position(|name| name == dep.name()).unwrap_or(VALUES - 1);
            *known[dep as usize].get_or_insert_with(place)
        };
        for Outline { heads, deps, phrases, .. } in outlines {
            let start = stretch.heads.len();
            stretch.starts.push(start);
            stretch.heads.extend(heads.iter().map(|head| start + head));
            stretch.arcs.extend(deps.iter().map(|&dep| arc(dep)));
            for (words, kind) in phrases {
                stretch.phrases.entry(start + words.start..start + words.end).or_insert(*kind);
            }
        }
        stretch
    }

    fn sentence(&self, word: usize) -> usize {
        self.starts.partition_point(|&start| start <= word) - 1
    }

    /// The sentence ends between two spans.
    pub fn apart(&self, one: &Span, other: &Span) -> usize {
        self.sentence(one.words.start).abs_diff(self.sentence(other.words.start))
    }

    /// Whether the parse takes these words for a name.
    pub fn is_name(&self, words: &Range<usize>) -> bool {
        matches!(self.phrases.get(words), Some(Kind::Name | Kind::Term))
    }

    /// Every run of up to `longest` words inside a sentence.
    pub fn spans(&self, longest: usize) -> Vec<Span> {
        let ends = self.starts.iter().skip(1).copied().chain([self.heads.len()]);
        let sentences = self.starts.iter().zip(ends);
        let starts = sentences.flat_map(|(&start, end)| (start..end).map(move |word| (word, end.min(word + longest))));
        starts
            .flat_map(|(start, last)| (start + 1..=last).map(move |end| Span { words: start..end, kind: 0 }))
            .collect()
    }

    /// The words whose heads are not among them. A phrase has one.
    fn tops(&self, words: &Range<usize>) -> impl DoubleEndedIterator<Item = usize> {
        words.clone().filter(|&word| self.heads[word] == word || !words.contains(&self.heads[word]))
    }

    pub fn head(&self, words: &Range<usize>) -> usize {
        self.tops(words).next_back().unwrap_or(words.start)
    }

    fn ancestry(&self, word: usize) -> Vec<usize> {
        std::iter::successors(Some(word), |&word| Some(self.heads[word]).filter(|&head| head != word)).collect()
    }

    pub fn span_items(&self, spans: &[Span]) -> Items {
        let mut items = Items::default();
        for Span { words, kind } in spans {
            let head = self.head(words);
            let phrase = self.phrases.get(words).map_or(0, |kind| match kind {
                Kind::Name | Kind::Given => 1,
                Kind::InnerName => 2,
                Kind::Term => 3,
                Kind::Phrase | Kind::Word => 4,
                Kind::Pronoun => 5,
            });
            let is_inside = |word: Option<usize>| {
                usize::from(word.and_then(|word| self.heads.get(word)).is_some_and(|head| words.contains(head)))
            };
            let edges = 2 * is_inside(words.start.checked_sub(1)) + is_inside(Some(words.end));
            let features =
                [bucket(words.len()), phrase, self.tops(words).count().min(3), edges, self.arcs[head], *kind];
            items.push(&[words.start, words.end - 1, head], &features);
        }
        items
    }

    /// Each pair is two indices into `mentions`, and a feature: the class of the first one's event, or a relation's mark.
    pub fn pair_items(&self, mentions: &[Span], pairs: &[([usize; 2], usize)]) -> Items {
        let mut items = Items::default();
        let mut starts = Vec::from_iter(mentions.iter().map(|span| (span.kind, span.words.start)));
        starts.sort_unstable();
        let count = |kind: usize, words: &Range<usize>| {
            let [first, end] = [words.start, words.end].map(|word| starts.partition_point(|&own| own < (kind, word)));
            end.saturating_sub(first)
        };
        for &(pair, mark) in pairs {
            let [one, other] = pair.map(|index| &mentions[index]);
            let is_forward = one.words.start <= other.words.start;
            let between = one.words.end.min(other.words.end)..one.words.start.max(other.words.start);
            let signed = |size: usize| 2 * size + usize::from(is_forward);
            let path = self.path([one, other].map(|span| self.head(&span.words)));

            let features = [
                signed(bucket(between.len())),
                signed(self.apart(one, other)),
                path.len().min(12),
                one.kind,
                other.kind,
                signed(count(one.kind, &between).min(3)),
                signed(count(other.kind, &between).min(3)),
                mark,
                signed(other.kind.min(VALUES / 2 - 1)),
            ];
            items.push(&[one.words.start, one.words.end - 1, other.words.start, other.words.end - 1], &features);
            items.push_steps(path.len(), |step| path[step]);
            match between.len() {
                0 => items.push_steps(1, |_| (one.words.start, 2 * VALUES + 3)),
                length => {
                    items.push_steps(length, |step| (between.start + step, 2 * VALUES + 4 + usize::from(is_forward)))
                }
            }
        }
        items
    }

    /// Words and their features, up from one end and down to the other. Separate trees meet above their roots.
    fn path(&self, ends: [usize; 2]) -> Vec<(usize, usize)> {
        let [mut up, mut down] = ends.map(|word| self.ancestry(word));
        let mut top = None;
        while !up.is_empty() && up.last() == down.last() {
            top = up.pop().and(down.pop());
        }
        let top = top.map(|word| (word, 2 * VALUES + ends.iter().position(|&end| end == word).unwrap_or(2)));
        let down = down.into_iter().rev().map(|word| (word, VALUES + self.arcs[word]));
        up.into_iter().map(|word| (word, self.arcs[word])).chain(top).chain(down).collect()
    }
}

/// Exact up to 4, and then ever coarser.
fn bucket(size: usize) -> usize {
    [1, 2, 3, 4, 5, 7, 10, 14, 20, 32].partition_point(|&least| least <= size)
}
