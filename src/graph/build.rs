//! Gathering triples, and joining their documents' nodes and edges.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use super::document::{Document, Referent};
use super::name::Form;
use super::predicate::{Context, KNOWN, Object, Predicate};
use super::words::{fold, traits};
use super::{Edge, Entities, Evidence, Graph, Kind, Mention, Node, Overrides, contradiction, id};
use crate::syntax::Traits;
use crate::triple::{Argument, Task, Triple};
use crate::value::{self, Value};

/// How a triple is to be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Shape {
    /// (mention; words of the text; mention)
    Open,
    /// (mention; a schema's label; mention), as in relations and facts.
    Labelled,
    /// (mention; is a; label)
    Type,
    /// (trigger; role; argument), where the triples of one event share a `group`.
    Event,
    /// (trigger; before, after or the like; trigger or date)
    Order,
    /// (mention; refers to; mention), where the triples of one cluster share a `group`. It merges, and makes no edge.
    Same,
}

impl From<Task> for Shape {
    fn from(task: Task) -> Self {
        match task {
            Task::Oie => Self::Open,
            Task::Relation | Task::Fact => Self::Labelled,
            Task::Event => Self::Event,
            Task::Temporal => Self::Order,
            Task::Coref => Self::Same,
            Task::Typing | Task::Ner => Self::Type,
        }
    }
}

/// Gathers triples, in any order, for a [`Graph`].
#[derive(Default)]
pub struct Builder {
    /// The user's entities, to which names are linked.
    pub entities: Entities,
    /// The user's corrections of merges.
    pub overrides: Overrides,
    evidence: Vec<Evidence>,
}

/// One triple between nodes.
struct Link {
    subject: usize,
    predicate: Predicate,
    object: usize,
    triple: usize,
}

impl Builder {
    /// Adds a triple, in the shape that its task gives it.
    pub fn add(&mut self, triple: &Triple) {
        // A temporal triple's object has a type if it is a time, which fills a role of the event.
        let is_time = triple.task == Task::Temporal && triple.object.kind.is_some();
        self.add_as(triple, if is_time { Shape::Event } else { triple.task.into() });
    }

    /// Adds a triple in a given shape, whatever its task.
    pub fn add_as(&mut self, triple: &Triple, shape: Shape) {
        let last = self.evidence.last();
        let mention = |argument: &Argument| {
            let [entity, kind, value] =
                [&argument.entity, &argument.kind, &argument.value].map(|text| text.as_deref().map(Arc::from));
            Mention { start: argument.start, end: argument.end, text: (*argument.text).into(), entity, kind, value }
        };
        let quoted = |argument: &Option<Argument>| {
            argument.as_ref().map(|argument| argument.entity.as_deref().unwrap_or(&argument.text).into())
        };
        self.evidence.push(Evidence {
            doc: last.map(|last| &last.doc).filter(|doc| **doc == triple.doc).unwrap_or(&triple.doc).clone(),
            page: triple.page,
            sentence: last
                .map(|last| &last.sentence)
                .filter(|last| **last == triple.sentence)
                .unwrap_or(&triple.sentence)
                .clone(),
            subject: mention(&triple.subject),
            // An edge has no other mark for it.
            relation: format!("{}{}", if triple.estimated { "estimated " } else { "" }, triple.relation.text).into(),
            object: mention(&triple.object),
            score: triple.score,
            source: quoted(&triple.source),
            condition: quoted(&triple.condition),
            shape,
            negated: triple.negated,
            modality: triple.modality,
            group: triple.group,
        });
    }

