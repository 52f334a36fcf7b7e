//! What a parse says of a word that may be an event: whether it is one, its tense, and how to speak of it.

use std::ops::Deref;

use super::words::{Cue, WORDS, keys_of};
use crate::output::lemma::lemma;
use crate::syntax::{Dep, Deps, Extent, Reading, SUBJECTS, Traits};
use crate::task::oie::Renderer;

const LONGEST_MARKER: usize = 5;
/// Words. A phrase goes into hypotheses, which have to share a model's window with the text.
const LONGEST_PHRASE: usize = 14;
const VERBAL: Deps = Deps::of(&[Dep::Aux, Dep::AuxPass, Dep::Cop]);
const OBLIQUES: Deps = Deps::of(&[Dep::Obl, Dep::OblAgent]);
pub const IN_PHRASE: Deps =
    Deps::of(&[Dep::Compound, Dep::Amod, Dep::Flat, Dep::Nummod, Dep::Fixed, Dep::Case, Dep::Mark]);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tense {
    Pluperfect,
    Past,
    Perfect,
    Present,
    /// "may", "should"
    Modal,
    Future,
}

/// How an event hangs on the nearest one above it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// "and left"
    Sequel,
    /// "to leave"
    Outcome,
    /// ", leaving"
    Adjunct,
    /// "having left,", "who left"
    Background,
    /// A noun that is a subject or an object.
    Argument,
    /// "saw that she left"
    Complement,
    Other,
}

/// An event in words: "the ship", "was launched", "get launched".
#[derive(Debug, Default)]
pub struct Phrase {
    pub subject: String,
    pub predicate: String,
    /// The predicate as it stands after "did".
    pub bare: String,
}

pub struct Clauses<'a> {
    reading: &'a Reading<'a>,
    renderer: &'a Renderer<'a>,
    lemmas: Vec<String>,
}

impl<'a> Deref for Clauses<'a> {
    type Target = Reading<'a>;

    fn deref(&self) -> &Self::Target {
        self.reading
    }
}

impl<'a> Clauses<'a> {
    pub fn new(reading: &'a Reading<'a>, renderer: &'a Renderer<'a>) -> Self {
        let tag = |word| if reading.is(word, Traits::VERB | Traits::AUX) { "VERB" } else { "NOUN" };
        Self {
            lemmas: reading.tree.words().map(|word| lemma(reading.form(word), tag(word))).collect(),
            reading,
            renderer,
        }
    }

    pub fn is_verb(&self, word: usize) -> bool {
        self.is(word, Traits::VERB)
    }

    pub fn is_predicate(&self, word: usize) -> bool {
        self.is(word, Traits::VERB | Traits::COPULAR)
    }

    pub fn is_saying(&self, word: usize) -> bool {
        self.is_verb(word) && WORDS.lists.saying.has(&self.lemmas[word])
    }

    pub fn is_event(&self, word: usize) -> bool {
        if !self.is_verb(word) {
            return self.is_event_noun(word);
        }
        let (dep, head) = (self.tree.dep(self.first_conjunct(word)), self.tree.head(self.first_conjunct(word)));
        let is_actual = !self.is_infinitive(word)
            || dep == Dep::Xcomp && (WORDS.lists.phases.has(&self.lemmas[head]) || self.relating(head).is_some());
        is_actual
            && !IN_PHRASE.has(dep)
            && self.form(word).contains(char::is_alphabetic)
            && !WORDS.lists.states.has(&self.lemmas[word])
            && self.stand_in(word).is_none()
            && self.relating(word).is_none()
    }

