//! The stages of a run. Mentions are labelled first, then pairs, or triggers and then their roles.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::bootstrap::bootstrap;
use super::function::{Function, Level};
use super::gold::Gold;
use super::report::{Report, Table, Truth};
use super::scene::{Item, Scene, Source};
use super::votes::{NONE, Voter, Votes};
use super::words::Names;
use super::zero_shot::ZeroShot;
use super::{Supervisor, pattern};
use crate::io::labelled::{
    LABELLED_VERSION, LabelledArgument, LabelledEvent, LabelledMention, LabelledPair, LabelledRecord, Labelling,
};
use crate::task::event::UNTYPED;
use crate::triple::Task;

/// For `typing`, each type of a mention is an item, whose label is this or none.
const HAS_TYPE: &str = "type";

pub struct Run<'a> {
    pub supervisor: &'a Supervisor,
    pub scenes: Vec<Scene<'a>>,
    pub zero_shot: Vec<ZeroShot>,
    pub gold: Gold<'a>,
    pub report: Report,
}

impl<'a> Run<'a> {
    pub fn finish(mut self) -> (Vec<LabelledRecord>, Report) {
        self.mentions();
        let mut records = Vec::from_iter(self.scenes.iter().map(|scene| LabelledRecord {
            v: Some(LABELLED_VERSION),
            id: scene.record.id.clone(),
            text: scene.record.text.clone(),
            partial: true,
            pairs: scene.record.pairs.clone(),
            place: scene.record.place.clone(),
            ..LabelledRecord::default()
        }));
        match self.supervisor.task {
            Task::Relation => self.relations(&mut records),
            Task::Event => self.events(&mut records),
            _ => {}
        }
        // Where types are the labels, a mention that is listed without one is taken to have none.
        let lists_all = !self.supervisor.labels_mentions();
        self.scenes.into_iter().zip(&mut records).for_each(|(scene, record)| list_mentions(scene, record, lists_all));
        (records, self.report)
    }

    fn functions(&self, level: Level) -> impl Iterator<Item = &'a Function> + Clone + use<'a> {
        self.supervisor.rules.functions.iter().filter(move |function| function.level == level)
    }

    fn votes(&mut self, level: Level, items: &[Item]) -> Votes {
        let mut voters = Vec::new();
        for function in self.functions(level) {
            let mut selected = function.select(&self.scenes, items);
            if !function.seeds.is_empty() {
                let patterns;
                (patterns, selected) = bootstrap(function, &self.scenes, items, &selected);
                self.report.learned.insert(function.name.clone(), patterns);
            }
            voters.push(Voter::new(&function.name, selected.into_iter().map(|item| (item, function.label.as_str()))));
        }
        voters.extend(self.supervisor.knowledge.voters(level, &self.scenes, items, self.supervisor.rules.reach));
        voters.extend(self.zero_shot.iter().map(|mode| mode.voter(level, &self.scenes, items)));
        Votes { items: items.len(), voters }
    }

