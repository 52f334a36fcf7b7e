//! From the options of the task `coref` to its engine.

use std::sync::Arc;

use super::{Engine, Mode, ModelOptions, Models, Options};
use crate::error::Result;
use crate::mode::{Entailment, Qa};
use crate::model::Compute;
use crate::model::heads::SpanReader;
use crate::task::coref::{Asker, Clusterer};
use crate::task::document::DocumentTask;
use crate::task::labelled::DEFAULT_THRESHOLD;

pub const MODES: [Mode; 3] = [Mode::Auto, Mode::Nli, Mode::Qa];

pub fn engine(options: &Options, input_bytes: Option<u64>) -> Result<Engine> {
    Engine::around_clusterer(options, input_bytes, Arc::new)
}

impl Engine {
    /// For the task `coref`, or for another that `task` builds on it.
    pub fn around_clusterer<T: DocumentTask + 'static>(
        options: &Options,
        input_bytes: Option<u64>,
        task: impl FnOnce(Clusterer) -> Arc<T>,
    ) -> Result<Self> {
        options.check()?;
        let unused = [
            ("--schema", options.schema.is_some()),
            ("--labels", options.labels.is_some()),
            ("--shortlist", options.shortlist.is_some()),
            ("--min-margin", options.min_margin.is_some()),
            ("--max-distance", options.max_distance.is_some()),
            ("--top-k", options.top_k.is_some()),
            ("--beam", options.beam.is_some()),
            ("--without", !options.without.is_empty()),
        ];
        options.refuse(&unused)?;
        let role = if options.mode == Mode::Auto { Mode::Qa } else { options.mode };
        let options = Options { models: options.models.with_default_role(role), ..options.clone() };
        let models = Models::find(&options.models, input_bytes)?;
        let asker = options.models.asker(options.mode, &models.compute)?;
        let min_score = options.min_score.unwrap_or(DEFAULT_THRESHOLD);
        Self::for_documents(&options, &models, task(Clusterer { asker, min_score, explain: options.explain }))
    }
}

impl ModelOptions {
    pub(super) fn asker(&self, mode: Mode, compute: &Compute) -> Result<Asker> {
        let qa = (mode != Mode::Nli).then(|| SpanReader::load(&self.source_for(Mode::Qa)?, compute).map(Qa));
        let nli = Entailment::load(&self.source_for(Mode::Nli)?, compute)?;
        Asker::new(mode, self.vectors()?, qa.transpose()?, nli)
    }
}
