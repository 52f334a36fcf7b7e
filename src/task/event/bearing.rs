//! What the tree says of a trigger: its subject and object, and whether the text asserts it.

use super::recipe::{Wording, has};
use super::scene::Scene;
use crate::schema::Function;
use crate::syntax::{Dep, Reading, SUBJECTS, Traits};
use crate::task::document::Parsed;
use crate::task::oie::Meaning;
use crate::triple::{Argument, Modality, Triple};

pub struct Bearing {
    /// By their head words.
    pub functions: Vec<(usize, Function)>,
    pub negated: bool,
    pub modality: Option<Modality>,
    pub source: Option<Argument>,
    pub condition: Option<Argument>,
    /// The scene's text with spaces for the words that deny or defer the event, since a model finds no argument of one
    /// that did not happen.
    pub asserted: String,
}

impl Bearing {
    /// Of the trigger that a word of a sentence heads.
    pub fn of_word(parsed: &Parsed, word: usize) -> Self {
        let wording = Wording::of(parsed.language);
        let scenes = Scene::all(parsed, wording);
        let scene = scenes.iter().rfind(|scene| scene.passage.passage.range.start <= word).unwrap_or(&scenes[0]);
        let words = &scene.passage.passage.range;
        Self::new(scene, word.min(words.end - 1) - words.start, wording)
    }

    /// Denies, reports or supposes a triple as its event is.
    pub fn mark(&self, triple: Triple) -> Triple {
        let (source, condition) = (self.source.clone(), self.condition.clone());
        Triple { negated: self.negated, modality: self.modality, source, condition, ..triple }
    }

    pub(super) fn new(scene: &Scene, trigger: usize, wording: &Wording) -> Self {
        scene.passage.read(&scene.parsed.sentence, |reading, renderer| {
            let (tree, mut meaning) = (&reading.tree, Meaning::of_word(reading, trigger));
            let is_denial = |&word: &usize| reading.is(word, Traits::NEGATOR | Traits::NEGATIVE);
            let denials = |head| tree.by(head, [Dep::Advmod, Dep::Det]).filter(is_denial);
            let mut blanked = Vec::from_iter(denials(trigger).filter(|_| meaning.negated));
            let mut word = reading.first_conjunct(trigger);
            while let Some(governor) = governor(reading, word, wording) {
                let is_listed = |list| has(list, &scene.words[governor].lemma) || has(list, reading.form(governor));
                let is_negated = Meaning::of_word(reading, governor).negated;
                // "There was no attack" and "did not launch an attack" deny it, unlike "did not condemn the attack".
                let is_denied = is_negated && (!reading.is(word, Traits::NOMINAL) || is_listed(&wording.light));
                let (is_acting, is_verb) = (tree.dep(word) == Dep::Nsubj, reading.is(word, Traits::VERB));
                let is_averted = is_listed(&wording.averting) && !is_acting;
                let is_intended = is_listed(&wording.intending) && !is_acting || is_listed(&wording.wanting) && is_verb;
                if is_averted && reading.is(governor, Traits::DENYING) {
                    meaning.modality = meaning.modality.or(Some(Modality::Reported));
                }
                if is_intended || is_averted && is_negated {
                    meaning.modality = meaning.modality.or(Some(Modality::Possible));
                } else if !is_averted && !is_denied {
                    break;
                }
                meaning.negated |= is_averted != is_negated;
                blanked.extend(denials(governor));
                if tree.dep(word) == Dep::Xcomp {
                    blanked.extend(tree.by(word, Dep::Mark).chain([governor]));
                }
                word = governor;
            }
            let optional = |words: &[usize]| (!words.is_empty()).then(|| renderer.argument(words));
            Self {
                functions: functions(reading, trigger, wording),
                negated: meaning.negated,
                modality: meaning.modality,
                source: optional(&meaning.source),
                condition: optional(&meaning.condition),
                asserted: scene.without(blanked),
            }
        })
    }
}

/// The word that may say whether an event happens: "refused to sell", "plans a merger", "the merger was cancelled".
fn governor(reading: &Reading, word: usize, wording: &Wording) -> Option<usize> {
    let is_governed = match reading.tree.dep(word) {
        Dep::Xcomp | Dep::Obj | Dep::NsubjPass | Dep::Nsubj => true,
        Dep::Acl | Dep::Advcl => {
            reading.tree.by(word, Dep::Mark).any(|mark| has(&wording.completing, reading.form(mark)))
        }
        _ => false,
    };
    is_governed.then(|| reading.tree.head(word))
}

fn functions(reading: &Reading, trigger: usize, wording: &Wording) -> Vec<(usize, Function)> {
    let tree = &reading.tree;
    let is_marked = |word, marker: &str| tree.by(word, Dep::Case).any(|case| reading.form(case) == marker);
    let mut found = Vec::new();
    for word in tree.dependents(trigger).chain(reading.complements(trigger)) {
        match tree.dep(word) {
            Dep::OblAgent | Dep::NmodPoss => found.push((word, Function::Subject)),
            Dep::Obl | Dep::Nmod if is_marked(word, &wording.agent) => found.push((word, Function::Subject)),
            Dep::Obj | Dep::Iobj => found.push((word, Function::Object)),
            Dep::Nmod if is_marked(word, &wording.genitive) => found.push((word, Function::Object)),
            _ => {}
        }
    }
    if reading.is(trigger, Traits::VERB | Traits::ADJ) {
        found.extend(reading.relative_gap(trigger).map(|noun| (noun, Function::Object)));
        let has_object = found.iter().any(|pair| pair.1 == Function::Object) || reading.is(trigger, Traits::HAS_CLAUSE);
        let lender = reading.lender(trigger);
        let is_bare_participle =
            reading.traits(trigger).all(Traits::PARTICIPLE | Traits::PAST) && tree.first(lender, Dep::Aux).is_none();
        let function = match () {
            () if reading.is(lender, Traits::PASSIVE) || is_bare_participle && !has_object => Function::Object,
            () if has_object => Function::Subject,
            () => Function::Intransitive,
        };
        found.extend(subject(reading, trigger).map(|word| (word, function)));
    } else if tree.dep(trigger) == Dep::Obj {
        // "Rebels launched an attack"
        found.extend(subject(reading, tree.head(trigger)).map(|word| (word, Function::Subject)));
    }
    found.into_iter().map(|(word, function)| (reading.antecedent(word).unwrap_or(word), function)).collect()
}

/// A verb's own, or the one that it takes from the word that it hangs on.
fn subject(reading: &Reading, verb: usize) -> Option<usize> {
    let (tree, head) = (&reading.tree, reading.tree.head(verb));
    tree.first(verb, SUBJECTS).or_else(|| match tree.dep(verb) {
        Dep::Acl | Dep::AclRelcl | Dep::Amod => Some(head),
        Dep::Xcomp => tree.first(head, [Dep::Obj, Dep::Iobj]).or_else(|| subject(reading, head)),
        Dep::Conj | Dep::Advcl => subject(reading, head),
        _ => None,
    })
}
