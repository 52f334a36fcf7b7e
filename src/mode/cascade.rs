//! Cheap modes shortlist the labels, costly ones read the survivors, and their terms are added up.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use serde::Deserialize;

use super::attention::Aliases;
use super::embed::{Embed, Vectors};
use super::generate::Generate;
use super::nli::{Entailment, Nli};
use super::prompt::Prompt;
use super::qa::Qa;
use super::{Answer, Answerer, Claim, Mode, Slot, Term, Terms};
use crate::error::Result;
use crate::model::heads::{Embedder, SpanReader};
use crate::model::{Compute, Decoder, MaskFiller, ModelSource};
use crate::schema::Schema;
use crate::text::Language;
use crate::triple::Explanation;

/// The most answers held at a time, however many labels there are.
const ANSWERS_AT_ONCE: usize = 50_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Question {
    /// Which relations hold of a given pair?
    Relation,
    /// Which, if any, hold of a pair that was found?
    Discovery,
    /// Which one type has a mention?
    Ner,
    /// Which types has a mention?
    Typing,
    /// Which span is the object of a subject and a relation?
    Fact,
}

/// An entry of `prompts/recipes.toml`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    sieve: Option<Terms>,
    pub shortlist: Option<usize>,
    pub weights: Terms,
    pub bias: f32,
    /// A label is dropped if 1 less its highest cosine to the claim is above this.
    #[serde(skip)]
    pub max_distance: Option<f32>,
}

impl Recipe {
    pub fn named(question: Question, name: &str) -> Option<Self> {
        Self::for_text_in(Language::English, question, name)
    }

    /// The language's own, or else the English one.
    pub fn for_text_in(language: Language, question: Question, name: &str) -> Option<Self> {
        type Recipes = BTreeMap<Question, BTreeMap<String, Recipe>>;
        static ALL: LazyLock<[Recipes; 2]> = LazyLock::new(|| {
            [include_str!("../../prompts/recipes.toml"), include_str!("../../prompts/de/recipes.toml")]
                .map(|text| toml::from_str(text).expect("the recipes are valid"))
        });
        [language, Language::English].into_iter().find_map(|own| ALL[own as usize].get(&question)?.get(name).cloned())
    }

    pub fn explain(&self, answer: &Answer) -> Explanation {
        let terms = self.weights.weighed(&answer.terms).chain([("bias", self.bias)]);
        let log_odds = terms.map(|(name, term)| (name.to_owned(), term)).collect();
        Explanation { asked: answer.asked.clone(), log_odds, ..Explanation::default() }
    }

    /// A recipe with no sieve shortlists by its own weights.
    fn order(&self) -> Terms {
        self.sieve.unwrap_or(self.weights)
    }

    /// What must be measured of every label.
    fn first_terms(&self) -> Terms {
        let mut terms = self.order();
        if self.max_distance.is_some() {
            COSINES.into_iter().for_each(|term| terms[term] = 1.0);
        }
        terms
    }

    fn terms(&self) -> Terms {
        self.first_terms().or(&self.weights)
    }

    fn shorten(&self, answers: &mut Vec<Answer>) {
        let is_near = |answer: &Answer| {
            self.max_distance.is_none_or(|distance| COSINES.iter().any(|&term| 1.0 - answer.terms[term] <= distance))
        };
        answers.retain(is_near);
        let Some(length) = self.shortlist.filter(|&length| length < answers.len()) else { return };
        let order = self.order();
        answers.iter_mut().for_each(|answer| answer.log_odds = order.total(&answer.terms));
        answers.sort_by(Answer::best_first);
        // A broad type is seldom near its mention, so the roots of a hierarchy are always asked about.
        let mut rank = 0..;
        answers.retain(|answer| {
            rank.next() < Some(length) || answer.label.is_parent && answer.label.entry.parent.is_none()
        });
        answers.shrink_to_fit();
    }
}

const COSINES: [Term; 3] = [Term::EmbedContext, Term::EmbedMention, Term::EmbedBetween];

/// The modes that some recipes need, loaded for one schema.
pub struct Judge {
    /// From the cheapest to the costliest.
    modes: Vec<(Mode, Box<dyn Answerer>)>,
}

