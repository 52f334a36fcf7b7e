//! The CSV files of `neo4j-admin database import`.

use std::io::{self, Write};

use super::json;
use crate::graph::Graph;
use crate::output::spreadsheet_text;
use crate::value::{Date, Value};

fn write_rows<const N: usize>(
    out: &mut impl Write,
    header: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> io::Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    // The library's own conversion would hide a closed pipe.
    let failed = |error: csv::Error| match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    };
    writer.write_record(header).map_err(failed)?;
    for row in rows {
        writer.write_record(row.iter().map(|cell| spreadsheet_text(cell).into_owned())).map_err(failed)?;
    }
    writer.flush()
}

pub fn nodes(graph: &Graph, out: &mut impl Write) -> io::Result<()> {
    let header = ["id:ID", "name", ":LABEL", "aliases", "types", "value", "date:date", "amount:double", "unit"];
    let rows = graph.nodes.iter().map(|node| {
        let [aliases, types] =
            [&node.aliases, &node.types].map(|list| if list.is_empty() { String::new() } else { json(list) });
        let [date, amount, unit] = match node.value.as_deref() {
            Some(Value::Date(Date::Day(day))) => [day.to_string(), String::new(), String::new()],
            Some(Value::Quantity(it)) => [String::new(), it.amount.clone(), it.unit.clone().unwrap_or_default()],
            _ => Default::default(),
        };
        let (kind, value) = (node.kind.name(), node.value.as_ref().map(ToString::to_string).unwrap_or_default());
        [
            node.id.to_string(),
            node.label.to_string(),
            kind[..1].to_uppercase() + &kind[1..],
            aliases,
            types,
            value,
            date,
            amount,
            unit,
        ]
    });
    write_rows(out, header, rows)
}

pub fn relationships(graph: &Graph, out: &mut impl Write) -> io::Result<()> {
    let header = [
        ":START_ID",
        ":END_ID",
        ":TYPE",
        "id",
        "label",
        "relation",
        "score:float",
        "negated:boolean",
        "modality",
        "contradiction:boolean",
        "evidence",
    ];
    let rows = graph.edges.iter().map(|edge| {
        let words = edge.relation.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let name = Some(Vec::from_iter(words).join("_")).filter(|name| !name.is_empty()).unwrap_or("related".into());
        // Two underscores, which no relation's own words give.
        let kind = String::from_iter(edge.marks().flat_map(|mark| [mark, "__"])) + &name;
        [
            graph.nodes[edge.subject].id.to_string(),
            graph.nodes[edge.object].id.to_string(),
            kind.to_uppercase(),
            edge.id.to_string(),
            edge.caption(),
            edge.relation.to_string(),
            edge.score.to_string(),
            edge.negated.to_string(),
            edge.modality_name().unwrap_or_default().into(),
            edge.contradiction.to_string(),
            json(&graph.evidence_of(edge)),
        ]
    });
    write_rows(out, header, rows)
}
