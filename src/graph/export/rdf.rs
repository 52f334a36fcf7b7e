//! RDF. Every edge is an `rdf:Statement` with its evidence, and only an asserted one is a triple as well.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write as _;
use std::io::{self, Write};
use std::str::FromStr;

use oxrdf::vocab::{rdf, rdfs, xsd};
use oxrdf::{Literal, NamedNode, NamedNodeRef, Term, TripleRef};
use oxttl::{NTriplesSerializer, TurtleSerializer};
use serde_json::json;

use super::networks::write_items;
use crate::graph::{Edge, Evidence, Graph, Kind, Node};
use crate::value::{Bound, Date, Value};

const VOCABULARY: &str = "urn:t2t:vocabulary:";
const SKOS: &str = "http://www.w3.org/2004/02/skos/core#";
const ALT_LABEL: NamedNodeRef = NamedNodeRef::new_unchecked("http://www.w3.org/2004/02/skos/core#altLabel");

/// A term of t2t's vocabulary.
macro_rules! t2t {
    ($name:literal) => {
        NamedNodeRef::new_unchecked(concat!("urn:t2t:vocabulary:", $name))
    };
}

/// The start of the IRIs of nodes, relations and edges.
#[derive(Clone, Debug)]
pub struct Base(String);

impl Default for Base {
    fn default() -> Self {
        Self("urn:t2t:".into())
    }
}

impl FromStr for Base {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let base = Self(if text.ends_with(['/', '#', ':']) { text.into() } else { format!("{text}/") });
        NamedNode::new(base.of("node"))
            .map_err(|error| format!("{error}; give an IRI such as https://example.org/kg/"))?;
        Ok(base)
    }
}

impl Base {
    fn of(&self, class: &str) -> String {
        format!("{}{class}{}", self.0, if self.0.ends_with(':') { ':' } else { '/' })
    }

    fn iri(&self, class: &str, name: &str) -> NamedNode {
        let mut iri = self.of(class);
        for byte in name.bytes() {
            match byte {
                b' ' => iri.push('_'),
                b'-' => iri.push('-'),
                _ if byte.is_ascii_alphanumeric() => iri.push(byte.into()),
                _ => write!(iri, "%{byte:02X}").expect("a string takes any text"),
            }
        }
        NamedNode::new_unchecked(iri)
    }

    fn node(&self, node: &Node) -> NamedNode {
        let own = (node.kind == Kind::Linked).then(|| NamedNode::new(&*node.id).ok()).flatten();
        own.unwrap_or_else(|| self.iri("node", &node.id))
    }

    fn prefixes(&self) -> [(&'static str, String); 8] {
        let namespace = |term: NamedNodeRef| term.as_str().trim_end_matches(char::is_alphabetic).to_owned();
        [
            ("rdf", namespace(rdf::TYPE)),
            ("rdfs", namespace(rdfs::LABEL)),
            ("xsd", namespace(xsd::DATE)),
            ("skos", SKOS.into()),
            ("t2t", VOCABULARY.into()),
            ("node", self.of("node")),
            ("rel", self.of("relation")),
            ("edge", self.of("edge")),
        ]
    }
}

/// A subject, and what is said of it.
type Resource = (NamedNode, Vec<(NamedNode, Term)>);

fn text(text: &str) -> Term {
    Literal::new_simple_literal(text).into()
}

fn typed(value: impl ToString, datatype: NamedNodeRef) -> Term {
    Literal::new_typed_literal(value.to_string(), datatype).into()
}

fn resource<'a>(subject: NamedNode, said: impl IntoIterator<Item = (NamedNodeRef<'a>, Option<Term>)>) -> Resource {
    (subject, said.into_iter().filter_map(|(predicate, object)| Some((predicate.into_owned(), object?))).collect())
}

/// A value that one literal can hold. A quantity with a unit or a bound is a resource.
fn literal(value: Option<&Value>) -> Option<Term> {
    Some(match value {
        None => text(""),
        Some(Value::Date(date @ Date::Year(_))) => typed(date, xsd::G_YEAR),
        Some(Value::Date(date @ Date::Month(_))) => typed(date, xsd::G_YEAR_MONTH),
        Some(Value::Date(date @ Date::Week(_))) => typed(date, t2t!("week")),
        Some(Value::Date(date @ Date::Day(_))) => typed(date, xsd::DATE),
        Some(Value::Quantity(it)) if it.unit.is_some() || it.bound != Bound::Exactly => return None,
        Some(Value::Quantity(it)) => {
            typed(&it.amount, if it.amount.contains('.') { xsd::DECIMAL } else { xsd::INTEGER })
        }
    })
}

