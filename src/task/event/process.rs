//! What a chain of events amounts to.

use rayon::prelude::*;

use super::EventFinder;
use super::ontology::Process;
use super::recipe::Score;
use super::scene::Scene;
use crate::error::Result;

/// Scenes from one step to the next, and from a chain's first step to its last.
const LONGEST_LINK: usize = 2;
const LONGEST_CHAIN: usize = 8;

/// An event's scene, and its type if the schema has types.
pub type Step<'a> = (usize, Option<&'a str>);

impl EventFinder {
    /// For each of a document's steps, which are in order, the process that it is part of.
    pub(super) fn processes(&self, scenes: &[Scene], steps: &[Step]) -> Result<Vec<Option<(&Process, Score)>>> {
        let mut first = steps.first().map_or(0, |step| step.0);
        let chains = steps.chunk_by(move |one, next| {
            let continues = next.0 - one.0 <= LONGEST_LINK && next.0 - first < LONGEST_CHAIN;
            first = if continues { first } else { next.0 };
            continues
        });
        let typed = Vec::from_iter(chains).into_par_iter().map(|chain| {
            let best = self.process(scenes, chain)?;
            Ok(Vec::from_iter(chain.iter().map(|step| best.clone().filter(|(process, _)| admits(process, step)))))
        });
        Ok(typed.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    fn process(&self, scenes: &[Scene], chain: &[Step]) -> Result<Option<(&Process, Score)>> {
        let told = self.ontology.processes.iter().filter_map(|process| {
            let mut steps = Vec::from_iter(chain.iter().filter(|step| admits(process, step)));
            // One event that is mentioned twice is no chain.
            let is_chain = steps.windows(2).any(|pair| pair[0].1.is_none() || pair[0].1 != pair[1].1);
            steps.dedup_by_key(|step| step.0);
            is_chain.then(|| (process, Vec::from_iter(steps.iter().map(|step| scenes[step.0].text)).join(" ")))
        });
        let told = Vec::from_iter(told);
        let vectors = self.vectors.of(told.iter().map(|(_, text)| text.as_str()))?;
        let mut scored = Vec::from_iter(told.iter().map(|(process, text)| {
            let score =
                Score::new(self.recipes.processes).with("embed", process.gloss.nearness(&vectors[text.as_str()]));
            (*process, score, text.as_str())
        }));
        scored.retain(|(process, score, _)| score.may_reach(self.threshold(process.threshold)));
        scored.sort_by(|one, other| one.1.best_first(&other.1));
        scored.truncate(self.shortlist);
        self.entail(scored.iter_mut().map(|(process, score, text)| (score, *text, vec![process.hypothesis.clone()])))?;
        scored.retain(|(process, score, _)| score.probability() >= self.threshold(process.threshold));
        let best = scored.into_iter().min_by(|one, other| one.1.best_first(&other.1));
        Ok(best.map(|(process, score, _)| (process, score)))
    }
}

fn admits(process: &Process, (_, kind): &Step) -> bool {
    process.steps.is_empty() || process.steps.iter().any(|step| Some(step.as_str()) == *kind)
}
