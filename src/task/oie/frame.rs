//! From the words that a path visits to the words of its triples.

use super::draft::{Draft, Term};
use super::meaning::Meaning;
use crate::search::{Move, Path, Role};
use crate::syntax::{Dep, Extent, Reading, Traits};

/// Lists multiply. Past this many triples from one path, only the last list is split.
const MOST_COMBINATIONS: usize = 64;

/// A word of a path, and what it is to the triple.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part {
    pub word: usize,
    pub role: Role,
}

/// A subject and the parts that follow it. The last is the object, or has no role.
pub struct Frame<'a> {
    pub reading: &'a Reading<'a>,
    pub subject: usize,
    pub parts: Vec<Part>,
}

/// One way to fill a slot.
#[derive(Clone, Default)]
struct Filler {
    marker: Vec<Term>,
    words: Vec<usize>,
    head: Option<usize>,
}

impl<'a> Frame<'a> {
    pub fn new(reading: &'a Reading<'a>, path: &Path<Move>) -> Self {
        let mut parts: Vec<Part> = Vec::new();
        for hop in &path.hops {
            match (hop.kind.step.role, parts.last_mut()) {
                (Role::Shift, Some(last)) => last.word = hop.word,
                (role, _) => parts.push(Part { word: hop.word, role }),
            }
        }
        // A possessed noun is the object of the verb that it implies.
        if let [Part { word, role: Role::Have }] = parts[..] {
            parts.push(Part { word, role: Role::Mention });
        }
        Self { reading, subject: path.start, parts }
    }

    /// One triple for each item of each list.
    pub fn compact(mut self) -> Vec<Draft> {
        self.take_in_objects(self.parts.len() - 1);
        let last = self.parts.len() - 1;
        let (apart, object) = (self.apart(), self.parts[last]);
        let fillers = |index: usize, split: bool| match self.parts[index].role {
            Role::Mention if index < last => self.mentions(index, Extent::Genitive, split, &apart),
            Role::Mention => self.mentions(index, Extent::Core, true, &apart),
            _ => vec![self.filler(index, &apart)],
        };
        let slots = |split: bool| {
            let parts = (0..=last).map(|index| fillers(index, split));
            std::iter::once(self.subjects(split, &apart)).chain(parts).collect::<Vec<_>>()
        };
        let combinations = |slots: &[Vec<Filler>]| slots.iter().map(Vec::len).fold(1, usize::saturating_mul);
        let slots =
            Some(slots(true)).filter(|slots| combinations(slots) <= MOST_COMBINATIONS).unwrap_or_else(|| slots(false));
        let drafts = (0..combinations(&slots)).filter_map(|mut code| {
            let mut chosen: Vec<&Filler> = Vec::with_capacity(slots.len());
            for fillers in slots.iter().rev() {
                chosen.push(&fillers[code % fillers.len()]);
                code /= fillers.len();
            }
            chosen.reverse();
            let is_complete = |head| object.role != Role::Mention || !self.reading.is(head, Traits::INCOMPLETE);
            chosen[last + 1].head.is_none_or(is_complete).then(|| self.draft(&chosen))?
        });
        drafts.collect()
    }

