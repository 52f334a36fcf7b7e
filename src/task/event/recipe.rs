//! `prompts/events.toml`: the weights of each decision, and the wordings of each language.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::odds::{logistic, rounded};
use crate::schema::RoleEntry;
use crate::syntax::Language;
use crate::triple::Explanation;

/// Log-odds of entailment beyond this tell no more, so a candidate that it could not save is never asked about.
pub const SUREST: f32 = 5.0;

#[derive(Deserialize)]
pub struct Data {
    languages: BTreeMap<Language, Wording>,
    triggers: BTreeMap<String, Recipe>,
    sentences: BTreeMap<String, Recipe>,
    arguments: BTreeMap<String, Recipe>,
    patterns: Recipe,
    processes: BTreeMap<String, Recipe>,
}

#[derive(Deserialize)]
pub struct Wording {
    pub is_a: String,
    pub step_of: String,
    pub event: String,
    pub process: String,
    pub question: String,
    pub statement: String,
    pub request: String,
    pub unanswerable: String,
    pub someone: String,
    pub who: String,
    pub articles: String,
    pub prepositions: String,
    pub relatives: String,
    pub agent: String,
    pub genitive: String,
    pub passive: String,
    pub intending: String,
    pub wanting: String,
    pub completing: String,
    pub averting: String,
    pub light: String,
    pub bare_roles: Vec<String>,
    pub roles: BTreeMap<String, RoleEntry>,
}

static DATA: LazyLock<Data> =
    LazyLock::new(|| toml::from_str(include_str!("../../../prompts/events.toml")).expect("the recipes are valid"));

impl Wording {
    pub fn of(language: Language) -> &'static Self {
        &DATA.languages[&language]
    }
}

pub fn has(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed == word)
}

/// The weight of each term. Their weighted sum, with `bias`, is the log-odds of a candidate.
#[derive(Deserialize)]
pub struct Recipe(BTreeMap<String, f32>);

/// Those of one run.
pub struct Recipes {
    pub triggers: &'static Recipe,
    /// For the types that a sentence has as a whole.
    pub sentences: &'static Recipe,
    pub arguments: &'static Recipe,
    /// For the roles that have neither functions nor cues, and for all those of a whole sentence's type.
    pub free_arguments: &'static Recipe,
    /// For the roles that a regular expression fills.
    pub patterns: &'static Recipe,
    pub processes: &'static Recipe,
}

impl Recipes {
    /// `name` is a mode, or `fast`. A recipe for the language comes before the general one, and `auto` comes last.
    pub fn named(name: &str, language: Language) -> Self {
        let find = |recipes: &'static BTreeMap<String, Recipe>, kind: &str| {
            let kinds = |name: &str| [format!("{kind}{name}"), name.to_owned()];
            let keys = [name, "auto"].map(|name| [format!("{}-{name}", language.code()), name.to_owned()]);
            let keys = Vec::from_iter(keys.iter().flatten().map(|name| kinds(name)));
            keys.iter().flatten().find_map(|key| recipes.get(key)).expect("each decision has the auto recipe")
        };
        Self {
            triggers: find(&DATA.triggers, ""),
            sentences: find(&DATA.sentences, ""),
            free_arguments: find(&DATA.arguments, "free-"),
            arguments: find(&DATA.arguments, ""),
            patterns: &DATA.patterns,
            processes: find(&DATA.processes, ""),
        }
    }

    pub fn need(&self, term: &str) -> bool {
        [self.triggers, self.sentences, self.arguments, self.free_arguments, self.processes]
            .iter()
            .any(|recipe| recipe.uses(term))
    }
}

impl Recipe {
    pub fn uses(&self, term: &str) -> bool {
        self.0.contains_key(term)
    }

    fn weight(&self, term: &str) -> f32 {
        self.0.get(term).copied().unwrap_or(0.0)
    }
}

/// What is known of a candidate so far.
#[derive(Clone)]
pub struct Score {
    recipe: &'static Recipe,
    pub terms: Vec<(&'static str, f32)>,
    pub log_odds: f32,
    /// The hypothesis, question or prompt.
    pub asked: Option<String>,
}

impl Score {
    pub fn new(recipe: &'static Recipe) -> Self {
        Self { recipe, terms: Vec::new(), log_odds: 0.0, asked: None }.with("bias", 1.0_f32)
    }

    /// For what the input gives.
    pub fn certain() -> Self {
        static NONE: Recipe = Recipe(BTreeMap::new());
        Self { log_odds: f32::INFINITY, ..Self::new(&NONE) }
    }

    pub fn add(&mut self, term: &'static str, value: impl Into<f32>) {
        let value = value.into();
        if value != 0.0 {
            self.log_odds += self.recipe.weight(term) * value;
            self.terms.push((term, value));
        }
    }

    pub fn with(mut self, term: &'static str, value: impl Into<f32>) -> Self {
        self.add(term, value);
        self
    }

    pub fn awaits(&self, term: &str) -> bool {
        self.recipe.uses(term)
    }

    /// Whether it would reach `threshold` if the text surely entailed it.
    pub fn may_reach(&self, threshold: f32) -> bool {
        probability(self.log_odds + self.recipe.weight("nli") * SUREST) >= threshold
    }

    pub fn probability(&self) -> f32 {
        probability(self.log_odds)
    }

    pub fn best_first(&self, other: &Self) -> std::cmp::Ordering {
        other.log_odds.total_cmp(&self.log_odds)
    }

    pub fn explain(&self) -> Explanation {
        let terms = self.terms.iter().filter(|(term, _)| self.recipe.uses(term));
        let log_odds = terms.map(|&(term, value)| (term.to_owned(), self.recipe.weight(term) * value)).collect();
        Explanation { asked: self.asked.clone(), log_odds, ..Explanation::default() }
    }
}

fn probability(log_odds: f32) -> f32 {
    rounded(logistic(log_odds), 4)
}
