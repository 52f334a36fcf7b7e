//! Signs that a compact triple misleads, even where the tree licenses it.
//!
//! Cutting a clause down to three short slots can lose what made it true. Most signs are read off the order of the
//! words, so that they also hold where the tree is wrong.

use super::draft::Draft;
use crate::syntax::{Dep, Deps, Reading, SUBJECTS, Traits};

/// Log-odds.
const GRAVE: f32 = -1.6;
const SLIGHT: f32 = -0.5;
/// Words.
const LONG_SENTENCE: usize = 40;
const SUBORDINATE: Deps = Deps::of(&[Dep::Advcl, Dep::Ccomp, Dep::Csubj, Dep::Acl, Dep::AclRelcl]);

type Sign = fn(&Reading, &Draft) -> bool;

const SIGNS: [(&str, f32, Sign); 20] = [
    ("wider-denial", 2.0 * GRAVE, widens_a_denial),
    ("unlikely-subject", GRAVE, has_unlikely_subject),
    ("wrong-case", GRAVE, equates_an_oblique),
    ("cut-short", GRAVE, is_cut_short),
    ("lost-complement", GRAVE, loses_a_complement),
    ("lost-antecedent", GRAVE, loses_its_antecedent),
    ("narrow-possession", GRAVE, narrows_a_possession),
    ("wrong-antecedent", GRAVE, has_unlikely_antecedent),
    ("bare-object", GRAVE, has_bare_object),
    ("past-a-break", GRAVE, passes_a_break),
    ("empty-object", GRAVE, has_empty_object),
    ("fronted-phrase", GRAVE, has_fronted_remark),
    ("past-a-verb", SLIGHT, passes_a_verb),
    ("past-a-phrase", SLIGHT, passes_a_phrase),
    ("loose-end", SLIGHT, leaves_a_modifier),
    ("vague-subject", SLIGHT, has_vague_subject),
    ("no-tense", GRAVE, lacks_tense),
    ("side-clause", SLIGHT, is_in_side_clause),
    ("long-sentence", SLIGHT, is_in_long_sentence),
    ("deep-clause", SLIGHT, is_deep),
];

/// The name and log-odds of each sign that a triple shows.
pub fn doubts(reading: &Reading, draft: &Draft) -> impl Iterator<Item = (&'static str, f32)> {
    SIGNS.into_iter().filter(|(_, _, shows)| shows(reading, draft)).map(|(name, log_odds, _)| (name, log_odds))
}

/// The word after `word`, if the triple leaves it out.
fn left_out_after(word: usize, reading: &Reading, draft: &Draft) -> Option<usize> {
    // Where verbs come last, a clause's phrases stand side by side, and one that is not the word's own tells nothing.
    let is_telling = |next: usize| {
        !reading.order().verbs_last
            || !reading.is(word, Traits::VERB | Traits::AUX) && reading.tree.ancestry(next).any(|above| above == word)
    };
    Some(word + 1).filter(|&next| reading.tree.words().contains(&next) && !draft.has_word(next) && is_telling(next))
}

/// "Is a member" before "of", "was lucky" before "enough", "in 4000" before "B.C."
fn is_cut_short(reading: &Reading, draft: &Draft) -> bool {
    let Some(&last) = draft.object.last() else { return false };
    let loses_genitive =
        |word| left_out_after(word, reading, draft).is_some_and(|next| reading.is(next, Traits::GENITIVE));
    let goes_on = |next: usize| {
        let is_new_clause = reading.is(next, Traits::RELATIVE_WORD | Traits::CONNECTIVE) || last < draft.predicate;
        let is_time = reading.tree.ancestry(next).take(2).any(|word| reading.is(word, Traits::TIME));
        let completes = reading.is(last, Traits::ADJ | Traits::ADV)
            && reading.is(next, Traits::ADP | Traits::PART | Traits::SCONJ | Traits::ADV);
        let places = reading.is(next, Traits::ADP)
            && draft.relation_words().last().is_some_and(|verb| reading.is(verb, Traits::PLACING));
        completes
            || places
            || reading.is(next, Traits::NOMINAL | Traits::ADJ | Traits::DET) && !is_new_clause && !is_time
    };
    draft.relation_words().chain([last]).any(loses_genitive)
        || left_out_after(last, reading, draft).is_some_and(goes_on)
}