    /// One triple whose object is all of `objects`. This frame ends with any one of them.
    pub fn full(mut self, mut objects: Vec<Part>) -> Option<Draft> {
        self.parts.pop();
        self.take_in_objects(self.parts.len() - 1);
        let (reading, mut start) = (self.reading, self.parts.len());
        let predicate = self.parts[start - 1].word;
        let inner = self.inner_objects(self.parts[start - 1]);
        objects.retain(|object| inner.iter().all(|other| other.word != object.word) && object.role != Role::None);
        // A clause that commas set apart is a remark on this one, unless there is nothing else to say.
        if objects.len() + inner.len() > 1 {
            objects.retain(|part| {
                reading.tree.dep(part.word) != Dep::Advcl || !reading.is(part.word, Traits::SET_OFF | Traits::FRONTED)
            });
        }
        objects.retain(|part| !reading.is(part.word, Traits::PRO_FORM) || reading.antecedent(part.word).is_some());
        objects
            .sort_by_key(|object| (object.word != predicate && !reading.follows(object.word, predicate), object.word));
        // Nothing may follow what is said, or it would seem to be said too.
        let statement = objects.iter().copied().find(|part| reading.tree.dep(part.word) == Dep::Ccomp);
        self.parts.extend(inner);
        if let Some(statement) = statement {
            start = self.parts.len();
            objects = vec![statement];
        }
        self.parts.extend(objects);

        let apart = self.apart();
        let fillers = (0..self.parts.len()).map(|index| match self.parts[index].role {
            Role::Mention => self.mentions(index, Extent::Restricted, false, &apart).pop(),
            _ => Some(self.filler(index, &apart)),
        });
        let mut fillers: Vec<Filler> =
            std::iter::once(self.subjects(false, &apart).pop()).chain(fillers).collect::<Option<_>>()?;
        let mut objects = fillers.split_off((start + 1).min(fillers.len())).into_iter();
        let mut object = objects.next().unwrap_or_default();
        fillers.get_mut(1)?.marker.extend(self.implied_copula());
        for other in objects {
            let words = other.marker.iter().filter_map(|term| term.word()).chain(other.words);
            let new: Vec<usize> = words
                .filter(|&word| !object.words.contains(&word) && !object.marker.contains(&Term::Word(word)))
                .collect();
            object.words.extend(new);
            object.head = None;
        }
        self.draft(&fillers.iter().chain([&object]).collect::<Vec<_>>())
    }

    /// `fillers` are the subject, each part of the relation, and the object.
    fn draft(&self, fillers: &[&Filler]) -> Option<Draft> {
        let [subject, middle @ .., object] = fillers else { return None };
        let terms = middle
            .iter()
            .flat_map(|part| part.marker.iter().copied().chain(part.words.iter().map(|&word| Term::Word(word))));
        let mut terms = Vec::from_iter(terms);
        let verbs_last = self.reading.order().verbs_last;
        if verbs_last {
            // The order of a main clause, whatever this one is: "hat die Firma gegründet".
            let finite = Term::Word(self.reading.finite(self.parts[0].word));
            terms.sort_by_key(|&term| (term.word().is_some(), term != finite, term.word()));
        }
        // "Nicht in Bonn, sondern in Köln" denies only the first.
        let is_correction = object.head.is_some_and(|head| self.reading.has(head, Dep::Cc, Traits::CORRECTING));
        terms.retain(|term| !is_correction || term.word().is_none_or(|word| !self.reading.is(word, Traits::NEGATOR)));
        let mut relation: Vec<Term> = Vec::new();
        for term in terms.into_iter().chain(object.marker.iter().copied()) {
            if term.word().is_none() || !relation.contains(&term) {
                relation.push(term);
            }
        }
        // "Track her down in" keeps its order.
        let positions = || relation.iter().filter_map(|term| term.word());
        if positions().min().zip(positions().max()).is_some_and(|(first, last)| last - first + 1 == positions().count())
            && positions().count() == relation.len()
            && !verbs_last
        {
            relation.sort_unstable();
        }
        // In "the fear is that it will fall", the inner clause's triple has no use for "is that".
        if self.reading.tree.first(self.parts[0].word, Dep::NsubjOuter).is_some_and(|outer| outer < self.subject) {
            relation.retain(|term| term.word().is_none_or(|word| word > self.subject));
        }
        let mut draft = Draft {
            subject: subject.words.clone(),
            relation,
            object: object.words.clone(),
            heads: [subject.head, object.head],
            predicate: self.parts[0].word,
            ..Draft::default()
        };
        draft.meaning = Meaning::of(self, &draft);
        draft.finish(self.reading)
    }

