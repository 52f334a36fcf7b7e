//! Whether the text asserts a triple, denies it, or only entertains it.

use super::draft::Draft;
use super::frame::Frame;
use crate::search::Role;
use crate::syntax::{Dep, Extent, Reading, SUBJECTS, Traits, Words};
use crate::triple::Modality;

#[derive(Clone, Debug, Default)]
pub struct Meaning {
    pub negated: bool,
    pub modality: Option<Modality>,
    /// Words, or none.
    pub source: Vec<usize>,
    pub condition: Vec<usize>,
}

/// How far what governs a clause reaches into it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Scope {
    Whole,
    /// A relative clause or an apposition is taken for granted: it is not asked or denied, though it may be reported.
    Presupposed,
}

impl Meaning {
    pub(super) fn of(frame: &Frame, draft: &Draft) -> Self {
        let (reading, first) = (frame.reading, frame.parts[0]);
        let is_stated = first.role == Role::Predicate;
        let is_negative = |head: usize| {
            let is_own = |word: usize| reading.tree.dep(word) != Dep::Advmod && reading.is(word, Traits::NEGATIVE);
            let is_negative = |word: usize| {
                is_own(word)
                    || word < head && reading.is(word, Traits::NEGATOR) && reading.tree.dep(word) == Dep::Advmod
            };
            let takes_part = |word: &usize| draft.has_word(*word);
            let modifiers = reading.tree.by(head, [Dep::Det, Dep::CcPreconj, Dep::Advmod, Dep::Cc]).filter(takes_part);
            // Treebanks do not agree on where "weder" hangs.
            let start = reading.edges(reading.first_conjunct(head)).0;
            let follows_neither = reading.order().verbs_last
                && (start.saturating_sub(1)..=start)
                    .any(|word| reading.traits(word).all(Traits::NEGATOR | Traits::NEGATIVE));
            is_own(head)
                || follows_neither
                || !reading.is(head, Traits::COPULAR) && modifiers.clone().any(is_negative)
                || modifiers.clone().any(is_own)
                || reading.has(reading.first_conjunct(head), Dep::CcPreconj, Traits::NEGATIVE)
        };
        let is_correction = draft.heads[1].is_some_and(|head| reading.has(head, Dep::Cc, Traits::CORRECTING));
        let mentions = frame.parts.iter().filter(|part| part.role == Role::Mention).map(|part| part.word).take(1);
        let listed = draft.heads.into_iter().flatten().filter(|&head| reading.tree.dep(head) == Dep::Conj);
        let negated = is_stated && reading.is_negated(first.word) && !is_correction
            || mentions.chain([frame.subject]).chain(listed).any(is_negative);
        let mut meaning =
            Self::within(reading, first.word, negated, if is_stated { Scope::Whole } else { Scope::Presupposed });
        if is_stated && !negated && is_one_of_alternatives(reading, first.word) {
            meaning.mark(Modality::Possible);
        }
        if is_quoted(reading, first.word) && is_quoted(reading, frame.subject) {
            meaning.mark(Modality::Reported);
        }
        meaning
    }

    /// Of the event that one verb or noun stands for.
    pub fn of_word(reading: &Reading, word: usize) -> Self {
        let is_negative = |head| reading.is(head, Traits::NEGATIVE) || reading.has(head, Dep::Det, Traits::NEGATIVE);
        let negated = reading.is_negated(word)
            || is_negative(word)
            || reading.tree.by(word, [Dep::Nsubj, Dep::NsubjPass, Dep::Obj]).any(is_negative);
        let mut meaning = Self::within(reading, word, negated, Scope::Whole);
        if is_quoted(reading, word) {
            meaning.mark(Modality::Reported);
        }
        meaning
    }