    /// Merges mentions into nodes, and triples into edges.
    pub fn build(self) -> Graph {
        let Self { entities, overrides, evidence } = self;
        let mut order = Vec::from_iter(0..evidence.len());
        order.sort_by(|&one, &other| evidence[one].compare(&evidence[other]));
        order.dedup_by(|one, other| evidence[*one] == evidence[*other]);

        let (mut nodes, mut predicates, mut links, mut warnings) =
            (Nodes::default(), Predicates::default(), Vec::new(), Vec::new());
        for document in order.chunk_by(|&one, &other| evidence[one].doc == evidence[other].doc) {
            // Two runs may each have read a "stdin". Then only a sentence is known to be one text.
            let is_mixed = document.windows(2).any(|pair| {
                let [one, other] = [pair[0], pair[1]].map(|triple| &evidence[triple].sentence);
                one.start == other.start && !other.text.starts_with(&one.text)
            });
            let doc = &evidence[document[0]].doc;
            warnings.extend(
                is_mixed.then(|| format!("{doc}: several texts have this name, so each sentence is read alone")),
            );
            for part in
                document.chunk_by(|&one, &other| !is_mixed || evidence[one].sentence == evidence[other].sentence)
            {
                let triples = Vec::from_iter(part.iter().map(|&triple| &evidence[triple]));
                let scope = if is_mixed { id(doc, &[&triples[0].sentence.text]) } else { doc.to_string() };
                let arguments = Document::resolve(&triples, &scope, (&entities, &overrides), |triple| {
                    predicates.of(triple, Object::Other)
                });
                for ((&index, triple), [subject, object]) in part.iter().zip(&triples).zip(arguments) {
                    if triple.shape == Shape::Same {
                        continue;
                    }
                    let predicate = predicates.of(triple, role_of(&object, &triple.object.text));
                    let [subject, object] = [nodes.add(subject, &triple.subject), nodes.add(object, &triple.object)];
                    links.push(Link { subject, predicate, object, triple: index });
                }
            }
        }
        let (nodes, places) = nodes.finish();
        for link in &mut links {
            (link.subject, link.object) = (places[link.subject], places[link.object]);
            let is_symmetric = KNOWN.symmetric.contains(&*link.predicate.text)
                && [link.subject, link.object].iter().all(|&node| nodes[node].kind <= Kind::Name);
            if if is_symmetric { link.object < link.subject } else { link.predicate.is_swapped } {
                (link.subject, link.object) = (link.object, link.subject);
            }
        }
        let key = |link: &Link| {
            let triple = &evidence[link.triple];
            (link.subject, link.predicate.text.clone(), link.object, triple.negated, triple.modality)
        };
        // Stable, so that an edge's evidence stays in order of place.
        links.sort_by(|one, other| one.subject.cmp(&other.subject).then_with(|| key(one).cmp(&key(other))));
        let mut edges = Vec::from_iter(
            links.chunk_by(|one, other| key(one) == key(other)).map(|links| edge(links, &nodes, &evidence)),
        );
        drop(links);
        contradiction::flag(&mut edges, &nodes);
        warnings.extend(overrides.warnings());
        Graph { nodes, edges, evidence, warnings }
    }
}

impl Mention {
    pub(super) fn value(&self) -> Option<Value> {
        self.value.as_deref().and_then(Value::parse).or_else(|| value::of_argument(&self.text, None))
    }
}

impl Evidence {
    /// By place first, and then by everything else, so that no tie is left to the order of input.
    fn compare(&self, other: &Self) -> std::cmp::Ordering {
        fn place(it: &Evidence) -> impl Ord {
            (&it.doc, it.sentence.start, &it.sentence.text, &it.subject, &it.object, &it.relation)
        }
        fn rest(it: &Evidence) -> impl Ord {
            let marks = (it.negated, it.modality, &it.source, &it.condition);
            (it.shape, Reverse(it.score.to_bits()), marks, it.group, it.page, it.sentence.index, it.sentence.end)
        }
        place(self).cmp(&place(other)).then_with(|| rest(self).cmp(&rest(other)))
    }
}

/// "By 2010", "by Tuesday" and "by car" name nobody who acts.
fn role_of(object: &Referent, text: &str) -> Object {
    let is_measure =
        |word: &str| traits(word).any(Traits::TIME | Traits::QUANTITY) || word.contains(|c: char| c.is_ascii_digit());
    match object.kind {
        Kind::Linked | Kind::Name => Object::Name,
        Kind::Pronoun | Kind::Phrase if !fold(text).split(' ').any(is_measure) => Object::Agent,
        _ => Object::Other,
    }
}

#[derive(Default)]
struct Predicates(HashMap<(Arc<str>, Shape, Context), Predicate>);

impl Predicates {
    fn of(&mut self, triple: &Evidence, object: Object) -> Predicate {
        let context = Context { is_negated: triple.negated, object };
        let predicate =
            self.0.entry((triple.relation.clone(), triple.shape, context)).or_insert_with(|| match triple.shape {
                Shape::Open => Predicate::open(&triple.relation, context),
                Shape::Order => Predicate::label(&triple.relation).paraphrased(),
                _ => Predicate::label(&triple.relation),
            });
        // A value is never a subject.
        match predicate.is_swapped && (triple.object.text.is_empty() || triple.object.value().is_some()) {
            true => Predicate::label(&triple.relation),
            false => predicate.clone(),
        }
    }
}