    /// The "was" that turns a bare participle into a clause, in the tense of the main one.
    fn implied_copula(&self) -> Option<Term> {
        let (reading, Part { word, role }, implied) =
            (self.reading, self.parts[0], &self.reading.words.lexicon.implied);
        let is_bare = role == Role::Predicate
            && reading.is(word, Traits::PARTICIPLE | Traits::GERUND)
            && !reading.is(reading.lender(word), Traits::HAS_AUXILIARY | Traits::MAIN);
        let is_past = reading.tree.ancestry(word).any(|above| reading.is(above, Traits::PAST));
        is_bare.then(|| self.implied(if is_past { &implied.was } else { &implied.be }))
    }

    /// The one of a verb's two forms that agrees with the subject.
    fn implied(&self, forms: &'static [String; 2]) -> Term {
        let is_plural = self.reading.is(self.subject, Traits::PLURAL) && !self.reading.is(self.subject, Traits::PROPN);
        Term::Implied(&forms[usize::from(is_plural)])
    }

    /// Words that have a place of their own in the triple, which no mention may take in.
    fn apart(&self) -> Vec<usize> {
        self.parts.iter().map(|part| part.word).chain([self.subject]).collect()
    }

    /// A predicate's own objects go into the relation when the path passes them by: "sold the mill to".
    fn take_in_objects(&mut self, end: usize) {
        for index in (0..end).rev() {
            let next = self.parts[index + 1].word;
            let mut inner = self.inner_objects(self.parts[index]);
            inner.truncate(
                inner
                    .iter()
                    .position(|object| {
                        object.word == next
                            || object.word == self.reading.first_conjunct(next) && object.word != self.parts[index].word
                    })
                    .unwrap_or(inner.len()),
            );
            self.parts.splice(index + 1..index + 1, inner);
        }
    }

    /// What a predicate needs before any other complement.
    fn inner_objects(&self, part: Part) -> Vec<Part> {
        let (reading, mention) = (self.reading, |word| Part { word, role: Role::Mention });
        match part.role {
            Role::Be => vec![mention(part.word)],
            Role::Predicate
                if reading.is(part.word, Traits::COPULAR) || !reading.is(part.word, Traits::VERB | Traits::AUX) =>
            {
                vec![mention(part.word)]
            }
            Role::Predicate => {
                let control = reading.tree.first(part.word, Dep::Xcomp);
                let is_inner = |&word: &usize| match reading.tree.dep(word) {
                    Dep::Obl | Dep::OblAgent if control.is_some_and(|verb| part.word < word && word < verb) => true,
                    Dep::Obl => {
                        let follows_verb = word > part.word
                            && (part.word + 1..reading.edges(word).0).all(|word| reading.is(word, Traits::ADV));
                        let is_date = reading.is(word, Traits::TIME | Traits::NUM | Traits::ASIDE);
                        let is_setting = is_date
                            || reading.is(word, Traits::PROPN) && reading.has(word, Dep::Case, Traits::LOCATING);
                        let is_bare_participle = reading.traits(part.word).all(Traits::PARTICIPLE | Traits::PAST)
                            && !reading.is(part.word, Traits::HAS_AUXILIARY);
                        let is_active = !reading.is(reading.lender(part.word), Traits::PASSIVE) && !is_bare_participle;
                        // Where verbs come last, so does the phrase that is closest to them in meaning.
                        if reading.order().verbs_last {
                            let is_last = reading.complements(part.word).all(|other| {
                                other <= word
                                    || reading.is(other, Traits::SET_OFF)
                                        && !reading.has(other, Dep::Cc, Traits::CORRECTING)
                            });
                            let is_needed = !is_setting || is_active && !reading.is(part.word, Traits::HAS_OBJECT);
                            return is_last
                                && is_needed
                                && !is_date
                                && !reading.is(word, Traits::FRONTED | Traits::SET_OFF);
                        }
                        follows_verb && (is_active && !is_setting || reading.has(word, Dep::Case, Traits::GOAL))
                    }
                    Dep::Obj | Dep::Iobj => word != self.subject,
                    Dep::Xcomp => !reading.is(word, Traits::VERB | Traits::COPULAR),
                    _ => false,
                };
                let gap = reading.relative_gap(part.word).filter(|&noun| noun != self.subject);
                gap.into_iter().chain(reading.complements(part.word).filter(is_inner)).map(mention).collect()
            }
            _ => Vec::new(),
        }
    }

