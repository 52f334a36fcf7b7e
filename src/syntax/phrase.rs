//! The words of mentions, verbs and clauses in a reading. Punctuation is left out throughout.

use super::dependency::{AUXILIARIES, COMPLEMENTS, MARKERS};
use super::{Dep, Deps, Reading, SUBJECTS, Traits};

/// Dependents of a clause, which a noun or adjective has only as a predicate.
const CLAUSAL: Deps = SUBJECTS.with(AUXILIARIES).with(Deps::of(&[
    Dep::Mark,
    Dep::Expl,
    Dep::Advcl,
    Dep::AdvclRelcl,
    Dep::Parataxis,
    Dep::Discourse,
    Dep::Vocative,
    Dep::Dislocated,
    Dep::Cc,
    Dep::CcPreconj,
    Dep::List,
    Dep::Orphan,
    Dep::Reparandum,
]));

/// How much of a mention to take. Each adds to the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Extent {
    /// The head with its determiners and attributes, and what cannot be parted from it.
    Core,
    /// With its "of" phrases.
    Genitive,
    /// With every phrase and clause that narrows it down.
    Restricted,
}

impl Reading<'_> {
    /// A mention without its preposition, in order. It never reaches into the words of `apart`.
    pub fn mention(&self, head: usize, extent: Extent, apart: &[usize]) -> Vec<usize> {
        let mut words = vec![head];
        let first = self.first_conjunct(head);
        // In "the owner and founder of the mill" the phrase hangs on the first item and serves both.
        let shared = self.tree.by(first, Dep::Nmod).filter(|&word| first != head && word > head);
        let shared = shared.chain(self.borrowed(head));
        // What stands before a title or a possessor goes with that.
        let start = self.tree.dependents(head).rfind(|&word| word < head && apart.contains(&word));
        for dependent in self.tree.dependents(head).chain(shared).filter(|&word| start.is_none_or(|start| word > start))
        {
            if self.belongs(dependent, head, extent) {
                self.gather(dependent, &mut words, &|word| !apart.contains(&word) && self.stays(word, extent));
            }
        }
        words.sort_unstable();
        words
    }

    /// In "their rights and duties of office", the second item borrows "their" and the first borrows the phrase.
    fn borrowed(&self, head: usize) -> Option<usize> {
        let (tree, first, determiners) = (&self.tree, self.first_conjunct(head), [Dep::Det, Dep::NmodPoss]);
        let last = tree.by(first, Dep::Conj).next_back()?;
        let is_bare = |word| {
            self.is(word, Traits::NOUN)
                && tree.by(word, [Dep::Det, Dep::NmodPoss, Dep::Nummod, Dep::Case, Dep::Cop]).next().is_none()
        };
        let determiner = tree.first(first, determiners).filter(|&word| !self.is(word, Traits::INDEFINITE))?;
        if !is_bare(last) || tree.by(first, Dep::Nmod).any(|phrase| phrase < last) {
            return None;
        }
        match head == first {
            true => tree.by(last, Dep::Nmod).find(|&phrase| self.has(phrase, Dep::Case, Traits::GENITIVE)),
            // "The town and nearby villages" are complete as they stand.
            false if self.is(head, Traits::PLURAL) && tree.dep(determiner) == Dep::Det => None,
            false => is_bare(head).then_some(determiner),
        }
    }

    /// A mention with the rest of the list that it starts.
    pub fn list(&self, first: usize, extent: Extent, apart: &[usize]) -> Vec<usize> {
        let extent = if self.items(first).nth(1).is_some() { extent.max(Extent::Genitive) } else { extent };
        let mut words = self.mention(first, extent, apart);
        for item in self.items(first).skip(1).filter(|item| !apart.contains(item)) {
            words.extend(self.tree.by(item, [Dep::Cc, Dep::Case]).flat_map(|word| self.clause(word, &[])));
            words.extend(self.mention(item, extent, apart));
        }
        words.sort_unstable();
        words.dedup();
        words
    }

    /// "Greek and Roman gods" as "Greek gods" and "Roman gods". In the singular such attributes describe one thing.
    pub fn split_attributes(&self, head: usize, words: Vec<usize>) -> Vec<Vec<usize>> {
        let is_joint = self.tree.first(head, Dep::Nummod).is_some() || self.has(head, Dep::Case, Traits::COLLECTIVE);
        let mut attributes = self.tree.by(head, [Dep::Amod, Dep::Compound]);
        let list = attributes.find(|&word| word < head && self.is(word, Traits::SEPARABLE) && words.contains(&word));
        let Some(first) = list.filter(|_| self.is(head, Traits::PLURAL) && self.is(head, Traits::NOUN) && !is_joint)
        else {
            return vec![words];
        };
        let items: Vec<usize> = self.items(first).collect();
        let all = self.clause(first, &[]);
        let variant = |&item: &usize| {
            let own = self.mention(item, Extent::Core, &[]);
            words.iter().copied().filter(|word| own.contains(word) || !all.contains(word)).collect()
        };
        let is_plain = items.iter().all(|&item| !self.is(item, Traits::COLLECTIVE));
        if items.len() > 1 && is_plain { items.iter().map(variant).collect() } else { vec![words] }
    }

    /// The items of a list of mentions. Those of a predicate are predicates themselves, and a path goes to each.
    pub fn items(&self, first: usize) -> impl Iterator<Item = usize> {
        let is_mention =
            |word: usize| !self.is(word, Traits::COPULAR | Traits::HAS_SUBJECT | Traits::VERB | Traits::AUX);
        let others = self.tree.by(first, Dep::Conj).filter(move |&item| is_mention(item) && is_mention(first));
        let nested = others.flat_map(move |item| {
            std::iter::once(item).chain(self.tree.by(item, Dep::Conj).filter(move |&item| is_mention(item)))
        });
        std::iter::once(first).chain(nested)
    }

    /// Everything under a word, in order.
    pub fn clause(&self, head: usize, apart: &[usize]) -> Vec<usize> {
        let mut words = Vec::new();
        self.gather(head, &mut words, &|word| word == head || !apart.contains(&word));
        words.sort_unstable();
        words
    }

    /// The preposition or conjunction that introduces a word, or else the first item of its list.
    pub fn marker(&self, word: usize, dep: Dep) -> Vec<usize> {
        let own = |word: usize| self.tree.by(word, dep).filter(move |&marker| marker < word || !self.is_clitic(marker));
        let marked = if own(word).next().is_some() { word } else { self.first_conjunct(word) };
        let mut words: Vec<usize> = own(marked).flat_map(|marker| self.clause(marker, &[])).collect();
        words.sort_unstable();
        words
    }

    /// A predicate's auxiliaries, negation, adverbs and particles, in order, with itself if it is a verb.
    pub fn verb_group(&self, predicate: usize) -> Vec<usize> {
        let (tree, lender) = (&self.tree, self.lender(predicate));
        let is_verb = self.is(predicate, Traits::VERB | Traits::AUX) && !self.is(predicate, Traits::COPULAR);
        let mut words: Vec<usize> = self.auxiliaries(predicate).chain(is_verb.then_some(predicate)).collect();
        if lender != predicate && !self.is(predicate, Traits::NEGATED) && !self.is_contrasted(predicate) {
            words.extend(tree.by(lender, Dep::Advmod).filter(|&word| self.is(word, Traits::NEGATOR)));
        }
        let subject = tree.first(predicate, SUBJECTS).filter(|&subject| subject < predicate);
        for word in tree.dependents(predicate) {
            let is_part = match tree.dep(word) {
                Dep::CompoundPrt => true,
                // "Was dealt with"
                Dep::Obl => {
                    word == predicate + 1 && self.is(word, Traits::ADP) && self.is(predicate, Traits::PARTICIPLE)
                }
                // "Were to happen"
                Dep::Mark => words.iter().any(|&verb| verb < word) && words.iter().any(|&verb| verb > word),
                Dep::Compound | Dep::Goeswith | Dep::Fixed => is_verb,
                Dep::Cc | Dep::CcPreconj => self.is(word, Traits::NEGATOR),
                Dep::Advmod if self.is(word, Traits::PRO_FORM | Traits::CONNECTIVE | Traits::HAS_COMPLEMENT) => false,
                Dep::Advmod if self.is(word, Traits::NEGATOR | Traits::RESTRICTOR) && self.is_undone(word) => false,
                Dep::Advmod if self.qualifies_truth(word) => true,
                // A verb with no complement needs its adverb for an object.
                Dep::Advmod if self.order().verbs_last => {
                    is_verb && self.is(predicate, Traits::HAS_COMPLEMENT) && self.follows(word, predicate)
                }
                // "Turned back their heads"
                Dep::Advmod if word == predicate + 1 => {
                    is_verb && tree.by(predicate, Dep::Obj).any(|object| object > word)
                }
                Dep::Advmod => {
                    is_verb
                        && word < predicate
                        && self.form(word + 1) != ","
                        && subject.map_or(self.is_next_to(word, predicate), |s| word > s)
                }
                _ => false,
            };
            if is_part {
                words.extend(self.clause(word, &[]));
            }
        }
        words.sort_unstable();
        words
    }

    /// "Not" does not reach past "but".
    pub fn is_contrasted(&self, conjunct: usize) -> bool {
        self.has(conjunct, Dep::Cc, Traits::CONTRASTING)
    }

    /// Whether a predicate is negated, by its own adverb or by one that it takes over.
    pub fn is_negated(&self, predicate: usize) -> bool {
        self.is(predicate, Traits::NEGATED)
            || !self.is_contrasted(predicate) && self.is(self.lender(predicate), Traits::NEGATED)
    }

    fn qualifies_truth(&self, adverb: usize) -> bool {
        self.is(adverb, Traits::NEGATOR | Traits::NEGATED | Traits::POSSIBILITY | Traits::HEARSAY)
    }

    /// Either word of "not only".
    fn is_undone(&self, word: usize) -> bool {
        let pair = if self.is(word, Traits::NEGATOR) { [word, word + 1] } else { [word.wrapping_sub(1), word] };
        pair.iter().all(|word| self.tree.words().contains(word))
            && self.is(pair[0], Traits::NEGATOR)
            && self.is(pair[1], Traits::RESTRICTOR)
    }

    fn is_next_to(&self, adverb: usize, verb: usize) -> bool {
        (adverb..verb).all(|between| self.is(between, Traits::ADV | Traits::AUX | Traits::PART))
    }

    /// The possessive "'s".
    fn is_clitic(&self, marker: usize) -> bool {
        self.is(marker, Traits::PART | Traits::PUNCT)
    }

    fn gather(&self, word: usize, words: &mut Vec<usize>, keep: &impl Fn(usize) -> bool) {
        if self.tree.dep(word) != Dep::Punct && keep(word) {
            words.push(word);
            self.tree.dependents(word).for_each(|dependent| self.gather(dependent, words, keep));
        }
    }

    /// Whether a direct dependent of a mention's head can be part of the mention.
    fn belongs(&self, word: usize, head: usize, extent: Extent) -> bool {
        let is_predicate = self.is(head, Traits::COPULAR) || self.is(self.lender(head), Traits::COPULAR);
        let before_copula = || self.tree.by(head, AUXILIARIES.with(SUBJECTS)).any(|other| word < other && other < head);
        match self.tree.dep(word) {
            // "McDonald's"
            Dep::Case if word > head && self.is_clitic(word) => self.tree.dep(head) != Dep::NmodPoss,
            dep if CLAUSAL.has(dep) || MARKERS.has(dep) || dep == Dep::Conj => false,
            _ if before_copula() => false,
            Dep::Advmod if self.is_undone(word) => false,
            // "The air and sometimes the road"
            Dep::Advmod
                if self.tree.dep(head) == Dep::Conj
                    && self.tree.by(head, Dep::Det).any(|det| det > word)
                    && !self.qualifies_truth(word) =>
            {
                false
            }
            Dep::Advmod => {
                let is_clausal = is_predicate && (self.qualifies_truth(word) || word > head);
                let before_marker = self.tree.by(head, Dep::Case).any(|marker| word < marker && marker < head);
                let is_degree =
                    word + 1 == head && self.is(head, Traits::ADJ | Traits::ADV) && !self.is(word, Traits::CONTINUING);
                !(is_clausal || before_marker || self.is(word, Traits::CONNECTIVE | Traits::PRO_FORM) && !is_degree)
            }
            Dep::OblUnmarked if word < head => true,
            dep if COMPLEMENTS.has(dep) => !is_predicate && extent == Extent::Restricted,
            Dep::Nmod if word > head => {
                let is_genitive = extent >= Extent::Genitive && self.has(word, Dep::Case, Traits::GENITIVE);
                extent == Extent::Restricted || is_genitive || self.is(word, Traits::HELD)
            }
            _ => true,
        }
    }

    /// Whether a word at any depth in a mention stays, rather than being a remark on it.
    fn stays(&self, word: usize, extent: Extent) -> bool {
        let head = self.tree.head(word);
        match self.tree.dep(word) {
            _ if self.is(word, Traits::BRACKETED) => false,
            Dep::Parataxis => false,
            Dep::Appos => !self.is(word, Traits::SET_OFF) || self.is_place_or_date(word),
            Dep::Acl | Dep::AclRelcl => {
                let is_needed = self.is(head, Traits::VAGUE | Traits::UNSPECIFIED) && !self.is(head, Traits::EQUATED)
                    || self.tree.dep(word) == Dep::Acl && self.is(word, Traits::HAS_MARKER);
                let has_own_triple = self.is(head, Traits::EQUATED)
                    && (self.is(word, Traits::RELATIVE_SUBJECT) || !self.is(word, Traits::HAS_SUBJECT));
                !self.is(word, Traits::SET_OFF) && (extent == Extent::Restricted && !has_own_triple || is_needed)
            }
            Dep::Nmod | Dep::Amod | Dep::Advmod | Dep::Advcl => !self.is(word, Traits::SET_OFF),
            _ => true,
        }
    }

    /// The second part of "Dayton, Ohio" or of "Monday, 3 May".
    fn is_place_or_date(&self, word: usize) -> bool {
        let is_plain = |word| self.is(word, Traits::PROPN | Traits::NUM) && !self.is(word, Traits::DESCRIPTIVE);
        is_plain(word) && is_plain(self.tree.head(word)) && self.tree.first(word, [Dep::Det, Dep::Nmod]).is_none()
    }
}
