//! A sentence's mentions, and what its parse says of each pair of them.

use std::ops::Range;

use super::Outline;
use super::names::Names;
use crate::document::{Sentence, overlap};
use crate::mode::Link;
use crate::model::AttentionMap;
use crate::syntax::{Dep, Deps, Extent, Language, Reading, Traits};
use crate::task::oie::{Draft, Renderer, Term};
use crate::triple::Triple;

/// Two names with more arcs than this between them are not asked about.
const FARTHEST_NAMES: usize = 5;
/// An open triple less likely than this links nothing.
const LEAST_LINK: f32 = 0.15;
const MOST_ATTENDED: usize = 2;
const INSIDE_PHRASE: Deps = Deps::of(&[Dep::Compound, Dep::Flat, Dep::Amod, Dep::Nummod, Dep::NmodDesc, Dep::Fixed]);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Given,
    Name,
    /// A name inside another.
    InnerName,
    /// A common noun that is used as a name is: "aspirin", "the Viterbi algorithm".
    Term,
    /// Any other noun phrase, or a number.
    Phrase,
    Pronoun,
    /// A single word that is none of those.
    Word,
}

#[derive(Clone, Debug)]
pub struct Mention {
    pub bytes: Range<usize>,
    /// Words of the sentence, as is `head`.
    pub words: Range<usize>,
    pub head: Option<usize>,
    pub kind: Kind,
    pub given_type: Option<String>,
}

/// An open triple, by the words of its sentence.
pub(super) struct Clause {
    subject: Vec<usize>,
    relation: Vec<usize>,
    object: Vec<usize>,
    heads: [Option<usize>; 2],
    pub triple: Triple,
    /// What it would say if it were plainly asserted, unless it is.
    pub bare: Option<String>,
}

#[derive(Default)]
pub struct Survey {
    pub mentions: Vec<Mention>,
    /// Empty unless a trained model reads it.
    pub outline: Outline,
    clauses: Vec<Clause>,
    /// Names that are near each other in the tree, as indices into `mentions`.
    near: Vec<[usize; 2]>,
    /// Each passage's words, and its attention, whose last channel is the last layer's mean.
    passages: Vec<(Range<usize>, AttentionMap)>,
    is_content: Vec<bool>,
}

impl Survey {
    /// Starts with the mentions that the input gives.
    pub fn new(sentence: &Sentence) -> Self {
        let mentions = sentence.given.iter().flat_map(|given| &given.mentions).map(|(bytes, given_type)| {
            let words = sentence.words_of(bytes);
            Mention { bytes: bytes.clone(), words, head: None, kind: Kind::Given, given_type: given_type.clone() }
        });
        Self { mentions: mentions.collect(), ..Self::default() }
    }

    /// Takes each passage in turn. `start` is its first word.
    pub fn add(&mut self, sentence: &Sentence, reading: &Reading, renderer: &Renderer, drafts: &[Draft], start: usize) {
        let (tree, shift) = (&reading.tree, |words: &[usize]| Vec::from_iter(words.iter().map(|word| start + word)));
        let first = self.mentions.len();
        if sentence.given.is_none() {
            self.mentions.extend(Mention::all(sentence, reading, start));
        }
        for mention in self.mentions.iter_mut().filter(|mention| mention.head.is_none()) {
            mention.head = head_of(reading, &mention.words, start);
        }
        let names = || (first..self.mentions.len()).filter(|&index| self.mentions[index].kind == Kind::Name);
        let is_near =
            |pair: &[usize; 2]| are_near(reading, pair.map(|index| self.mentions[index].head.unwrap_or(start) - start));
        let near = names().flat_map(|one| names().filter(move |&other| other > one).map(move |other| [one, other]));
        self.near.extend(Vec::from_iter(near.filter(is_near)));

        self.is_content.resize(start, false);
        self.is_content
            .extend(tree.words().map(|word| reading.is(word, Traits::VERB | Traits::NOUN | Traits::ADJ | Traits::ADP)));
        // German treebanks hang the name on its title: "die Physikerin Anna Keller".
        let named = |head: usize| {
            let name = tree.first(head, Dep::Appos).filter(|_| reading.words.language == Language::German);
            name.filter(|&name| reading.is(name, Traits::PROPN) && !reading.is(name, Traits::SET_OFF)).unwrap_or(head)
        };
        self.clauses.extend(drafts.iter().filter(|draft| draft.score >= LEAST_LINK).map(|draft| Clause {
            subject: shift(&draft.subject),
            relation: shift(&Vec::from_iter(draft.relation_words())),
            object: shift(&draft.object),
            heads: draft.heads.map(|head| head.map(|head| start + named(head))),
            triple: renderer.triple(draft, false),
            bare: (draft.meaning.negated || draft.meaning.modality.is_some()).then(|| bare(draft, reading, renderer)),
        }));
    }

