//! Asking language models what they know: cloze templates, ensembles of them, and set expansion.

mod blanks;
mod ensemble;
pub mod expand;
mod facts;
mod fit;
mod likelihood;
mod question;
mod search;
mod template;
mod wording;

use std::sync::{Arc, OnceLock};

use blanks::Blanks;
pub use ensemble::{Ensemble, Mix, consistency};
pub use facts::{Fact, read_facts};
pub use fit::{Training, fit};
pub use likelihood::Scoring;
pub use question::{Question, Reply};
use rayon::prelude::*;
pub use search::Answer;
pub use template::{Cloze, Template, TemplateSet};

use crate::engine::{ModelOptions, Role, default_model};
use crate::error::{Error, Result};
use crate::model::{Compute, LanguageModel, ModelSource, Precision};
use crate::parallel::pool;

/// Clozes that a thread takes at a time: a few batches, to be sorted by length.
const CLOZES_AT_ONCE: usize = 96;

/// A language model, ready for questions.
pub struct Prober {
    /// As the user wrote it.
    pub name: String,
    model: LanguageModel,
    threads: Arc<rayon::ThreadPool>,
    /// Pairs of pieces that differ only in that the first starts with a space.
    twins: OnceLock<Vec<[u32; 2]>>,
}

/// What an answer is chosen from. Scores come in its order.
#[derive(Clone, Copy)]
pub enum Choices<'a> {
    /// Single pieces, by their numbers. A causal model sees only what precedes the slot.
    Vocabulary,
    /// These texts, and what is added up for each.
    Listed(&'a [String], Scoring),
}

impl Prober {
    /// Each model that the options name, or else the default one. Unless told otherwise they run in f32.
    pub fn all(options: &ModelOptions) -> Result<Vec<Self>> {
        let precision = if options.precision == Precision::Auto { Precision::F32 } else { options.precision };
        let compute = ModelOptions { precision, ..options.clone() }.compute(None)?;
        if options.models.iter().any(|choice| choice.role == Role::Syntax) {
            return Err(Error::Options("a probe has no syntax model; give --model an id or a folder alone".into()));
        }
        let threads = Arc::new(pool(options.threads()));
        if options.models.is_empty() {
            return Ok(vec![Self::load_default("probe", &compute, threads)?]);
        }
        options.models.iter().map(|choice| Self::load(&choice.source, &compute, threads.clone())).collect()
    }

    fn load_default(role: &str, compute: &Compute, threads: Arc<rayon::ThreadPool>) -> Result<Self> {
        let mut prober = Self::load(&default_model(role)?, compute, threads)?;
        prober.name.truncate(prober.name.find('@').unwrap_or(prober.name.len()));
        Ok(prober)
    }

    fn load(source: &ModelSource, compute: &Compute, threads: Arc<rayon::ThreadPool>) -> Result<Self> {
        let model = threads.install(|| LanguageModel::load(source, compute))?;
        Ok(Self { name: source.to_string(), model, threads, twins: OnceLock::new() })
    }

    /// Whether it reads from left to right only.
    pub fn is_causal(&self) -> bool {
        matches!(self.model, LanguageModel::Causal(_))
    }

    /// Whether its vocabulary has pieces for all of `answer`.
    pub fn spells(&self, answer: &str) -> bool {
        self.model.tokenizer().spells(&self.spelling(answer, true))
    }

    /// Where `answer` stands among `choices`.
    pub fn place(&self, answer: &str, choices: Choices) -> Option<usize> {
        match (choices, &self.spelling(answer, true)[..]) {
            (Choices::Listed(listed, _), _) => listed.iter().position(|choice| choice == answer),
            (Choices::Vocabulary, &[id]) => self.model.tokenizer().spells(&[id]).then_some(id as usize),
            _ => None,
        }
    }

