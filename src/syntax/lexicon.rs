//! The word lists of `prompts/*/words.toml`: all that extraction knows of a language beyond the head.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use serde::Deserialize;

use super::{Arc, Dep, Deps, Language, Parse, Traits, Tree};
use crate::text::WordList;

pub struct Lexicon {
    words: HashMap<String, Traits>,
    suffixes: Vec<(String, Traits)>,
    pub implied: Implied,
    pub order: Order,
    relations: Vec<Renaming>,
    stand_ins: Vec<StandIn>,
}

/// How a language's order of words differs from that of English. `prompts/de/words.toml` explains each.
#[derive(Clone, Copy, Default, Deserialize)]
pub struct Order {
    pub verbs_last: bool,
    pub bare_genitive: bool,
    pub comma_before_clauses: bool,
}

/// An arc that the grammar knows in another form than the language's treebanks give it. The data file explains each key.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Renaming {
    from: Deps,
    word: Option<String>,
    under: Option<String>,
    #[serde(default)]
    with: Vec<String>,
    past: Option<Deps>,
    to: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StandIn {
    words: WordList,
    after: Option<String>,
    read_as: String,
}

/// Words for relations that a sentence states without any. Verbs are singular, then plural.
#[derive(Deserialize)]
pub struct Implied {
    pub be: [String; 2],
    pub was: [String; 2],
    pub have: [String; 2],
    pub genitive: String,
    pub locative: String,
}

#[derive(Deserialize)]
struct File {
    implied: Implied,
    #[serde(default)]
    order: Order,
    #[serde(default)]
    relations: Vec<Renaming>,
    #[serde(default)]
    stand_ins: Vec<StandIn>,
    endings: Vec<[String; 2]>,
    suffixes: BTreeMap<String, String>,
    exact: BTreeMap<String, String>,
    inflected: BTreeMap<String, String>,
}

impl Lexicon {
    pub fn english() -> &'static Self {
        Self::of(Language::English)
    }

    pub fn of(language: Language) -> &'static Self {
        static ALL: [LazyLock<Lexicon>; 2] = [
            LazyLock::new(|| Lexicon::new(include_str!("../../prompts/en/words.toml"))),
            LazyLock::new(|| Lexicon::new(include_str!("../../prompts/de/words.toml"))),
        ];
        &ALL[language as usize]
    }

    fn new(text: &str) -> Self {
        let file: File = toml::from_str(text).expect("the word lists are valid");
        let mut words: HashMap<String, Traits> = HashMap::new();
        for (lists, endings) in [(&file.exact, &[][..]), (&file.inflected, &file.endings)] {
            for (name, list) in lists {
                let traits = named(name);
                for word in list.split_whitespace() {
                    let forms = endings.iter().filter_map(|[from, to]| Some(word.strip_suffix(from)?.to_owned() + to));
                    forms.chain([word.to_owned()]).for_each(|form| *words.entry(form).or_default() |= traits);
                }
            }
        }
        let suffixes = file
            .suffixes
            .iter()
            .flat_map(|(name, list)| list.split_whitespace().map(|suffix| (suffix.to_owned(), named(name))));
        Self {
            words,
            suffixes: suffixes.collect(),
            implied: file.implied,
            order: file.order,
            relations: file.relations,
            stand_ins: file.stand_ins,
        }
    }

    /// The lists that hold a word, given in its normal form.
    pub fn traits(&self, word: &str) -> Traits {
        let by_ending = self.suffixes.iter().filter(|(suffix, _)| word.ends_with(suffix)).map(|&(_, traits)| traits);
        by_ending.fold(self.words.get(word).copied().unwrap_or_default(), Traits::with)
    }

    /// What the head is shown in place of a word, given as the text spells it and the one before: "ltd" for "AS".
    pub fn stand_in(&self, previous: &str, word: &str) -> Option<&str> {
        let follows = |after: &Option<String>| match after {
            Some(after) => previous.eq_ignore_ascii_case(after),
            None => previous.starts_with(char::is_uppercase),
        };
        self.stand_ins.iter().find(|it| follows(&it.after) && it.words.has(word)).map(|it| it.read_as.as_str())
    }

    /// Gives a parse of `forms` the arcs that the grammar expects.
    pub fn rename(&self, forms: &[String], parse: &mut Parse) {
        if !self.relations.is_empty() {
            parse.tree = self.renamed(forms, &parse.tags, &parse.tree, &mut parse.arcs);
        }
    }

    /// `arcs` start with those of `tree`, word by word. Gives the tree that they make afterwards.
    pub fn renamed(&self, forms: &[String], tags: &[Traits], tree: &Tree, arcs: &mut [Arc]) -> Tree {
        for arc in arcs.iter_mut() {
            let is = |word: usize, name: &str| {
                (tags[word] | self.traits(&forms[word])).any(named(name.trim_start_matches('!')))
                    != name.starts_with('!')
            };
            let applies = |rule: &&Renaming| {
                rule.from.has(arc.dep)
                    && rule.word.as_ref().is_none_or(|name| is(arc.dependent, name))
                    && rule.under.as_ref().is_none_or(|name| is(arc.head, name))
                    && rule.with.iter().all(|name| tree.dependents(arc.dependent).any(|word| is(word, name)))
                    && rule.past.is_none_or(|deps| deps.has(tree.dep(arc.head)) && tree.head(arc.head) != arc.dependent)
            };
            if let Some(rule) = self.relations.iter().find(applies) {
                arc.dep = Dep::exactly(&rule.to).unwrap_or_else(|| panic!("`{}` is not a relation", rule.to));
                arc.head = if rule.past.is_some() { tree.head(arc.head) } else { arc.head };
            }
        }
        let (heads, deps) = arcs[..tags.len()].iter().map(|arc| (arc.head, arc.dep)).unzip();
        Tree::new(heads, deps).expect("moving a word up makes no cycle")
    }
}

fn named(name: &str) -> Traits {
    Traits::named(name).unwrap_or_else(|| panic!("`{name}` is not a trait"))
}