    fn is_event_noun(&self, word: usize) -> bool {
        let (lists, lemma, dep) = (&WORDS.lists, &self.lemmas[word], self.tree.dep(word));
        if !self.is(word, Traits::NOUN | Traits::PROPN)
            || self.is(word, Traits::TIME | Traits::COPULAR)
            || IN_PHRASE.has(dep)
        {
            return false;
        }
        let has_genitive = self.tree.by(word, Dep::Nmod).any(|phrase| self.has(phrase, Dep::Case, Traits::GENITIVE));
        let is_timed = || self.markers(word).any(|marker| lists.timing.has(&marker));
        // Whatever is caused happens.
        let is_caused = || {
            let head = self.tree.head(self.first_conjunct(word));
            self.relating(head).is_some_and(|(cue, _)| matches!(cue, Cue::Cause | Cue::Effect))
                && self.relata(head).contains(&Some(self.first_conjunct(word)))
        };
        let is_common = self.is(word, Traits::NOUN) && !self.is(word, Traits::ROLE | Traits::QUANTITY | Traits::VAGUE);
        lists.events.has(lemma)
            || is_common
                && !lists.things.has(lemma)
                && (has_genitive && lists.endings.ends(lemma) || is_timed() || is_caused())
    }

    pub fn is_infinitive(&self, verb: usize) -> bool {
        let is_bare = |word| self.tree.first(word, [Dep::Aux, Dep::Nsubj, Dep::NsubjPass]).is_none();
        let first = self.first_conjunct(verb);
        self.has(verb, Dep::Mark, Traits::PART)
            || self.is(verb, Traits::INFINITIVE)
                && is_bare(verb)
                && (is_bare(first) || self.has(first, Dep::Mark, Traits::PART))
    }

    /// The event that a verb only says to happen or to begin: "the wedding was held", "began to rain", "had lunch".
    pub fn stand_in(&self, verb: usize) -> Option<usize> {
        let lemma = self.is_verb(verb).then(|| &self.lemmas[verb])?;
        let phase = self.tree.by(verb, Dep::Xcomp).find(|&word| self.is_verb(word) && WORDS.lists.phases.has(lemma));
        let subject =
            || self.subject(verb).filter(|&word| !self.is_verb(word) && WORDS.lists.events.has(&self.lemmas[word]));
        let is_intransitive =
            || self.tree.by(verb, Dep::Obj).all(|object| self.is(object, Traits::TIME | Traits::BOUND));
        let object = self
            .tree
            .by(verb, Dep::Obj)
            .find(|&word| WORDS.lists.light.has(lemma) && WORDS.lists.events.has(&self.lemmas[word]));
        phase.or(object).or_else(|| subject().filter(|_| WORDS.lists.happening.has(lemma) && is_intransitive()))
    }

    /// What a verb such as "led to" says of its subject, and the phrase that its preposition opens.
    pub fn relating(&self, verb: usize) -> Option<(Cue, Option<usize>)> {
        let lemma = self.is_verb(verb).then(|| &self.lemmas[verb])?;
        let cue = |entry: &str| keys_of(&WORDS.verbs, entry).first().map(|cue| **cue);
        let with = |word: usize| cue(&format!("{lemma} {}", self.form(word)));
        let mut obliques = self.tree.by(verb, Dep::Obl);
        let found = obliques
            .find_map(|phrase| Some((self.tree.by(phrase, Dep::Case).find_map(with)?, Some(phrase))))
            .or_else(|| {
            Some((cue(lemma).or_else(|| self.tree.by(verb, [Dep::CompoundPrt, Dep::Obj]).find_map(with))?, None))
        })?;
        // "She followed him" is an event itself.
        let is_of_events = || self.subject(verb).is_some_and(|word| WORDS.lists.events.has(&self.lemmas[word]));
        (matches!(found.0, Cue::Cause | Cue::Effect) || is_of_events()).then_some(found)
    }