/// Where the order of words does not show the subject, a rival arc may offer an object for it: "dem Himmel gab".
fn has_unlikely_subject(reading: &Reading, draft: &Draft) -> bool {
    let arc = draft.trail.first().and_then(|link| link.arc).filter(|arc| SUBJECTS.has(arc.dep));
    arc.filter(|_| reading.order().verbs_last).is_some_and(|arc| {
        reading.has(arc.dependent, [Dep::Det, Dep::NmodPoss], Traits::OBLIQUE)
            || reading.tree.first(arc.head, SUBJECTS).is_some_and(|subject| subject != arc.dependent)
    })
}

/// "Ist einem Drehbuch" is no sentence, and such a name is as often a genitive as an apposition.
fn equates_an_oblique(reading: &Reading, draft: &Draft) -> bool {
    draft.relation_words().next().is_none()
        && draft.object.first().is_some_and(|&word| reading.is(word, Traits::OBLIQUE))
}

/// "Was named by Mercer" without "as the best", "was asked by a reporter" without "whether".
fn loses_a_complement(reading: &Reading, draft: &Draft) -> bool {
    let tree = &reading.tree;
    let is_lost = |word: usize| {
        let verb = tree.head(word);
        let is_needed = match tree.dep(word) {
            Dep::Obj | Dep::Xcomp | Dep::Ccomp => !reading.is(word, Traits::PRO_FORM),
            Dep::Obl | Dep::Advcl => {
                reading.is(verb, Traits::DEPICTING) && reading.has(word, [Dep::Case, Dep::Mark], Traits::LIKENING)
            }
            _ => false,
        };
        is_needed
            && (word > verb || reading.order().verbs_last)
            && reading.clause(word, &[]).into_iter().all(|word| !draft.has_word(word))
    };
    draft.relation_words().any(|verb| reading.is(verb, Traits::VERB) && tree.dependents(verb).any(is_lost))
}

/// "We became familiar" out of "the dangers with which we became familiar".
fn loses_its_antecedent(reading: &Reading, draft: &Draft) -> bool {
    let (tree, clause) = (&reading.tree, reading.first_conjunct(draft.predicate));
    let has_whose =
        draft.subject.iter().any(|&word| tree.dep(word) == Dep::NmodPoss && reading.antecedent(word).is_some());
    let is_content =
        reading.is(tree.head(clause), Traits::REPORTING | Traits::POSSIBILITY | Traits::CIRCUMSTANCE | Traits::TIME);
    let is_lost = !draft.has_word(tree.head(clause)) && !is_content && !has_relative_adverb(reading, clause);
    tree.dep(clause) == Dep::AclRelcl
        && reading.is(clause, Traits::HAS_SUBJECT)
        && !reading.is(clause, Traits::RELATIVE_SUBJECT)
        && (is_lost || has_whose)
}

/// "Which" seldom stands for a person, nor a "that" with no comma for any name.
fn has_unlikely_antecedent(reading: &Reading, draft: &Draft) -> bool {
    let (tree, clause) = (&reading.tree, reading.first_conjunct(draft.predicate));
    let is_for_things = tree.first(clause, SUBJECTS).is_some_and(|word| reading.is(word, Traits::THING_RELATIVE));
    let is_unlikely = |name: usize| {
        let is_person = reading.has(name, [Dep::Appos, Dep::NmodDesc], Traits::ROLE | Traits::HONORIFIC)
            || reading.is(name, Traits::FULL_NAME) && reading.is(name, Traits::MALE | Traits::FEMALE);
        reading.is(name, Traits::PROPN)
            && (is_person || !reading.is(clause, Traits::SET_OFF) && tree.first(name, Dep::Det).is_none())
    };
    reading.is(clause, Traits::RELATIVE_SUBJECT) && is_for_things && draft.heads[0].is_some_and(is_unlikely)
}

/// "Rose to levels" without "that amazed", "the largest telescope" without "in Wales".
fn has_bare_object(reading: &Reading, draft: &Draft) -> bool {
    let is_open = |noun: usize| {
        draft.object.len() == 1 && reading.is(noun, Traits::PLURAL)
            || reading.is(noun, Traits::UNSPECIFIED)
            || reading.has(noun, Dep::Amod, Traits::SUPERLATIVE)
    };
    draft.heads[1].is_some_and(|noun| is_open(noun) && loses_a_modifier(noun, reading, draft))
}