impl Judge {
    pub fn load(
        recipes: &[&Recipe],
        schema: &Schema,
        source: impl Fn(Mode) -> Result<ModelSource>,
        compute: &Compute,
    ) -> Result<Self> {
        let needs = |mode| recipes.iter().any(|recipe| recipe.terms().needs(mode));
        let mut modes: Vec<(Mode, Box<dyn Answerer>)> = Vec::new();
        if needs(Mode::Embed) || needs(Mode::Attention) {
            let vectors = Arc::new(Vectors(Embedder::load(&source(Mode::Embed)?, compute)?));
            if needs(Mode::Attention) {
                modes.push((Mode::Attention, Box::new(Aliases::new(vectors.clone(), schema)?)));
            }
            if needs(Mode::Embed) {
                modes.push((Mode::Embed, Box::new(Embed::new(vectors, schema)?)));
            }
        }
        for mode in [Mode::Prompt, Mode::Nli, Mode::Qa, Mode::Generate].into_iter().filter(|&mode| needs(mode)) {
            let source = &source(mode)?;
            let answerer: Box<dyn Answerer> = match mode {
                Mode::Prompt => Box::new(Prompt::new(MaskFiller::load(source, compute)?, schema)?),
                Mode::Nli => Box::new(Nli::new(Entailment::load(source, compute)?, schema)),
                Mode::Qa => Box::new(Qa(SpanReader::load(source, compute)?)),
                _ => Box::new(Generate(Decoder::load(source, compute)?)),
            };
            modes.push((mode, answerer));
        }
        Ok(Self { modes })
    }

    /// Gives each claim back with its shortlisted answers scored, best first.
    pub fn decide<'a>(&self, recipe: &Recipe, claims: impl Iterator<Item = Claim<'a>>) -> Result<Vec<Claim<'a>>> {
        let (first, all, mut waiting, mut claims) =
            (recipe.first_terms(), recipe.terms(), claims.peekable(), Vec::new());
        while waiting.peek().is_some() {
            let (start, mut held) = (claims.len(), 0);
            while let Some(mut claim) = waiting.next_if(|_| held < ANSWERS_AT_ONCE) {
                held += claim.answers.len();
                for Answer { label, terms, .. } in &mut claim.answers {
                    terms[Term::CommonNoun] = f32::from(claim.is_common_noun);
                    terms[Term::LabelWords] = label.aliases[0].matches(' ').count() as f32;
                    terms[Term::BroadLabel] = f32::from(label.is_parent);
                }
                claims.push(claim);
            }
            self.run(|mode| first.needs(mode), &mut claims[start..], &all)?;
            claims[start..].iter_mut().for_each(|claim| recipe.shorten(&mut claim.answers));
        }
        self.run(|mode| all.needs(mode) && !first.needs(mode), &mut claims, &all)?;
        for claim in &mut claims {
            let slots = claim.slots();
            for answer in &mut claim.answers {
                answer.log_odds = recipe.weights.total(&answer.terms) + recipe.bias;
                if answer.asked.is_none() {
                    let cloze = answer.label.clozes.first().filter(|_| recipe.weights.needs(Mode::Prompt));
                    answer.asked = Some(cloze.map_or_else(|| answer.label.gloss.clone(), |cloze| slots.fill(cloze)));
                }
            }
            claim.answers.sort_by(Answer::best_first);
        }
        Ok(claims)
    }

    /// Leaves each slot with its shortlisted fillers scored, best first.
    pub fn fill(&self, recipe: &Recipe, slots: &mut [Slot]) -> Result<()> {
        let (first, all) = (recipe.first_terms(), recipe.terms());
        // `qa` offers fillers of its own, for the others to score.
        let mut modes = Vec::from_iter(self.modes.iter().filter(|(mode, _)| all.needs(*mode)));
        modes.sort_by_key(|(mode, _)| *mode != Mode::Qa);
        for (is_first, weights, length) in [(true, recipe.order(), recipe.shortlist), (false, recipe.weights, None)] {
            let mut due = modes.iter().filter(|(mode, _)| first.needs(*mode) == is_first);
            due.try_for_each(|(_, mode)| mode.fill(slots, &all))?;
            for Slot { fillers, .. } in &mut *slots {
                fillers
                    .iter_mut()
                    .for_each(|filler| filler.answer.log_odds = weights.total(&filler.answer.terms) + recipe.bias);
                fillers.sort_by(|one, other| Answer::best_first(&one.answer, &other.answer));
                fillers.truncate(length.unwrap_or(usize::MAX));
            }
        }
        Ok(())
    }

    fn run(&self, is_due: impl Fn(Mode) -> bool, claims: &mut [Claim], wanted: &Terms) -> Result<()> {
        self.modes.iter().filter(|(mode, _)| is_due(*mode)).try_for_each(|(_, mode)| mode.answer(claims, wanted))
    }
}
