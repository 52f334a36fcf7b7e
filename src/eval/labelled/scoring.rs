//! How a set of labelled records is put to the engine, and how the triples that come back are counted.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;

use crate::document::Sentence;
use crate::engine::Options;
use crate::error::Result;
use crate::eval::data::mean;
use crate::io::labelled::{LabelledRecord, Labelling};
use crate::schema::SchemaFile;
use crate::task::event::UNTYPED;
use crate::task::labelled::DEFAULT_THRESHOLD;
use crate::text::{sentences, tokenised};
use crate::triple::{Argument, Task, Triple};

#[derive(Clone, Copy, Debug)]
pub struct Scoring {
    pub task: Task,
    pub input: Input,
    pub average: Average,
    pub choice: Choice,
}

/// What the engine is given of a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    Text,
    /// The text as one sentence, split at its spaces.
    Tokens,
    /// The mentions and any pairs. Their types are withheld where they are the answer.
    Mentions,
    /// The mentions, among which is every trigger. An event lists its trigger's pieces as arguments.
    Triggers,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Average {
    Micro,
    /// The mean of the labels' F1.
    Macro,
    /// As Choi et al. define it: from the means of each item's precision and recall.
    Items,
}

/// How many labels an item gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    Any,
    /// Whichever way round.
    AtMostOne,
    /// Whatever its score.
    Forced,
}

/// Code points.
type Span = [usize; 2];
/// A label, and for an event's argument its role.
type Kind<'a> = (&'a str, Option<&'a str>);
/// With the spans of its subject and of any object.
type Fact<'a> = (Kind<'a>, Span, Option<Span>);

/// Facts that were right, found and true.
type Counts = [usize; 3];

/// One record's counts by label: those of the task's own facts, and those of events' arguments.
#[derive(Clone, Debug, Default)]
pub struct Tally([BTreeMap<String, Counts>; 2]);