fn has_relative_adverb(reading: &Reading, clause: usize) -> bool {
    reading.has(clause, Dep::Advmod, Traits::RELATIVE_WORD)
}

/// "Rome's best bars" does not say that Rome has best bars.
fn narrows_a_possession(reading: &Reading, draft: &Draft) -> bool {
    let is_possessor = |head| reading.tree.dep(head) == Dep::NmodPoss;
    draft.heads[0].is_some_and(is_possessor) && draft.object.iter().any(|&word| reading.tree.dep(word) == Dep::Amod)
}

/// A bare pronoun, or the end of an idiom: "thrust itself", "drew at last", "side by side".
fn has_empty_object(reading: &Reading, draft: &Draft) -> bool {
    draft.heads[1].is_some_and(|head| {
        let is_idiom =
            reading.is(head, Traits::HAS_MARKER) && reading.is(head, Traits::ADJ | Traits::ADV | Traits::DET);
        let is_alone = reading.is(head, Traits::REFLEXIVE | Traits::NEGATOR | Traits::DET | Traits::PRO_FORM)
            || reading.is(head, Traits::VAGUE) && !reading.is(head, Traits::NEGATIVE | Traits::PLURAL);
        let is_repeated = head.checked_sub(2).is_some_and(|first| reading.form(first) == reading.form(head));
        let dates_existence =
            reading.tree.first(draft.predicate, Dep::Expl).is_some() && reading.is(head, Traits::TIME | Traits::NUM);
        is_idiom && !reading.is(head, Traits::COPULAR)
            || is_repeated
            || dates_existence
            || is_alone && draft.object.len() == 1
    })
}

/// Before its clause, a phrase that gives no time or place mostly comments on it: "For us, he is important".
fn has_fronted_remark(reading: &Reading, draft: &Draft) -> bool {
    let is_fronted =
        |head| reading.tree.dep(head) == Dep::Obl && head < draft.subject[0] && !reading.order().verbs_last;
    draft.heads[1].is_some_and(|head| is_fronted(reading.first_conjunct(head))) && !gives_setting(reading, draft)
        || draft.relation_words().any(is_fronted)
}

/// The words that the relation leaps over between its last verb and the object.
fn passed(reading: &Reading, draft: &Draft) -> impl Iterator<Item = usize> {
    let verb = draft.relation_words().filter(|&word| reading.is(word, Traits::VERB | Traits::AUX)).last();
    (verb.unwrap_or(usize::MAX)..draft.object.first().copied().unwrap_or(0)).filter(|&word| !draft.has_word(word))
}

fn passes_a_break(reading: &Reading, draft: &Draft) -> bool {
    passed(reading, draft).any(|word| matches!(reading.form(word), ":" | ";" | "--") && word + 1 < draft.object[0])
        && draft.heads[1].is_some_and(|head| reading.tree.dep(head) != Dep::Conj)
}

/// A phrase beyond another verb may well be that verb's. Verbs side by side do share one: "built and opened in 1900".
fn passes_a_verb(reading: &Reading, draft: &Draft) -> bool {
    [Traits::VERB, Traits::NOMINAL].into_iter().all(|kind| passed(reading, draft).any(|word| reading.is(word, kind)))
}

/// A time or a place is true without the phrase before it, and others often are not: "looks [at books] as goods".
fn passes_a_phrase(reading: &Reading, draft: &Draft) -> bool {
    let is_plain_phrase = |head| reading.tree.dep(head) == Dep::Obl;
    draft.heads[1].is_some_and(is_plain_phrase)
        && !gives_setting(reading, draft)
        && passed(reading, draft).any(|word| reading.is(word, Traits::NOMINAL | Traits::ADJ))
}

fn gives_setting(reading: &Reading, draft: &Draft) -> bool {
    let is_located = draft.relation_words().last().is_some_and(|word| reading.is(word, Traits::LOCATING));
    let gives = |word| reading.is(word, Traits::TIME | Traits::NUM) || is_located && reading.is(word, Traits::PROPN);
    draft.object.iter().copied().any(gives)
}