fn as_literal(node: &Node) -> Option<Term> {
    (node.kind == Kind::Value).then(|| literal(node.value.as_deref()))?
}

fn predicate(graph: &Graph, base: &Base, edge: &Edge) -> NamedNode {
    if graph.nodes[edge.object].kind == Kind::Type { rdf::TYPE.into() } else { base.iri("relation", &edge.relation) }
}

fn object(graph: &Graph, base: &Base, edge: &Edge) -> Term {
    let node = &graph.nodes[edge.object];
    as_literal(node).unwrap_or_else(|| base.node(node).into())
}

fn node_resource(graph: &Graph, base: &Base, index: usize) -> Resource {
    let node = &graph.nodes[index];
    let quantity = if let Some(Value::Quantity(quantity)) = node.value.as_deref() { Some(quantity) } else { None };
    let said = [
        (rdfs::LABEL, Some(text(&node.label))),
        (t2t!("kind"), Some(text(node.kind.name()))),
        (
            rdf::VALUE,
            quantity.map(|it| typed(&it.amount, xsd::DECIMAL)).or_else(|| literal(Some(node.value.as_deref()?))),
        ),
        (t2t!("unit"), quantity.and_then(|it| it.unit.as_deref()).map(text)),
        (t2t!("bound"), quantity.filter(|it| it.bound != Bound::Exactly).map(|it| text(it.bound.sign()))),
    ];
    let aliases = node.aliases.iter().map(|alias| (ALT_LABEL, Some(text(alias))));
    let types = node.types.iter().map(|label| (t2t!("type"), Some(text(label))));
    let (subject, mut said) = resource(base.node(node), said.into_iter().chain(aliases).chain(types));
    let own = graph.edges[graph.edges.partition_point(|edge| edge.subject < index)..]
        .iter()
        .take_while(|edge| edge.subject == index);
    said.extend(
        own.filter(|edge| edge.is_asserted()).map(|edge| (predicate(graph, base, edge), object(graph, base, edge))),
    );
    (subject, said)
}

/// The statement, and then each piece of its evidence.
fn edge_resources<'a>(graph: &'a Graph, base: &'a Base, edge: &'a Edge) -> impl Iterator<Item = Resource> {
    let flag = |flag: bool| flag.then(|| typed(true, xsd::BOOLEAN));
    let name = move |triple: usize| {
        let evidence: &Evidence = &graph.evidence[triple];
        base.iri("edge", &format!("{}-{}", edge.id, &blake3::hash(super::json(evidence).as_bytes()).to_hex()[..12]))
    };
    let names = Vec::from_iter(edge.evidence.iter().map(|&triple| name(triple)));
    let said = [
        (rdf::TYPE, Some(rdf::STATEMENT.into())),
        (rdf::SUBJECT, Some(base.node(&graph.nodes[edge.subject]).into())),
        (rdf::PREDICATE, Some(predicate(graph, base, edge).into())),
        (rdf::OBJECT, Some(object(graph, base, edge))),
        (rdfs::LABEL, Some(text(&edge.caption()))),
        (t2t!("score"), Some(typed(edge.score, xsd::DECIMAL))),
        (t2t!("negated"), flag(edge.negated)),
        (t2t!("modality"), edge.modality_name().map(text)),
        (t2t!("contradiction"), flag(edge.contradiction)),
    ];
    let pieces = names.iter().map(|name| (t2t!("evidence"), Some(name.clone().into())));
    let statement = resource(base.iri("edge", &edge.id), said.into_iter().chain(pieces));
    let pieces = names.into_iter().zip(graph.evidence_of(edge)).map(|(name, it)| {
        let number = |number: Option<usize>| number.map(|number| typed(number, xsd::INTEGER));
        let said = [
            (t2t!("doc"), Some(text(&it.doc))),
            (t2t!("page"), number(it.page.map(|page| page as usize))),
            (t2t!("sentence"), Some(text(&it.sentence.text))),
            (t2t!("start"), number(Some(it.sentence.start))),
            (t2t!("end"), number(Some(it.sentence.end))),
            (t2t!("subjectText"), Some(text(&it.subject.text))),
            (t2t!("relationText"), Some(text(&it.relation))),
            (t2t!("objectText"), Some(text(&it.object.text))),
            (t2t!("score"), Some(typed(it.score, xsd::DECIMAL))),
            (t2t!("source"), it.source.as_deref().map(text)),
            (t2t!("condition"), it.condition.as_deref().map(text)),
        ];
        resource(name, said)
    });
    std::iter::once(statement).chain(pieces)
}

