//! `coref`: clusters of the mentions of one entity or event.

mod anaphor;
mod ask;
mod axes;
mod discourse;
mod english;
mod event;
mod mention;

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Arc;

pub use ask::Asker;
use ask::Link;
pub use discourse::{Discourse, Reference};
use english::ENGLISH;
pub use mention::{Kind, Mention, Segment};
use rayon::prelude::*;

use super::document::{DocumentTask, Parsed, argument};
use crate::document::Sentence;
use crate::error::Result;
use crate::triple::{Argument, Explanation, Relation, Task, Triple};

const PRONOUN_RANK: u8 = 2;

pub struct Clusterer {
    pub asker: Asker,
    pub min_score: f32,
    pub explain: bool,
}

/// A mention in a cluster.
struct Member<'a> {
    sentence: &'a Sentence,
    mention: Argument,
    /// Of the members that stand for the cluster best, the first does: a name, else anything but a pronoun.
    rank: u8,
    score: f32,
    explanation: Option<Explanation>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Cluster {
    Entity(usize),
    Event(usize),
}

type Clusters<'a> = BTreeMap<Cluster, Vec<Member<'a>>>;

impl DocumentTask for Clusterer {
    fn triples(&self, sentences: &[Parsed]) -> Result<Vec<Triple>> {
        let mut clusters = self.events(sentences)?;
        let end = |member: &Member| member.mention.end;
        let events =
            clusters.iter().flat_map(|(&event, members)| members.iter().map(move |member| (end(member), event)));
        let events = HashMap::<_, _>::from_iter(events);
        for (cluster, mut members) in self.entities(sentences, |_| true)? {
            // "The blast" is a noun phrase too. It stays with its event, as does any "it" that refers to it.
            if let Some(&event) = members.iter().find_map(|member| events.get(&end(member))) {
                members.retain(|member| !events.contains_key(&end(member)));
                clusters.entry(event).or_default().extend(members.extract_if(.., |member| member.rank == PRONOUN_RANK));
            }
            clusters.insert(cluster, members);
        }
        Ok(self.links(clusters))
    }
}

impl Clusterer {
    /// The links between entities' mentions, of which only those that start at a wanted code point are asked about.
    pub fn entity_triples(
        &self,
        sentences: &[Parsed],
        is_wanted: impl Fn(usize) -> bool + Sync,
    ) -> Result<Vec<Triple>> {
        Ok(self.links(self.entities(sentences, is_wanted)?))
    }