/// A noun with no attribute has lost the phrase or clause that gave it its meaning: "deals with cases".
fn leaves_a_modifier(reading: &Reading, draft: &Draft) -> bool {
    let is_plain = |noun| reading.tree.first(noun, [Dep::Amod, Dep::Compound, Dep::Nummod, Dep::NmodPoss]).is_none();
    draft.heads[1].is_some_and(|noun| is_plain(noun) && loses_a_modifier(noun, reading, draft))
}

fn loses_a_modifier(noun: usize, reading: &Reading, draft: &Draft) -> bool {
    let is_lost = |word: usize| !reading.is(word, Traits::SET_OFF) && !draft.has_word(word);
    reading.is(noun, Traits::NOUN) && reading.tree.by(noun, [Dep::Nmod, Dep::Acl, Dep::AclRelcl]).any(is_lost)
}

/// "This", or the "retailers" of "retailers who reject food", which would stand for them all.
fn has_vague_subject(reading: &Reading, draft: &Draft) -> bool {
    let is_light =
        draft.heads[0].is_some_and(|head| reading.is(head, Traits::CIRCUMSTANCE) && draft.subject.len() <= 2);
    let is_narrowed =
        |word| reading.is(word, Traits::NOUN) && reading.tree.head(reading.first_conjunct(draft.predicate)) == word;
    let is_empty = |word| {
        reading.is(word, Traits::DEICTIC)
            || reading.is(word, Traits::NEUTER) && reading.is(draft.predicate, Traits::COPULAR)
    };
    is_light
        || matches!(draft.subject[..], [word] if is_empty(word) || is_narrowed(word) || reading.is(word, Traits::DET | Traits::ADJ))
}

/// "The men spending time" is no statement.
fn lacks_tense(reading: &Reading, draft: &Draft) -> bool {
    draft.relation.first().and_then(|term| term.word()).is_some_and(|first| {
        let is_passive = reading.traits(first).all(Traits::PARTICIPLE | Traits::PAST);
        // "The solutions offered him" would read as if they did the offering.
        if is_passive && reading.is(first, Traits::HAS_OBJECT) && !reading.is(first, Traits::HAS_SUBJECT | Traits::MAIN)
        {
            return true;
        }
        reading.is(first, Traits::GERUND | Traits::PARTICIPLE | Traits::INFINITIVE)
            && !is_passive
            && !draft.subject.contains(&first.wrapping_sub(1))
    })
}

/// "When the bins are full", "the goods they buy": such clauses often only set a scene or pick something out.
fn is_in_side_clause(reading: &Reading, draft: &Draft) -> bool {
    let clause = reading.first_conjunct(draft.predicate);
    let is_plain = reading.is(clause, Traits::RELATIVE_SUBJECT)
        || draft.meaning.modality.is_some() && reading.is(clause, Traits::HAS_SUBJECT);
    SUBORDINATE.has(reading.tree.dep(clause)) && !is_plain && !reading.is(clause, Traits::SET_OFF)
}

fn is_in_long_sentence(reading: &Reading, draft: &Draft) -> bool {
    reading.tree.words().len() > LONG_SENTENCE && !reading.is(draft.predicate, Traits::MAIN)
}

/// A denial holds only whole: who "cannot trade with doctors" can still trade.
fn widens_a_denial(reading: &Reading, draft: &Draft) -> bool {
    let is_lost = |word: usize| {
        reading.follows(word, draft.predicate)
            && !reading.is(word, Traits::TIME | Traits::NUM | Traits::SET_OFF | Traits::ASIDE)
            && reading.clause(word, &[]).into_iter().all(|word| !draft.has_word(word))
    };
    let loses_phrase = |word| reading.tree.by(word, [Dep::Obl, Dep::OblAgent, Dep::Nmod]).any(is_lost);
    draft.meaning.negated && draft.relation_words().chain(draft.heads[1]).any(loses_phrase)
}

/// Each clause on the way down may limit the triple in a way that its marks do not show.
fn is_deep(reading: &Reading, draft: &Draft) -> bool {
    reading.tree.ancestry(draft.predicate).filter(|&word| SUBORDINATE.has(reading.tree.dep(word))).count() > 1
}
