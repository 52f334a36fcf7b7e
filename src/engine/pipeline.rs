//! The four stages, on a chunk of sentences. Nothing here knows of a sentence's neighbours.

use std::ops::Range;
use std::sync::Arc;

use super::{Ablation, Models, Options, Preset, annotation};
use crate::document::Sentence;
use crate::error::{Error, Result};
use crate::learned::Model;
use crate::model::{AttentionMap, Depth, Encoder, HeadMix, Pieces};
use crate::rank::{Inputs, Ranker};
use crate::search::GuidedWalk;
use crate::syntax::{Language, Lexicon, Parse, Parser, Passage, Reading, WINDOW, Words};
use crate::task::document::ParsedPassage;
use crate::task::labelled::{Labeller, Survey};
use crate::task::oie::{self, Draft, Mention, Renderer};
use crate::text::Verdict;
use crate::triple::{AttentionGrid, Task, Triple, Word};

pub struct Pipeline {
    parser: Parser,
    ranker: Option<Ranker>,
    /// Of the head's own encoder.
    mix: HeadMix,
    /// Another encoder that supplies the attention instead.
    attention: Option<(Encoder, HeadMix)>,
    purpose: Purpose,
    options: Options,
}

#[expect(clippy::large_enum_variant, reason = "a run has one")]
pub enum Purpose {
    Open,
    /// A schema task that reads one sentence at a time.
    Labelled(Labeller),
    /// A later stage reads the parses.
    Documents,
    /// A user's model, or none while one is being trained.
    Trained(Option<Arc<Model>>),
}

/// A sentence after the pipeline.
pub struct Analysed {
    pub sentence: Sentence,
    pub language: Language,
    /// The language that its words suggested, on which the next sentence's may rest.
    pub guess: Language,
    pub verdict: Verdict,
    /// Why it was not read, if it is in a language that t2t has a head for.
    pub refusal: Option<Arc<str>>,
    pub passages: Vec<Found>,
    pub survey: Option<Survey>,
    pub words: Option<Arc<[Word]>>,
}

/// What one passage gave.
pub struct Found {
    pub words: Range<usize>,
    pub facts: Vec<Fact>,
    pub mentions: Vec<Mention>,
    /// The names that its words refer to, if a stage has found them with models.
    pub entities: Option<Vec<(usize, String)>>,
    /// Only if a later stage reads it.
    pub parsed: Option<ParsedPassage>,
    attention: Option<AttentionGrid>,
}

/// A triple, with the words that the rest of its document may tell more about.
pub struct Fact {
    pub triple: Triple,
    /// Of the subject and the object.
    pub heads: [Option<usize>; 2],
    /// Of an open triple.
    pub predicate: Option<usize>,
}

impl Pipeline {
    pub fn load(models: &Models, options: &Options, purpose: Purpose) -> Result<Self> {
        let parser = models.parser()?;
        let ranker = models.ranker.as_ref().filter(|_| !options.without.contains(&Ablation::Ranker));
        let ranker = ranker.map(|weights| Ranker::load(weights, &models.head)).transpose()?;
        let attention = models.attention.as_ref().map(|checkpoint| {
            let encoder = Encoder::load(checkpoint, &[Depth::whole(checkpoint.depth())], &models.compute)?;
            if encoder.window() < WINDOW {
                return Err(Error::model(
                    &checkpoint.source,
                    format!("choose one that reads at least {WINDOW} pieces"),
                ));
            }
            Ok((encoder, HeadMix::last_layer(checkpoint.depth(), checkpoint.heads())))
        });
        let attention = attention.transpose()?;
        let mut mix = match &ranker {
            _ if attention.is_some() => HeadMix::default(),
            Some(ranker) => ranker.head_mix()?,
            None => HeadMix::last_layer(parser.encoder.depth(), models.encoder.heads()),
        };
        if (matches!(purpose, Purpose::Labelled(_) | Purpose::Documents) || options.explain) && attention.is_none() {
            mix.channels.extend(HeadMix::last_layer(parser.encoder.depth(), models.encoder.heads()).channels);
        }
        Ok(Self { parser, ranker, mix, attention, purpose, options: options.clone() })
    }

