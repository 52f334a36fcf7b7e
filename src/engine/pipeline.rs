//! The four stages, on a chunk of sentences. Nothing here knows of a sentence's neighbours.

use super::{Ablation, Models, Options, Preset};
use crate::document::Sentence;
use crate::error::{Error, Result};
use crate::model::{AttentionMap, Depth, Encoder, HeadMix, Pieces};
use crate::rank::{Inputs, Ranker};
use crate::search::GuidedWalk;
use crate::syntax::{Parse, Parser, Passage, Reading, WINDOW, Words};
use crate::task::oie::{self, Draft, Mention, Renderer};
use crate::text::{Verdict, screen};
use crate::triple::Triple;

pub struct Pipeline {
    parser: Parser,
    ranker: Option<Ranker>,
    /// Of the head's own encoder.
    mix: HeadMix,
    /// Another encoder that supplies the attention instead.
    attention: Option<(Encoder, HeadMix)>,
    options: Options,
}

/// A sentence after the pipeline.
pub struct Analysed {
    pub sentence: Sentence,
    pub verdict: Verdict,
    pub passages: Vec<Found>,
}

/// What one passage gave.
pub struct Found {
    pub facts: Vec<Fact>,
    pub mentions: Vec<Mention>,
}

/// A triple, with the words that the rest of its document may tell more about.
pub struct Fact {
    pub triple: Triple,
    /// Of the subject and the object.
    pub heads: [Option<usize>; 2],
    pub predicate: usize,
}

impl Pipeline {
    pub fn load(models: &Models, options: &Options) -> Result<Self> {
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
        let mix = match &ranker {
            _ if attention.is_some() => HeadMix::default(),
            Some(ranker) => ranker.head_mix()?,
            None => HeadMix::last_layer(parser.encoder.depth(), models.encoder.heads()),
        };
        Ok(Self { parser, ranker, mix, attention, options: options.clone() })
    }

    /// A result for each item, in order, or one error if the device failed.
    pub fn run(&self, chunk: Vec<Result<Sentence>>) -> Vec<Result<Analysed>> {
        let screened = |sentence| Analysed { verdict: screen(&sentence), sentence, passages: Vec::new() };
        let mut chunk: Vec<Result<Analysed>> = chunk.into_iter().map(|sentence| sentence.map(screened)).collect();
        let prose = chunk.iter_mut().flatten().filter(|analysed| analysed.verdict == Verdict::Prose);
        match self.analyse(prose.collect()) {
            Ok(()) => chunk,
            Err(error) => vec![Err(error)],
        }
    }

    fn analyse(&self, mut sentences: Vec<&mut Analysed>) -> Result<()> {
        let split = sentences.iter().enumerate().flat_map(|(index, analysed)| {
            Passage::split(analysed.sentence.words(), &self.parser.encoder)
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
        for ((owner, passage), parse) in owners.into_iter().zip(&passages).zip(&parses) {
            let found = self.extract(&sentences[owner].sentence, passage, parse)?;
            sentences[owner].passages.push(found);
        }
        if let Some(most) = self.options.top_k() {
            sentences.into_iter().for_each(|analysed| keep_best(&mut analysed.passages, most));
        }
        Ok(())
    }

    fn extract(&self, sentence: &Sentence, passage: &Passage, parse: &Parse) -> Result<Found> {
        let renderer = Renderer::new(sentence, passage, &parse.tags);
        let words = Words::new(&passage.words, &parse.tags, renderer.glued());
        let reading = Reading::new(&words, parse.tree.clone());
        let mut drafts = match self.options.models.preset {
            Preset::Deepex => oie::deepex_drafts(&reading, &parse.attention, self.options.beam()),
            _ => self.ranked_drafts(&reading, parse)?,
        };
        drafts.retain(|draft| draft.score >= self.options.min_score());
        let mut drafts = oie::select(drafts);
        drafts.sort_by_key(|draft| (draft.predicate, draft.subject[0], draft.object.first().copied()));
        let fact = |draft: &Draft| Fact {
            triple: renderer.triple(draft, self.options.explain),
            heads: draft.heads,
            predicate: draft.predicate,
        };
        Ok(Found { facts: drafts.iter().map(fact).collect(), mentions: oie::mentions(&reading, &renderer) })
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
