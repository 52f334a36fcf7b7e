//! What each classifier is asked of a labelled text, and what it should answer.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::Lesson;
use super::constraint::Rules;
use super::labels::trigger_type;
use crate::document::{Sentence, overlap};
use crate::io::labelled::{LabelledMention, LabelledRecord, Labelling};
use crate::learned::{Description, Items, Part, Span, Stretch};
use crate::task::labelled::{Kind, Mention, Survey};
use crate::triple::Task;

/// What weak labels leave unjudged most likely has no label, and without it a model might never see a counterexample.
const UNJUDGED_WEIGHT: f32 = 0.2;
/// For a sentence whose pairs are given: the others that are drawn, and the weight of what stands in for raw text.
const OTHER_PAIRS: usize = 4;
const UNMARKED_WEIGHT: f32 = 0.3;

/// Code points of the document.
type Chars = [usize; 2];

#[derive(Clone)]
pub struct Target {
    /// Classes and their probabilities.
    pub labels: Vec<(usize, f32)>,
    pub weight: f32,
}

#[derive(Clone, Default)]
pub struct Questions {
    pub items: Items,
    pub targets: Vec<Target>,
}

/// The questions about some neighbouring sentences.
#[derive(Clone, Default)]
pub struct Exercise {
    /// By [`Part`].
    pub parts: [Questions; 3],
    pub rules: Rules,
    /// The words of the mentions that masking hides.
    pub mentions: Vec<Range<usize>>,
    /// Labelled arguments that lie too far from their triggers to be asked about.
    pub out_of_reach: usize,
}

impl Lesson {
    /// Whether a span that is not listed is no mention. Records that give pairs list only the mentions of those.
    pub(super) fn shows_every_mention(&self, task: Task) -> bool {
        let is_given = self.sentences.iter().all(|sentence| sentence.given.is_some());
        match task {
            Task::Relation => is_given && self.record.pairs.is_none(),
            task => task != Task::Typing,
        }
    }

    /// A mention's sentence, and its bytes there.
    pub(super) fn locate(&self, mention: &LabelledMention) -> Option<(usize, Range<usize>)> {
        let place = self.sentences.partition_point(|sentence| sentence.char_start <= mention.start).checked_sub(1)?;
        let Sentence { text, char_start, .. } = &self.sentences[place];
        let byte = |offset| text.char_indices().map(|(byte, _)| byte).chain([text.len()]).nth(offset - char_start);
        Some((place, byte(mention.start)?..byte(mention.end)?))
    }
}

/// A lesson's labels, by where they are.
pub struct Setter<'a> {
    description: &'a Description,
    lesson: &'a Lesson,
    /// By a sentence's first code point: the indices of its mentions, with their bytes.
    mentions: HashMap<usize, Vec<(usize, Range<usize>)>>,
    by_chars: HashMap<Chars, Vec<&'a LabelledMention>>,
    relations: HashMap<[Chars; 2], Vec<&'a Labelling>>,
    /// The indices of each trigger's events.
    events: HashMap<usize, Vec<usize>>,
}

fn chars(mention: &LabelledMention) -> Chars {
    [mention.start, mention.end]
}

impl<'a> Setter<'a> {
    pub fn new(lesson: &'a Lesson, description: &'a Description) -> Self {
        let LabelledRecord { mentions, relations, events, .. } = &lesson.record;
        let mut setter = Self {
            description,
            lesson,
            mentions: HashMap::new(),
            by_chars: HashMap::new(),
            relations: HashMap::new(),
            events: HashMap::new(),
        };
        for (index, mention) in mentions.iter().enumerate() {
            setter.by_chars.entry(chars(mention)).or_default().push(mention);
            if let Some((place, bytes)) = lesson.locate(mention) {
                setter.mentions.entry(lesson.sentences[place].char_start).or_default().push((index, bytes));
            }
        }
        for pair in relations {
            let key = [pair.subject, pair.object].map(|index| chars(&mentions[index]));
            setter.relations.entry(key).or_default().push(&pair.labelling);
        }
        for (index, event) in events.iter().enumerate().filter(|_| description.task == Task::Event) {
            setter.events.entry(event.trigger).or_default().push(index);
        }
        setter
    }