    /// What the clauses above a predicate make of it.
    fn within(reading: &Reading, predicate: usize, negated: bool, mut scope: Scope) -> Self {
        let mut meaning = Self { negated, ..Self::default() };
        let mut below = None;
        for word in reading.tree.ancestry(predicate) {
            // A second clause with a subject of its own shares only what stands before both.
            let is_sibling = below.is_some_and(|below| reading.tree.dep(below) == Dep::Conj);
            let is_apart = is_sibling && below.is_some_and(|below| reading.is(below, Traits::HAS_SUBJECT));
            let governs = below.is_none() || is_sibling && !is_apart;
            meaning.read_dependents(reading, word, below, scope, governs);
            meaning.read_governor(reading, word, scope);
            if scope == Scope::Whole && is_question(reading, word) {
                meaning.mark(Modality::Question);
            }
            match reading.tree.dep(word) {
                Dep::Conj | Dep::Ccomp | Dep::Xcomp | Dep::Csubj | Dep::Parataxis | Dep::Root => {}
                _ => scope = Scope::Presupposed,
            }
            below = Some(word);
        }
        meaning
    }

    fn mark(&mut self, modality: Modality) {
        self.modality = Some(self.modality.map_or(modality, |other| other.min(modality)));
    }

    /// The nearest speaker is the source.
    fn report(&mut self, source: Vec<usize>) {
        self.mark(Modality::Reported);
        if self.source.is_empty() {
            self.source = source;
        }
    }

    /// `below` is the dependent through which the triple hangs on `clause`.
    fn read_dependents(&mut self, reading: &Reading, clause: usize, below: Option<usize>, scope: Scope, governs: bool) {
        if below.is_none() || governs {
            self.read_mood(reading, clause, scope);
        }
        for word in reading.tree.dependents(clause).filter(|&word| Some(word) != below) {
            let is_remark = reading.is(word, Traits::REPORTING | Traits::DENYING)
                && !reading.is(word, Traits::HAS_CLAUSE | Traits::HAS_OBJECT);
            let reaches = scope == Scope::Whole && (governs || word < clause);
            match reading.tree.dep(word) {
                Dep::Aux if reading.is(word, Traits::ABILITY) && reading.is(clause, Traits::NEGATED) => {}
                Dep::Aux | Dep::Advmod if governs && scope == Scope::Whole && reading.is(word, Traits::POSSIBILITY) => {
                    self.mark(Modality::Possible);
                }
                Dep::Aux if governs && scope == Scope::Whole && is_counterfactual(reading, word) => {
                    self.mark(Modality::Possible);
                }
                Dep::Advmod if governs && reading.is(word, Traits::HEARSAY) => self.report(Vec::new()),
                Dep::Obl if reading.has(word, Dep::Case, Traits::HEARSAY) => {
                    self.report(reading.list(word, Extent::Genitive, &[]))
                }
                Dep::Obl if reading.names_source(word) => {
                    let source = reading.tree.first(word, Dep::Nmod).unwrap_or(word);
                    self.report(reading.list(source, Extent::Genitive, &[]))
                }
                // "Wie die Polizei mitteilte"
                Dep::Advcl if is_remark && reading.has(word, [Dep::Mark, Dep::Advmod], Traits::ACCOUNT) => {
                    self.report(speaker(reading, word))
                }
                Dep::Parataxis if is_remark && reading.is(word, Traits::HAS_SUBJECT) => {
                    self.report(speaker(reading, word))
                }
                Dep::Advcl if reaches && is_condition(reading, word) => {
                    self.mark(Modality::Conditional);
                    if self.condition.is_empty() {
                        self.condition = reading.clause(word, &[]);
                    }
                }
                _ => {}
            }
        }
    }

    /// Some languages show by the form of a verb that a clause is somebody's word, or only might be.
    fn read_mood(&mut self, reading: &Reading, clause: usize, scope: Scope) {
        let (verb, lender) = (reading.finite(clause), reading.lender(clause));
        let is_speaker = || {
            reading.has(reading.first_conjunct(clause), SUBJECTS, Traits::SPEAKER)
                || reading.has(clause, SUBJECTS, Traits::SPEAKER)
        };
        // "Soll gestohlen haben"
        let is_rumour =
            reading.is(verb, Traits::HEARSAY) && reading.has(lender, [Dep::Aux, Dep::AuxPass], Traits::PERFECT);
        if is_rumour || reading.is(verb, Traits::QUOTATIVE | Traits::AMBIGUOUS) && !is_speaker() {
            self.report(Vec::new());
        } else if scope == Scope::Whole && reading.is(verb, Traits::HYPOTHETICAL) {
            self.mark(Modality::Possible);
        }
    }

