//! Spreading class labels over a graph of instances and classes, by Adsorption.
//!
//! ```
//! use t2t::propagate::{Builder, Propagation, Seeds, Selection, Settings};
//!
//! let mut builder = Builder::default();
//! for (instance, class) in [("oak", "trees"), ("oak", "hardwoods"), ("teak", "hardwoods")] {
//!     builder.add(instance, class, 1.0).unwrap();
//! }
//! let (graph, seeds) = (builder.build(), Seeds::default());
//! let propagation = Propagation::run(&graph, &seeds, Settings::default()).unwrap();
//! let trees = propagation.classes(&["tree".into()], Selection::default()).unwrap();
//! assert_eq!(trees[0].instances[1].text, "teak");
//! ```

mod adsorption;
mod graph;
mod hearst;
mod names;
mod seeds;
mod sources;
mod words;

use std::num::NonZeroUsize;

use adsorption::{Labels, Scored, keep_best};
pub use graph::{Builder, Graph};
use names::{Kind, is_named};
pub use seeds::Seeds;
use serde::Serialize;
pub use sources::Skipped;

use crate::engine::probability;
use crate::error::{Error, Result};

const ITERATIONS: NonZeroUsize = NonZeroUsize::new(10).unwrap();
const LABELS_PER_NODE: NonZeroUsize = NonZeroUsize::new(20).unwrap();
const TOP_K: NonZeroUsize = NonZeroUsize::new(20).unwrap();

/// How far labels spread.
#[derive(Clone, Copy, Debug, clap::Args)]
pub struct Settings {
    /// Times that labels go from instances to classes and back
    #[arg(long, value_name = "N", default_value_t = ITERATIONS)]
    pub iterations: NonZeroUsize,
    /// The best labels that each node keeps and passes on
    #[arg(long, value_name = "K", default_value_t = LABELS_PER_NODE)]
    pub labels_per_node: NonZeroUsize,
}

impl Default for Settings {
    fn default() -> Self {
        Self { iterations: ITERATIONS, labels_per_node: LABELS_PER_NODE }
    }
}

/// What goes into a ranking.
#[derive(Clone, Copy, Debug, clap::Args)]
pub struct Selection {
    /// The length of each ranking
    #[arg(long, value_name = "K", default_value_t = TOP_K)]
    pub top_k: NonZeroUsize,
    /// Leave out what scores less, from 0 to 1
    #[arg(long, value_name = "X", default_value_t = 0.0, value_parser = probability)]
    pub min_score: f32,
    /// Leave out the pairs that the input states
    #[arg(long = "new")]
    pub only_new: bool,
}

impl Default for Selection {
    fn default() -> Self {
        Self { top_k: TOP_K, min_score: 0.0, only_new: false }
    }
}

/// What was found for a class.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Class<'a> {
    /// Its name.
    pub class: &'a str,
    /// Best first, without its seeds.
    pub instances: Vec<Ranked<'a>>,
    /// Other classes with much the same instances, best first.
    pub similar: Vec<Ranked<'a>>,
}

/// What was found for an instance.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Instance<'a> {
    /// Its name.
    pub instance: &'a str,
    /// Best first.
    pub classes: Vec<Ranked<'a>>,
}

/// An entry of a ranking.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Ranked<'a> {
    /// The name of the instance or class.
    pub text: &'a str,
    /// The probability that a random walk from the node ends at a seed. It is not that of being right.
    pub score: f32,
    /// The input itself has an edge between the instance and the class.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub stated: bool,
}

struct Label<'a> {
    name: &'a str,
    /// The class of the same name, which is one of its seeds.
    node: Option<u32>,
}

/// The labels of every node of a graph.
pub struct Propagation<'a> {
    graph: &'a Graph,
    labels: Vec<Label<'a>>,
    instances: Labels<'a>,
    classes: Labels<'a>,
    /// The seeds that the graph lacks, each with its class.
    pub unknown_seeds: Vec<[&'a str; 2]>,
}

impl<'a> Propagation<'a> {
    /// The labels are the classes of `seeds`, or else every class that has a name. Runs in the current rayon pool.
    pub fn run(graph: &'a Graph, seeds: &'a Seeds, settings: Settings) -> Result<Self> {
        let (mut labels, mut instance_seeds, mut unknown_seeds) = (Vec::new(), Vec::new(), Vec::new());
        for ((name, members), label) in seeds.classes().zip(0..) {
            let (node, known_before) = (graph.classes.names.find(name), instance_seeds.len());
            for member in members {
                match graph.instances.names.find(member) {
                    Some(instance) => instance_seeds.push((instance, label)),
                    None => unknown_seeds.push([member.as_str(), name]),
                }
            }
            if node.is_none() && instance_seeds.len() == known_before {
                return Err(Error::Options(format!("the graph has neither the class {name:?} nor any of its seeds")));
            }
            labels.push(Label { name, node });
        }
        if labels.is_empty() {
            let all = graph.classes.nodes().map(|node| Label { name: graph.classes.name(node), node: Some(node) });
            labels.extend(all.filter(|label| is_named(label.name)));
        }
        let class_seeds = labels.iter().zip(0..).filter_map(|(it, label)| Some((it.node?, label))).collect();
        let most = settings.labels_per_node.get();
        let mut instances = Labels::new(&graph.instances, instance_seeds, labels.len(), most);
        let mut classes = Labels::new(&graph.classes, class_seeds, labels.len(), most);
        // Each side depends on the other alone, so neither needs a second copy.
        for _ in 0..settings.iterations.get() {
            classes.update(|node| instances.of(node));
            instances.update(|node| classes.of(node));
        }
        Ok(Self { graph, labels, instances, classes, unknown_seeds })
    }

