//! One way to read a passage: a tree, and all that follows from it about each word.

use super::dependency::{AUXILIARIES, COMPLEMENTS, MARKERS, OBLIQUES};
use super::{Dep, Lexicon, SUBJECTS, Traits, Tree};

/// What all readings of a passage have in common.
pub struct Words<'a> {
    /// Normal forms.
    pub forms: &'a [String],
    /// Whether each word follows the one before it with no space.
    pub glued: Vec<bool>,
    /// Each word's tag and lists.
    traits: Vec<Traits>,
}

impl<'a> Words<'a> {
    pub fn new(forms: &'a [String], tags: &[Traits], glued: Vec<bool>) -> Self {
        let traits = forms.iter().zip(tags).map(|(form, &tag)| tag | Lexicon::english().traits(form));
        Self { forms, glued, traits: traits.collect() }
    }
}

pub struct Reading<'a> {
    pub words: &'a Words<'a>,
    pub tree: Tree,
    traits: Vec<Traits>,
    /// Complements that also serve a second predicate, as (complement, predicate): "designed and built the bridge".
    pub shared: Vec<(usize, usize)>,
    /// The first and last word under each word, punctuation aside.
    edges: Vec<(usize, usize)>,
}

impl<'a> Reading<'a> {
    pub fn new(words: &'a Words<'a>, tree: Tree) -> Self {
        let mut edges: Vec<_> = tree.words().map(|word| (word, word)).collect();
        for word in tree.words().filter(|&word| tree.dep(word) != Dep::Punct) {
            for above in tree.ancestry(word) {
                edges[above] = (edges[above].0.min(word), edges[above].1.max(word));
            }
        }
        let mut reading = Self { words, tree, traits: words.traits.clone(), shared: Vec::new(), edges };
        reading.shared = reading.shared_complements();
        // Each pass may use what the earlier ones found about any word.
        for pass in [Self::place_traits, Self::clause_traits, Self::phrase_traits, Self::completeness] {
            for word in reading.tree.words() {
                reading.traits[word] = reading.traits[word] | pass(&reading, word);
            }
        }
        reading
    }

    pub fn traits(&self, word: usize) -> Traits {
        self.traits[word]
    }

    /// Whether a word has any of `traits`.
    pub fn is(&self, word: usize, traits: Traits) -> bool {
        self.traits[word].any(traits)
    }

    pub fn form(&self, word: usize) -> &str {
        &self.words.forms[word]
    }

    pub fn edges(&self, word: usize) -> (usize, usize) {
        self.edges[word]
    }

    /// Whether a dependent by one of `deps` has any of `traits`.
    pub fn has(&self, head: usize, deps: impl Into<super::Deps>, traits: Traits) -> bool {
        self.tree.by(head, deps).any(|word| self.is(word, traits))
    }

    /// A predicate's own complements, then those that it shares.
    pub fn complements(&self, predicate: usize) -> impl Iterator<Item = usize> {
        let shared = self.shared.iter().filter(move |pair| pair.1 == predicate).map(|pair| pair.0);
        self.tree.by(predicate, COMPLEMENTS).chain(shared)
    }

    /// The word itself, or the first item of the list that it continues.
    pub fn first_conjunct(&self, word: usize) -> usize {
        self.tree.ancestry(word).find(|&word| self.tree.dep(word) != Dep::Conj).unwrap_or(word)
    }

    /// The noun that a relative word stands for.
    pub fn antecedent(&self, word: usize) -> Option<usize> {
        let clause = self.tree.ancestry(word).skip(1).take(4).find(|&above| self.tree.dep(above) == Dep::AclRelcl)?;
        let opens_clause = word <= self.edges[clause].0 + 3 && word < clause;
        let is_relative = self.is(word, Traits::RELATIVE_WORD) && !MARKERS.has(self.tree.dep(word));
        (is_relative && opens_clause && self.tree.dep(word) != Dep::Det).then(|| self.tree.head(clause))
    }

    /// The noun that is the unspoken object of its own relative clause: "the book she wrote".
    pub fn relative_gap(&self, verb: usize) -> Option<usize> {
        let has_gap = self.traits[verb].all(Traits::VERB | Traits::HAS_SUBJECT)
            && !self.is(verb, Traits::HAS_RELATIVE | Traits::HAS_OBJECT | Traits::HAS_CLAUSE | Traits::HAS_CONTROL);
        (has_gap && self.tree.dep(verb) == Dep::AclRelcl).then(|| self.tree.head(verb))
    }