fn resources<'a>(graph: &'a Graph, base: &'a Base) -> impl Iterator<Item = Resource> {
    let nodes = (0..graph.nodes.len()).filter(|&index| as_literal(&graph.nodes[index]).is_none());
    let relations = graph.edges.iter().filter(|edge| graph.nodes[edge.object].kind != Kind::Type);
    let relations = BTreeSet::from_iter(relations.map(|edge| &edge.relation)).into_iter();
    nodes
        .map(|index| node_resource(graph, base, index))
        .chain(
            relations.map(|relation| resource(base.iri("relation", relation), [(rdfs::LABEL, Some(text(relation)))])),
        )
        .chain(graph.edges.iter().flat_map(|edge| edge_resources(graph, base, edge)))
}

fn each_triple(graph: &Graph, base: &Base, mut write: impl FnMut(TripleRef) -> io::Result<()>) -> io::Result<()> {
    resources(graph, base).try_for_each(|(subject, said)| {
        said.iter().try_for_each(|(predicate, object)| write(TripleRef::new(&subject, predicate, object)))
    })
}

pub fn turtle(graph: &Graph, base: &Base, out: &mut impl Write) -> io::Result<()> {
    let serializer =
        base.prefixes().into_iter().try_fold(TurtleSerializer::new(), |it, (name, iri)| it.with_prefix(name, iri));
    let mut writer = serializer.map_err(io::Error::other)?.for_writer(out);
    each_triple(graph, base, |triple| writer.serialize_triple(triple))?;
    writer.finish().map(drop)
}

pub fn n_triples(graph: &Graph, base: &Base, out: &mut impl Write) -> io::Result<()> {
    let mut writer = NTriplesSerializer::new().for_writer(out);
    each_triple(graph, base, |triple| writer.serialize_triple(triple))
}

pub fn json_ld(graph: &Graph, base: &Base, out: &mut impl Write) -> io::Result<()> {
    // Only the vocabularies are shortened: a user's id such as "node:7" must not be read as a compact IRI.
    let prefixes = &base.prefixes()[..5];
    let short = |iri: &str| {
        let found = prefixes.iter().find_map(|(name, start)| Some([name, ":", iri.strip_prefix(start)?].concat()));
        found.unwrap_or_else(|| iri.into())
    };
    writeln!(out, r#"{{"@context": {}, "@graph": ["#, json!(BTreeMap::from_iter(prefixes.iter().cloned())))?;
    let items = resources(graph, base).map(|(subject, said)| {
        let mut item = BTreeMap::from([("@id".to_owned(), Values::Id(subject.into_string()))]);
        for (predicate, object) in said {
            let value = match object {
                Term::Literal(it) if it.datatype() == xsd::STRING => Object::Text(it.value().into()),
                Term::Literal(it) => {
                    Object::Typed { value: it.value().into(), datatype: short(it.datatype().as_str()) }
                }
                Term::NamedNode(it) => Object::Node { id: it.into_string() },
                other => Object::Node { id: other.to_string() },
            };
            if let Values::Objects(values) =
                item.entry(short(predicate.as_str())).or_insert(Values::Objects(Vec::new()))
            {
                values.push(value);
            }
        }
        item
    });
    write_items(out, items)?;
    writeln!(out, "]}}")
}

#[derive(serde::Serialize)]
#[serde(untagged)]
enum Values {
    Id(String),
    Objects(Vec<Object>),
}

#[derive(serde::Serialize)]
#[serde(untagged)]
enum Object {
    Text(String),
    Node {
        #[serde(rename = "@id")]
        id: String,
    },
    Typed {
        #[serde(rename = "@value")]
        value: String,
        #[serde(rename = "@type")]
        datatype: String,
    },
}
