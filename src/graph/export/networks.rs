//! Node-link JSON and GraphML, which give nodes and edges the same attributes.

use std::io::{self, Write};
use std::sync::Arc;

use quick_xml::escape::{escape, partial_escape};
use serde::Serialize;

use super::json;
use crate::graph::{Evidence, Graph};
use crate::output::write_json_line;

#[derive(Serialize)]
struct NodeRecord<'a> {
    id: &'a str,
    label: &'a str,
    kind: &'a str,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    aliases: &'a [Arc<str>],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    types: &'a [Arc<str>],
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<String>,
}

#[derive(Serialize)]
struct EdgeRecord<'a> {
    source: &'a str,
    target: &'a str,
    key: &'a str,
    label: String,
    relation: &'a str,
    score: f32,
    asserted: bool,
    negated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    modality: Option<&'a str>,
    contradiction: bool,
    evidence: Vec<&'a Evidence>,
}

/// The items of a JSON array, one a line.
pub(super) fn write_items(out: &mut impl Write, items: impl Iterator<Item = impl Serialize>) -> io::Result<()> {
    items.enumerate().try_for_each(|(index, item)| {
        out.write_all(if index == 0 { b" " } else { b"," })?;
        write_json_line(out, &item)
    })
}

pub fn node_link(graph: &Graph, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, r#"{{"directed": true, "multigraph": true, "graph": {{}}, "nodes": ["#)?;
    let nodes = graph.nodes.iter().map(|node| NodeRecord {
        id: &node.id,
        label: &node.label,
        kind: node.kind.name(),
        aliases: &node.aliases,
        types: &node.types,
        value: node.value.as_ref().map(ToString::to_string),
    });
    write_items(out, nodes)?;
    writeln!(out, r#"], "edges": ["#)?;
    let edges = graph.edges.iter().map(|edge| EdgeRecord {
        source: &graph.nodes[edge.subject].id,
        target: &graph.nodes[edge.object].id,
        key: &edge.id,
        label: edge.caption(),
        relation: &edge.relation,
        score: edge.score,
        asserted: edge.is_asserted(),
        negated: edge.negated,
        modality: edge.modality_name(),
        contradiction: edge.contradiction,
        evidence: graph.evidence_of(edge),
    });
    write_items(out, edges)?;
    writeln!(out, "]}}")
}

/// Each attribute's name and type.
const NODE_KEYS: [(&str, &str); 6] = [
    ("label", "string"),
    ("kind", "string"),
    ("aliases", "string"),
    ("types", "string"),
    ("value", "string"),
    ("label_json", "string"),
];
const EDGE_KEYS: [(&str, &str); 8] = [
    ("label", "string"),
    ("relation", "string"),
    ("score", "double"),
    ("asserted", "boolean"),
    ("negated", "boolean"),
    ("modality", "string"),
    ("contradiction", "boolean"),
    ("evidence", "string"),
];

/// XML 1.0 cannot hold these, even as references.
fn is_outside_xml(c: char) -> bool {
    c < ' ' && !matches!(c, '\t' | '\n' | '\r') || matches!(c, '\u{FFFE}' | '\u{FFFF}')
}

pub fn graphml(graph: &Graph, out: &mut impl Write) -> io::Result<()> {
    fn data(out: &mut impl Write, owner: &str, keys: &[(&str, &str)], values: &[&str]) -> io::Result<()> {
        for ((name, _), value) in keys.iter().zip(values).filter(|(_, value)| !value.is_empty()) {
            let value = value.replace(is_outside_xml, "\u{FFFD}");
            write!(out, r#"<data key="{owner}_{name}">{}</data>"#, partial_escape(&value))?;
        }
        writeln!(out, "</{owner}>")
    }
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, r#"<graphml xmlns="http://graphml.graphdrawing.org/xmlns">"#)?;
    for (owner, keys) in [("node", &NODE_KEYS[..]), ("edge", &EDGE_KEYS)] {
        for (name, kind) in keys {
            writeln!(out, r#"<key id="{owner}_{name}" for="{owner}" attr.name="{name}" attr.type="{kind}"/>"#)?;
        }
    }
    writeln!(out, r#"<graph edgedefault="directed">"#)?;
    for node in &graph.nodes {
        let [aliases, types] =
            [&node.aliases, &node.types].map(|list| if list.is_empty() { String::new() } else { json(list) });
        let value = node.value.as_ref().map(ToString::to_string).unwrap_or_default();
        let exact = if node.label.contains(is_outside_xml) { json(&node.label) } else { String::new() };
        write!(out, r#"<node id="{}">"#, escape(&*node.id))?;
        data(out, "node", &NODE_KEYS, &[&node.label, node.kind.name(), &aliases, &types, &value, &exact])?;
    }
    for edge in &graph.edges {
        let [source, target] = [edge.subject, edge.object].map(|node| escape(&*graph.nodes[node].id));
        let [asserted, negated, contradiction] =
            [edge.is_asserted(), edge.negated, edge.contradiction].map(|flag| flag.to_string());
        let (score, modality, evidence) =
            (edge.score.to_string(), edge.modality_name().unwrap_or_default(), json(&graph.evidence_of(edge)));
        write!(out, r#"<edge id="{}" source="{source}" target="{target}">"#, edge.id)?;
        data(
            out,
            "edge",
            &EDGE_KEYS,
            &[&edge.caption(), &edge.relation, &score, &asserted, &negated, modality, &contradiction, &evidence],
        )?;
    }
    writeln!(out, "</graph>\n</graphml>")
}