    pub fn add_attention(&mut self, words: Range<usize>, attention: AttentionMap) {
        self.passages.push((words, attention));
    }

    /// The ordered pairs to ask about.
    pub fn pairs(&self, sentence: &Sentence) -> Vec<[usize; 2]> {
        if let Some(pairs) = sentence.given.as_ref().and_then(|given| given.pairs.clone()) {
            return pairs;
        }
        // Of the mentions with one head, the first is the most like a name.
        let headed_by = |head: Option<usize>| {
            self.mentions.iter().position(|mention| head.is_some_and(|head| mention.words.contains(&head)))
        };
        let linked = self.clauses.iter().filter(|clause| clause.triple.score >= 2.0 * LEAST_LINK);
        let linked = linked.filter_map(|clause| Some([headed_by(clause.heads[0])?, headed_by(clause.heads[1])?]));
        let given = 0..if sentence.given.is_some() { self.mentions.len() } else { 0 };
        let all = given.clone().flat_map(|one| given.clone().map(move |other| [one, other]));
        let pairs =
            self.near.iter().copied().chain(linked).chain(all).flat_map(|[one, other]| [[one, other], [other, one]]);
        let mut pairs = Vec::from_iter(
            pairs.filter(|&[one, other]| !overlap(&self.mentions[one].bytes, &self.mentions[other].bytes)),
        );
        pairs.sort_by_key(|pair| pair.map(|index| (self.mentions[index].bytes.start, index)));
        pairs.dedup();
        pairs
    }

