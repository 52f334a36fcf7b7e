//! One way to read a passage: a tree, and all that follows from it about each word.

use super::dependency::{AUXILIARIES, COMPLEMENTS, MARKERS, OBLIQUES};
use super::{Dep, Language, Lexicon, Order, Passage, SUBJECTS, Traits, Tree};

/// What all readings of a passage have in common.
pub struct Words<'a> {
    pub language: Language,
    pub lexicon: &'static Lexicon,
    /// Normal forms.
    pub forms: &'a [String],
    /// Whether each word follows the one before it with no space.
    pub glued: Vec<bool>,
    /// Each word's tag and lists.
    traits: Vec<Traits>,
}

impl<'a> Words<'a> {
    pub fn new(passage: &'a Passage, tags: &[Traits], glued: Vec<bool>) -> Self {
        let (forms, lexicon) = (&passage.words, Lexicon::of(passage.language));
        let traits = forms.iter().zip(tags).map(|(form, &tag)| tag | lexicon.traits(form));
        Self { language: passage.language, lexicon, forms, glued, traits: traits.collect() }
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

    pub fn order(&self) -> Order {
        self.words.lexicon.order
    }

    /// Its own or its lender's. In "anführte und erzielen konnte" the last is not the first verb's, which has a tense.
    pub fn auxiliaries(&self, predicate: usize) -> impl DoubleEndedIterator<Item = usize> + Clone {
        let is_whole = self.order().verbs_last && self.traits[predicate].all(Traits::VERB | Traits::FINITE);
        self.tree.by(self.lender(predicate), AUXILIARIES).filter(move |&verb| !is_whole || verb <= predicate + 1)
    }

    /// The verb of a predicate's group that has the tense, or else the one that would take it.
    pub fn finite(&self, predicate: usize) -> usize {
        let auxiliaries = self.auxiliaries(predicate);
        let tensed = auxiliaries.clone().chain([predicate]).find(|&verb| self.is(verb, Traits::FINITE));
        let early = || auxiliaries.clone().find(|&verb| verb < predicate);
        tensed.or_else(early).or_else(|| auxiliaries.clone().next_back()).unwrap_or(predicate)
    }

    /// Whether a word stands where the complements of `head` do: after it, unless it is a verb that comes last.
    pub fn follows(&self, word: usize, head: usize) -> bool {
        let is_predicate = || self.is(head, Traits::VERB | Traits::AUX) || self.tree.first(head, Dep::Cop).is_some();
        if !self.order().verbs_last || !is_predicate() {
            return word > head;
        }
        let is_subordinate = matches!(self.tree.dep(self.first_conjunct(head)), Dep::AclRelcl | Dep::Acl | Dep::Xcomp)
            || self.tree.first(head, Dep::Mark).is_some();
        word != head && (is_subordinate || word > self.finite(head).min(head))
    }

    /// Whether a dependent by one of `deps` has any of `traits`.
    pub fn has(&self, head: usize, deps: impl Into<super::Deps>, traits: Traits) -> bool {
        self.tree.by(head, deps).any(|word| self.is(word, traits))
    }

    /// A predicate's own complements, then those that it shares.
    pub fn complements(&self, predicate: usize) -> impl Iterator<Item = usize> {
        let shared = self.shared.iter().filter(move |pair| pair.1 == predicate).map(|pair| pair.0);
        self.tree.by(predicate, COMPLEMENTS).filter(|&word| !self.is_spare_object(word)).chain(shared)
    }

    /// The "that" of "the rumour that she sold the mill", when the head takes it for a second object.
    fn is_spare_object(&self, word: usize) -> bool {
        let has_other = || self.tree.by(self.tree.head(word), Dep::Obj).any(|other| other > word);
        self.tree.dep(word) == Dep::Obj && self.is(word, Traits::RELATIVE_WORD) && has_other()
    }

    /// The word itself, or the first item of the list that it continues.
    pub fn first_conjunct(&self, word: usize) -> usize {
        self.tree.ancestry(word).find(|&word| self.tree.dep(word) != Dep::Conj).unwrap_or(word)
    }

    /// The noun that a relative word stands for.
    pub fn antecedent(&self, word: usize) -> Option<usize> {
        if !self.is(word, Traits::RELATIVE_WORD) || MARKERS.with(Dep::Det.into()).has(self.tree.dep(word)) {
            return None;
        }
        if self.is_spare_object(word) {
            return None;
        }
        let is_relative = |clause| self.tree.dep(self.first_conjunct(clause)) == Dep::AclRelcl;
        let clause = self.tree.ancestry(word).skip(1).take(4).find(|&above| is_relative(above))?;
        (word <= self.edges[clause].0 + 3 && word < clause).then(|| self.tree.head(self.first_conjunct(clause)))
    }

    /// The noun that is the unspoken object of its own relative clause: "the book she wrote".
    pub fn relative_gap(&self, verb: usize) -> Option<usize> {
        let has_gap = self.traits[verb].all(Traits::VERB | Traits::HAS_SUBJECT)
            && !self.is(verb, Traits::HAS_RELATIVE | Traits::HAS_OBJECT | Traits::HAS_CLAUSE | Traits::HAS_CONTROL);
        let is_adverbial =
            self.is(self.tree.head(verb), Traits::CIRCUMSTANCE | Traits::TIME) || self.is(verb, Traits::PASSIVE);
        (has_gap && !is_adverbial && self.tree.dep(verb) == Dep::AclRelcl).then(|| self.tree.head(verb))
    }

    fn shared_complements(&self) -> Vec<(usize, usize)> {
        let (tree, mut shared) = (&self.tree, Vec::new());
        let is_predicate = |word: usize| self.is(word, Traits::VERB) || tree.first(word, Dep::Cop).is_some();
        for second in tree.words().filter(|&word| is_predicate(word) && tree.first(word, SUBJECTS).is_none()) {
            let first = tree.head(second);
            if tree.dep(second) == Dep::Xcomp {
                // "In 1991 she began to write": the first verb has no triple of its own to carry the year.
                let outer = tree.by(first, OBLIQUES).filter(|&word| word < first || word > second);
                let inherited: Vec<usize> = shared
                    .iter()
                    .filter(|pair: &&(usize, usize)| pair.1 == first && pair.0 < first)
                    .map(|pair| pair.0)
                    .collect();
                shared.extend(outer.chain(inherited).map(|word| (word, second)));
            } else if tree.dep(second) == Dep::Conj && self.is(first, Traits::VERB) && self.is(second, Traits::VERB) {
                shared.extend(tree.by(first, COMPLEMENTS).filter(|&word| word > second).map(|word| (word, second)));
                let is_bare = |word| self.is(word, Traits::CCONJ | Traits::PUNCT | Traits::VERB);
                // "Die Brücke entworfen und gebaut"
                if self.order().verbs_last && (first..second).all(is_bare) && tree.first(second, COMPLEMENTS).is_none()
                {
                    shared.extend(tree.by(first, COMPLEMENTS).filter(|&word| word < first).map(|word| (word, second)));
                }
                if (first..second).all(is_bare)
                    && tree.by(first, COMPLEMENTS).all(|word| !self.follows(word, first) || word > second)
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
            // A hyphen with a space before it is a dash.
            if self.form(before) == "-" && !self.words.glued[before] && self.words.glued.contains(&true) {
                "--"
            } else {
                self.form(before)
            }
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
        let is_parted = matches!(before, Some("," | "--" | ":" | ";" | "(" | "["));
        when(word > head && is_parted && !(before == Some(",") && self.has_needed_comma(word)), Traits::SET_OFF)
            | when(word > head && matches!(before, Some("(" | "[")), Traits::BRACKETED)
            | when(word != head && !self.follows(word, head), Traits::FRONTED)
            | when(tree.by(word, MARKERS).any(|marker| marker < word), Traits::HAS_MARKER)
            | when(tree.first(word, Dep::Cop).is_some(), Traits::COPULAR)
            | when(is_asking || self.antecedent(word).is_some(), Traits::PRO_FORM)
            | when(tree.by(word, [Dep::Advmod, Dep::Cc, Dep::CcPreconj]).any(is_negator), Traits::NEGATED)
            | when(tree.dep(word) == Dep::Nmod && self.has(word, Dep::Case, Traits::EXEMPLIFYING), Traits::EXAMPLE)
            | when(is_aside || self.has(word, Dep::Case, Traits::HEARSAY | Traits::REMARKING), Traits::ASIDE)
            | when(self.names_source(word), Traits::ASIDE)
            | when(self.has(word, Dep::Cc, Traits::REJECTING), Traits::ASIDE)
            | when(tree.dep(word) == Dep::Iobj && tree.first(head, [Dep::Obj, Dep::Ccomp]).is_some(), Traits::INDIRECT)
            | when(self.is_bound(word), Traits::BOUND)
            | when(self.is_unspecified(word), Traits::UNSPECIFIED)
            | when(tree.first(word, [Dep::AuxPass, Dep::NsubjPass]).is_some(), Traits::PASSIVE)
            | when(tree.by(word, MARKERS).any(|marker| !self.is(marker, Traits::FACTUAL)), Traits::AVERTED)
            | when(tree.first(word, AUXILIARIES).is_some(), Traits::HAS_AUXILIARY)
            | when(tree.dep(self.first_conjunct(word)) == Dep::Root, Traits::MAIN)
            | when(self.has(word, Dep::Flat, Traits::PROPN), Traits::FULL_NAME)
    }

    /// "Nach Angaben der Polizei"
    pub fn names_source(&self, word: usize) -> bool {
        self.is(word, Traits::ACCOUNT) && self.has(word, Dep::Case, Traits::ACCOUNT)
    }

    /// A clause that is no remark, though a comma precedes it. A remark is on a noun that is known without it.
    fn has_needed_comma(&self, clause: usize) -> bool {
        let (tree, noun) = (&self.tree, self.tree.head(clause));
        let is_known = || {
            let is_definite = tree.first(noun, [Dep::Det, Dep::NmodPoss]).is_some() && !self.is(noun, Traits::PLURAL)
                || self.has(noun, Dep::Case, Traits::CONTRACTED);
            self.is(noun, Traits::PROPN)
                || tree.first(noun, Dep::Appos).is_some()
                || is_definite
                    && !self.has(noun, Dep::Amod, Traits::SUPERLATIVE)
                    && self.is(noun, Traits::NOUN)
                    && !self.is(noun, Traits::VAGUE)
        };
        self.order().comma_before_clauses
            && (tree.dep(clause) == Dep::Acl && !self.has(clause, Dep::Mark, Traits::FACTUAL | Traits::CONDITIONAL)
                || tree.dep(clause) == Dep::AclRelcl && !is_known())
    }

    /// "The desire": a definite noun that leaves it to what follows to say which one is meant.
    fn is_unspecified(&self, word: usize) -> bool {
        let determiner = self.tree.first(word, Dep::Det);
        self.is(word, Traits::NOUN)
            && determiner.is_some_and(|word| !self.is(word, Traits::INDEFINITE | Traits::NEGATIVE))
            && self.tree.first(word, [Dep::Amod, Dep::Compound, Dep::Appos]).is_none()
    }

    /// A noun that is really part of a verb or of a preposition: "take place", "in front of".
    fn is_bound(&self, word: usize) -> bool {
        let (tree, head) = (&self.tree, self.tree.head(word));
        let is_in_verb =
            tree.dep(word) == Dep::Obj && self.is(word, Traits::LIGHT_OBJECT) && self.is(head, Traits::LIGHT_VERB);
        let is_in_preposition = self.is(word, Traits::PREPOSITIONAL)
            && word > 0
            && tree.dep(word - 1) == Dep::Case
            && tree.first(word, Dep::Nmod).is_some();
        let is_idiom = tree.dep(word) == Dep::Obj
            && self.is(word, Traits::BOUND_OBJECT)
            && tree.first(word, Dep::NmodPoss).is_some();
        is_idiom
            || (is_in_verb || is_in_preposition)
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
                    Dep::Xcomp if self.is(complement, Traits::VERB | Traits::COPULAR) => Traits::HAS_CONTROL,
                    Dep::Xcomp => Traits::HAS_ATTRIBUTE,
                    Dep::Obl if self.follows(complement, word) && self.completes_verb(complement, word) => {
                        Traits::HAS_ATTRIBUTE
                    }
                    _ => Traits::NONE,
                };
        }
        if tree.by(word, Dep::Advcl).any(|clause| clause > word && self.completes_verb(clause, word)) {
            traits |= Traits::HAS_ATTRIBUTE;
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

    /// A phrase without which the verb and its object mean something else: "put it on the shelf", "see it as a gift".
    fn completes_verb(&self, phrase: usize, verb: usize) -> bool {
        let is_depiction = self.is(verb, Traits::DEPICTING) && self.has(phrase, MARKERS, Traits::LIKENING);
        let is_result = self.has(phrase, MARKERS, Traits::RESULTING) || self.has(verb, Dep::Obj, Traits::REFLEXIVE);
        !self.is(phrase, Traits::SET_OFF) && (is_depiction || is_result || self.is(verb, Traits::PLACING))
    }

    fn phrase_traits(&self, word: usize) -> Traits {
        let is_described = self.is(word, Traits::NOUN | Traits::ROLE)
            || self.has(word, Dep::Det, Traits::INDEFINITE)
            || self.is(word, Traits::PROPN) && self.has(word, Dep::Amod, Traits::SUPERLATIVE);
        when(is_described && !self.is(word, Traits::TIME), Traits::DESCRIPTIVE)
            | when(self.is_separable(self.first_conjunct(word)), Traits::SEPARABLE)
            | when(self.is_enumerated(word), Traits::ENUMERATED)
            | when(self.is_held(word), Traits::HELD)
            | when(self.is_equated(word), Traits::EQUATED)
    }

    /// An apposition that lists or heads what goes before it: "three faiths, Islam, ...", "Salary: a pittance".
    fn is_enumerated(&self, word: usize) -> bool {
        let (first, head) = (self.first_conjunct(word), self.tree.head(self.first_conjunct(word)));
        let follows_colon = self.edges[first].0.checked_sub(1).is_some_and(|before| self.form(before) == ":");
        let is_several = |word| self.is(word, Traits::PLURAL) || self.tree.first(word, Dep::Conj).is_some();
        let disagrees = match self.is(word, Traits::PLURAL) {
            true => !is_several(head),
            false => self.is(head, Traits::PLURAL) && self.is(head, Traits::NOUN),
        };
        self.tree.dep(first) == Dep::Appos && (follows_colon || disagrees)
    }

    /// A predicate noun that is its subject under another description, so that what is said of it is said of that.
    fn is_equated(&self, word: usize) -> bool {
        self.traits[word].all(Traits::COPULAR | Traits::NOUN | Traits::HAS_SUBJECT)
            && !self
                .is(word, Traits::HAS_MARKER | Traits::NEGATED | Traits::QUANTITY | Traits::VAGUE | Traits::IMPERSONAL)
            && !self.has(word, Dep::Det, Traits::NEGATIVE)
    }

    /// Whether what is said of the list that starts at `first` is said of each item.
    fn is_separable(&self, first: usize) -> bool {
        let (tree, head) = (&self.tree, self.tree.head(first));
        if tree.first(first, Dep::Conj).is_none() {
            return false;
        }
        // "Ein- und Ausfuhr", and "neue, digitale Geräte", which German treebanks take for a list.
        let is_stack =
            tree.dep(first) == Dep::Amod && tree.by(first, Dep::Conj).all(|item| tree.first(item, Dep::Cc).is_none());
        if self.words.language == Language::German && (is_stack || self.form(first).ends_with('-')) {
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
        if self.order().bare_genitive && tree.first(word, Dep::Case).is_none() {
            return true;
        }
        let is_predicate =
            self.is(noun, Traits::COPULAR | Traits::ROLE | Traits::BOUND) || tree.dep(noun) == Dep::Appos;
        if !self.has(word, Dep::Case, Traits::GENITIVE) {
            let specifies = self.is(noun, Traits::UNSPECIFIED) && !is_predicate && self.edges[word].0 == noun + 1;
            return specifies
                || self.is(noun, Traits::NUM | Traits::SYM) && self.is(word, Traits::NUM | Traits::SYM | Traits::TIME);
        }
        let is_name = self.is(noun, Traits::PROPN) && !self.is(noun, Traits::ROLE);
        let is_measure = self.is(noun, Traits::QUANTITY | Traits::NUM | Traits::SYM | Traits::TIME | Traits::DET);
        let stands_alone = self.is(word, Traits::PROPN) && !self.is(noun, Traits::UNSPECIFIED);
        !is_predicate && (is_name || is_measure || !stands_alone)
    }

    /// A word is incomplete if it says too little without a dependent that a path can go on to: "is the founder".
    fn completeness(&self, word: usize) -> Traits {
        let tree = &self.tree;
        let is_loose = |phrase| {
            self.is(phrase, Traits::HAS_MARKER) && !self.is(phrase, Traits::HELD | Traits::SET_OFF | Traits::FRONTED)
        };
        let is_specific = self.has(word, Dep::Det, Traits::INDEFINITE) && !self.is(word, Traits::QUANTITY)
            || tree.first(word, [Dep::Amod, Dep::Compound]).is_some()
            || self.is(word, Traits::PLURAL) && tree.first(word, Dep::Det).is_none();
        let is_predicate = self.is(word, Traits::COPULAR) || tree.dep(word) == Dep::Appos;
        let needs = |phrase| {
            let is_definite = tree.first(word, Dep::Det).is_some() && !self.has(word, Dep::Det, Traits::INDEFINITE);
            let is_defined_by = is_definite
                || self.has(phrase, Dep::Case, Traits::GENITIVE) && !self.has(word, Dep::Det, Traits::INDEFINITE);
            is_loose(phrase) && (is_defined_by || is_predicate && !is_specific)
        };
        let needs_phrase = tree.by(word, Dep::Nmod).any(needs) && (is_predicate || tree.dep(word) == Dep::Xcomp);
        let needs_complement = self.is(word, Traits::ADJ | Traits::ADV)
            && tree.by(word, [Dep::Obl, Dep::Xcomp, Dep::Ccomp, Dep::Advcl]).any(|complement| {
                self.follows(complement, word)
                    && (tree.dep(complement) != Dep::Advcl
                        || self.edges[complement].0 == word + 1 && !self.is(complement, Traits::HAS_SUBJECT))
            });
        when(self.is(word, Traits::BOUND) || needs_phrase || needs_complement, Traits::INCOMPLETE)
    }

    /// The auxiliaries of a predicate, or those that it takes over from the first in its list.
    pub fn lender(&self, predicate: usize) -> usize {
        let (first, forms) = (self.first_conjunct(predicate), Traits::INFINITIVE | Traits::PARTICIPLE | Traits::GERUND);
        let has_own = |word| self.tree.first(word, AUXILIARIES.with(SUBJECTS)).is_some();
        if first == predicate || has_own(predicate) {
            return predicate;
        }
        let earlier = self.tree.by(first, Dep::Conj).filter(|&word| word < predicate);
        let lender = earlier.rev().find(|&word| has_own(word)).unwrap_or(first);
        let is_alike = match self.traits[predicate].only(forms) {
            _ if !self.is(predicate, Traits::VERB) => true,
            _ if self.tree.first(lender, [Dep::AuxPass, Dep::Cop]).is_some() => {
                self.traits[predicate].all(Traits::PARTICIPLE | Traits::PAST)
                    && self.tree.first(predicate, Dep::Obj).is_none()
            }
            form => form != Traits::NONE && self.is(lender, form),
        };
        if is_alike { lender } else { predicate }
    }
}

fn when(holds: bool, traits: Traits) -> Traits {
    if holds { traits } else { Traits::NONE }
}