    /// The text of the choice at `place`.
    pub fn choice(&self, place: usize, choices: Choices) -> String {
        match choices {
            Choices::Listed(listed, _) => listed[place].clone(),
            Choices::Vocabulary => self.text(&[place as u32]),
        }
    }

    /// What `read` makes of each cloze's number and the log-likelihoods of the choices. Each cloze has one slot.
    pub fn read<R: Send>(
        &self,
        clozes: &[Cloze],
        choices: Choices,
        read: impl Fn(usize, &[f32]) -> R + Sync,
    ) -> Result<Vec<R>> {
        let Choices::Listed(listed, scoring) = choices else {
            return self.in_chunks(clozes, CLOZES_AT_ONCE, |first, clozes| {
                let blanks = clozes.iter().map(|cloze| self.blanks(cloze)).collect::<Result<Vec<_>>>()?;
                let drafts = Vec::from_iter(blanks.iter().map(|blanks| blanks.draft(vec![1])));
                self.next(&drafts, |number, all| match blanks[number].is_spaced[0] {
                    true => read(first + number, all),
                    false => read(first + number, &self.as_spaced(all)),
                })
            });
        };
        let fillings = Vec::from_iter(listed.iter().map(|choice| vec![choice.clone()]));
        self.in_chunks(clozes, CLOZES_AT_ONCE.div_ceil(listed.len().max(1)).max(4), |first, clozes| {
            let found =
                self.likelihoods(&Vec::from_iter(clozes.iter().map(|cloze| (cloze, &fillings[..]))), scoring)?;
            Ok((first..).zip(found).map(|(number, scores)| read(number, &scores)).collect())
        })
    }

    /// A word has another piece at the start of a text. This moves its score to the piece that it has elsewhere.
    fn as_spaced(&self, all: &[f32]) -> Vec<f32> {
        let mut moved = all.to_vec();
        let twins = self.twins.get_or_init(|| self.model.tokenizer().twins());
        for &[spaced, bare] in twins {
            let [spaced, bare] = [spaced as usize, bare as usize];
            (moved[spaced], moved[bare]) = (all[spaced].max(all[bare]), all[spaced].min(all[bare]));
        }
        moved
    }

    /// Spreads `work` over the threads. It is given each chunk and the number of its first item.
    fn in_chunks<T: Sync, R: Send>(
        &self,
        items: &[T],
        most: usize,
        work: impl Fn(usize, &[T]) -> Result<Vec<R>> + Sync,
    ) -> Result<Vec<R>> {
        let threads = self.threads.current_num_threads();
        let size = items.len().div_ceil(items.len().div_ceil(most).next_multiple_of(threads).max(1)).max(1);
        let chunks =
            items.par_chunks(size).with_max_len(1).enumerate().map(|(number, chunk)| work(number * size, chunk));
        Ok(self.threads.install(|| chunks.collect::<Result<Vec<_>>>())?.into_iter().flatten().collect())
    }

    fn spelling(&self, answer: &str, is_spaced: bool) -> Vec<u32> {
        self.model.tokenizer().continuation(&format!("{}{answer}", if is_spaced { " " } else { "" }))
    }

    /// Without the space before it, unless that is all there is.
    fn text(&self, ids: &[u32]) -> String {
        let text = self.model.tokenizer().decode(ids);
        if text.trim().is_empty() { text } else { text.trim().to_owned() }
    }
}

/// Subjects that say nothing, with which a template shows the answers that it favours by itself.
pub fn blank_subjects() -> &'static [String] {
    &wording::Wording::english().blank_subjects
}

/// The places of the `count` highest scores, best first. Of equals, the earlier leads.
pub fn best(scores: &[f32], count: usize) -> Vec<usize> {
    let order = |&one: &usize, &other: &usize| scores[other].total_cmp(&scores[one]).then(one.cmp(&other));
    let mut places = Vec::from_iter(0..scores.len());
    if count < places.len() {
        places.select_nth_unstable_by(count, order);
        places.truncate(count);
    }
    places.sort_unstable_by(order);
    places
}
