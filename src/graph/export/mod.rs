//! The graph in the formats of other tools. Each is written as a stream.

mod dot;
mod neo4j;
mod networks;
mod rdf;

use std::io::{self, Write};
use std::path::Path;

pub use rdf::Base;

use super::{Edge, Evidence, Graph};

/// How a graph is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// RDF as Turtle (.ttl)
    Turtle,
    /// RDF as N-Triples (.nt)
    Ntriples,
    /// RDF as JSON-LD (.jsonld)
    Jsonld,
    /// For Gephi, yEd, Cytoscape and networkx (.graphml)
    Graphml,
    /// Node-link JSON, for networkx and D3 (.json)
    Json,
    /// For Graphviz (.dot, .gv)
    Dot,
    /// A folder with nodes.csv and relationships.csv, for `neo4j-admin database import`
    Neo4j,
}

impl Format {
    /// By the ending of a file's name.
    pub fn of_path(path: &Path) -> Option<Self> {
        match &*path.extension()?.to_str()?.to_ascii_lowercase() {
            "ttl" => Some(Self::Turtle),
            "nt" => Some(Self::Ntriples),
            "jsonld" => Some(Self::Jsonld),
            "graphml" => Some(Self::Graphml),
            "json" => Some(Self::Json),
            "dot" | "gv" => Some(Self::Dot),
            _ => None,
        }
    }

    /// The files of a format that is a folder.
    pub fn files(self) -> Option<[&'static str; 2]> {
        (self == Self::Neo4j).then_some(["nodes.csv", "relationships.csv"])
    }
}

impl Graph {
    /// Writes the format's file number `part`, which is 0 unless it has several [`files`](Format::files).
    pub fn write(&self, format: Format, part: usize, base: &Base, out: &mut impl Write) -> io::Result<()> {
        match format {
            Format::Turtle => rdf::turtle(self, base, out),
            Format::Ntriples => rdf::n_triples(self, base, out),
            Format::Jsonld => rdf::json_ld(self, base, out),
            Format::Graphml => networks::graphml(self, out),
            Format::Json => networks::node_link(self, out),
            Format::Dot => dot::write(self, out),
            Format::Neo4j if part == 0 => neo4j::nodes(self, out),
            Format::Neo4j => neo4j::relationships(self, out),
        }
    }

    fn evidence_of(&self, edge: &Edge) -> Vec<&Evidence> {
        edge.evidence.iter().map(|&triple| &self.evidence[triple]).collect()
    }
}

impl Edge {
    /// Its label with its marks, for tools that show nothing else of an edge.
    fn caption(&self) -> String {
        match self.is_asserted() {
            true => self.label.to_string(),
            false => format!("{} [{}]", self.label, Vec::from_iter(self.marks()).join(", ")),
        }
    }
}

/// For a list or a record in a format that has only text. It has no control characters, and so suits XML too.
fn json(value: &impl serde::Serialize) -> String {
    let text = serde_json::to_string(value).expect("the keys are strings");
    if text.is_ascii() { text } else { text.replace('\u{FFFE}', "\\ufffe").replace('\u{FFFF}', "\\uffff") }
}
