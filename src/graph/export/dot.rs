//! Graphviz's DOT.

use std::io::{self, Write};

use super::json;
use crate::graph::{Graph, Kind};

/// Graphviz refuses a quoted string of 16 KiB, and joins several with `+`.
const PIECE_BYTES: usize = 8000;

fn quoted(text: &str, escape: impl Fn(char) -> Option<&'static str>) -> String {
    let (mut quoted, mut start) = (String::from('"'), 0);
    for c in text.chars() {
        // A backslash at the end of a piece would take its closing quote.
        if quoted.len() - start > PIECE_BYTES && !quoted.ends_with('\\') {
            quoted.push_str("\" + \"");
            start = quoted.len();
        }
        match escape(c) {
            Some(escaped) => quoted.push_str(escaped),
            None if c == '"' => quoted.push_str("\\\""),
            None => quoted.push(c),
        }
    }
    quoted + "\""
}

/// Text to be drawn, where Graphviz reads backslashes and entities. A control character would spoil its SVG.
fn drawn(text: &str) -> String {
    quoted(text, |c| match c {
        '\\' => Some("\\\\"),
        '&' => Some("&amp;"),
        '\n' => Some("\\n"),
        '\t' => None,
        _ => (c.is_control() || matches!(c, '\u{FFFE}' | '\u{FFFF}')).then_some("\u{FFFD}"),
    })
}

/// JSON that DOT leaves as it is: there, a backslash before a quote or another backslash is not plain.
fn data(value: &impl serde::Serialize) -> String {
    quoted(&json(value).replace("\\\\", "\\u005c").replace("\\\"", "\\u0022"), |_| None)
}

pub fn write(graph: &Graph, out: &mut impl Write) -> io::Result<()> {
    let name = |node: usize| quoted(&graph.nodes[node].id, |c| (c == '\\').then_some("\\\\"));
    writeln!(out, "digraph t2t {{\n  rankdir=LR;")?;
    for (index, node) in graph.nodes.iter().enumerate() {
        let shape = match node.kind {
            Kind::Linked | Kind::Name | Kind::Concept => "ellipse",
            Kind::Type | Kind::Value => "box",
            Kind::Event => "diamond",
            Kind::Phrase | Kind::Pronoun => "plaintext",
        };
        writeln!(out, "  {} [label={}, kind={}, shape={shape}];", name(index), drawn(&node.label), node.kind.name())?;
    }
    for edge in &graph.edges {
        let (style, colour) =
            (if edge.is_asserted() { "solid" } else { "dashed" }, if edge.contradiction { "red" } else { "black" });
        write!(
            out,
            "  {} -> {} [id=\"{}\", label={}, ",
            name(edge.subject),
            name(edge.object),
            edge.id,
            drawn(&edge.caption())
        )?;
        writeln!(
            out,
            "style={style}, color={colour}, score={}, evidence={}];",
            edge.score,
            data(&graph.evidence_of(edge))
        )?;
    }
    writeln!(out, "}}")
}
