//! What a sentence's mentions show about who or what they are, for resolving pronouns and short forms.

use super::meaning::is_quoted;
use super::render::Renderer;
use crate::syntax::{Dep, Deps, Reading, SUBJECTS, Traits};

const NAME_PARTS: Deps = Deps::of(&[Dep::Flat, Dep::Compound, Dep::Amod, Dep::Nummod, Dep::NmodDesc]);
const TITLES: Traits = Traits::HONORIFIC.with(Traits::ROLE);

#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Mention {
    /// The head word, in its passage.
    pub word: usize,
    /// The head's traits, with those of its titles, first name and apposition that show what it refers to.
    pub traits: Traits,
    /// The name that it gives, as the text spells it and in normal forms.
    pub name: Option<(String, Vec<String>)>,
    /// The short form given in brackets after the name.
    pub alias: Option<String>,
    pub is_subject: bool,
    /// It hangs on a main clause.
    pub is_prominent: bool,
    /// The head has no words of its own but an article or a title.
    pub is_bare: bool,
    /// It is the subject of something that firms do and products do not, or of a sentence that carries on a story.
    pub is_acting: bool,
    /// It is inside quotation marks.
    pub is_quoted: bool,
    /// It is the subject of a verb of saying, and of one whose quotation runs on past the passage.
    pub speaks: bool,
    pub speaks_on: bool,
    /// The word that it depends on. Two mentions with the same one do not refer to the same thing.
    pub governor: usize,
}

pub fn mentions(reading: &Reading, renderer: &Renderer) -> Vec<Mention> {
    let tree = &reading.tree;
    let is_head = |&word: &usize| {
        reading.is(word, Traits::NOUN | Traits::PROPN | Traits::PERSONAL)
            && !reading.is(word, Traits::TIME)
            && !NAME_PARTS.with(Dep::Expl.into()).has(tree.dep(word))
    };
    let mention = |word: usize| {
        let (governor, is_subject) = (tree.head(word), SUBJECTS.has(tree.dep(word)));
        let apposition = tree.first(word, Dep::Appos);
        // "Its rivals (Acura, Lexus)" are not Acura.
        let naming =
            apposition.filter(|&name| !reading.is(word, Traits::PLURAL) && !reading.is(name, Traits::BRACKETED));
        let named = std::iter::once(word).chain(naming).find_map(|word| Some((word, name(reading, renderer, word)?)));
        let mut traits = reading.traits(word);
        for part in tree.by(word, [Dep::NmodDesc, Dep::Compound, Dep::Flat, Dep::Appos]) {
            let is_telling =
                tree.dep(part) != Dep::Compound || reading.is(part, TITLES) && reading.is(word, Traits::PROPN);
            let telling =
                if tree.dep(part) == Dep::Flat { Traits::NONE } else { TITLES | Traits::MALE | Traits::FEMALE };
            traits |= reading.traits(part).only(if is_telling {
                telling | Traits::COMPANY_SUFFIX | Traits::ORGANISATION
            } else {
                Traits::NONE
            });
        }
        // Those who have a first name and a surname are people, and names with "the" are not.
        traits |= if tree.first(word, Dep::Det).is_some() { Traits::DET } else { Traits::NONE };
        traits |= if reading.has(word, Dep::Det, Traits::INDEFINITE) { Traits::INDEFINITE } else { Traits::NONE };

        traits |= if tree.first(word, Dep::Conj).is_some() { Traits::SEVERAL } else { Traits::NONE };
        let alias =
            apposition.filter(|&alias| reading.is(alias, Traits::BRACKETED) && reading.edges(alias) == (alias, alias));
        let is_active = tree.dep(word) == Dep::Nsubj && reading.is(governor, Traits::VERB);
        let speaks = is_subject && reading.is(governor, Traits::REPORTING);
        Mention {
            is_quoted: is_quoted(reading, word),
            speaks,
            speaks_on: speaks && is_quoted(reading, tree.words().end),
            word,
            traits,
            name: named.map(|(_, words)| {
                let text = renderer.argument(&words).text.split_whitespace().collect::<Vec<_>>().join(" ");
                (text, words.iter().map(|&word| reading.form(word).to_owned()).collect())
            }),
            alias: alias.map(|alias| reading.form(alias).to_owned()),
            is_subject,
            is_prominent: tree.dep(reading.first_conjunct(governor)) == Dep::Root,
            is_bare: tree.dependents(word).all(|part| {
                matches!(tree.dep(part), Dep::Det | Dep::Case | Dep::Punct | Dep::Cc) || reading.is(part, TITLES)
            }),
            is_acting: is_active
                && (reading.is(governor, Traits::AGENTIVE) || reading.has(governor, Dep::Advmod, Traits::CONTINUING)),
            governor,
        }
    };
    tree.words().filter(is_head).map(mention).collect()
}

/// The words of the name that a word heads, without any title.
fn name(reading: &Reading, renderer: &Renderer, head: usize) -> Option<Vec<usize>> {
    if !reading.is(head, Traits::PROPN)
        || reading.is(head, Traits::ROLE) && reading.tree.first(head, Dep::Flat).is_none()
    {
        return None;
    }
    // Only capitals tell "the European Union" from "the young Einstein".
    let is_capital = |word: usize| renderer.text(word..word + 1).starts_with(char::is_uppercase);
    let is_part = |&word: &usize| match reading.tree.dep(word) {
        Dep::Nmod => reading.is(word, Traits::HELD) && reading.is(word, Traits::PROPN),
        Dep::Conj => reading.tree.by(word, Dep::Cc).any(|cc| reading.form(cc) == "&"),
        Dep::NmodDesc => word > head,
        dep => {
            NAME_PARTS.has(dep)
                && !(word < head && reading.is(word, TITLES))
                && (dep != Dep::Amod || is_capital(word) == is_capital(head))
        }
    };
    let parts = reading.tree.dependents(head).filter(is_part).flat_map(|part| reading.clause(part, &[]));
    let mut words: Vec<usize> = parts.chain((!reading.is(head, TITLES)).then_some(head)).collect();
    words.sort_unstable();
    (!words.is_empty()).then_some(words)
}