#[derive(Default)]
struct Nodes {
    nodes: Vec<Node>,
    by_id: HashMap<Arc<str>, usize>,
    /// For each mention of a node that may have several labels.
    labels: Vec<(usize, Arc<str>)>,
    aliases: Vec<(usize, Arc<str>)>,
    types: Vec<(usize, Arc<str>)>,
}

impl Nodes {
    fn add(&mut self, Referent { id, kind, label, value }: Referent, mention: &Mention) -> usize {
        let index = *self.by_id.entry(id.clone()).or_insert_with(|| {
            self.nodes.push(Node { id, label: label.clone(), kind, aliases: [].into(), types: [].into(), value: None });
            self.nodes.len() - 1
        });
        let node = &mut self.nodes[index];
        node.kind = node.kind.min(kind);
        node.value = node.value.take().or(value);
        self.types.extend(mention.kind.clone().filter(|_| kind != Kind::Type).map(|kind| (index, kind)));
        if kind <= Kind::Type {
            if mention.text == label || matches!(Form::of(&mention.text), Form::Name(_)) {
                self.aliases.push((index, mention.text.clone()));
            }
            self.labels.push((index, label));
        }
        index
    }

    /// The nodes in order of id, and the new index of each.
    fn finish(self) -> (Vec<Node>, Vec<usize>) {
        let Self { mut nodes, by_id, mut labels, mut aliases, mut types } = self;
        drop(by_id);
        [&mut labels, &mut aliases, &mut types].into_iter().for_each(|list| list.sort_unstable());
        aliases.dedup();
        types.dedup();
        let same_node = |one: &(usize, Arc<str>), other: &(usize, Arc<str>)| one.0 == other.0;
        for run in labels.chunk_by(same_node) {
            nodes[run[0].0].label = most_frequent(run.iter().map(|(_, label)| label)).expect("a run is not empty");
        }
        for run in aliases.chunk_by(same_node) {
            let node = &mut nodes[run[0].0];
            node.aliases = run.iter().map(|(_, alias)| alias.clone()).filter(|alias| *alias != node.label).collect();
        }
        for run in types.chunk_by(same_node) {
            nodes[run[0].0].types = run.iter().map(|(_, label)| label.clone()).collect();
        }
        let mut order = Vec::from_iter(0..nodes.len());
        order.sort_unstable_by_key(|&index| &nodes[index].id);
        let mut places = vec![0; nodes.len()];
        order.into_iter().enumerate().for_each(|(place, index)| places[index] = place);
        nodes.sort_unstable_by(|one, other| one.id.cmp(&other.id));
        (nodes, places)
    }
}

/// Of equally frequent texts, the longest.
fn most_frequent<'a>(texts: impl Iterator<Item = &'a Arc<str>>) -> Option<Arc<str>> {
    let mut texts = Vec::from_iter(texts);
    texts.sort_unstable();
    texts.chunk_by(|one, other| one == other).max_by_key(|run| (run.len(), run[0].len())).map(|run| run[0].clone())
}

fn edge(links: &[Link], nodes: &[Node], evidence: &[Evidence]) -> Edge {
    let (Link { subject, object, .. }, relation, first) =
        (&links[0], &links[0].predicate.text, &evidence[links[0].triple]);
    // A sentence counts once, however many triples and documents repeat it.
    let mut scores =
        Vec::from_iter(links.iter().map(|link| &evidence[link.triple]).map(|it| (&it.sentence.text, it.score)));
    scores.sort_unstable_by(|one, other| one.0.cmp(other.0).then(other.1.total_cmp(&one.1)));
    scores.dedup_by_key(|(sentence, _)| *sentence);
    let doubt: f64 = scores.iter().map(|(_, score)| 1.0 - f64::from(score.clamp(0.0, 1.0))).product();
    let wordings = links.iter().filter(|link| !link.predicate.is_swapped).map(|link| &evidence[link.triple].relation);
    let mut edge = Edge {
        id: "".into(),
        subject: *subject,
        object: *object,
        relation: relation.clone(),
        label: most_frequent(wordings).unwrap_or_else(|| relation.clone()),
        score: ((1.0 - doubt) * 1e4).round() as f32 / 1e4,
        negated: first.negated,
        modality: first.modality,
        contradiction: false,
        evidence: links.iter().map(|link| link.triple).collect(),
    };
    edge.id = id(relation, &[&nodes[*subject].id, &nodes[*object].id, &String::from_iter(edge.marks())]).into();
    edge
}
