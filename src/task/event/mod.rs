//! `event`: a schema's events, each a trigger with the arguments that fill its roles.

mod argument;
mod bearing;
mod ontology;
mod pattern;
mod process;
mod reader;
mod recipe;
mod scene;
mod trigger;

use argument::{Filler, Search};
pub use bearing::Bearing;
pub use ontology::Ontology;
pub use pattern::spells;
use rayon::prelude::*;
pub use recipe::{Recipes, Wording};
use recipe::{SUREST, Score};
use scene::Scene;
use trigger::Trigger;
pub use trigger::UNTYPED;

use super::document::{DocumentTask, Parsed};
use super::labelled::Selection;
use crate::error::Result;
use crate::mode::{Entailment, Generate, Qa, Vectors};
use crate::syntax::{Dep, Traits};
use crate::triple::{Argument, Relation, Task, Triple};

/// It has the models that its recipes need.
pub struct EventFinder {
    pub ontology: Ontology,
    pub wording: &'static Wording,
    pub recipes: Recipes,
    pub vectors: Vectors,
    pub nli: Option<Entailment>,
    pub qa: Option<Qa>,
    pub decoder: Option<Generate>,
    pub selection: Selection,
    /// The types of a trigger, phrases of a role or processes of a chain that the costly models read.
    pub shortlist: usize,
}

struct Event<'a> {
    scene: usize,
    trigger: Trigger<'a>,
    bearing: Bearing,
    fillers: Vec<Filler<'a>>,
}

/// A candidate's score, a premise, and hypotheses of which the likeliest counts.
type Stated<'a> = (&'a mut Score, &'a str, Vec<String>);

impl DocumentTask for EventFinder {
    fn triples(&self, sentences: &[Parsed]) -> Result<Vec<Triple>> {
        let scenes: Vec<_> = sentences.par_iter().flat_map_iter(|parsed| Scene::all(parsed, self.wording)).collect();
        if self.ontology.events.is_empty() {
            return self.untyped_steps(&scenes);
        }
        let gives =
            |triggers| scenes.iter().flat_map(|scene| &scene.given).any(|given| self.is_trigger(given) == triggers);
        let given = [gives(true), gives(false)];
        let events = (0..scenes.len()).into_par_iter().map(|scene| self.events(&scenes, scene, given));
        let events = Vec::from_iter(events.collect::<Result<Vec<_>>>()?.into_iter().flatten());
        let steps = Vec::from_iter(events.iter().map(|event| (event.scene, Some(event.trigger.kind.name.as_str()))));
        let mut triples = Vec::new();
        for (group, (event, process)) in events.iter().zip(self.processes(&scenes, &steps)?).enumerate() {
            let Event { scene, trigger: Trigger { bytes, kind, score, .. }, bearing, fillers } = event;
            let subject = Argument { kind: Some(kind.name.clone()), ..scenes[*scene].argument(bytes) };
            let arguments = fillers.iter().map(|filler| (&filler.role.name, object(&scenes, filler), &filler.score));
            let process = process.as_ref().map(|(process, score)| (&self.wording.step_of, label(&process.name), score));
            for (relation, object, own) in
                [(&self.wording.is_a, label(&kind.name), score)].into_iter().chain(arguments).chain(process)
            {
                let triple = self.triple(&scenes[*scene], bearing, group, (subject.clone(), relation, object), own);
                triples.push(Triple { score: triple.score.min(score.probability()), ..triple });
            }
        }
        Ok(triples)
    }
}