    fn read_governor(&mut self, reading: &Reading, clause: usize, scope: Scope) {
        let (governor, is_whole) = (reading.tree.head(clause), scope == Scope::Whole);
        let is_marked = |traits| reading.has(clause, Dep::Mark, traits);
        let is_infinitive = reading.is(clause, Traits::INFINITIVE) && reading.tree.first(clause, Dep::Aux).is_none();
        let is_negated =
            reading.is_negated(governor) || reading.has(governor, [Dep::Det, Dep::Nsubj], Traits::NEGATIVE);
        let is_content = match reading.tree.dep(clause) {
            Dep::Ccomp => true,
            Dep::Csubj => {
                reading.is(governor, Traits::POSSIBILITY | Traits::DENYING | Traits::REPORTING)
                    || is_negated && reading.is(governor, Traits::FACTIVE)
            }
            Dep::Acl if is_whole && is_infinitive => return self.mark(Modality::Possible),
            Dep::Acl => is_marked(Traits::RELATIVE_WORD | Traits::ASKING),
            // "The rumour that she sold it" looks like a relative clause, but has no place for its noun.
            Dep::AclRelcl => {
                reading.is(governor, Traits::REPORTING | Traits::POSSIBILITY)
                    && !reading.is(clause, Traits::RELATIVE_SUBJECT)
                    && reading.tree.by(clause, [Dep::Obj, Dep::Cop]).any(|word| !reading.is(word, Traits::PRO_FORM))
            }
            Dep::Parataxis => {
                reading.is(governor, Traits::REPORTING)
                    && !reading.is(governor, Traits::HAS_CLAUSE | Traits::HAS_OBJECT)
            }
            Dep::Advcl if is_whole && is_condition(reading, clause) => return self.mark(Modality::Conditional),
            Dep::Advcl if is_whole && (is_marked(Traits::CONDITIONAL | Traits::ASKING) || is_infinitive) => {
                return self.mark(Modality::Possible);
            }
            _ => false,
        };
        if !is_content {
            return;
        }
        let source = speaker(reading, governor);
        let is_denied = reading.is(governor, if is_negated { Traits::BELIEVING } else { Traits::DENYING });
        self.negated ^= is_denied && is_whole;
        let is_wished = reading.tree.dep(governor) == Dep::Xcomp && reading.is(governor, Traits::FACTIVE);
        // "Did not say that" and "it follows that" leave the clause open, and nobody is its source.
        let is_unsaid = is_negated && !reading.is(governor, Traits::BELIEVING | Traits::DENYING)
            || matches!(source[..], [it] if reading.is(it, Traits::NEUTER))
                && !reading.is(governor, Traits::REPORTING | Traits::DENYING | Traits::FACTIVE);
        if is_whole && is_marked(Traits::CONDITIONAL) && !reading.is(governor, Traits::ASKING | Traits::FACTIVE) {
            self.mark(Modality::Conditional);
        } else if is_whole && (is_marked(Traits::ASKING | Traits::CONDITIONAL) || reading.is(governor, Traits::ASKING))
        {
            self.mark(Modality::Question);
        } else if is_unsaid || is_wished || reading.is(governor, Traits::POSSIBILITY) && !is_denied {
            if is_whole {
                self.mark(Modality::Possible);
            }
        } else if !reading.is(governor, Traits::FACTIVE) {
            self.report(source);
        }
    }
}

/// The first word of "would have bought".
fn is_counterfactual(reading: &Reading, auxiliary: usize) -> bool {
    let [_, have] = &reading.words.lexicon.implied.have;
    let mut auxiliaries = reading.tree.by(reading.tree.head(auxiliary), Dep::Aux);
    reading.is(auxiliary, Traits::UNREAL) && auxiliaries.any(|word| word > auxiliary && reading.form(word) == have)
}

