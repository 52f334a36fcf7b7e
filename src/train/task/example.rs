//! Labelled text as the training loop takes it: the frozen networks run once, and their vectors are kept.

use half::f16;
use half::vec::HalfFloatVecExt;
use rayon::ThreadPool;
use rayon::prelude::*;

use super::questions::{Exercise, Questions, Setter};
use super::{Lesson, Recipe};
use crate::document::Sentence;
use crate::error::{Error, Result};
use crate::learned::{Description, Part, Window};
use crate::model::layers::read_floats;
use crate::model::{Encoder, HeadMix, Pieces};
use crate::task::labelled::Survey;
use crate::triple::Task;

/// A long document's events are learnt from this many sentences at a time.
const EVENT_SENTENCES: usize = 40;
/// Parsed at a time, so that only the kept vectors add up.
const LESSONS_AT_ONCE: usize = 2000;
const FEW_LESSONS: usize = 100;

/// One sequence of the encoder.
pub struct Encoding {
    pub window: Window,
    /// `[words, width]`, of the frozen layers and of the syntax head.
    pub vectors: [Vec<f16>; 2],
    /// `[pieces, width]`, if tuned layers go on from it.
    pub last: Vec<f16>,
}

pub struct Example {
    /// Examples with the same one are held out together: those of a document, or of few documents those of a sentence.
    pub source: [usize; 2],
    pub place: String,
    /// Empty for a masked copy.
    pub sentences: Vec<Sentence>,
    pub encodings: Vec<Encoding>,
    pub exercise: Exercise,
}

impl Example {
    /// `survey` parses sentences as the engine will.
    pub fn all(
        lessons: Vec<Lesson>,
        survey: impl Fn(Vec<Sentence>) -> Result<Vec<(Sentence, Option<Survey>)>>,
        (description, encoder): (&Description, &Encoder),
        recipe: &Recipe,
        threads: &ThreadPool,
        report: &dyn Fn(String),
    ) -> Result<Vec<Self>> {
        let (mut examples, mut read, mut skipped) = (Vec::new(), 0, Vec::new());
        for (chunk, first) in lessons.chunks(LESSONS_AT_ONCE).zip((0..).step_by(LESSONS_AT_ONCE)) {
            let mut surveyed = survey(chunk.iter().flat_map(|lesson| lesson.sentences.clone()).collect())?.into_iter();
            let own = chunk.iter().zip(first..).map(|(lesson, number)| {
                let own = surveyed.by_ref().take(lesson.sentences.len());
                let own = Vec::from_iter(own.filter_map(|(sentence, survey)| Some((sentence, survey?))));
                read += own.len();
                skipped.extend(std::iter::repeat_n(&lesson.record, lesson.sentences.len() - own.len()));
                (number, lesson, own)
            });
            let own = Vec::from_iter(own);
            let made = own.par_iter().map(|(number, lesson, sentences)| {
                let setter = Setter::new(lesson, description);
                let groups = sentences.chunks(if description.task == Task::Event { EVENT_SENTENCES } else { 1 });
                let exercises = groups.map(|group| (group, setter.exercise(group, recipe.constraint_loss)));
                let asked = exercises.filter(|(_, exercise)| exercise.parts.iter().any(|part| part.items.count > 0));
                let copies = asked.flat_map(|(group, exercise)| {
                    let masked = recipe.mask_mentions.then(|| masked(&exercise, description)).flatten();
                    [(exercise, false)].into_iter().chain(masked.map(|it| (it, true))).map(move |it| (group, it))
                });
                let example = |(group, (exercise, is_masked)): (&[(Sentence, Survey)], (Exercise, bool))| {
                    let hidden = if is_masked { &exercise.mentions[..] } else { &[] };
                    Ok(Self {
                        source: [*number, if lessons.len() < FEW_LESSONS { group[0].0.index } else { 0 }],
                        place: lesson.record.place.clone(),
                        sentences: group.iter().filter(|_| !is_masked).map(|(sentence, _)| sentence.clone()).collect(),
                        encodings: encode(group, hidden, description, encoder)?,
                        exercise,
                    })
                };
                copies.map(example).collect::<Result<Vec<_>>>()
            });
            examples.extend(threads.install(|| made.collect::<Result<Vec<_>>>())?.into_iter().flatten());
        }
        report(format!("read {read} sentences of {} documents", lessons.len()));
        if let Some(first) = skipped.first() {
            let (count, language) = (skipped.len(), description.language.name());
            report(format!(
                "left out {count} sentences that are not {language} prose, the first in {}",
                first.fault("").to_string().trim_end_matches(": ")
            ));
        }
        let unasked = examples.iter().map(|example| example.exercise.out_of_reach).sum::<usize>();
        if unasked > 0 {
            report(format!(
                "left out {unasked} arguments that lie too far from their triggers, or are the trigger itself"
            ));
        }
        match examples.is_empty() {
            true => Err(Error::Options("no labelled sentence could be read; check the records, and --lang".into())),
            false => Ok(examples),
        }
    }