impl EventFinder {
    /// Those of one scene. `given` says whether the input gives the triggers, and whether the mentions.
    fn events<'a>(&'a self, scenes: &'a [Scene<'a>], scene: usize, given: [bool; 2]) -> Result<Vec<Event<'a>>> {
        let filled = self.triggers(&scenes[scene], given[0])?.into_par_iter().map(|trigger| {
            let bearing = Bearing::new(&scenes[scene], trigger.head, self.wording);
            let event = Event { scene, trigger, bearing, fillers: Vec::new() };
            let fillers =
                Search { finder: self, scenes, event: &event, are_given: given[1], chosen: Vec::new() }.run()?;
            Ok(fillers.map(|fillers| Event { fillers, ..event }))
        });
        let mut events = Vec::from_iter(filled.collect::<Result<Vec<_>>>()?.into_iter().flatten());
        events.sort_by(|one, other| one.trigger.score.best_first(&other.trigger.score));
        let mut kept: Vec<Event> = Vec::new();
        for event in events {
            if event.trigger.score.log_odds.is_infinite() || !kept.iter().any(|other| event.repeats(other)) {
                kept.push(event);
            }
        }
        kept.sort_by_key(|event| event.trigger.bytes.start);
        Ok(kept)
    }

    /// For a schema of processes alone, every main verb is a step.
    fn untyped_steps(&self, scenes: &[Scene]) -> Result<Vec<Triple>> {
        let verbs = Vec::from_iter(scenes.iter().enumerate().flat_map(|(number, scene)| {
            let tree = &scene.passage.tree;
            let is_main = move |word| tree.ancestry(word).all(|above| matches!(tree.dep(above), Dep::Root | Dep::Conj));
            tree.words()
                .filter(move |&word| scene.is(word, Traits::VERB) && is_main(word))
                .map(move |word| (number, word))
        }));
        let processes = self.processes(scenes, &Vec::from_iter(verbs.iter().map(|&(scene, _)| (scene, None))))?;
        let steps = verbs.into_iter().zip(processes).filter_map(|(verb, process)| Some((verb, process?)));
        let triples = steps.enumerate().map(|(group, ((scene, verb), (process, score)))| {
            let scene = &scenes[scene];
            let slots = (scene.argument(&scene.words[verb].bytes), &self.wording.step_of, label(&process.name));
            self.triple(scene, &Bearing::new(scene, verb, self.wording), group, slots, &score)
        });
        Ok(triples.collect())
    }

    fn triple(
        &self,
        scene: &Scene,
        bearing: &Bearing,
        group: usize,
        slots: (Argument, &String, Argument),
        score: &Score,
    ) -> Triple {
        let sentence = &scene.parsed.sentence;
        let slots = (slots.0, Relation { text: slots.1.clone(), spans: Vec::new() }, slots.2);
        bearing.mark(Triple {
            group: Some(group),
            explain: self.selection.explain.then(|| score.explain()),
            ..Triple::new(Task::Event, sentence.doc.clone(), sentence.evidence().into(), slots, score.probability())
        })
    }

    fn threshold(&self, own: Option<f64>) -> f32 {
        self.selection.threshold(own)
    }

    /// Adds the log-odds of entailment to the scores whose recipe has them.
    fn entail<'a>(&self, stated: impl Iterator<Item = Stated<'a>>) -> Result<()> {
        let Some(nli) = &self.nli else { return Ok(()) };
        let stated = Vec::from_iter(stated.filter(|(score, ..)| score.awaits("nli")));
        let pairs =
            stated.iter().flat_map(|(_, premise, all)| all.iter().map(|text| ((*premise).to_owned(), text.clone())));
        let mut found = nli.infer(&Vec::from_iter(pairs))?.into_iter().map(|inference| inference.entails);
        for (score, _, hypotheses) in stated {
            if let Some((text, log_odds)) =
                hypotheses.into_iter().zip(&mut found).max_by(|one, other| one.1.total_cmp(&other.1))
            {
                score.add("nli", log_odds.clamp(-SUREST, SUREST));
                score.asked.get_or_insert(text);
            }
        }
        Ok(())
    }
}

impl Event<'_> {
    /// Whether it adds nothing to another event of its scene: "a bomb exploded, and the blast ...".
    fn repeats(&self, other: &Self) -> bool {
        let key = |filler: &Filler| (filler.role.name.clone(), filler.scene, filler.head);
        self.trigger.kind.name == other.trigger.kind.name
            && self.bearing.negated == other.bearing.negated
            && self.fillers.iter().all(|filler| other.fillers.iter().any(|known| key(known) == key(filler)))
    }
}

fn label(name: &str) -> Argument {
    Argument { text: name.to_owned(), ..Argument::default() }
}

fn object(scenes: &[Scene], filler: &Filler) -> Argument {
    let scene = &scenes[filler.scene];
    let argument = scene.argument(&filler.bytes(scenes));
    Argument {
        entity: scene.entity(filler.head).filter(|name| !argument.text.contains(name)).map(str::to_owned),
        kind: filler.kind.map(str::to_owned),
        ..argument
    }
}