    fn default(&self, level: Level) -> Option<&'a str> {
        self.supervisor.rules.defaults.get(&level).map(String::as_str)
    }

    /// The label of each item that has a vote or a default.
    fn decide<'i>(&mut self, level: Level, items: Vec<Item<'i>>, votes: &Votes) -> Vec<(Item<'i>, Labelling)> {
        let (truth, default) = (self.gold.truth(level, &self.scenes, &items), self.default(level));
        let ([posteriors, _], table) = Table::decide(level.name(), votes, &truth, default);
        let is_aside = level == Level::Mention && !self.supervisor.labels_mentions();
        self.report.tables.extend((!is_aside || table.coverage > 0.0).then_some(table));
        let default = default.map(|label| if label == NONE { Labelling::default() } else { Labelling::sure(label) });
        let labelled = |(index, item)| Some((item, posteriors.labelling(index).or_else(|| default.clone())?));
        items.into_iter().enumerate().filter_map(labelled).collect()
    }

    /// Every mention of which something holds, in order.
    fn singles(&self, holds: impl Fn(usize, usize) -> bool) -> Vec<Item<'static>> {
        let all = self.scenes.iter().enumerate().flat_map(|(index, scene)| {
            scene.starting(0..scene.words.len()).map(move |mention| Item::single(index, mention))
        });
        all.filter(|item| holds(item.scene, item.slots[0])).collect()
    }

    fn mentions(&mut self) {
        let supervisor = self.supervisor;
        let mut seeds = Names::default();
        supervisor.used().flat_map(|own| own.seeds.iter().flatten()).for_each(|name| _ = seeds.add(name, true));
        let finders = Vec::from_iter(supervisor.used().filter(|own| own.finds() && own.level != Level::Trigger));
        let known = if supervisor.labels_mentions() { Source::Proposed } else { Source::Known };
        self.scenes.par_iter_mut().filter(|scene| !scene.is_given()).for_each(|scene| {
            let names = supervisor
                .knowledge
                .names
                .find(&scene.words)
                .chain(seeds.find(&scene.words))
                .map(|words| (words, known));
            let found = finders.iter().flat_map(|function| {
                let source = if function.level == Level::Role { known } else { Source::Proposed };
                function.wording.find(scene).into_iter().map(move |words| (words, source))
            });
            let mut all = Vec::from_iter(names.chain(found));
            all.sort_by_key(|(words, _)| (words.start, words.end));
            all.into_iter().for_each(|(words, source)| _ = scene.add(words, source));
        });
        let items = self.singles(|scene, mention| self.scenes[scene].mentions[mention].labelling.is_none());
        let votes = self.votes(Level::Mention, &items);
        let (items, votes) = self.without_overlaps(Level::Mention, items, votes);
        if supervisor.task == Task::Typing {
            return self.types(&items, &votes);
        }
        for (item, labelling) in self.decide(Level::Mention, items, &votes) {
            self.scenes[item.scene].mentions[item.slots[0]].labelling = Some(labelling);
        }
    }

    /// Of found spans that overlap, one stays: one with no more votes against it than for it, and then the longest.
    /// One that only a rule proposed, and that gets neither a vote nor a default, goes too.
    fn without_overlaps<'i>(&mut self, level: Level, items: Vec<Item<'i>>, votes: Votes) -> (Vec<Item<'i>>, Votes) {
        let mut counts = vec![[0_u32; 2]; items.len()];
        votes
            .voters
            .iter()
            .flat_map(Voter::iter)
            .for_each(|(item, label)| counts[item][usize::from(label == NONE)] += 1);
        let (is_typing, has_default) = (self.supervisor.task == Task::Typing, self.default(level).is_some());
        let mut order = Vec::from_iter(0..items.len());
        order.sort_by_key(|&index| {
            let (Item { scene, slots, .. }, [given, against]) = (items[index], counts[index]);
            let mention = &self.scenes[scene].mentions[slots[0]];
            let is_backed = given > 0 && (given >= against || is_typing) || mention.source < Source::Proposed;
            (scene, mention.source > Source::Extracted, !is_backed, Reverse(mention.words.len()), mention.words.start)
        });
        let (mut taken, mut is_kept) = (BTreeSet::new(), vec![false; items.len()]);
        for index in order {
            let Item { scene, slots, .. } = items[index];
            let mention = &mut self.scenes[scene].mentions[slots[0]];
            let is_idle =
                counts[index] == [0; 2] && !mention.is_considered && mention.source == Source::Proposed && !has_default;
            let words = (scene, mention.words.start)..(scene, mention.words.end);
            is_kept[index] = mention.source <= Source::Extracted || !is_idle && taken.range(words).next().is_none();
            taken.extend(mention.words.clone().filter(|_| is_kept[index]).map(|word| (scene, word)));
            mention.is_dropped = !is_kept[index] && (level == Level::Mention || mention.kind() == Some(UNTYPED));
        }
        let places = places(&is_kept);
        let renumbered = |voter: &Voter| {
            Voter::new(&voter.name, voter.iter().filter_map(|(item, label)| Some((places[item]?, label))))
        };
        let items =
            Vec::from_iter(items.into_iter().zip(is_kept).filter_map(|(item, is_kept)| is_kept.then_some(item)));
        let votes = Votes { items: items.len(), voters: votes.voters.iter().map(renumbered).collect() };
        (items, votes)
    }

    /// Each type that some voter gives a mention is decided alone. A voter's `none` counts against the types it does not give.
    fn types(&mut self, items: &[Item], votes: &Votes) {
        let all = || votes.voters.iter().flat_map(Voter::iter);
        let claims = BTreeSet::from_iter(all().filter(|vote| vote.1 != NONE));
        let claims = BTreeMap::from_iter(claims.into_iter().zip(0..));
        let on_claims = |voter: &Voter| {
            let against = voter
                .iter()
                .filter(|vote| vote.1 == NONE)
                .flat_map(|(item, _)| claims.range((item, "")..(item + 1, "")));
            let given = voter.iter().filter_map(|vote| Some((*claims.get(&vote)?, HAS_TYPE)));
            Voter::new(&voter.name, BTreeMap::from_iter(against.map(|(_, &claim)| (claim, NONE)).chain(given)))
        };
        let on_claims = Votes { items: claims.len(), voters: votes.voters.iter().map(on_claims).collect() };
        let Truth { labels, positives } = self.gold.truth(Level::Mention, &self.scenes, items);
        let truth = |&(item, kind): &(usize, &str)| {
            Vec::from_iter(labels[item].first().map(|_| if labels[item].contains(&kind) { HAS_TYPE } else { NONE }))
        };
        let ([posteriors, _], table) =
            Table::decide("type", &on_claims, &Truth { labels: claims.keys().map(truth).collect(), positives }, None);
        self.report.tables.push(table);
        let mut found = BTreeMap::from_iter(all().map(|(item, _)| (item, BTreeMap::new())));
        for (&(item, kind), &claim) in &claims {
            let probability =
                posteriors.labelling(claim).and_then(|own| own.weighted().next().map(|own| own.1)).unwrap_or(0.0);
            // What is of a type is of its parent too.
            for kind in pattern::lineage(&self.supervisor.schema, kind) {
                let known = found.entry(item).or_default().entry(kind.to_owned()).or_insert(probability);
                *known = known.max(probability);
            }
        }
        let default = self.default(Level::Mention);
        for (index, item) in items.iter().enumerate() {
            let by_default =
                || default.map(|label| BTreeMap::from_iter((label != NONE).then(|| (label.to_owned(), 1.0))));
            let Some(probabilities) = found.remove(&index).or_else(by_default) else { continue };
            let mention = &mut self.scenes[item.scene].mentions[item.slots[0]];
            mention.types = probabilities.iter().filter(|own| *own.1 > 0.5).map(|own| own.0.clone()).collect();
            mention.labelling = Some(Labelling { label: None, probabilities: Some(probabilities) });
        }
    }

    /// For each first mention, those that a zero-shot voter pairs with it, however far off.
    fn extracted(&self, level: Level) -> BTreeMap<(usize, usize), Vec<usize>> {
        let mut pairs = BTreeMap::<_, Vec<_>>::new();
        for (scene, spans) in self.zero_shot.iter().flat_map(|mode| mode.places(level)) {
            if let [Some(first), Some(second)] = spans.each_ref().map(|words| self.scenes[*scene].mention(words)) {
                pairs.entry((*scene, first)).or_default().push(second);
            }
        }
        pairs
    }

    /// The pairs that begin with each of some mentions.
    fn pairs<'i>(&self, level: Level, firsts: impl Iterator<Item = Item<'i>>) -> Vec<Item<'i>> {
        let mut extracted = self.extracted(level);
        let pairs = firsts.flat_map(|item @ Item { scene, slots: [first, _], .. }| {
            let near = self.scenes[scene].near(first, self.supervisor.rules.reach);
            let seconds = BTreeSet::from_iter(near.chain(extracted.remove(&(scene, first)).unwrap_or_default()));
            seconds.into_iter().map(move |second| Item { slots: [first, second], ..item })
        });
        pairs.collect()
    }

    fn relations(&mut self, records: &mut [LabelledRecord]) {
        let mut items =
            self.pairs(Level::Relation, self.singles(|scene, _| records[scene].pairs.is_none()).into_iter());
        for (scene, record) in records.iter().enumerate() {
            let given = BTreeSet::from_iter(record.pairs.iter().flatten());
            items.extend(given.into_iter().map(|&slots| Item { scene, slots, event: None }));
        }
        let votes = self.votes(Level::Relation, &items);
        for (Item { scene, slots: [subject, object], .. }, labelling) in self.decide(Level::Relation, items, &votes) {
            records[scene].relations.push(LabelledPair { subject, object, labelling });
        }
    }

    /// The given triggers, or else those that the voters find.
    fn triggers(&mut self) -> Vec<Item<'static>> {
        let (schema, functions) = (&self.supervisor.schema, self.functions(Level::Trigger));
        let mut extracted = vec![Vec::new(); self.scenes.len()];
        let places = self.zero_shot.iter().flat_map(|mode| mode.places(Level::Trigger));
        places.for_each(|(scene, [words, _])| extracted[*scene].push(words.clone()));
        let find = |(scene, mut found): (&mut Scene, Vec<_>)| {
            let is_trigger =
                |kind: &str| kind == UNTYPED || schema.events.contains_key(kind) && !schema.entities.contains_key(kind);
            let mut own = BTreeSet::new();
            for index in scene.starting(0..scene.words.len()) {
                let (mention, mut typed) =
                    (&scene.mentions[index], functions.clone().filter(|own| !own.types[1].is_any()));
                if mention.kind().is_some_and(is_trigger) || typed.any(|own| own.types[1].admits(mention)) {
                    own.insert(index);
                }
            }
            // A schema that has the type leaves it to the input to give triggers with its other mentions.
            if scene.is_given() && (!own.is_empty() || schema.entities.contains_key(UNTYPED)) {
                return own;
            }
            found.extend(functions.clone().filter(|own| own.finds()).flat_map(|own| own.wording.find(scene)));
            found.sort_by_key(|words| (words.start, words.end));
            for words in found {
                let Some(index) = scene.add(words, Source::Proposed) else { continue };
                let mention = &mut scene.mentions[index];
                if mention.kind().is_none() && mention.source != Source::Given {
                    mention.labelling = Some(Labelling::sure(UNTYPED));
                }
                own.insert(index);
            }
            own
        };
        let found: Vec<_> = self.scenes.par_iter_mut().zip(extracted).map(find).collect();
        self.singles(|scene, mention| found[scene].contains(&mention))
    }

    fn events(&mut self, records: &mut [LabelledRecord]) {
        let items = self.triggers();
        let votes = self.votes(Level::Trigger, &items);
        let (items, votes) = self.without_overlaps(Level::Trigger, items, votes);
        let triggers = self.decide(Level::Trigger, items, &votes);
        let events =
            triggers.iter().filter_map(|(item, own)| Some(Item { event: Some(own.label.as_deref()?), ..*item }));
        let items = self.pairs(Level::Role, events);
        let mut votes = self.votes(Level::Role, &items);
        // A zero-shot voter may have taken the trigger for an event with other roles.
        let roles = BTreeMap::from_iter(
            self.supervisor.schema.events.iter().map(|(name, event)| (&**name, event.role_names())),
        );
        for (role, own) in votes.voters.iter_mut().flat_map(|voter| &mut voter.votes).filter(|(role, _)| *role != NONE)
        {
            own.retain(|&item| {
                items[item as usize].event.and_then(|event| roles.get(event)).is_some_and(|all| all.contains(&**role))
            });
        }
        let mut arguments = self.decide(Level::Role, items, &votes).into_iter().peekable();
        for (item, labelling) in &triggers {
            let own = std::iter::from_fn(|| arguments.next_if(|(argument, _)| argument.is_sibling(item)));
            let roles = labelling.label.as_deref().and_then(|event| roles.get(event));
            let arguments = own.map(|(argument, mut labelling)| {
                let is_possible = |role: &String| roles.is_some_and(|all| all.contains(&**role));
                labelling.label.take_if(|role| !is_possible(role));
                labelling.probabilities.iter_mut().for_each(|own| own.retain(|role, _| is_possible(role)));
                LabelledArgument { mention: argument.slots[1], labelling }
            });
            let (trigger, labelling, arguments) = (item.slots[0], labelling.clone(), arguments.collect());
            records[item.scene].events.push(LabelledEvent { trigger, labelling, arguments });
        }
    }
}

