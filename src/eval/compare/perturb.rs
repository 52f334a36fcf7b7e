//! Seeded changes to labelled records: other names in the text, and wrong labels.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use fastrand::Rng;

use crate::document::overlap;
use crate::io::labelled::{LabelledMention, LabelledPair, LabelledRecord, Labelling};
use crate::task::event::UNTYPED;
use crate::triple::Task;

/// Gives each mention the words of another from the same records, and keeps every label.
///
/// The other has the same type, unless types are what is asked: then only the context tells them.
pub fn swap_names(records: &[LabelledRecord], task: Task) -> Vec<LabelledRecord> {
    let group = |mention: &LabelledMention| {
        mention.labelling.label.clone().filter(|_| matches!(task, Task::Relation | Task::Event))
    };
    let words = |text: &[char], mention: &LabelledMention| String::from_iter(&text[mention.start..mention.end]);
    let (mut names, mut random) = (BTreeMap::<_, Vec<String>>::new(), Rng::with_seed(0));
    for record in records {
        let text = Vec::from_iter(record.text.chars());
        for index in swappable(record) {
            names.entry(group(&record.mentions[index])).or_default().push(words(&text, &record.mentions[index]));
        }
    }
    let swap = |record: &LabelledRecord| {
        let (mut swapped, mut text, mut chosen) = (record.clone(), Vec::from_iter(record.text.chars()), HashMap::new());
        for index in swappable(record) {
            let mention = swapped.mentions[index].clone();
            let (start, end, names) = (mention.start, mention.end, &names[&group(&mention)]);
            let name = *chosen.entry(words(&text, &mention)).or_insert_with(|| &names[random.usize(..names.len())]);
            text.splice(start..end, name.chars());
            for offset in
                swapped.mentions.iter_mut().flat_map(|it| [&mut it.start, &mut it.end]).filter(|offset| **offset >= end)
            {
                *offset = *offset + start + name.chars().count() - end;
            }
        }
        LabelledRecord { text: String::from_iter(text), ..swapped }
    };
    records.iter().map(swap).collect()
}

/// The mentions that are no triggers and overlap no other.
fn swappable(record: &LabelledRecord) -> impl Iterator<Item = usize> {
    let LabelledRecord { mentions, events, .. } = record;
    (0..mentions.len()).filter(move |&index| {
        let is_trigger =
            mentions[index].labelling == Labelling::sure(UNTYPED) || events.iter().any(|it| it.trigger == index);
        let own = mentions[index].start..mentions[index].end;
        !is_trigger && mentions.iter().filter(|other| overlap(&own, &(other.start..other.end))).count() == 1
    })
}

fn labels(record: &mut LabelledRecord, task: Task) -> Vec<&mut String> {
    match task {
        Task::Relation => record.relations.iter_mut().flat_map(|pair| &mut pair.labelling.label).collect(),
        Task::Event => record.events.iter_mut().flat_map(|event| &mut event.labelling.label).collect(),
        _ => record.mentions.iter_mut().flat_map(|it| it.labelling.label.iter_mut().chain(&mut it.types)).collect(),
    }
}

/// Replaces a share of the labels, each by any other. For given pairs, "none" and the other direction are labels too.
pub fn flip_labels(records: &[LabelledRecord], task: Task, share: f32) -> Vec<LabelledRecord> {
    let (mut records, mut random) = (records.to_vec(), Rng::with_seed(0));
    let names =
        BTreeSet::from_iter(records.iter_mut().flat_map(|record| labels(record, task)).map(|name| name.clone()));
    let has_none = records.iter().any(|record| record.relations.is_empty());
    for record in &mut records {
        match record.pairs.as_ref().filter(|_| task == Task::Relation && record.relations.len() <= 1) {
            Some(pairs) if random.f32() < share => {
                let all = pairs.iter().flat_map(|&[subject, object]| {
                    names
                        .iter()
                        .map(move |name| vec![LabelledPair { subject, object, labelling: Labelling::sure(name) }])
                });
                let others = all.chain(has_none.then(Vec::new)).filter(|other| *other != record.relations);
                record.relations = random.choice(Vec::from_iter(others)).unwrap_or_default();
            }
            Some(_) => {}
            None => {
                for label in labels(record, task) {
                    let other = random.choice(Vec::from_iter(names.iter().filter(|name| *name != label)));
                    other.filter(|_| random.f32() < share).into_iter().for_each(|other| label.clone_from(other));
                }
            }
        }
    }
    records
}

#[cfg(test)]
mod tests {
    use super::*;

    fn records() -> Vec<LabelledRecord> {
        let record = |(person, town): (&str, &str)| {
            let (first, second) = (person.chars().count(), town.chars().count());
            let mention =
                |start, end, kind| LabelledMention { start, end, labelling: Labelling::sure(kind), types: Vec::new() };
            LabelledRecord {
                text: format!("{person} left {town}."),
                mentions: vec![mention(first + 6, first + 6 + second, "town"), mention(0, first, "person")],
                pairs: Some(vec![[0, 1], [1, 0]]),
                relations: vec![LabelledPair { subject: 1, object: 0, labelling: Labelling::sure("left") }],
                ..LabelledRecord::default()
            }
        };
        [("Zoë", "Köln"), ("Bartholomew Ash", "Ulm"), ("Al", "São Paulo")].repeat(100).into_iter().map(record).collect()
    }

    #[test]
    fn swapped_names_keep_their_offsets_and_types() {
        let (before, after) = (records(), swap_names(&records(), Task::Relation));
        for record in &after {
            let words = |it: &LabelledMention| String::from_iter(record.text.chars().take(it.end).skip(it.start));
            let [town, person] = [0, 1].map(|index| words(&record.mentions[index]));
            assert_eq!(record.text, format!("{person} left {town}."));
            assert!(["Köln", "Ulm", "São Paulo"].contains(&town.as_str()), "{town}");
        }
        assert!(before.iter().zip(&after).filter(|(one, other)| one != other).count() > 200);
    }

    #[test]
    fn the_asked_share_of_labels_is_flipped() {
        let flipped = flip_labels(&records(), Task::Relation, 0.3);
        assert!((70..110).contains(&records().iter().zip(&flipped).filter(|(one, other)| one != other).count()));
    }
}