impl Scoring {
    pub fn metric(self) -> &'static str {
        match (self.task, self.average) {
            (Task::Event, _) => "trigger_f1",
            (_, Average::Micro) => "micro_f1",
            _ => "macro_f1",
        }
    }

    pub fn sentences(self, record: &LabelledRecord) -> Result<Vec<Sentence>> {
        let has_trigger = || record.mentions.iter().any(|mention| mention.labelling.label.as_deref() == Some(UNTYPED));
        match self.input {
            Input::Text => Ok(sentences(&record.id, &record.text)),
            Input::Tokens => Ok(Vec::from_iter(tokenised(&record.id, &record.text))),
            Input::Triggers if !has_trigger() => Ok(Vec::new()),
            _ => self.unlabelled(record).sentences(),
        }
    }

    /// All that a system may see of a record.
    pub fn unlabelled(self, record: &LabelledRecord) -> LabelledRecord {
        let mut record = LabelledRecord { relations: Vec::new(), events: Vec::new(), ..record.clone() };
        if matches!(self.input, Input::Text | Input::Tokens) {
            (record.mentions, record.pairs) = (Vec::new(), None);
        }
        for mention in record.mentions.iter_mut().filter(|_| matches!(self.task, Task::Ner | Task::Typing)) {
            (mention.labelling, mention.types) = (Labelling::default(), Vec::new());
        }
        record
    }

    /// With which the engine gives every scored triple, so that another threshold costs nothing.
    pub fn options(self, options: &Options) -> Options {
        let options = Options { task: self.task, ..options.clone() };
        match self.task {
            _ if self.is_left_to_engine(&options) => options,
            Task::Typing => Options { min_score: Some(0.0), ..options },
            _ => Options { min_score: Some(0.0), top_k: options.top_k.or(NonZeroUsize::new(1)), ..options },
        }
    }

    /// The least score of what the engine gives with [`Self::options`], unless each label has its own.
    pub fn threshold(self, options: &Options) -> Option<f32> {
        if self.is_left_to_engine(options) { Some(0.0) } else { options.min_score }
    }

    /// A trained model scores every span and every type, which would be too many triples.
    fn is_left_to_engine(self, options: &Options) -> bool {
        self.task == Task::Event || self.choice == Choice::Any && options.trained_model().is_ok_and(|it| it.is_some())
    }

    /// A triple counts if it reaches `min_score`, or else its label's threshold.
    pub fn tallies(
        self,
        records: &[LabelledRecord],
        schema: &SchemaFile,
        triples: &[Triple],
        min_score: Option<f32>,
    ) -> Vec<Tally> {
        let min_score = if self.choice == Choice::Forced || self.task == Task::Event { Some(0.0) } else { min_score };
        let entries = if self.task == Task::Relation { &schema.relations } else { &schema.entities };
        let passes = |triple: &&Triple| {
            let own = || Some(entries.get(self.found(triple)[0]?.0.0)?.threshold? as f32);
            (self.task == Task::Event || !triple.negated)
                && triple.score >= min_score.or_else(own).unwrap_or(DEFAULT_THRESHOLD)
        };
        let by_doc = crate::eval::by_document(triples.iter().filter(passes));
        let tally = |record: &LabelledRecord| {
            let mut own = by_doc.get(record.id.as_str()).cloned().unwrap_or_default();
            own.sort_by(|one, other| other.score.total_cmp(&one.score));
            own.truncate(if self.choice == Choice::Any { usize::MAX } else { 1 });
            let found = own.into_iter().flat_map(|triple| self.found(triple)).flatten();
            // A trigger in pieces, such as "fällt ... aus", is one trigger, for which its first piece stands.
            let first = |span: Span| {
                let mut events = (0..record.events.len()).map(|event| self.pieces(record, event));
                events
                    .rfind(|pieces| pieces.contains(&span))
                    .and_then(|pieces| pieces.into_iter().min())
                    .unwrap_or(span)
            };
            let joined = |(kind, subject, object): Fact<'_>| {
                let label = (kind.0.to_owned(), kind.1.map(str::to_owned));
                (label, if self.task == Task::Event && kind.1.is_none() { first(subject) } else { subject }, object)
            };
            let symmetric = |(kind, subject, object): Fact<'_>| match object {
                Some(object)
                    if object < subject
                        && self.choice == Choice::Any
                        && entries.get(kind.0).is_some_and(|it| it.symmetric) =>
                {
                    joined((kind, object, Some(subject)))
                }
                _ => joined((kind, subject, object)),
            };
            let (found, gold) = (
                BTreeSet::from_iter(found.map(symmetric)),
                BTreeSet::from_iter(self.gold(record).into_iter().map(symmetric)),
            );
            let mut tally = Tally::default();
            for (place, facts) in [&(&found & &gold), &found, &gold].into_iter().enumerate() {
                for ((label, role), ..) in facts {
                    tally.0[usize::from(role.is_some())].entry(label.clone()).or_default()[place] += 1;
                }
            }
            tally
        };
        records.iter().map(tally).collect()
    }

    fn found(self, triple: &Triple) -> [Option<Fact<'_>>; 2] {
        let span = |argument: &Argument| Some([argument.start?, argument.end?]);
        let Triple { subject, relation, object, .. } = triple;
        let event = subject.kind.as_deref().filter(|_| self.task == Task::Event);
        let label = if self.task == Task::Relation { &relation.text } else { &object.text };
        match event {
            Some(event) => [
                span(subject).map(|span| ((event, None), span, None)),
                span(object).map(|span| ((event, Some(relation.text.as_str())), span, None)),
            ],
            None => [Some(((label, None), span(subject).unwrap_or_default(), span(object))), None],
        }
    }

    fn pieces(self, record: &LabelledRecord, event: usize) -> Vec<Span> {
        let event = &record.events[event];
        let listed = event.arguments.iter().filter(|argument| argument.labelling.label.as_deref() == Some(UNTYPED));
        let pieces =
            listed.map(|argument| argument.mention).chain((self.input != Input::Triggers).then_some(event.trigger));
        pieces.map(|index| span_of(record, index)).collect()
    }

    fn gold(self, record: &LabelledRecord) -> Vec<Fact<'_>> {
        let (span, mut facts) = (|index| span_of(record, index), Vec::new());
        for (index, mention) in
            record.mentions.iter().enumerate().filter(|_| matches!(self.task, Task::Ner | Task::Typing))
        {
            facts.extend(
                mention
                    .labelling
                    .label
                    .iter()
                    .chain(&mention.types)
                    .map(|label| ((label.as_str(), None), span(index), None)),
            );
        }
        for pair in record.relations.iter().filter(|_| self.task == Task::Relation) {
            facts.extend(
                pair.labelling
                    .label
                    .as_deref()
                    .map(|label| ((label, None), span(pair.subject), Some(span(pair.object)))),
            );
        }
        for (index, event) in record.events.iter().enumerate().filter(|_| self.task == Task::Event) {
            let Some(label) = event.labelling.label.as_deref() else { continue };
            facts.extend(self.pieces(record, index).into_iter().map(|piece| ((label, None), piece, None)));
            let roles = event.arguments.iter().filter_map(|it| Some((it.labelling.label.as_deref()?, it.mention)));
            facts.extend(
                roles.filter(|(role, _)| *role != UNTYPED).map(|(role, at)| ((label, Some(role)), span(at), None)),
            );
        }
        facts
    }

    /// The headline figure and, for events, that of their arguments, in percent.
    pub fn measure<'a>(self, tallies: impl Iterator<Item = &'a Tally> + Clone) -> [f64; 2] {
        let f1 = |[right, found, gold]: Counts| 2.0 * right as f64 / (found + gold).max(1) as f64;
        [0, 1].map(|part| {
            let own = tallies.clone().map(|tally| &tally.0[part]);
            100.0
                * match self.average {
                    Average::Micro => f1(total(own.flat_map(BTreeMap::values))),
                    Average::Macro => {
                        let mut labels = BTreeMap::<&str, Counts>::new();
                        for (label, counts) in own.flatten() {
                            let sum = labels.entry(label).or_default();
                            *sum = total([&*sum, counts]);
                        }
                        mean(labels.into_values().filter(|[.., gold]| *gold > 0).map(f1))
                    }
                    Average::Items => {
                        let items = own.map(|labels| total(labels.values()));
                        let share = |of: usize| {
                            mean(items.clone().filter(|it| it[of] > 0).map(|it| it[0] as f64 / it[of] as f64))
                        };
                        2.0 * share(1) * share(2) / (share(1) + share(2)).max(f64::MIN_POSITIVE)
                    }
                }
        })
    }
}

