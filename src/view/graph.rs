//! As much of a [`Graph`] as a page draws. Its evidence is the page's own triples.

use std::sync::Arc;

use serde::Serialize;

use crate::graph::Graph;
use crate::triple::Modality;

#[derive(Serialize)]
pub struct Node {
    name: Arc<str>,
    kind: &'static str,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    aliases: Box<[Arc<str>]>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    types: Box<[Arc<str>]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<String>,
}

#[derive(Serialize)]
pub struct Edge {
    subject: usize,
    relation: Arc<str>,
    object: usize,
    score: f32,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    negated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    modality: Option<Modality>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    contradicted: bool,
    triples: Box<[usize]>,
}

pub fn nodes_and_edges(graph: Graph) -> (Vec<Node>, Vec<Edge>) {
    let nodes = graph.nodes.into_iter().map(|node| Node {
        name: node.label,
        kind: node.kind.name(),
        aliases: node.aliases,
        types: node.types,
        value: node.value.map(|value| value.to_string()),
    });
    let edges = graph.edges.into_iter().map(|edge| Edge {
        subject: edge.subject,
        relation: edge.label,
        object: edge.object,
        score: edge.score,
        negated: edge.negated,
        modality: edge.modality,
        contradicted: edge.contradiction,
        triples: edge.evidence,
    });
    (nodes.collect(), edges.collect())
}