    fn subjects(&self, split: bool, apart: &[usize]) -> Vec<Filler> {
        let (reading, predicate) = (self.reading, self.parts[0]);
        if reading.tree.dep(self.subject) == Dep::Csubj {
            return vec![Filler { words: reading.clause(self.subject, apart), ..Filler::default() }];
        }
        let is_own = reading.tree.ancestry(predicate.word).any(|word| word == self.subject);
        let extent = if is_own || predicate.role != Role::Predicate { Extent::Genitive } else { Extent::Restricted };
        let is_joint = !reading.is(predicate.word, Traits::HAS_OBJECT)
            && reading.is(predicate.word, Traits::COLLECTIVE)
            || reading.is(predicate.word, Traits::COPULAR) && reading.is(predicate.word, Traits::PLURAL)
            || reading.tree.dependents(predicate.word).any(|word| {
                let is_modifier = reading.is(word, Traits::ADV | Traits::ADJ | Traits::PRON);
                reading.is(word, Traits::COLLECTIVE) && (is_modifier || reading.tree.dep(word) == Dep::Obj)
            });
        let mut fillers = self.split(self.subject, extent, split && !is_joint, is_own.then_some(predicate.word), apart);
        for filler in &mut fillers {
            filler.words = self.with_antecedents(std::mem::take(&mut filler.words));
        }
        fillers.retain(|filler| filler.words.first().is_some_and(|&word| !reading.is(word, Traits::PRO_FORM)));
        fillers
    }

    fn mentions(&self, index: usize, extent: Extent, split: bool, apart: &[usize]) -> Vec<Filler> {
        let (reading, word) = (self.reading, self.parts[index].word);
        let head = reading.antecedent(word).unwrap_or(word);
        let is_predicate = self.parts[..index].iter().any(|part| part.word == word);
        let next = self.parts.get(index + 1).map(|part| part.word).filter(|&next| reading.tree.head(next) == head);
        let mut fillers = if is_predicate && reading.is(head, Traits::VERB) {
            // "The plan is to leave": what follows the copula, up to the next part.
            let copula = reading.tree.first(head, Dep::Cop).unwrap_or(0);
            let end = next.map_or(usize::MAX, |next| reading.edges(next).0.max(head + 1));
            let words = reading.clause(head, apart).into_iter().filter(|word| (copula + 1..end).contains(word));
            vec![Filler { words: words.collect(), ..Filler::default() }]
        } else if is_predicate || reading.tree.dep(head) == Dep::Conj {
            vec![Filler { words: reading.mention(head, extent, apart), head: Some(head), ..Filler::default() }]
        } else {
            self.split(head, extent, split, next, apart)
        };
        // "Die unbebaut geblieben sind" has nothing after its copula.
        fillers.retain(|filler| !filler.words.is_empty() || !reading.order().verbs_last);
        if reading.is(word, Traits::PRO_FORM) && head == word && split {
            fillers.clear();
        }
        let is_governor = reading.tree.ancestry(self.parts[0].word).skip(1).any(|above| above == word);
        for filler in &mut fillers {
            filler.marker = match filler.head.unwrap_or(head) {
                _ if is_governor => self.stranded(index),
                _ if reading.tree.dep(word) == Dep::NmodPoss => {
                    vec![Term::Implied(&reading.words.lexicon.implied.genitive)]
                }
                _ if head != word && reading.is(word, Traits::ADV | Traits::SCONJ) => {
                    vec![Term::Implied(&reading.words.lexicon.implied.locative)]
                }
                item => self.marker(index, if head == word { item } else { word }, Dep::Case),
            };
        }
        fillers
    }