    /// The open triple that has one of a pair in its subject and the other after it, and whether in that order.
    pub(super) fn clause(&self, pair: [&Mention; 2]) -> Option<(&Clause, bool)> {
        let found = self.clauses.iter().flat_map(|clause| [(clause, true), (clause, false)]).filter_map(
            |(clause, is_forward)| {
                let [subject, object] = if is_forward { pair } else { [pair[1], pair[0]] };
                let is_linked = subject.is_among(&clause.subject)
                    && (object.is_among(&clause.object) || object.is_among(&clause.relation));
                let is_head = |mention: &Mention, slot: usize| {
                    clause.heads[slot].is_some_and(|head| mention.words.contains(&head))
                };
                is_linked.then(|| {
                    (
                        f32::from(is_head(subject, 0)) + f32::from(is_head(object, 1)) + clause.triple.score,
                        clause,
                        is_forward,
                    )
                })
            },
        );
        found.max_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, clause, is_forward)| (clause, is_forward))
    }

    /// The open triple whose marks hold of a pair. It is the smallest that has both.
    pub(super) fn scope(&self, pair: [&Mention; 2]) -> Option<&Clause> {
        let holds = |clause: &&Clause| pair.iter().all(|mention| clause.slots().any(|words| mention.is_among(words)));
        let smallest =
            self.clauses.iter().filter(holds).min_by_key(|clause| clause.slots().map(Vec::len).sum::<usize>());
        let is_direct = |clause: &&Clause| {
            pair.iter().any(|mention| clause.heads[1].is_some_and(|head| mention.words.contains(&head)))
        };
        self.clause(pair).map(|(clause, _)| clause).filter(is_direct).or(smallest)
    }

    /// The open triple that denies, reports or supposes what a pair has to do with each other.
    pub fn marks_of_pair(&self, pair: [&Mention; 2]) -> Option<&Triple> {
        self.scope(pair).filter(|clause| clause.bare.is_some()).map(|clause| &clause.triple)
    }

    /// The smallest open triple that has one of `words` after its subject. Its marks hold of them.
    pub fn marks(&self, words: Range<usize>) -> Option<&Triple> {
        let has = |clause: &&Clause| clause.relation.iter().chain(&clause.object).any(|word| words.contains(word));
        let size = |clause: &&Clause| clause.slots().map(Vec::len).sum::<usize>();
        self.clauses.iter().filter(has).min_by_key(size).map(|clause| &clause.triple)
    }

    /// The relation of the pair's open triple, or else the words that both attend to most.
    pub fn link(&self, sentence: &Sentence, pair: [&Mention; 2]) -> Link {
        let text = |word: usize| &sentence.text[sentence.word_bytes[word].clone()];
        if let Some((clause, is_forward)) = self.clause(pair) {
            return Link {
                phrase: clause.triple.relation.text.to_lowercase(),
                is_forward,
                probability: clause.triple.score,
            };
        }
        let [one, other] = pair.map(|mention| mention.head.unwrap_or(mention.words.start));
        let (words, attention) = self
            .passages
            .iter()
            .find(|(words, _)| words.contains(&one.max(other)))
            .or(self.passages.last())
            .expect("a survey has a passage");
        let weight = |word: usize| {
            let heads = [one, other].into_iter().filter(|head| words.contains(head) && attention.channels() > 0);
            let paid: f32 = heads
                .map(|head| attention.between(attention.channels() - 1, head - words.start, word - words.start))
                .sum();
            // Nearness decides where there is no attention.
            paid - 1e-3 * (word.abs_diff(one) + 2 * word.abs_diff(other)) as f32
        };
        let is_free = |&word: &usize| {
            self.is_content.get(word) == Some(&true) && pair.iter().all(|mention| !mention.words.contains(&word))
        };
        let mut chosen = Vec::from_iter(words.clone().filter(is_free));
        chosen.sort_by(|&first, &second| weight(second).total_cmp(&weight(first)));
        chosen.truncate(MOST_ATTENDED);
        chosen.sort_unstable();
        Link {
            phrase: Vec::from_iter(chosen.into_iter().map(text)).join(" ").to_lowercase(),
            is_forward: one < other,
            probability: 0.0,
        }
    }
}

impl Mention {
    /// Its last word stands for its head.
    pub fn new(sentence: &Sentence, words: Range<usize>, kind: Kind) -> Self {
        Self { bytes: sentence.bytes_of(&words), head: Some(words.end - 1), words, kind, given_type: None }
    }

    /// The names of a passage whose first word is `start`, then its other noun phrases.
    pub fn all(sentence: &Sentence, reading: &Reading, start: usize) -> Vec<Self> {
        let words = Vec::from_iter(sentence.words().skip(start).take(reading.tree.words().len()));
        let mention = |(words, kind): (Range<usize>, Kind)| Self {
            head: head_of(reading, &words, 0).map(|head| start + head),
            ..Self::new(sentence, start + words.start..start + words.end, kind)
        };
        find(reading, &words).into_iter().map(mention).collect()
    }

    pub fn is_common_noun(&self) -> bool {
        matches!(self.kind, Kind::Term | Kind::Phrase)
    }

    fn is_among(&self, words: &[usize]) -> bool {
        self.head.is_some_and(|head| words.contains(&head))
    }
}

impl Clause {
    fn slots(&self) -> impl Iterator<Item = &Vec<usize>> {
        [&self.subject, &self.relation, &self.object].into_iter()
    }
}

/// The highest of those `words` that lie in a passage whose first word is `start`.
fn head_of(reading: &Reading, words: &Range<usize>, start: usize) -> Option<usize> {
    let own =
        words.clone().filter_map(|word| word.checked_sub(start).filter(|word| reading.tree.words().contains(word)));
    own.min_by_key(|&word| reading.tree.ancestry(word).count()).map(|head| start + head)
}