    /// The subject and object of a relating verb, as they would be in the active.
    pub fn relata(&self, verb: usize) -> [Option<usize>; 2] {
        let agent = self.tree.first(verb, Dep::OblAgent);
        let control = self.tree.by(verb, [Dep::Xcomp, Dep::Ccomp]).find(|&word| self.is_verb(word));
        if agent.is_some() || self.is(verb, Traits::PASSIVE) {
            return [agent.or(self.tree.first(verb, Dep::Obl)), control.or(self.subject(verb))];
        }
        let own = self.tree.first(verb, SUBJECTS).is_some() || self.tree.dep(verb) != Dep::Advcl;
        let object =
            self.tree.by(verb, [Dep::Obj, Dep::Obl]).find(|&word| word > verb && !self.is(word, Traits::BOUND));
        [self.subject(verb).filter(|_| own), control.or(self.relating(verb).and_then(|found| found.1)).or(object)]
    }

    /// Its own, or the one that it shares or describes.
    pub fn subject(&self, verb: usize) -> Option<usize> {
        let (tree, head) = (&self.tree, self.tree.head(verb));
        match (tree.first(verb, SUBJECTS), tree.dep(verb)) {
            (Some(subject), _) => Some(self.antecedent(subject).unwrap_or(subject)),
            (_, Dep::Acl | Dep::AclRelcl) => Some(head),
            (_, Dep::Xcomp) => tree.first(head, [Dep::Obj, Dep::Iobj]).or_else(|| self.subject(head)),
            (_, Dep::Conj | Dep::Advcl) => self.subject(head),
            _ => None,
        }
    }

    /// The runs of words that end in a word that introduces this one, the longest first.
    fn markers(&self, word: usize) -> impl Iterator<Item = String> {
        let openers =
            self.tree.by(word, [Dep::Mark, Dep::Case, Dep::Cc, Dep::Advmod]).filter(move |&opener| opener < word);
        let subject = self.tree.first(word, SUBJECTS).unwrap_or(word);
        let ends = openers
            .filter(move |&opener| opener < subject)
            .map(|opener| self.tree.by(opener, Dep::Fixed).next_back().unwrap_or(opener));
        (0..LONGEST_MARKER).rev().flat_map(move |length| {
            ends.clone().filter_map(move |end| Some(self.words.forms[end.checked_sub(length)?..=end].join(" ")))
        })
    }

    /// What the words that introduce this one say of it.
    pub fn cues(&self, word: usize) -> Vec<Cue> {
        // "So quickly that"
        let follows_degree =
            |mark: usize| (2..=3).any(|back| mark >= back && WORDS.lists.degrees.has(self.form(mark - back)));
        if self.tree.by(word, Dep::Mark).any(|mark| self.is(mark, Traits::THING_RELATIVE) && follows_degree(mark)) {
            return vec![Cue::Effect];
        }
        let mut found =
            self.markers(word).map(|marker| keys_of(&WORDS.markers, &marker)).filter(|cues| !cues.is_empty());
        found.next().into_iter().flatten().copied().collect()
    }

    pub fn role(&self, word: usize) -> Role {
        let is_after = word > self.tree.head(word);
        match self.tree.dep(word) {
            Dep::Nsubj | Dep::NsubjPass | Dep::Obj => Role::Argument,
            Dep::Conj => Role::Sequel,
            _ if !self.is_verb(word) => Role::Other,
            _ if self.is_infinitive(word) => Role::Outcome,
            Dep::Xcomp => Role::Outcome,
            // ", which grew" may well go on with the story.
            Dep::AclRelcl if self.is(word, Traits::SET_OFF) && self.tense(word) == Some(Tense::Past) => Role::Other,
            Dep::Acl | Dep::AclRelcl => Role::Background,
            Dep::Ccomp => Role::Complement,
            Dep::Advcl if self.is(word, Traits::HAS_SUBJECT | Traits::HAS_MARKER) => {
                if self.is(word, Traits::HAS_MARKER) || !is_after { Role::Background } else { Role::Other }
            }
            Dep::Advcl if is_after && !self.is(word, Traits::PAST) => Role::Adjunct,
            Dep::Advcl => Role::Background,
            _ => Role::Other,
        }
    }