    /// A filler for each item of a list, or one for it all. Items after `dependent` are not what that describes.
    fn split(
        &self,
        first: usize,
        extent: Extent,
        split: bool,
        dependent: Option<usize>,
        apart: &[usize],
    ) -> Vec<Filler> {
        let reading = self.reading;
        let items: Vec<usize> =
            reading.items(first).filter(|&item| dependent.is_none_or(|word| item < word || item == first)).collect();
        if items.len() > 1 && !(split && reading.is(first, Traits::SEPARABLE)) {
            return vec![Filler { words: reading.list(first, extent, apart), ..Filler::default() }];
        }
        let variants = |item: usize| {
            let words = reading.mention(item, extent, apart);
            let variants = if split { reading.split_attributes(item, words) } else { vec![words] };
            variants.into_iter().map(move |words| Filler { words, head: Some(item), marker: Vec::new() })
        };
        items.into_iter().flat_map(variants).collect()
    }

    /// The filler of a predicate or of a clause.
    fn filler(&self, index: usize, apart: &[usize]) -> Filler {
        let (reading, Part { word, role }, implied) =
            (self.reading, self.parts[index], &self.reading.words.lexicon.implied);
        let only = |verb| Filler { marker: vec![self.implied(verb)], ..Filler::default() };
        match role {
            Role::Be => only(&implied.be),
            Role::Have => only(&implied.have),
            Role::Predicate => {
                let marker = if index > 0 { self.marker(index, word, Dep::Mark) } else { Vec::new() };
                Filler { marker, words: reading.verb_group(word), head: None }
            }
            Role::Clause if reading.tree.dep(word) == Dep::Advcl => {
                let (marker, mut words) = (self.marker(index, word, Dep::Mark), reading.clause(word, apart));
                words.retain(|&word| !marker.contains(&Term::Word(word)));
                Filler { marker, words, head: None }
            }
            Role::Clause => Filler { words: reading.clause(word, apart), ..Filler::default() },
            Role::Mention | Role::Shift | Role::None => Filler::default(),
        }
    }

    /// A word's preposition or conjunction, after any adverbs that join it to the verb: "moved back to".
    fn marker(&self, index: usize, word: usize, dep: Dep) -> Vec<Term> {
        let (reading, marker) = (self.reading, self.reading.marker(word, dep));
        // The preposition of "in Ghent, a port" is the first noun's.
        if self.parts[..index].iter().any(|part| part.word == word && part.role != Role::Predicate) {
            return Vec::new();
        }
        let verb = self.parts[index.saturating_sub(1)].word;
        let between = verb + 1..marker.first().map_or(0, |&first| first);
        let is_adverb =
            |word| reading.tree.dep(word) == Dep::Advmod && !reading.is(word, Traits::CONNECTIVE | Traits::CCONJ);
        let adverbs = if between.clone().all(is_adverb) { between } else { 0..0 };
        adverbs.chain(marker).map(Term::Word).collect()
    }

    /// The preposition left behind in "the house she lives in".
    fn stranded(&self, index: usize) -> Vec<Term> {
        let left = self.reading.tree.by(self.parts[index - 1].word, Dep::Obl);
        left.filter(|&word| self.reading.is(word, Traits::ADP)).map(Term::Word).collect()
    }

    /// "Many of whom" becomes "many of the sailors", and "whose ship" becomes "the captain whose ship".
    fn with_antecedents(&self, words: Vec<usize>) -> Vec<usize> {
        let reading = self.reading;
        let Some((place, noun)) =
            words.iter().enumerate().find_map(|(place, &word)| Some((place, reading.antecedent(word)?)))
        else {
            return words;
        };
        if words.contains(&noun) {
            return words;
        }
        let keeps_pronoun = reading.tree.dep(words[place]) == Dep::NmodPoss;
        let noun = reading.mention(noun, Extent::Core, &[]);
        [&words[..place], &noun, &words[place + usize::from(!keeps_pronoun)..]].concat()
    }
}