    fn target<'b>(&self, part: Part, labels: impl IntoIterator<Item = (&'b str, f32)>, is_judged: bool) -> Target {
        let class = |(name, share)| Some((self.description.class(part, name)?, share));
        let mut labels = Vec::from_iter(labels.into_iter().filter_map(class));
        labels.sort_by(|one, other| one.0.cmp(&other.0).then(other.1.total_cmp(&one.1)));
        labels.dedup_by_key(|(class, _)| *class);
        let total = labels.iter().map(|(_, share)| share).sum::<f32>();
        if self.description.is_exclusive() && total > 1.0 {
            labels.iter_mut().for_each(|(_, share)| *share /= total);
        }
        Target { labels, weight: if is_judged || !self.lesson.record.partial { 1.0 } else { UNJUDGED_WEIGHT } }
    }

    fn target_of(&self, part: Part, labellings: &[&Labelling]) -> Target {
        self.target(part, labellings.iter().flat_map(|labelling| labelling.weighted()), !labellings.is_empty())
    }

    /// The types that the mention at `index` has, with their probabilities.
    fn types(&self, index: usize) -> Vec<(&'a str, f32)> {
        let mention = &self.lesson.record.mentions[index];
        let mut types =
            Vec::from_iter(mention.labelling.weighted().chain(mention.types.iter().map(|it| (it.as_str(), 1.0))));
        if self.events.contains_key(&index) {
            return vec![(trigger_type(mention, &self.description.schema), 1.0)];
        }
        // It is a mention whatever its type.
        types.push(("", 1.0 - types.iter().map(|(_, share)| share).sum::<f32>().min(1.0)));
        types
    }

    fn kind(&self, index: usize) -> usize {
        let likeliest = self.types(index).into_iter().max_by(|one, other| one.1.total_cmp(&other.1));
        likeliest.and_then(|(name, _)| self.description.class(Part::Mentions, name)).unwrap_or(0)
    }

    pub fn exercise(&self, sentences: &[(Sentence, Survey)], has_rules: bool) -> Exercise {
        let stretch = Stretch::new(sentences.iter().map(|(_, survey)| &survey.outline), self.description);
        let listed = sentences.iter().zip(&stretch.starts).flat_map(|((sentence, _), start)| {
            self.mentions.get(&sentence.char_start).into_iter().flatten().filter_map(move |(index, bytes)| {
                let words = Some(sentence.words_of(bytes)).filter(|words| !words.is_empty())?;
                Some((*index, Span { words: start + words.start..start + words.end, kind: self.kind(*index) }))
            })
        });
        let (indices, spans): (Vec<usize>, Vec<Span>) = listed.unzip();
        let mut exercise = Exercise::default();
        let is_masked = |(index, _): &(&usize, &Span)| !self.events.contains_key(index);
        exercise.mentions = indices.iter().zip(&spans).filter(is_masked).map(|(_, span)| span.words.clone()).collect();
        if self.description.longest_mention > 0 && self.lesson.shows_every_mention(self.description.task) {
            exercise.parts[Part::Mentions as usize] = self.of_spans(&stretch, &indices, &spans);
        }
        match self.description.task {
            Task::Typing => exercise.parts[Part::Mentions as usize] = self.of_types(&stretch, &sentences[0]),
            Task::Relation => self.add_relations(&mut exercise, &stretch, &sentences[0], (&indices, &spans), has_rules),
            Task::Event => self.add_events(&mut exercise, &stretch, &indices, &spans),
            _ => {}
        }
        exercise
    }

    fn of_spans(&self, stretch: &Stretch, indices: &[usize], listed: &[Span]) -> Questions {
        let mut types = HashMap::<_, Vec<_>>::new();
        for (&index, span) in indices.iter().zip(listed) {
            types.entry(&span.words).or_default().extend(self.types(index));
        }
        let spans = stretch.spans(self.description.longest_mention);
        let targets = spans.iter().map(|Span { words, .. }| match types.get(words) {
            Some(types) => self.target(Part::Mentions, types.iter().copied(), true),
            // Only a name that no mention touches may have been overlooked.
            None => self.target(
                Part::Mentions,
                [],
                !stretch.is_name(words) || types.keys().any(|other| overlap(other, words)),
            ),
        });
        Questions { targets: targets.collect(), items: stretch.span_items(&spans) }
    }

    fn of_types(&self, stretch: &Stretch, (sentence, survey): &(Sentence, Survey)) -> Questions {
        let spans =
            Vec::from_iter(survey.mentions.iter().map(|mention| Span { words: mention.words.clone(), kind: 0 }));
        let targets = survey.mentions.iter().map(|mention| {
            let own = self.by_chars.get(&chars_of(sentence, &mention.bytes)).into_iter().flatten();
            let is_judged = own.clone().any(|it| it.labelling != Labelling::default() || !it.types.is_empty());
            let types =
                own.flat_map(|it| it.labelling.weighted().chain(it.types.iter().map(|name| (name.as_str(), 1.0))));
            self.target(Part::Mentions, types, is_judged)
        });
        Questions { targets: targets.collect(), items: stretch.span_items(&spans) }
    }

    /// The pairs are the survey's: those that the record gives, all of its mentions', or in raw text the parser's.
    fn add_relations(
        &self,
        exercise: &mut Exercise,
        stretch: &Stretch,
        (sentence, survey): &(Sentence, Survey),
        (indices, listed): (&[usize], &[Span]),
        has_rules: bool,
    ) {
        let untyped = self.description.class(Part::Mentions, "").unwrap_or(0);
        let kinds = HashMap::<_, _>::from_iter(
            indices.iter().zip(listed).map(|(&index, span)| (chars(&self.lesson.record.mentions[index]), span.kind)),
        );
        let places = Vec::from_iter(survey.mentions.iter().map(|mention| chars_of(sentence, &mention.bytes)));
        let span = |(mention, place): (&Mention, _)| Span {
            words: mention.words.clone(),
            kind: kinds.get(place).copied().unwrap_or(untyped),
        };
        let mut spans = Vec::from_iter(survey.mentions.iter().zip(&places).map(span));
        let pairs = survey.pairs(sentence);
        let targets = pairs.iter().map(|pair| {
            let mut own = self.relations.get(&pair.map(|index| places[index])).cloned().unwrap_or_default();
            let is_symmetric = |labelling: &&&Labelling| {
                labelling.label.as_ref().is_some_and(|name| self.description.schema.relations[name].symmetric)
            };
            own.extend(
                self.relations.get(&[places[pair[1]], places[pair[0]]]).into_iter().flatten().filter(is_symmetric),
            );
            self.target_of(Part::Pairs, &own)
        });
        let mut targets = Vec::from_iter(targets);
        exercise.rules = if has_rules { Rules::new(self.description, &spans, &pairs) } else { Rules::default() };
        let mut asked = Vec::from_iter(pairs.iter().map(|&pair| (pair, self.description.pair_mark(sentence))));
        // Given pairs are far likelier to be related than those of raw text. So each is asked again without its mark,
        // beside some that nobody thought worth labelling.
        if self.description.pair_mark(sentence) > 0 {
            let given = spans.len();
            let is_free = |words: &Range<usize>| spans[..given].iter().all(|span| !overlap(&span.words, words));
            let free = survey.outline.phrases.iter().filter(|(words, kind)| *kind != Kind::InnerName && is_free(words));
            spans.extend(Vec::from_iter(free.map(|(words, _)| Span { words: words.clone(), kind: untyped })));
            let mut random = fastrand::Rng::with_seed(blake3::hash(sentence.text.as_bytes()).as_bytes()[0].into());
            let drawn = (0..if spans.len() > given { OTHER_PAIRS } else { 0 }).map(|draw| {
                let [free, any] = [random.usize(given..spans.len()), random.usize(..spans.len())];
                if draw % 2 == 0 { [free, any] } else { [any, free] }
            });
            let others = Vec::from_iter(drawn.filter(|[one, other]| one != other));
            targets.extend_from_within(..);
            targets.resize(targets.len() + others.len(), Target { labels: Vec::new(), weight: 1.0 });
            targets[pairs.len()..].iter_mut().for_each(|target| target.weight *= UNMARKED_WEIGHT);
            asked.extend(pairs.iter().chain(&others).map(|&pair| (pair, 0)));
        }
        exercise.parts[Part::Pairs as usize] = Questions { targets, items: stretch.pair_items(&spans, &asked) };
    }

    fn add_events(&self, exercise: &mut Exercise, stretch: &Stretch, indices: &[usize], spans: &[Span]) {
        let Description { trigger_types, .. } = self.description;
        let trigger_kinds = HashSet::<_>::from_iter(
            trigger_types.iter().filter_map(|name| self.description.class(Part::Mentions, name)),
        );
        let triggers = Vec::from_iter((0..spans.len()).filter(|&place| trigger_kinds.contains(&spans[place].kind)));
        let (mut pairs, [_, of_triggers, of_pairs]) = (Vec::new(), &mut exercise.parts);
        for &place in &triggers {
            let events = self.events.get(&indices[place]).into_iter().flatten();
            let events = Vec::from_iter(events.map(|&index| &self.lesson.record.events[index]));
            of_triggers
                .targets
                .push(self.target_of(Part::Triggers, &Vec::from_iter(events.iter().map(|event| &event.labelling))));
            for event in events {
                let likeliest = event.labelling.weighted().max_by(|one, other| one.1.total_cmp(&other.1));
                let Some((class, certainty)) =
                    likeliest.and_then(|(name, share)| Some((self.description.class(Part::Triggers, name)?, share)))
                else {
                    continue;
                };
                let labelled = event.arguments.iter().filter(|argument| argument.labelling.label.is_some());
                exercise.out_of_reach += labelled.count();
                for other in (0..spans.len()).filter(|&other| {
                    other != place && stretch.apart(&spans[place], &spans[other]) <= self.description.reach
                }) {
                    let own = event.arguments.iter().filter(|argument| argument.mention == indices[other]);
                    let own = Vec::from_iter(own.map(|argument| &argument.labelling));
                    exercise.out_of_reach -= own.iter().filter(|labelling| labelling.label.is_some()).count();
                    let target = self.target_of(Part::Pairs, &own);
                    of_pairs.targets.push(Target { weight: target.weight * certainty, ..target });
                    pairs.push(([place, other], class));
                }
            }
        }
        of_triggers.items = stretch.span_items(&Vec::from_iter(triggers.iter().map(|&place| spans[place].clone())));
        of_pairs.items = stretch.pair_items(spans, &pairs);
    }
}

pub fn chars_of(sentence: &Sentence, bytes: &Range<usize>) -> Chars {
    [bytes.start, bytes.end].map(|byte| sentence.char_offset(byte))
}