    /// Follows [`analyse`](Self::analyse).
    pub fn finish(&self, analysed: Analysed) -> Result<Analysed> {
        Ok(self.annotated(self.labelled(analysed)?))
    }

    pub fn analyse(&self, mut sentences: Vec<&mut Analysed>) -> Result<()> {
        let split = sentences.iter().enumerate().flat_map(|(index, analysed)| {
            self.parser
                .passages(analysed.sentence.words())
                .into_iter()
                .map(move |passage| (index, passage.without_stop()))
        });
        let (owners, passages): (Vec<usize>, Vec<Passage>) = split.unzip();
        let mut parses = self.parser.parse(&passages, &self.mix)?;
        if let Some((encoder, mix)) = &self.attention {
            let pieces = owners.iter().zip(&passages).map(|(&owner, passage)| {
                let words = sentences[owner].sentence.words().skip(passage.range.start).take(passage.range.len());
                encoder.tokenizer.encode_within(&Vec::from_iter(words), encoder.window())
            });
            let maps = attention_maps(encoder, &pieces.collect::<Vec<_>>(), mix)?;
            parses.iter_mut().zip(maps).for_each(|(parse, map)| parse.attention = map);
        }
        for ((owner, passage), parse) in owners.into_iter().zip(&passages).zip(&mut parses) {
            Lexicon::of(passage.language).rename(&passage.words, parse);
            self.extract(sentences[owner], passage, parse)?;
        }
        if let Purpose::Trained(Some(model)) = &self.purpose {
            let outlines = sentences.iter_mut().filter_map(|it| Some((&it.sentence, &mut it.survey.as_mut()?.outline)));
            model.read(outlines.collect())?;
        }
        if let Some(most) = self.options.top_k().filter(|_| matches!(self.purpose, Purpose::Open)) {
            sentences.into_iter().for_each(|analysed| keep_best(&mut analysed.passages, most));
        }
        Ok(())
    }

    /// Runs a schema task on a sentence that has been surveyed.
    fn labelled(&self, mut analysed: Analysed) -> Result<Analysed> {
        let Analysed { sentence, passages, survey, .. } = &mut analysed;
        let triples = match (&self.purpose, &survey) {
            (Purpose::Labelled(labeller), Some(survey)) => labeller.label(sentence, survey),
            // Events are found in the whole document.
            (Purpose::Trained(Some(model)), Some(survey)) if self.options.task != Task::Event => {
                model.label(sentence, survey)
            }
            _ => return Ok(analysed),
        };
        *survey = None;
        for (triple, heads) in
            triples.map_err(|error| error.within(format!("{}, sentence {}", sentence.doc, sentence.index)))?
        {
            let place = passages.partition_point(|found| heads[0].is_some_and(|head| found.words.end <= head));
            let found = &mut passages[place];
            let heads =
                heads.map(|head| head.filter(|head| found.words.contains(head)).map(|head| head - found.words.start));
            found.facts.push(Fact { triple, heads, predicate: None });
        }
        Ok(analysed)
    }

    fn annotated(&self, mut analysed: Analysed) -> Analysed {
        let parsed = analysed.passages.iter().filter_map(|found| found.parsed.as_ref());
        analysed.words = self.options.keep_words.then(|| annotation::words(&analysed.sentence, parsed));
        for found in &mut analysed.passages {
            for Fact { triple, .. } in &mut found.facts {
                annotation::add_values(triple, analysed.language, analysed.sentence.date().or(self.options.date));
                triple.words = analysed.words.clone();
                triple.explain.iter_mut().for_each(|explanation| explanation.attention = found.attention.take());
            }
        }
        analysed
    }

