//! Whether a name or a noun is a person's, and a man's or a woman's, or an event's, by where its vector lies.

use super::english::ENGLISH;
use super::mention::{Kind, Mention};
use crate::error::Result;
use crate::mode::Vectors;
use crate::model::kernels::rows::dot;
use crate::syntax::Traits;

/// Each from -1 to 1.
#[derive(Clone, Copy, Default)]
pub struct Nature {
    pub person: f32,
    pub male: f32,
}

/// Its two lists of anchors lie at 1 and -1 on average.
pub struct Axis {
    direction: Vec<f32>,
    ends: [f32; 2],
}

impl Axis {
    fn new(vectors: &Vectors, anchors: &[Vec<String>; 2]) -> Result<Self> {
        let known = vectors.of(anchors.iter().flatten().map(String::as_str))?;
        let [one, other] = anchors.each_ref().map(|list| {
            let mean = |place: usize| list.iter().map(|text| known[&**text][place]).sum::<f32>() / list.len() as f32;
            Vec::from_iter((0..known[&*list[0]].len()).map(mean))
        });
        let direction = Vec::from_iter(one.iter().zip(&other).map(|(one, other)| one - other));
        Ok(Self { ends: [dot(&one, &direction), dot(&other, &direction)], direction })
    }

    pub fn place(&self, vector: &[f32]) -> f32 {
        let [high, low] = self.ends;
        ((2.0 * dot(vector, &self.direction) - high - low) / (high - low)).clamp(-1.0, 1.0)
    }
}

pub struct Axes {
    pub vectors: Vectors,
    gender: Axis,
    named_person: Axis,
    pub person: Axis,
    pub event: Axis,
}

impl Axes {
    pub fn new(vectors: Vectors) -> Result<Self> {
        let (anchors, axis) = (&ENGLISH.axes, |anchors| Axis::new(&vectors, anchors));
        let (gender, named_person) = (axis(&anchors.gender)?, axis(&anchors.named_person)?);
        Ok(Self { gender, named_person, person: axis(&anchors.person)?, event: axis(&anchors.event)?, vectors })
    }

    /// The word lists come before the vectors.
    pub fn measure(&self, mentions: &mut [Mention]) -> Result<()> {
        let is_open = |mention: &Mention| mention.kind != Kind::Pronoun;
        let texts =
            Vec::from_iter(mentions.iter().filter(|mention| is_open(mention)).map(|mention| match mention.kind {
                Kind::Name => [mention.key.join(" "), mention.key[0].clone()],
                _ => [mention.noun().to_owned(), mention.noun().to_owned()],
            }));
        let known = self.vectors.of(texts.iter().flatten().map(String::as_str))?;
        for (mention, [whole, first]) in mentions.iter_mut().filter(|mention| is_open(mention)).zip(&texts) {
            let (is, is_name) = (|traits| mention.traits.any(traits), mention.kind == Kind::Name);
            let person = match () {
                () if is(Traits::COMPANY_SUFFIX | Traits::ORGANISATION) => -1.0,
                () if is_name && is(Traits::DET) => self.named_person.place(&known[&**whole]).min(0.0) - 0.3,
                () if is(Traits::ROLE | Traits::HONORIFIC | Traits::MALE | Traits::FEMALE) => 1.0,
                () => if is_name { &self.named_person } else { &self.person }.place(&known[&**whole]),
            };
            let male = match (is(Traits::MALE), is(Traits::FEMALE)) {
                (true, false) => 1.0,
                (false, true) => -1.0,
                _ => self.gender.place(&known[&**first]),
            };
            mention.nature = Nature { person: person.max(-1.0), male };
        }
        Ok(())
    }
}