/// The place of each thing among those that are kept.
fn places(is_kept: &[bool]) -> Vec<Option<usize>> {
    let mut next = 0..;
    is_kept.iter().map(|&is_kept| if is_kept { next.next() } else { None }).collect()
}

/// Gives a record its scene's mentions, the given ones first, and renumbers what refers to them.
fn list_mentions(mut scene: Scene, record: &mut LabelledRecord, lists_all: bool) {
    let mentions = &scene.mentions;
    let mut kept = Vec::from_iter(
        (0..mentions.len())
            .filter(|&own| !mentions[own].is_dropped && (lists_all || mentions[own].labelling.is_some())),
    );
    kept.sort_by_key(|&own| {
        (mentions[own].source != Source::Given).then_some((mentions[own].chars.start, mentions[own].chars.end))
    });
    let places = BTreeMap::from_iter(kept.iter().copied().zip(0..));
    record.pairs.iter_mut().for_each(|pairs| pairs.retain(|pair| pair.iter().all(|slot| places.contains_key(slot))));
    let of_events = record.events.iter_mut().flat_map(|LabelledEvent { trigger, arguments, .. }| {
        arguments.iter_mut().map(|argument| &mut argument.mention).chain([trigger])
    });
    let of_relations = record.relations.iter_mut().flat_map(|pair| [&mut pair.subject, &mut pair.object]);
    record
        .pairs
        .iter_mut()
        .flatten()
        .flatten()
        .chain(of_relations)
        .chain(of_events)
        .for_each(|slot| *slot = places[slot]);
    record.relations.sort_by_key(|pair| (pair.subject, pair.object));
    record.events.iter_mut().for_each(|event| event.arguments.sort_by_key(|argument| argument.mention));
    record.mentions = Vec::from_iter(kept.into_iter().map(|index| {
        let mention = &mut scene.mentions[index];
        let (labelling, types) = (mention.labelling.take().unwrap_or_default(), std::mem::take(&mut mention.types));
        LabelledMention { start: mention.chars.start, end: mention.chars.end, labelling, types }
    }));
}