/// "They lost it or sold it" asserts neither.
fn is_one_of_alternatives(reading: &Reading, predicate: usize) -> bool {
    let is_choice = |cc: usize| {
        reading.is(cc, Traits::DISJUNCTION) && reading.form(cc) != "&" && !reading.is(cc, Traits::REJECTING)
    };
    let mut others = reading.tree.by(reading.first_conjunct(predicate), Dep::Conj);
    others.any(|other| reading.tree.by(other, Dep::Cc).any(is_choice))
}

/// Inside quotation marks, one of which may be in another sentence.
pub(super) fn is_quoted(reading: &Reading, word: usize) -> bool {
    let Words { forms, glued, .. } = reading.words;
    let marks = || reading.tree.words().filter(|&mark| forms[mark] == "\"");
    // Text that is already split into words does not show which way a mark faces.
    let starts_inside =
        marks().next().is_some_and(|mark| glued[mark] && !glued.get(mark + 1).is_some_and(|&glued| glued));
    (marks().take_while(|&mark| mark < word).count() % 2 == 1) != starts_inside
}

/// "If it rains" and "had it rained", but not "as if" or "even if".
fn is_condition(reading: &Reading, clause: usize) -> bool {
    let (tree, first) = (&reading.tree, reading.edges(clause).0);
    let is_inverted =
        tree.dep(first) == Dep::Aux && tree.head(first) == clause && reading.is(clause, Traits::HAS_SUBJECT);
    // "Regnet es, ..."
    let is_inverted = is_inverted
        || reading.order().verbs_last && first == reading.finite(clause) && reading.is(clause, Traits::HAS_SUBJECT);
    let is_marked = reading.has(clause, Dep::Mark, Traits::CONDITIONAL)
        || reading.is(clause, Traits::CONDITIONAL) && reading.is(clause, Traits::HAS_CLAUSE);
    (is_marked || is_inverted) && !reading.is(first, Traits::LIKENING)
}

/// A question mark follows the clause, and does not belong to a later clause that it merely holds.
fn is_question(reading: &Reading, clause: usize) -> bool {
    let (tree, last) = (&reading.tree, reading.edges(clause).1);
    let mut closing = (last + 1..tree.words().end).take_while(|&word| tree.dep(word) == Dep::Punct);
    let is_inverted = tree
        .first(clause, SUBJECTS)
        .is_some_and(|subject| tree.by(clause, [Dep::Aux, Dep::AuxPass, Dep::Cop]).any(|verb| verb < subject));
    let mut later = tree.by(clause, [Dep::Conj, Dep::Parataxis, Dep::Ccomp]).filter(|&word| word > clause);
    let asks_later = later.any(|word| {
        reading.is(word, Traits::HAS_SUBJECT) && reading.is(word, Traits::SET_OFF)
            || tree.dep(word) == Dep::Conj && reading.is(word, Traits::HAS_SUBJECT)
    });
    closing.any(|word| reading.form(word).contains('?')) && (is_inverted || !asks_later)
}

/// The words of whoever does the saying, or none.
fn speaker(reading: &Reading, verb: usize) -> Vec<usize> {
    let tree = &reading.tree;
    let mut clauses = tree.ancestry(verb).scan(true, |is_shared, word| {
        let shares_subject = matches!(tree.dep(word), Dep::Conj | Dep::Xcomp | Dep::Advcl);
        std::mem::replace(is_shared, shares_subject).then_some(word)
    });
    let speaker =
        clauses.find_map(|word| tree.first(word, [Dep::OblAgent, Dep::NmodPoss]).or(tree.first(word, SUBJECTS)));
    let speaker = speaker.filter(|&word| tree.dep(word) != Dep::NsubjPass && tree.dep(word) != Dep::Csubj);
    speaker
        .map_or_else(Vec::new, |word| reading.list(reading.antecedent(word).unwrap_or(word), Extent::Genitive, &[verb]))
}