fn find(reading: &Reading, words: &[&str]) -> Vec<(Range<usize>, Kind)> {
    let (tree, finder) = (&reading.tree, Names::new(reading, words));
    let names = finder.whole();
    let inner = names.iter().flat_map(|name| finder.parts(name)).map(|part| (part, Kind::InnerName));
    let mut found = Vec::from_iter(names.iter().cloned().map(|name| (name, Kind::Name)).chain(inner));
    for head in tree
        .words()
        .filter(|&word| !INSIDE_PHRASE.has(tree.dep(word)) && names.iter().all(|name| !name.contains(&word)))
    {
        if reading.is(head, Traits::PERSONAL) {
            found.push((head..head + 1, Kind::Pronoun));
        } else if reading.is(head, Traits::NOUN | Traits::PROPN | Traits::NUM | Traits::SYM) {
            let is_own = |&word: &usize| {
                word == head
                    || tree.ancestry(word).any(|part| tree.head(part) == head && INSIDE_PHRASE.has(tree.dep(part)))
            };
            let own = Vec::from_iter(reading.mention(head, Extent::Core, &[]).into_iter().filter(is_own));
            let phrase = own[0]..own[own.len() - 1] + 1;
            let is_named =
                phrase.clone().any(|word| finder.is_capital(word)) && !reading.has(head, Dep::Det, Traits::INDEFINITE);
            let is_bare = tree.first(head, [Dep::Det, Dep::NmodPoss, Dep::Nummod]).is_none()
                && !reading.has(head, Dep::Case, Traits::CONTRACTED);
            let describes = reading.is(
                head,
                Traits::ROLE
                    | Traits::COPULAR
                    | Traits::TIME
                    | Traits::QUANTITY
                    | Traits::VAGUE
                    | Traits::NUM
                    | Traits::SYM,
            ) || tree.first(head, Dep::Appos).is_some_and(|name| !reading.is(name, Traits::BRACKETED));
            found.push((
                phrase,
                if is_named && !reading.is(head, Traits::ROLE | Traits::TIME | Traits::NUM) || is_bare && !describes {
                    Kind::Term
                } else {
                    Kind::Phrase
                },
            ));
        }
    }
    found
}

/// The items of a list are all as near as its first, but those of a long one are not paired with each other.
fn are_near(reading: &Reading, heads: [usize; 2]) -> bool {
    let [one, other] = heads.map(|head| reading.first_conjunct(head));
    if one == other {
        return reading.items(one).count() <= 2;
    }
    let arcs = |from: usize, to: usize| {
        reading.tree.ancestry(from).take_while(|&word| reading.tree.ancestry(to).all(|above| above != word)).count()
    };
    arcs(one, other) + arcs(other, one) <= FARTHEST_NAMES
}

fn bare(draft: &Draft, reading: &Reading, renderer: &Renderer) -> String {
    let is_mark = |word: usize| {
        let is_modifier =
            matches!(reading.tree.dep(word), Dep::Aux | Dep::Advmod | Dep::Det | Dep::Cc | Dep::CcPreconj);
        is_modifier
            && reading.is(
                word,
                Traits::NEGATOR
                    | Traits::NEGATED
                    | Traits::NEGATIVE
                    | Traits::POSSIBILITY
                    | Traits::HEARSAY
                    | Traits::UNREAL,
            )
    };
    let mut plain = draft.clone();
    plain.subject.retain(|&word| !is_mark(word));
    plain.relation.retain(|term| !matches!(*term, Term::Word(word) if is_mark(word)));
    plain.object.retain(|&word| !is_mark(word));
    let Triple { subject, relation, object, .. } = renderer.triple(&plain, false);
    let (verb, rest) = relation.text.split_at(relation.text.find(' ').unwrap_or(relation.text.len()));
    format!("{} {}{rest} {}.", subject.text, verb.to_lowercase(), object.text)
}