    fn extract(&self, analysed: &mut Analysed, passage: &Passage, parse: &Parse) -> Result<()> {
        let Analysed { sentence, passages, survey, .. } = analysed;
        let renderer = Renderer::new(sentence, passage, &parse.tags);
        let words = Words::new(passage, &parse.tags, renderer.glued());
        let reading = Reading::new(&words, parse.tree.clone());
        let is_trained = matches!(self.purpose, Purpose::Trained(_));
        let mut drafts = match self.options.models.preset {
            Preset::Deepex => oie::deepex_drafts(&reading, &parse.attention, self.options.beam()),
            _ if matches!(self.options.task, Task::Ner | Task::Typing | Task::Event) => Vec::new(),
            _ => self.ranked_drafts(&reading, parse)?,
        };
        if !matches!(self.purpose, Purpose::Open) {
            let survey = survey.get_or_insert_with(|| Survey::new(sentence));
            survey.add(sentence, &reading, &renderer, &drafts, passage.range.start);
            survey.add_attention(passage.range.clone(), parse.attention.clone());
            if is_trained {
                survey.outline.add(sentence, &reading, &parse.vectors, passage.range.start);
            }
        }
        let keeps_drafts = matches!(self.purpose, Purpose::Open | Purpose::Documents);
        drafts.retain(|draft| keeps_drafts && draft.score >= self.options.min_score());
        let mut drafts = oie::select(drafts);
        drafts.sort_by_key(|draft| (draft.predicate, draft.subject[0], draft.object.first().copied()));
        let fact = |draft: &Draft| Fact {
            triple: renderer.triple(draft, self.options.explain),
            heads: draft.heads,
            predicate: Some(draft.predicate),
        };
        let (facts, mentions) = (drafts.iter().map(fact).collect(), oie::mentions(&reading, &renderer));
        let is_read_later = matches!(self.purpose, Purpose::Documents)
            || self.options.task == Task::Event
            || self.options.models.preset == Preset::Accurate;
        let parsed = (self.options.keep_words || is_read_later).then(|| ParsedPassage {
            passage: passage.clone(),
            tags: parse.tags.clone(),
            tree: parse.tree.clone(),
        });
        let attention = (self.options.explain && !drafts.is_empty())
            .then(|| annotation::attention_grid(sentence, passage.range.clone(), &parse.attention));
        passages.push(Found {
            words: passage.range.clone(),
            facts,
            mentions,
            entities: None,
            parsed,
            attention: attention.flatten(),
        });
        Ok(())
    }

    fn ranked_drafts(&self, reading: &Reading, parse: &Parse) -> Result<Vec<Draft>> {
        let (style, lacks) = (self.options.style(), |part| self.options.without.contains(&part));
        let arcs = if lacks(Ablation::Rivals) { &parse.arcs[..parse.tags.len()] } else { &parse.arcs };
        let walk = GuidedWalk::new(reading, arcs, (!lacks(Ablation::Attention)).then_some(&parse.attention));
        let mut drafts = oie::drafts(reading, &walk, self.options.beam(), style);
        let log_odds = match &self.ranker {
            Some(ranker) => {
                let mut inputs = Inputs::default();
                drafts.iter().for_each(|draft| inputs.push(&draft.candidate(style), parse));
                ranker.log_odds(inputs)?
            }
            None => drafts.iter().map(Draft::path_log_odds).collect(),
        };
        for (draft, log_odds) in drafts.iter_mut().zip(log_odds) {
            oie::calibrate(draft, reading, log_odds, style);
        }
        Ok(drafts)
    }
}

fn attention_maps(encoder: &Encoder, pieces: &[Pieces], mix: &HeadMix) -> Result<Vec<AttentionMap>> {
    encoder.compute().in_batches(pieces, |pieces| pieces.ids.len(), |batch| encoder.encode(batch, mix).attention(batch))
}

/// Keeps a sentence's `most` best facts, in their order. Of equals, the earlier stay.
fn keep_best(passages: &mut [Found], most: usize) {
    let scores = passages.iter().flat_map(|found| &found.facts).map(|fact| fact.triple.score);
    let mut ranking: Vec<(usize, f32)> = scores.enumerate().collect();
    ranking.sort_by(|one, other| other.1.total_cmp(&one.1));
    let mut is_kept = vec![false; ranking.len()];
    ranking.iter().take(most).for_each(|&(index, _)| is_kept[index] = true);
    let mut is_kept = is_kept.into_iter();
    passages.iter_mut().for_each(|found| found.facts.retain(|_| is_kept.next() == Some(true)));
}
