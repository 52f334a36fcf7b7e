//! Sends each sentence to the pipeline of its language, which loads when that language is first met.

use std::sync::{Arc, OnceLock};

use super::pipeline::{Analysed, Pipeline, Purpose};
use super::{Mode, Models, Options, Preset, Role};
use crate::document::Sentence;
use crate::error::{Error, Result};
use crate::text::{Guesser, Language, Verdict, rejoined, screen_in};
use crate::triple::Task;

/// From the options for one language, and its models.
type MakePurpose = dyn Fn(&Options, &Models) -> Result<Purpose> + Send + Sync;

pub struct Pipelines {
    /// By language: its pipeline, or why it is not read.
    loaded: [OnceLock<Result<Pipeline, Arc<str>>>; Language::ALL.len()],
    options: Options,
    purpose: Box<MakePurpose>,
    /// The task that the user asked for, which may read the parses of another.
    task: Task,
    input_bytes: Option<u64>,
}

impl Task {
    fn reads(self, language: Language) -> bool {
        language == Language::English || !matches!(self, Self::Fact | Self::Temporal | Self::Coref)
    }
}

impl Pipelines {
    /// Loads the pipeline that `models` are for.
    pub fn load(
        models: &Models,
        options: &Options,
        task: Task,
        purpose: impl Fn(&Options, &Models) -> Result<Purpose> + Send + Sync + 'static,
    ) -> Result<Self> {
        let (language, input_bytes) = (models.head.description.language, models.input_bytes);
        let (loaded, purpose) = (Default::default(), Box::new(purpose));
        let all = Self { loaded, options: options.clone(), purpose, task, input_bytes };
        if let Some(cause) = all.refusal(language) {
            return Err(Error::Options(cause));
        }
        let options = Options { models: options.models.in_language(language), ..options.clone() };
        let pipeline = Pipeline::load(models, &options, (all.purpose)(&options, models)?)?;
        all.loaded[language as usize].get_or_init(|| Ok(pipeline));
        Ok(all)
    }

    fn refusal(&self, language: Language) -> Option<String> {
        let (models, task) = (&self.options.models, self.task.name());
        match models.lang.filter(|&chosen| chosen != language) {
            _ if !self.task.reads(language) => Some(format!("the task {task} reads only English")),
            Some(chosen) if self.task == Task::Event => Some(format!("the schema or model is for {}", chosen.name())),
            Some(chosen) => Some(format!("--lang {} reads only {}", chosen.code(), chosen.name())),
            None if language != Language::English && models.preset == Preset::Deepex => {
                Some("the preset deepex reads only English".into())
            }
            None => None,
        }
    }

    fn of(&self, language: Language) -> &Result<Pipeline, Arc<str>> {
        let load = || -> Result<Pipeline> {
            let mut options = Options { models: self.options.models.in_language(language), ..self.options.clone() };
            // The user's head and encoders are for the language that was loaded first.
            let parts = [Role::Syntax, Role::Mode(Mode::Attention), Role::Mode(Mode::Auto)];
            options.models.models.retain(|choice| !parts.contains(&choice.role));
            let models = Models::find(&options.models, self.input_bytes)?;
            Pipeline::load(&models, &options, (self.purpose)(&options, &models)?)
        };
        self.loaded[language as usize].get_or_init(|| match self.refusal(language) {
            Some(cause) => Err(cause.into()),
            None => load().map_err(|error| error.to_string().into()),
        })
    }

    /// A sentence's language may rest on the one before it, so this sees them in order. `last` is that of the one before the first.
    pub fn guess<I>(&self, sentences: I, last: Language) -> impl Iterator<Item = Result<(Sentence, Language)>> + use<I>
    where
        I: Iterator<Item = Result<Sentence>>,
    {
        let mut guesser = Guesser { chosen: self.options.models.lang, last };
        sentences.map(move |sentence| {
            let sentence = sentence?;
            let language = guesser.language(&sentence);
            Ok((sentence, language))
        })
    }

    /// A result for each item, in order, or one error if the device failed.
    pub fn run(&self, chunk: Vec<Result<(Sentence, Language)>>) -> Vec<Result<Analysed>> {
        let mut chunk = Vec::from_iter(
            chunk.into_iter().map(|item| item.map(|(sentence, language)| self.screened(sentence, language))),
        );
        let pipeline = |language: Language| self.loaded[language as usize].get()?.as_ref().ok();
        for language in Language::ALL {
            let is_read =
                |analysed: &&mut Analysed| (analysed.verdict, analysed.language) == (Verdict::Prose, language);
            let prose = Vec::from_iter(chunk.iter_mut().flatten().filter(is_read));
            if let Some(Err(error)) = pipeline(language).filter(|_| !prose.is_empty()).map(|own| own.analyse(prose)) {
                return vec![Err(error)];
            }
        }
        let finish = |analysed: Analysed| match pipeline(analysed.language) {
            Some(pipeline) => pipeline.finish(analysed),
            None => Ok(analysed),
        };
        chunk.into_iter().map(|analysed| finish(analysed?)).collect()
    }

    fn screened(&self, mut sentence: Sentence, guess: Language) -> Analysed {
        // Whoever gives a mention or a subject vouches for its text.
        let has_subject = sentence.hints.as_ref().is_some_and(|hints| hints.subject.is_some());
        let reads_documents = !matches!(self.task, Task::Oie | Task::Relation | Task::Typing | Task::Ner);
        let is_vouched = sentence.given.is_some() || has_subject && reads_documents;
        let is_chosen = is_vouched && self.options.models.lang == Some(Language::German);
        let language = if is_chosen { Language::German } else { guess };
        sentence.word_bytes = rejoined(&sentence.text, std::mem::take(&mut sentence.word_bytes), language);
        let (mut verdict, mut refusal) =
            (if is_vouched { Verdict::Prose } else { screen_in(&sentence, language) }, None);
        if verdict == Verdict::Foreign(Language::German.name()) && Guesser::allows_german(&sentence) {
            return Analysed { guess, ..self.screened(sentence, Language::German) };
        }
        if verdict == Verdict::Prose
            && let Err(cause) = self.of(language)
        {
            (verdict, refusal) = (Verdict::Foreign(language.name()), Some(cause.clone()));
        }
        Analysed { sentence, language, guess, verdict, refusal, passages: Vec::new(), survey: None, words: None }
    }
}