    /// The instances and similar classes of the labels with these names, or of every label if there is none.
    pub fn classes(&self, names: &[String], selection: Selection) -> Result<Vec<Class<'a>>> {
        let wanted: Vec<u32> = match names {
            [] => (0..self.labels.len() as u32).collect(),
            _ => names.iter().map(|name| self.label(name)).collect::<Result<_>>()?,
        };
        let Graph { instances, classes } = self.graph;
        let members = self.rankings(&wanted, instances.nodes(), &self.instances, selection, |node, label| {
            !(selection.only_new && self.is_stated(node, label))
        });
        // A class of one instance takes all of that one's score, on no evidence.
        let named = classes.nodes().filter(|&node| is_named(classes.name(node)) && classes.edges(node).len() > 1);
        let similar = self.rankings(&wanted, named, &self.classes, selection, |_, _| true);
        let class = |label: u32| {
            let member = |&(node, score): &Scored| Ranked {
                text: instances.name(node),
                score,
                stated: self.is_stated(node, label),
            };
            let like = |&(node, score): &Scored| Ranked { text: classes.name(node), score, stated: false };
            Class {
                class: self.labels[label as usize].name,
                instances: members[label as usize].iter().map(member).collect(),
                similar: similar[label as usize].iter().map(like).collect(),
            }
        };
        Ok(wanted.iter().copied().map(class).collect())
    }

    /// The labels of one instance, if the graph has it.
    pub fn instance(&self, name: &str, selection: Selection) -> Option<Instance<'a>> {
        Some(self.instance_at(self.graph.instances.names.find(name)?, selection))
    }

    /// The labels of every instance that has any.
    pub fn instances(&self, selection: Selection) -> impl Iterator<Item = Instance<'a>> {
        let all = self.graph.instances.nodes().map(move |node| self.instance_at(node, selection));
        all.filter(|instance| !instance.classes.is_empty())
    }

    fn instance_at(&self, node: u32, selection: Selection) -> Instance<'a> {
        let ranked = self.instances.of(node).iter().filter(|entry| selection.admits(entry.1)).map(|&(label, score)| {
            Ranked { text: self.labels[label as usize].name, score, stated: self.is_stated(node, label) }
        });
        let classes = ranked.filter(|class| !(selection.only_new && class.stated)).take(selection.top_k.get());
        Instance { instance: self.graph.instances.name(node), classes: classes.collect() }
    }

    fn is_stated(&self, instance: u32, label: u32) -> bool {
        self.labels[label as usize].node.is_some_and(|class| self.graph.has_edge(instance, class))
    }

    fn label(&self, name: &str) -> Result<u32> {
        let (node, key) = (self.graph.classes.names.find(name), Kind::Class.key(name));
        let is_it =
            |label: &Label| label.node.map_or_else(|| Kind::Class.key(label.name) == key, |own| Some(own) == node);
        let missing = || match node {
            Some(_) => format!("the class {name:?} has no seeds, and others have; add --seed {name:?}"),
            None => format!("the graph has no class {name:?}; give it instances with --seed \"{name}=A,B\""),
        };
        self.labels.iter().position(is_it).map(|label| label as u32).ok_or_else(|| Error::Options(missing()))
    }

    /// For each label, the best of `nodes` that are not its seeds. Only the `wanted` are filled.
    fn rankings(
        &self,
        wanted: &[u32],
        nodes: impl Iterator<Item = u32>,
        labels: &Labels,
        selection: Selection,
        keeps: impl Fn(u32, u32) -> bool,
    ) -> Vec<Vec<Scored>> {
        let (mut rankings, most) = (vec![Vec::new(); self.labels.len()], selection.top_k.get());
        // The score that a node must pass to get into each ranking.
        let mut bars = vec![f32::INFINITY; self.labels.len()];
        wanted.iter().for_each(|&label| bars[label as usize] = 0.0);
        for node in nodes {
            for &(label, score) in labels.of(node) {
                let (ranking, bar) = (&mut rankings[label as usize], &mut bars[label as usize]);
                if score > *bar && selection.admits(score) && !labels.is_seed(node, label) && keeps(node, label) {
                    ranking.push((node, score));
                    if ranking.len() / 2 > most {
                        keep_best(ranking, most);
                        *bar = ranking[most - 1].1;
                    }
                }
            }
        }
        rankings.iter_mut().for_each(|ranking| keep_best(ranking, most));
        rankings
    }
}

impl Selection {
    fn admits(self, score: f32) -> bool {
        score > 0.0 && score >= self.min_score
    }
}
