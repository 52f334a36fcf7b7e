//! A loss for what a schema rules out. It needs no labels, so it also teaches from pairs that nobody judged.

use std::collections::HashMap;

use burn::tensor::Tensor;

use super::example::Example;
use crate::learned::{Description, Part, Span};
use crate::model::layers::pick_rows;
use crate::schema::Schema;

/// A pair's row, and a relation's class.
type Claim = (usize, usize);

#[derive(Clone, Default)]
pub struct Rules {
    /// Claims that cannot both hold. One that cannot hold at all stands twice.
    exclusive: Vec<[Claim; 2]>,
    /// Claims that hold or fail together.
    equal: Vec<[Claim; 2]>,
}

impl Rules {
    pub fn new(description: &Description, mentions: &[Span], pairs: &[[usize; 2]]) -> Self {
        let (mut rules, schema) = (Self::default(), Schema::new(&description.schema));
        let rows = HashMap::<_, _>::from_iter(pairs.iter().copied().zip(0..));
        let kind =
            |index: usize| Some(description.labels(Part::Mentions)[mentions[index].kind.checked_sub(1)?].as_str());
        for (name, class) in description.labels(Part::Pairs).iter().zip(1..) {
            let entry = &description.schema.relations[name];
            let inverse = entry.inverse.as_ref().and_then(|name| description.class(Part::Pairs, name));
            let inverse = inverse.or(entry.symmetric.then_some(class));
            for (row, &[subject, object]) in pairs.iter().enumerate() {
                let (claim, reversed) = ((row, class), rows.get(&[object, subject]).copied());
                if !schema.admits(&entry.subject, kind(subject)) || !schema.admits(&entry.object, kind(object)) {
                    rules.exclusive.push([claim; 2]);
                    continue;
                }
                rules.equal.extend(reversed.zip(inverse).map(|other| [claim, other]));
                let rivals =
                    (0..object).filter(|_| entry.functional).filter_map(|other| rows.get(&[subject, other]).copied());
                let rivals = rivals.chain(reversed.filter(|&other| entry.asymmetric && other < row));
                rules.exclusive.extend(rivals.map(|other| [claim, (other, class)]));
            }
        }
        rules
    }

    /// Its terms, for the `[pairs, classes]` probabilities of a batch.
    pub fn loss(batch: &[&Example], probabilities: Tensor<2>) -> Vec<Tensor<1>> {
        let [pairs, classes] = probabilities.dims();
        let flat = probabilities.reshape([pairs * classes, 1]);
        let sides = |of: fn(&Self) -> &[[Claim; 2]]| {
            let (mut sides, mut first) = ([Vec::new(), Vec::new()], 0);
            for example in batch {
                for claims in of(&example.exercise.rules) {
                    sides
                        .iter_mut()
                        .zip(claims)
                        .for_each(|(side, (row, class))| side.push((first + row) * classes + class));
                }
                first += example.part(Part::Pairs).items.count;
            }
            (!sides[0].is_empty()).then(|| sides.map(|side| pick_rows(flat.clone(), &side)))
        };
        let exclusive = sides(|rules| &rules.exclusive).map(|[one, other]| -(-(one * other) + 1.001).log().sum());
        let equal = sides(|rules| &rules.equal).map(|[one, other]| (one - other).square().sum());
        exclusive.into_iter().chain(equal).collect()
    }
}