    /// A word with no tense of its own has that of its clause.
    pub fn tense(&self, word: usize) -> Option<Tense> {
        let lists = &WORDS.lists;
        self.tree.ancestry(word).filter(|&word| self.is_predicate(word)).find_map(|predicate| {
            let auxiliaries = self.tree.by(self.lender(predicate), VERBAL);
            let has = |list: &super::words::List| auxiliaries.clone().any(|word| list.has(self.form(word)));
            Some(match () {
                () if has(&lists.future) => Tense::Future,
                () if has(&lists.pluperfect) => Tense::Pluperfect,
                () if has(&lists.perfect) => Tense::Perfect,
                () if has(&lists.prospective) => Tense::Modal,
                () if has(&lists.past) => Tense::Past,
                () if self.is_infinitive(predicate) => return None,
                () if auxiliaries.clone().any(|word| self.is(word, Traits::FINITE)) => Tense::Present,
                () if self.is(predicate, Traits::PAST) => Tense::Past,
                () if self.is(predicate, Traits::FINITE) => Tense::Present,
                () => return None,
            })
        })
    }

    pub fn phrase(&self, word: usize) -> Phrase {
        let wording = &WORDS.wording;
        let text = |mut words: Vec<usize>| {
            words.truncate(LONGEST_PHRASE);
            String::from_iter(self.renderer.argument(&words).text.chars().take(12 * LONGEST_PHRASE))
        };
        let mention = |head| {
            let words =
                self.mention(head, Extent::Genitive, &Vec::from_iter(self.tree.by(head, [Dep::Acl, Dep::AclRelcl])));
            // Its capital may only be the sentence's.
            let opener = words.first().filter(|&&first| !self.is(first, Traits::PROPN) && self.form(first) != "i");
            let (opener, text) = (opener.map(|&first| text(vec![first])), text(words));
            opener.map_or_else(|| text.clone(), |opener| text.replacen(&opener, &opener.to_lowercase(), 1))
        };
        if !self.is_verb(word) {
            let is_bare = self.tree.first(word, [Dep::Det, Dep::NmodPoss, Dep::Nummod]).is_none();
            let subject = if is_bare { format!("{} {}", wording.article, mention(word)) } else { mention(word) };
            return Phrase { subject, predicate: wording.happened.clone(), bare: wording.happen.clone() };
        }
        let after = |deps: Deps| self.tree.by(word, deps).find(|&other| other > word && !self.is(other, Traits::TIME));
        let object = after([Dep::Obj, Dep::Xcomp].into())
            .or(after(OBLIQUES).filter(|&other| !self.is_event(other)))
            .filter(|&other| !self.is_verb(other));
        let mut rest = Vec::from_iter(self.tree.by(word, Dep::CompoundPrt));
        rest.extend(
            object
                .into_iter()
                .flat_map(|head| [self.marker(head, Dep::Case), self.mention(head, Extent::Genitive, &[])].concat()),
        );
        rest.sort_unstable();
        let with_rest = |verb: String| if rest.is_empty() { verb } else { format!("{verb} {}", text(rest.clone())) };
        let is_passive =
            self.is(word, Traits::PASSIVE) || self.tree.dep(word) == Dep::Acl && self.is(word, Traits::PAST);
        let verbs = Vec::from_iter(
            self.verb_group(word).into_iter().filter(|&verb| verb == word || self.is(verb, Traits::AUX)),
        );
        let needs_auxiliary =
            verbs.len() == 1 && (is_passive || !self.is(word, Traits::FINITE | Traits::INFINITIVE | Traits::PAST));
        Phrase {
            subject: self
                .subject(word)
                .filter(|&subject| !self.is_verb(subject))
                .map_or_else(|| wording.somebody.clone(), mention),
            predicate: with_rest(if needs_auxiliary {
                format!("{} {}", wording.was, text(verbs))
            } else {
                text(verbs)
            }),
            bare: with_rest(if is_passive {
                format!("{} {}", wording.passive, text(vec![word]))
            } else {
                self.lemmas[word].chars().take(4 * LONGEST_PHRASE).collect()
            }),
        }
    }
}