    pub fn words(&self) -> usize {
        self.encodings.iter().map(|encoding| encoding.window.shapes.len()).sum()
    }

    pub fn part(&self, part: Part) -> &Questions {
        &self.exercise.parts[part as usize]
    }

    pub fn is_masked(&self) -> bool {
        self.sentences.is_empty()
    }
}

/// Where mentions are is plain from their masks, so that is asked only where it is the task.
fn masked(exercise: &Exercise, description: &Description) -> Option<Exercise> {
    let mut copy = Exercise { out_of_reach: 0, ..exercise.clone() };
    if description.main_part() != Part::Mentions {
        copy.parts[Part::Mentions as usize] = Questions::default();
    }
    (!copy.mentions.is_empty() && copy.parts.iter().any(|part| part.items.count > 0)).then_some(copy)
}

/// `hidden` are the words to mask, counted over all the sentences.
fn encode(
    sentences: &[(Sentence, Survey)],
    hidden: &[std::ops::Range<usize>],
    description: &Description,
    encoder: &Encoder,
) -> Result<Vec<Encoding>> {
    let (mut windows, mut row, width) = (Vec::new(), 0, description.syntax_width);
    for (sentence, survey) in sentences {
        for mut window in Window::all(&Vec::from_iter(sentence.words()), encoder) {
            let mut syntax = survey.outline.vectors[window.words.start * width..window.words.end * width].to_vec();
            for word in (0..window.words.len()).filter(|word| hidden.iter().any(|words| words.contains(&(row + word))))
            {
                let mask = encoder.tokenizer.mask();
                let mask = mask.ok_or_else(|| {
                    Error::model(&description.encoder, "it has no mask token, which --mask-mentions needs")
                })?;
                window.pieces.ids[window.pieces.words[word].clone()].fill(mask);
                syntax[word * width..][..width].fill(0.0);
            }
            row += window.words.len();
            windows.push((window, Vec::from_f32_slice(&syntax)));
        }
    }
    let encoded = encoder.compute().in_batches(
        &windows,
        |(window, _)| window.pieces.ids.len(),
        |batch| {
            let pieces: Vec<&Pieces> = batch.iter().map(|(window, _)| &window.pieces).collect();
            let encoded = encoder.encode(&pieces, &HeadMix::default());
            let [words, last] =
                [(encoded.vectors, &encoded.words), (encoded.last, &encoded.pieces)].map(|(rows, layout)| {
                    let (width, values) = (rows.dims()[1], read_floats(rows)?);
                    let own = |rows: &std::ops::Range<usize>| {
                        Vec::from_f32_slice(&values[rows.start * width..rows.end * width])
                    };
                    Result::<_>::Ok(Vec::from_iter(layout.sequences().iter().map(own)))
                });
            Ok(words?.into_iter().zip(last?).collect())
        },
    )?;
    let encoding = |((window, syntax), (frozen, last))| Encoding {
        window,
        vectors: [frozen, syntax],
        last: if description.tuned > 0 { last } else { Vec::new() },
    };
    Ok(windows.into_iter().zip(encoded).map(encoding).collect())
}
