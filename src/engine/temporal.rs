//! From the options of the task `temporal` to its engine.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Engine, Mode, ModelOptions, Models, Options, Preset, Role, default_model};
use crate::error::{Error, Result};
use crate::mode::Entailment;
use crate::model::{Compute, MaskFiller};
use crate::task::temporal::{Aspect, RELATIONS, TemporalFinder, Typical};

pub const MODES: [Mode; 1] = [Mode::Auto];

pub fn engine(options: &Options, input_bytes: Option<u64>) -> Result<Engine> {
    let unused = [
        ("--schema", options.schema.is_some()),
        ("--shortlist", options.shortlist.is_some()),
        ("--min-margin", options.min_margin.is_some()),
        ("--max-distance", options.max_distance.is_some()),
        ("--top-k", options.top_k.is_some()),
    ];
    options.refuse(&unused)?;
    let labels = labels(options)?;
    let options = &Options { models: options.models.with_default_role(Mode::Nli), ..options.clone() };
    let (models, has_models) = (Models::find(&options.models, input_bytes)?, options.models.preset != Preset::Fast);
    let relates = has_models && RELATIONS[..8].iter().any(|relation| labels.contains(*relation));
    let estimates = has_models && Aspect::ALL.iter().any(|aspect| labels.contains(aspect.relation()));
    let finder = TemporalFinder {
        entailment: relates.then(|| options.models.entailment(&models.compute)).transpose()?,
        vectors: relates.then(|| options.models.vectors()).transpose()?,
        typical: estimates.then(|| options.models.typical(&models.compute)).transpose()?,
        labels,
        implied: options.subjects.clone(),
        date: options.date,
        min_score: options.min_score,
        explain: options.explain,
    };
    Engine::for_documents(options, &models, Arc::new(finder))
}

/// `--labels` chooses among the task's relations.
fn labels(options: &Options) -> Result<BTreeSet<String>> {
    let all = RELATIONS.join(",");
    let labels = options.labels.as_ref().unwrap_or(&all).split(',').map(|label| label.trim().replace('_', " "));
    let known = |label: String| match RELATIONS.contains(&&*label) {
        true => Ok(label),
        false => {
            Err(Error::Options(format!("the task temporal has no relation `{label}`; it has {}", RELATIONS.join(", "))))
        }
    };
    labels.map(known).collect()
}

impl ModelOptions {
    #[doc(hidden)]
    pub fn entailment(&self, compute: &Compute) -> Result<Entailment> {
        Entailment::load(&self.with_default_role(Mode::Nli).source_for(Mode::Nli)?, compute)
    }

    /// The model that estimates durations, frequencies and times.
    pub fn typical(&self, compute: &Compute) -> Result<Typical> {
        let is_chosen = self.sources(Role::Mode(Mode::Prompt)).next().is_some();
        let source = if is_chosen { self.source_for(Mode::Prompt)? } else { default_model("temporal")? };
        MaskFiller::load(&source, compute).map(Typical)
    }
}
