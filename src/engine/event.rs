//! From the options of the task `event` to its engine.

use std::num::NonZeroUsize;
use std::sync::Arc;

use super::{Engine, Mode, Models, Options, Preset};
use crate::error::{Error, Result};
use crate::mode::{Entailment, Generate, Qa, Vectors};
use crate::model::Decoder;
use crate::model::heads::{Embedder, SpanReader};
use crate::schema::{LabelKind, SchemaFile};
use crate::task::event::{EventFinder, Ontology, Recipes, Wording};

pub const MODES: [Mode; 4] = [Mode::Auto, Mode::Nli, Mode::Qa, Mode::Generate];
const DEFAULT_SCHEMA: &str = "news";
const SHORTLIST: usize = 2;

pub(super) fn schema(options: &Options) -> Result<SchemaFile> {
    let name = options.schema.as_deref().unwrap_or(DEFAULT_SCHEMA);
    let file = SchemaFile::chosen(options.labels.as_deref(), name, LabelKind::Entity, true)?;
    match file.events.is_empty() && file.processes.is_empty() {
        true => Err(Error::Options("the schema has no events; give some with --labels, or as [events.NAME]".into())),
        false => Ok(file),
    }
}

pub fn engine(options: &Options, file: &SchemaFile, input_bytes: Option<u64>) -> Result<Engine> {
    if options.max_distance.is_some() {
        return Err(Error::Options("--max-distance is not for the task event; leave it out".into()));
    }
    let mut options = options.clone();
    let language = file.language.or(options.models.lang).unwrap_or_default();
    if options.models.lang.is_some_and(|given| given != language) {
        return Err(Error::Options(format!(
            "the schema is for {}; leave --lang out, or choose another",
            language.name()
        )));
    }
    let is_fast = (options.mode, options.models.preset) == (Mode::Auto, Preset::Fast);
    let recipes = Recipes::named(&if is_fast { "fast".to_owned() } else { options.mode.name() }, language);
    options.models = options.models.in_language(language).with_default_role(match options.mode {
        Mode::Auto if is_fast => Mode::Embed,
        Mode::Auto if recipes.need("qa") => Mode::Qa,
        Mode::Auto => Mode::Nli,
        mode => mode,
    });
    options.settle_precision();
    let source = |mode: Mode| {
        let is_needed = recipes.need(&mode.name()) && (mode == Mode::Nli || !file.events.is_empty());
        is_needed.then(|| options.models.source_for(mode)).transpose()
    };
    let (nli, qa, decoder) = (source(Mode::Nli)?, source(Mode::Qa)?, source(Mode::Generate)?);
    let models = Models::find(&options.models, input_bytes)?;
    let (compute, wording) = (&models.compute, Wording::of(language));
    let vectors = Vectors(Embedder::load(&options.models.source_for(Mode::Embed)?, compute)?);
    let usual = if options.models.preset == Preset::Accurate { 2 * SHORTLIST } else { SHORTLIST };
    let finder = EventFinder {
        ontology: Ontology::new(file, wording, &vectors)?,
        nli: nli.map(|source| Entailment::load(&source, compute)).transpose()?,
        qa: qa.map(|source| SpanReader::load(&source, compute).map(Qa)).transpose()?,
        decoder: decoder.map(|source| Decoder::load(&source, compute).map(Generate)).transpose()?,
        selection: options.selection(),
        shortlist: options.shortlist.map_or(usual, NonZeroUsize::get),
        wording,
        recipes,
        vectors,
    };
    Engine::for_documents(&options, &models, Arc::new(finder))
}