    fn entities<'a>(&self, sentences: &'a [Parsed], is_wanted: impl Fn(usize) -> bool + Sync) -> Result<Clusters<'a>> {
        let passages = sentences
            .par_iter()
            .flat_map_iter(|parsed| parsed.passages.iter().map(|passage| (&parsed.sentence, passage)));
        let segments = passages
            .map(|(sentence, passage)| Ok((sentence, Arc::new(Segment::new(sentence, passage, &self.asker.axes)?))));
        let (segments, mut discourse, mut references) =
            (segments.collect::<Result<Vec<_>>>()?, Discourse::default(), Vec::new());
        for (sentence, segment) in &segments {
            let read = segment.mentions.iter().zip(discourse.read(segment));
            let asked = read.filter(|(mention, _)| mention.given.is_some() == sentence.given.is_some());
            references
                .extend(asked.filter_map(|(mention, reference)| Some((*sentence, segment.start, mention, reference?))));
        }
        let linked = references.par_iter().map(|(sentence, start, mention, reference)| {
            let own = spanned(sentence, mention.given, start + mention.bytes.start..start + mention.bytes.end);
            if mention.kind != Kind::Name && !own.start.is_some_and(&is_wanted) {
                return Ok(None);
            }
            let rank = if mention.kind == Kind::Pronoun { PRONOUN_RANK } else { u8::from(mention.kind != Kind::Name) };
            let link = self.asker.follow(reference, self.min_score)?;
            Ok(link.map(|Link { entity, name, score, explanation }| {
                (entity, name, Member { sentence, mention: own, rank, score, explanation })
            }))
        });
        // The discourse forgets names, and one of several words that comes back much later is the same.
        let (mut clusters, mut by_name) = (Clusters::new(), HashMap::new());
        for (entity, name, member) in linked.collect::<Result<Vec<_>>>()?.into_iter().flatten() {
            let entity =
                name.filter(|name| name.contains(' ')).map_or(entity, |name| *by_name.entry(name).or_insert(entity));
            clusters.entry(Cluster::Entity(entity)).or_default().push(member);
        }
        Ok(clusters)
    }

    fn events<'a>(&self, sentences: &'a [Parsed]) -> Result<Clusters<'a>> {
        let passages = Vec::from_iter(
            sentences.iter().flat_map(|parsed| parsed.passages.iter().map(|passage| (&parsed.sentence, passage))),
        );
        let events = passages
            .par_iter()
            .enumerate()
            .flat_map_iter(|(number, (sentence, passage))| event::events(sentence, passage, number));
        let events: Vec<_> = events.collect();
        let (mut clusters, mut firsts) = (Clusters::new(), Vec::new());
        for (event, repeat) in events.iter().zip(event::repeats(&events, &self.asker.axes, &self.asker.nli)?) {
            let (sentence, repeat) =
                (passages[event.segment].0, repeat.filter(|repeat| repeat.score >= self.min_score));
            let first = repeat.as_ref().map_or(firsts.len(), |repeat| firsts[repeat.earlier]);
            firsts.push(first);
            let (score, explanation) = repeat.map_or((1.0, None), |repeat| (repeat.score, Some(repeat.explanation)));
            let mention = spanned(sentence, event.given, event.bytes.clone());
            clusters.entry(Cluster::Event(first)).or_default().push(Member {
                sentence,
                mention,
                rank: 0,
                score,
                explanation,
            });
        }
        clusters.retain(|_, members| members.len() > 1);
        Ok(clusters)
    }

    /// From each member to the one that stands for its cluster. Groups count in the order of those.
    fn links(&self, clusters: Clusters) -> Vec<Triple> {
        let mut groups = Vec::new();
        for (cluster, mut members) in clusters {
            members.retain(|member| member.score >= self.min_score);
            let Some(head) = (0..members.len()).min_by_key(|&index| members[index].rank) else { continue };
            let head = members.remove(head).mention;
            let text = &ENGLISH.relations[usize::from(matches!(cluster, Cluster::Event(_)))];
            groups.extend((!members.is_empty()).then_some((head, text, members)));
        }
        groups.sort_by_key(|(head, ..)| (head.start, head.end));
        let (mut triples, mut evidence) = (Vec::new(), HashMap::new());
        for (group, (head, text, members)) in groups.into_iter().enumerate() {
            for Member { sentence, mention, score, explanation, .. } in members {
                let slots = (mention, Relation { text: text.clone(), spans: Vec::new() }, head.clone());
                let evidence = evidence.entry(sentence.index).or_insert_with(|| Arc::new(sentence.evidence())).clone();
                let triple =
                    Triple::new(Task::Coref, sentence.doc.clone(), evidence, slots, (1e4 * score).round() / 1e4);
                triples.push(Triple { group: Some(group), explain: explanation.filter(|_| self.explain), ..triple });
            }
        }
        triples.sort_by_key(|triple| (triple.subject.start, triple.subject.end));
        triples
    }
}

/// A given mention keeps its own span and type.
fn spanned(sentence: &Sentence, given: Option<usize>, bytes: Range<usize>) -> Argument {
    let given = given.and_then(|number| sentence.given.as_ref()?.mentions.get(number)).cloned();
    let (bytes, kind) = given.unwrap_or((bytes, None));
    Argument { kind, ..argument(sentence, bytes) }
}