    fn shared_complements(&self) -> Vec<(usize, usize)> {
        let (tree, mut shared) = (&self.tree, Vec::new());
        for second in tree.words().filter(|&word| self.is(word, Traits::VERB) && tree.first(word, SUBJECTS).is_none()) {
            let first = tree.head(second);
            if tree.dep(second) == Dep::Xcomp {
                // "In 1991 she began to write": the first verb has no triple of its own to carry the year.
                let fronted = tree.by(first, OBLIQUES).filter(|&word| word < first);
                shared.extend(fronted.map(|word| (word, second)));
            } else if tree.dep(second) == Dep::Conj && self.is(first, Traits::VERB) {
                shared.extend(tree.by(first, COMPLEMENTS).filter(|&word| word > second).map(|word| (word, second)));
                let is_bare = |word| self.is(word, Traits::CCONJ | Traits::PUNCT | Traits::VERB);
                if (first..second).all(is_bare) && tree.by(first, COMPLEMENTS).all(|word| word < first || word > second)
                {
                    let has_object = tree.first(first, Dep::Obj).is_some();
                    let lent = tree.by(second, COMPLEMENTS).filter(|&word| !has_object || tree.dep(word) != Dep::Obj);
                    let siblings = || tree.by(first, Dep::Conj).filter(|&word| word < second).chain([first]);
                    shared.extend(lent.flat_map(|word| siblings().map(move |sibling| (word, sibling))));
                }
            }
        }
        shared
    }

    fn place_traits(&self, word: usize) -> Traits {
        let (tree, head) = (&self.tree, self.tree.head(word));
        let before = self.edges[word].0.checked_sub(1).map(|mut before| {
            while before > 0 && matches!(self.form(before), "\"" | "'") {
                before -= 1;
            }
            self.form(before)
        });
        let is_asking = self.is(word, Traits::INTERROGATIVE | Traits::RELATIVE);
        let is_negator = |adverb: usize| {
            let is_undone = adverb + 1 < tree.words().end && self.is(adverb + 1, Traits::RESTRICTOR);
            let is_negator = self.is(adverb, Traits::NEGATOR) || self.has(adverb, Dep::Advmod, Traits::NEGATOR);
            is_negator && !is_undone
        };
        let is_aside = self.is(word, Traits::IDIOMATIC)
            && tree.by(word, [Dep::Nmod, Dep::Nummod, Dep::Compound]).next().is_none()
            && (word < head || before == Some(","));
        when(word > head && matches!(before, Some("," | "--" | ":" | ";" | "(" | "[")), Traits::SET_OFF)
            | when(word > head && matches!(before, Some("(" | "[")), Traits::BRACKETED)
            | when(word < head, Traits::FRONTED)
            | when(tree.by(word, MARKERS).any(|marker| marker < word), Traits::HAS_MARKER)
            | when(tree.first(word, Dep::Cop).is_some(), Traits::COPULAR)
            | when(is_asking || self.antecedent(word).is_some(), Traits::PRO_FORM)
            | when(tree.by(word, [Dep::Advmod, Dep::Cc, Dep::CcPreconj]).any(is_negator), Traits::NEGATED)
            | when(self.has(word, Dep::Mark, Traits::AVERTING), Traits::AVERTED)
            | when(tree.dep(word) == Dep::Nmod && self.has(word, Dep::Case, Traits::EXEMPLIFYING), Traits::EXAMPLE)
            | when(is_aside || self.has(word, Dep::Case, Traits::HEARSAY), Traits::ASIDE)
            | when(self.is_bound(word), Traits::BOUND)
    }

    /// An object that is really part of its verb: "take place".
    fn is_bound(&self, word: usize) -> bool {
        self.tree.dep(word) == Dep::Obj
            && self.is(word, Traits::LIGHT_OBJECT)
            && self.is(self.tree.head(word), Traits::LIGHT_VERB)
            && self.tree.by(word, [Dep::Det, Dep::NmodPoss, Dep::Nummod, Dep::Compound]).next().is_none()
    }

    fn clause_traits(&self, word: usize) -> Traits {
        let (tree, subject) = (&self.tree, self.tree.first(word, SUBJECTS));
        let mut traits = Traits::NONE;
        for complement in self.complements(word).filter(|&complement| !self.is(complement, Traits::ASIDE)) {
            traits |= Traits::HAS_COMPLEMENT
                | match tree.dep(complement) {
                    Dep::Obj | Dep::Iobj => Traits::HAS_OBJECT,
                    Dep::Ccomp => Traits::HAS_CLAUSE,
                    Dep::Xcomp => Traits::HAS_CONTROL,
                    _ => Traits::NONE,
                };
        }
        let is_empty = |it: usize| {
            let takes_clause = traits.any(Traits::HAS_CLAUSE) && self.is(word, Traits::POSSIBILITY | Traits::COPULAR);
            self.is(it, Traits::NEUTER) && (self.is(word, Traits::WEATHER) || takes_clause)
        };
        let is_relative = |dependent| self.antecedent(dependent).is_some();
        let opening = || self.edges[word].0..word.min(self.edges[word].0 + 4);
        traits
            | when(subject.or(tree.first(word, Dep::Expl)).is_some(), Traits::HAS_SUBJECT)
            | when(subject.is_some_and(is_relative), Traits::RELATIVE_SUBJECT)
            | when(tree.dep(word) == Dep::AclRelcl && opening().any(is_relative), Traits::HAS_RELATIVE)
            | when(subject.is_some_and(is_empty), Traits::IMPERSONAL)
    }

