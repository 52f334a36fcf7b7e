//! The stage that gives `entity` under `--preset accurate`. It streams, as the pipeline before it does.

use std::sync::Arc;

use super::document::{Step, Tracker};
use super::pipeline::{Analysed, Found};
use super::{Extracted, Mode, Models, Options, Preset};
use crate::error::Result;
use crate::parallel::{Pace, map_chunks};
use crate::syntax::Language;
use crate::task::coref::{Asker, Discourse, Kind, Mention, Reference, Segment};
use crate::triple::Task;

/// A wrong name is worse than none.
const LEAST_SCORE: f32 = 0.85;

type Chunk = Vec<Result<Analysed>>;
/// For each passage of a sentence, the words that head an argument, with what they refer to.
type Needs = Vec<Vec<(usize, Reference)>>;

#[derive(Clone)]
pub struct Naming {
    asker: Arc<Asker>,
    threads: usize,
}

impl Naming {
    /// `None` if the options do not call for it.
    pub fn load(options: &Options, models: &Models) -> Result<Option<Self>> {
        let is_wanted = options.models.preset == Preset::Accurate && options.models.language() == Language::English;
        if !is_wanted || matches!(options.task, Task::Coref | Task::Temporal) {
            return Ok(None);
        }
        let asker = Arc::new(options.models.asker(Mode::Auto, &models.compute)?);
        Ok(Some(Self { asker, threads: options.models.threads() }))
    }

    /// Candidates are listed in the text's order, and then all threads ask the models.
    pub fn run(self, chunks: impl Iterator<Item = Chunk> + Send + 'static) -> impl Iterator<Item = Chunk> {
        let (lister, mut discourse) = (self.clone(), Discourse::default());
        let listed = chunks
            .map(move |chunk| Vec::from_iter(chunk.into_iter().map(|analysed| lister.list(analysed?, &mut discourse))));
        map_chunks(listed, Pace { threads: self.threads, chunk: 1 }, move |chunks| {
            Vec::from_iter(chunks.into_iter().flatten().map(|listed| self.name(listed?)))
        })
    }

    /// As [`Tracker::follow`], with bookmarks only between documents, since none holds the discourse.
    pub fn follow(tracker: &mut Tracker, chunk: Option<Chunk>) -> Vec<Step> {
        let Some(mut closed) = chunk else { return tracker.follow(None) };
        let start = closed.iter().rposition(|item| item.as_ref().is_ok_and(|analysed| analysed.sentence.index == 0));
        let open = closed.split_off(start.unwrap_or(0));
        let mut steps = if start.is_some() { tracker.follow(Some(closed)) } else { Vec::new() };
        steps.extend(tracker.follow(Some(open)));
        if let Some(Step::Ready(Ok(Extracted::Pause { bookmark, .. }))) = steps.last_mut() {
            *bookmark = None;
        }
        steps
    }

    fn list(&self, analysed: Analysed, discourse: &mut Discourse) -> Result<(Analysed, Needs)> {
        if analysed.sentence.index == 0 {
            *discourse = Discourse::default();
        }
        if analysed.passages.is_empty() || analysed.language != Language::English {
            discourse.skip();
            return Ok((analysed, Needs::new()));
        }
        let passages = analysed.passages.iter().map(|found| {
            let parsed = found.parsed.as_ref().expect("the preset keeps parses");
            let segment = Arc::new(Segment::new(&analysed.sentence, parsed, &self.asker.axes)?);
            let references = segment.mentions.iter().zip(discourse.read(&segment));
            let needed = references.filter_map(|(mention, reference)| {
                let reference = reference.filter(|reference| reference.may_name(&segment.text_of(mention)))?;
                Some((needed_at(found, &segment, mention)?, reference))
            });
            Ok(needed.collect())
        });
        let needs = passages.collect::<Result<_>>()?;
        Ok((analysed, needs))
    }

    fn name(&self, (mut analysed, needs): (Analysed, Needs)) -> Result<Analysed> {
        for (found, needs) in analysed.passages.iter_mut().zip(needs) {
            let entities = found.entities.insert(Vec::new());
            for (word, reference) in &needs {
                let link =
                    self.asker.follow(reference, LEAST_SCORE).map_err(|error| error.within(&analysed.sentence.doc))?;
                let name = link.filter(|link| link.score >= LEAST_SCORE).and_then(|link| link.name);
                entities.extend(name.map(|name| (*word, name.to_string())));
            }
        }
        Ok(analysed)
    }
}

/// The word by which the triples know a mention, if one has it as an argument. A short form costs nothing, so all count.
fn needed_at(found: &Found, segment: &Segment, mention: &Mention) -> Option<usize> {
    let is_own = |head: usize| head == mention.head || mention.kind == Kind::Name && mention.words.contains(&head);
    let arguments =
        found.facts.iter().flat_map(|fact| fact.heads.into_iter().zip([&fact.triple.subject, &fact.triple.object]));
    let own =
        Vec::from_iter(arguments.filter_map(|(head, argument)| Some((head.filter(|&head| is_own(head))?, argument))));
    // "Marsh and Berg" is not Helen Marsh.
    let mut lists = segment.mentions.iter().filter(|list| list.is_list && is_own(list.head));
    if lists.any(|list| own.iter().any(|(_, argument)| argument.text.contains(&segment.text[list.bytes.clone()]))) {
        return None;
    }
    own.first().map(|(head, _)| *head).or((mention.kind == Kind::Name).then_some(mention.head))
}
