//! Variants of treebank sentences that are short and full of unknown names, as users' sentences often are.

use fastrand::Rng;

use crate::syntax::conllu::{Annotated, Word};
use crate::syntax::{Dep, Deps, SUBJECTS, Traits, Tree};

/// What a clause is still a sentence without.
const OPTIONAL: Deps = Deps::of(&[
    Dep::Advcl,
    Dep::Acl,
    Dep::AclRelcl,
    Dep::Obl,
    Dep::Nmod,
    Dep::Appos,
    Dep::Parataxis,
    Dep::Amod,
    Dep::Advmod,
    Dep::Compound,
]);
/// What ties a clause to the rest of its sentence.
const TIES: Deps = Deps::of(&[Dep::Mark, Dep::Cc, Dep::Punct]);
const DROP_SHARE: f32 = 0.55;
const RENAME_SHARE: f32 = 0.5;
const ONSETS: [&str; 22] =
    ["b", "br", "c", "d", "dr", "f", "g", "h", "j", "k", "l", "m", "n", "p", "qu", "r", "s", "st", "t", "v", "w", "z"];
const RHYMES: [&str; 20] =
    ["a", "al", "an", "ar", "e", "el", "en", "ex", "i", "ia", "in", "is", "ix", "o", "on", "or", "ov", "u", "um", "y"];

/// One of a sentence's clauses, with some modifiers dropped and some names invented. `None` if it has no clause.
pub fn variant(sentence: &Annotated, random: &mut Rng) -> Option<Annotated> {
    let (words, tree) = (&sentence.words, sentence.tree()?);
    let is_clause = |&word: &usize| {
        matches!(tree.dep(word), Dep::Root | Dep::Ccomp | Dep::Conj | Dep::Advcl | Dep::Parataxis)
            && tree.first(word, SUBJECTS).is_some()
            && tree.dependents(word).chain([word]).any(|verb| words[verb].tag.any(Traits::FINITE))
    };
    let root = random.choice(tree.words().filter(is_clause).collect::<Vec<_>>())?;
    let mut kept = Vec::new();
    keep(root, &tree, random, &mut kept);
    let is_tie = |word: usize| word != root && tree.head(word) == root && TIES.has(tree.dep(word));
    kept.retain(|&word| !tree.ancestry(word).any(is_tie));
    kept.sort_unstable();

    let rewritten = kept.iter().map(|&word| {
        let head = if word == root { root } else { tree.head(word) };
        let head = kept.binary_search(&head).ok()?;
        let is_renamed =
            words[word].tag == Traits::PROPN && tree.dep(word) != Dep::NmodDesc && random.f32() < RENAME_SHARE;
        Some(Word {
            form: if is_renamed { invented_name(&words[word].form, random) } else { words[word].form.clone() },
            tag: words[word].tag,
            head,
            dep: if word == root { Dep::Root } else { tree.dep(word) },
            soft_heads: vec![(head, 1.0)],
        })
    });
    Some(Annotated { words: rewritten.collect::<Option<_>>()?, ..Annotated::default() })
}

fn keep(word: usize, tree: &Tree, random: &mut Rng, kept: &mut Vec<usize>) {
    kept.push(word);
    // The items of a list go together, or its commas and its "and" would be out of place.
    let keeps_list = random.f32() >= DROP_SHARE;
    for dependent in tree.dependents(word) {
        let dep = tree.dep(dependent);
        let stays = if dep == Dep::Conj { keeps_list } else { !OPTIONAL.has(dep) || random.f32() >= DROP_SHARE };
        if stays {
            keep(dependent, tree, random, kept);
        }
    }
}

/// It starts with a capital if `old` does.
fn invented_name(old: &str, random: &mut Rng) -> String {
    let mut name: String = (0..random.usize(2..=3))
        .flat_map(|_| [ONSETS[random.usize(..ONSETS.len())], RHYMES[random.usize(..RHYMES.len())]])
        .collect();
    if old.starts_with(char::is_uppercase) {
        name[..1].make_ascii_uppercase();
    }
    name
}