/// Over all the task's own facts, in percent.
pub fn precision_and_recall(tallies: &[Tally]) -> [f64; 2] {
    let [right, found, gold] = total(tallies.iter().flat_map(|tally| tally.0[0].values()));
    [found, gold].map(|all| 100.0 * right as f64 / all.max(1) as f64)
}

fn total<'a>(all: impl IntoIterator<Item = &'a Counts>) -> Counts {
    all.into_iter().fold([0; 3], |sum, counts| std::array::from_fn(|at| sum[at] + counts[at]))
}

fn span_of(record: &LabelledRecord, mention: usize) -> Span {
    [record.mentions[mention].start, record.mentions[mention].end]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_set_has_its_own_average() {
        let tally = |(found, gold): (&str, &str)| {
            let counts =
                |label| [found.contains(label) && gold.contains(label), found.contains(label), gold.contains(label)];
            Tally([['a', 'b'].map(|label| (label.to_string(), counts(label).map(usize::from))).into(), BTreeMap::new()])
        };
        let tallies = [("a", "a"), ("b", "a"), ("", "b"), ("a", "ab")].map(tally);
        for (average, wanted) in [(Average::Micro, 50.0), (Average::Macro, 40.0), (Average::Items, 48.0)] {
            let scoring = Scoring { task: Task::Typing, input: Input::Text, average, choice: Choice::Any };
            assert!((scoring.measure(tallies.iter())[0] - wanted).abs() < 1e-9, "{average:?}");
        }
    }
}