    fn phrase_traits(&self, word: usize) -> Traits {
        let is_described = self.is(word, Traits::NOUN | Traits::ROLE)
            || self.has(word, Dep::Det, Traits::INDEFINITE)
            || self.is(word, Traits::PROPN) && self.has(word, Dep::Amod, Traits::SUPERLATIVE);
        when(is_described && !self.is(word, Traits::TIME), Traits::DESCRIPTIVE)
            | when(self.is_separable(self.first_conjunct(word)), Traits::SEPARABLE)
            | when(self.is_held(word), Traits::HELD)
    }

    /// Whether what is said of the list that starts at `first` is said of each item.
    fn is_separable(&self, first: usize) -> bool {
        let (tree, head) = (&self.tree, self.tree.head(first));
        if tree.first(first, Dep::Conj).is_none() {
            return false;
        }
        let has_choice = tree.by(first, Dep::Conj).any(|item| self.has(item, Dep::Cc, Traits::DISJUNCTION));
        let is_governed = self.is(head, Traits::COLLECTIVE)
            && (tree.dep(first) == Dep::Nmod
                || tree.dep(first) == Dep::Obj
                || self.has(first, Dep::Case, Traits::GENITIVE));
        !(has_choice && !self.is(head, Traits::NEGATED)
            || is_governed
            || self.has(first, Dep::Case, Traits::COLLECTIVE)
            || self.has(head, Dep::Advmod, Traits::COLLECTIVE))
    }

    /// A phrase that cannot be parted from its noun: "a number of ships", "the strength of the bond".
    fn is_held(&self, word: usize) -> bool {
        let (tree, noun) = (&self.tree, self.tree.head(word));
        if tree.dep(word) != Dep::Nmod || self.is(word, Traits::SET_OFF | Traits::EXAMPLE) {
            return false;
        }
        if !self.has(word, Dep::Case, Traits::GENITIVE) {
            return self.is(noun, Traits::NUM | Traits::SYM) && self.is(word, Traits::NUM | Traits::SYM | Traits::TIME);
        }
        let is_name = self.is(noun, Traits::PROPN) && !self.is(noun, Traits::ROLE);
        let is_measure = self.is(noun, Traits::QUANTITY | Traits::NUM | Traits::SYM | Traits::TIME | Traits::DET);
        let is_predicate =
            self.is(noun, Traits::COPULAR | Traits::ROLE | Traits::BOUND) || tree.dep(noun) == Dep::Appos;
        let stands_alone = self.is(word, Traits::PROPN) || tree.first(noun, [Dep::Amod, Dep::Compound]).is_some();
        !is_predicate && (is_name || is_measure || !stands_alone)
    }

    /// A word is incomplete if it says too little without a dependent that a path can go on to: "is the founder".
    fn completeness(&self, word: usize) -> Traits {
        let tree = &self.tree;
        let is_loose = |phrase| !self.is(phrase, Traits::HELD) && self.has(phrase, Dep::Case, Traits::GENITIVE);
        let is_specific = self.has(word, Dep::Det, Traits::INDEFINITE) && !self.is(word, Traits::QUANTITY)
            || tree.first(word, [Dep::Amod, Dep::Compound]).is_some()
            || self.is(word, Traits::PLURAL) && tree.first(word, Dep::Det).is_none();
        let is_predicate = self.is(word, Traits::COPULAR) || tree.dep(word) == Dep::Appos;
        let needs_phrase = is_predicate && !is_specific && tree.by(word, Dep::Nmod).any(is_loose);
        let needs_complement = self.is(word, Traits::ADJ | Traits::ADV)
            && tree.by(word, [Dep::Obl, Dep::Xcomp, Dep::Ccomp]).any(|complement| complement > word);
        when(self.is(word, Traits::BOUND) || needs_phrase || needs_complement, Traits::INCOMPLETE)
    }

    /// The auxiliaries of a predicate, or those that it takes over from the first in its list.
    pub(super) fn lender(&self, predicate: usize) -> usize {
        let (first, forms) = (self.first_conjunct(predicate), Traits::INFINITIVE | Traits::PARTICIPLE | Traits::GERUND);
        let has_own = |word| self.tree.first(word, AUXILIARIES.with(SUBJECTS)).is_some();
        let is_alike = !self.is(predicate, Traits::VERB) || self.is(predicate, forms);
        if has_own(predicate) || !is_alike {
            return predicate;
        }
        let earlier = self.tree.by(first, Dep::Conj).filter(|&word| word < predicate);
        earlier.rev().find(|&word| has_own(word)).unwrap_or(first)
    }
}

fn when(holds: bool, traits: Traits) -> Traits {
    if holds { traits } else { Traits::NONE }
}
