//! What merges and what stays apart. tests/python/test_graph.py reads the exports back.

use std::collections::BTreeSet;
use std::sync::Arc;

use t2t::graph::{Base, Builder, Entities, Format, Graph, Kind, Overrides, Shape};
use t2t::triple::{Argument, Evidence, Modality, Relation, Task, Triple};
use t2t::value::{self, Value};

use crate::common::{EXAMPLE, extract, run, t2t, write};

/// From lines of `DOC: subject | relation | object | marks`. An argument may end in `=entity` or `/type`.
fn triples(lines: &str) -> Vec<Triple> {
    let lines = lines.split(['\n', ';']).map(str::trim).filter(|line| !line.is_empty());
    let triples = lines.enumerate().map(|(index, line)| {
        let (doc, line) = line.split_once(": ").unwrap();
        let slots = Vec::from_iter(line.split('|').map(str::trim));
        let argument = |slot: &str, start: usize| {
            let (slot, kind) = slot.split_once(" /").map_or((slot, None), |(slot, kind)| (slot, Some(kind.into())));
            let (text, entity) = slot.split_once(" =").map_or((slot, None), |(text, name)| (text, Some(name.into())));
            Argument {
                text: text.into(),
                start: Some(start),
                end: Some(start + text.len()),
                entity,
                kind,
                ..Argument::default()
            }
        };
        let (start, marks) = (index * 1000, slots.get(3).unwrap_or(&""));
        let (subject, object) = (argument(slots[0], start), argument(slots[2], start + 500));
        let text = format!("{} {} {}.", subject.text, slots[1], object.text);
        let sentence = Arc::new(Evidence { index, start, end: start + 999, text });
        let relation = Relation { text: slots[1].into(), spans: Vec::new() };
        let mut triple = Triple::new(Task::Oie, doc.into(), sentence, (subject, relation, object), 0.8);
        triple.negated = marks.contains("not");
        triple.modality = [("said", Modality::Reported), ("may", Modality::Possible)]
            .into_iter()
            .find(|(mark, _)| marks.contains(mark))
            .map(|it| it.1);
        triple
    });
    triples.collect()
}

fn build(mut builder: Builder, triples: &[Triple]) -> Graph {
    triples.iter().for_each(|triple| builder.add(triple));
    builder.build()
}

fn graph(lines: &str) -> Graph {
    build(Builder::default(), &triples(lines))
}

/// The id of the subject of the triple that was added as number `triple`.
fn subject(graph: &Graph, triple: usize) -> &str {
    &graph.nodes[graph.edges.iter().find(|edge| edge.evidence.contains(&triple)).unwrap().subject].id
}

/// Each case is `DOC: mention` or a whole triple, several times. The first and the last subject are compared.
fn wrongly_decided<'a>(cases: &[&'a str], should_merge: bool) -> Vec<&'a str> {
    let is_merged = |case: &str| {
        let whole = |line: &str| if line.contains('|') { line.into() } else { format!("{line} | saw | a thing") };
        let lines = Vec::from_iter(case.split(';').map(whole));
        let graph = graph(&lines.join(";"));
        subject(&graph, 0) == subject(&graph, lines.len() - 1)
    };
    cases.iter().copied().filter(|case| is_merged(case) != should_merge).collect()
}

#[test]
fn aliases_merge() {
    let cases = [
        "a: Marie Curie; b: Marie Curie",
        "a: Marie Curie; a: Curie",
        "a: Curie; a: Marie Curie",
        "a: Marie Curie; a: M. Curie",
        "a: Marie Curie; b: She =Marie Curie",
        "a: Marie Curie | is | a physicist; b: Professor Marie Curie",
        "a: US President Barack Obama; b: Barack Obama",
        "a: José Núñez; b: JOSE NUNEZ",
        "a: Norvane Corp.; b: Norvane Corporation",
        "a: Norvane | is | a company; b: Norvane, Inc.",
        "a: the U.S.; b: the United States",
        "a: the Food Safety Board of Eldham; a: the FSBE",
        "a: Norvane | also known as | Big Green; a: Big Green",
        "a: Paris, France; b: Paris /location",
        "a: John Smith; a: Jane Smith; a: Mr Smith",
        "a: Insulin; b: insulin",
        "a: the observatory; a: The observatory",
    ];
    assert_eq!(wrongly_decided(&cases, true), [""; 0]);
}

#[test]
fn namesakes_and_similar_names_stay_apart() {
    let cases = [
        "a: Smith; b: Smith",
        "a: John Smith; b: Smith",
        "a: Dr Quillon; b: Dr Quillon",
        "a: Quillon | was born in | Leeds; b: Quillon",
        "a: John Smith; a: Jane Smith",
        "a: John Smith; a: Jane Smith; a: Smith",
        "a: John Smith; a: Mrs Smith",
        "a: Mr Smith; a: Mrs Smith",
        "a: John Smith | is | a baker; b: John Smith | is a senator from | Ohio",
        "a: George Bush; a: George W. Bush",
        "a: Henry Ford | founded | Ford; a: Ford =Henry Ford",
        "a: Paris Hilton; a: Paris",
        "a: Paris; b: Paris, Texas",
        "a: Springfield, Ohio; a: Springfield, Illinois",
        "a: Mercury | is | a planet; b: Mercury | is | a chemical element",
        "a: Amazon | is | a company; b: Amazon | is | a river",
        "a: Jordan /person; a: Jordan /country",
        "a: Apple; b: apple",
        "a: Bank of England; a: Bank of America",
        "a: General Motors; b: Motors",
        "a: Norvane Ltd; a: Norvane GmbH",
        "a: Apollo 11; a: Apollo 13",
        "a: the Supreme Court; b: the Supreme Court",
        "a: the US President; b: the US President",
        "a: the company; a: the company",
        "a: the observatory; b: the observatory",
        "a: a telescope; a: a telescope",
        "a: Norvane’s Chief Executive; b: Norvane’s Chief Executive",
        "a: Researchers; b: Researchers",
        "a: Revenue; b: Revenue",
        "a: Tuesday; b: Tuesday",
        "a: He; a: He",
        "a: they; a: they",
        "a: us; a: the US",
    ];
    assert_eq!(wrongly_decided(&cases, false), [""; 0]);
}

#[test]
fn only_true_paraphrases_make_one_edge() {
    let cases = [
        ("acquired", "bought", true),
        ("acquired", "has already purchased", true),
        ("acquired", "<was acquired by", true),
        ("took over", "<has been bought by", true),
        ("owns", "<is owned by", true),
        ("works for", "<employs", true),
        ("works for", "is working for", true),
        ("sued", "<sued by", true),
        ("is the CEO of", "is chief executive of", true),
        ("founded", "is the founder of", true),
        ("merged with", "<merged with", true),
        ("quietly acquired", "<was quietly acquired by", true),
        ("acquired", "<acquired", false),
        ("acquired", "was acquired by", false),
        ("acquired", "sold", false),
        ("acquired", "will acquire", false),
        ("acquired", "plans to acquire", false),
        ("acquired", "almost acquired", false),
        ("acquired", "was acquiring", false),
        ("found", "founded", false),
        ("works for", "worked for", false),
        ("has worked for", "worked for", false),
        ("is the CEO of", "was the CEO of", false),
        ("voted for", "voted against", false),
        ("moved to", "moved from", false),
        ("attacked in", "was attacked in", false),
        ("stood", "<stood by", false),
    ];
    let is_wrong = |&(one, other, is_same): &(&str, &str, bool)| {
        let other = other
            .strip_prefix('<')
            .map_or(format!("Norvane | {other} | Teltix"), |other| format!("Teltix | {other} | Norvane"));
        (graph(&format!("a: Norvane | {one} | Teltix; b: {other}")).edges.len() == 1) != is_same
    };
    assert_eq!(Vec::from_iter(cases.into_iter().filter(is_wrong)), []);
}

#[test]
fn only_an_agent_or_a_name_turns_a_relation_round() {
    for rest in ["was built by | 2010", "was sold by | Tuesday", "was reached by | car", "employs | a new method"] {
        let graph = graph(&format!("a: Norvane | {rest}"));
        assert!(subject(&graph, 0).starts_with("norvane"), "{rest}");
    }
}

#[test]
fn scores_combine_over_distinct_sentences() {
    let graph =
        graph("a: Norvane | bought | Teltix; b: Norvane | bought | Teltix; c: Teltix | was acquired by | Norvane");
    let [edge] = &graph.edges[..] else { panic!("{graph:?}") };
    assert_eq!(
        (edge.score, &*edge.evidence, &*edge.label, &*edge.relation),
        (0.96, &[0, 1, 2][..], "bought", "acquired")
    );
}

#[test]
fn a_description_is_one_node_for_each_subject() {
    let graph =
        graph("a: Ada Quill | is | a physicist; b: Ada Quill | is | a physicist; b: Helen Marsh | is | a physicist");
    assert_eq!((graph.nodes.len(), graph.edges.len()), (4, 2));
}

#[test]
fn contradictions_are_flagged() {
    let cases = [
        ("a: Norvane | acquired | Teltix; b: Norvane | didn’t buy | Teltix | not", true),
        ("a: Norvane | acquired | Teltix; b: Teltix | was never bought by | Norvane | not", true),
        ("a: Norvane | bribed | Teltix; b: Norvane | had bribed | Teltix | not said", true),
        ("a: Smoking | causes | cancer; b: smoking | does not cause | cancer | not", true),
        ("a: Norvane | acquired | Teltix; b: Teltix | acquired | Norvane", true),
        ("a: Norvane | supports | Teltix; b: Norvane | opposes | Teltix", true),
        ("a: Ada Quill | was born in | 1950; b: Ada Quill | born on | 3 May 1951", true),
        ("a: Sydney | is the capital of | Australia; b: Canberra | is the capital of | Australia", true),
        ("a: Ada Quill | was born in | 1950; b: Ada Quill | born on | 3 May 1950", false),
        ("a: Ada Quill | was born in | Warsaw; b: Ada Quill | was born in | Poland", false),
        ("a: Norvane | pays | taxes; b: Norvane | no longer pays | taxes | not", true),
        ("a: Norvane | owned | Teltix; b: Norvane | does not own | Teltix | not", false),
        ("a: Norvane | acquired | Teltix | may; b: Norvane | did not acquire | Teltix | not", false),
    ];
    for (lines, is_flagged) in cases {
        assert_eq!(
            Vec::from_iter(graph(lines).edges.iter().map(|edge| edge.contradiction)),
            [is_flagged; 2],
            "{lines}"
        );
    }
}

#[test]
fn order_changes_nothing_and_added_documents_change_no_id() {
    let mut all = extract(EXAMPLE);
    let own = all.len();
    all.extend(triples(
        "b: Marsh | is | a river; b: Helen Marsh | met | Dr Marsh; c: Helen Anne Marsh | saw | the observatory",
    ));
    let written = |triples: &[Triple]| {
        let mut out = Vec::new();
        build(Builder::default(), triples).write(Format::Json, 0, &Base::default(), &mut out).unwrap();
        String::from_utf8(out).unwrap()
    };
    let ids = |triples: &[Triple]| {
        let graph = build(Builder::default(), triples);
        let edges = graph.edges.iter().flat_map(|edge| edge.evidence.iter().map(move |&triple| (triple, edge)));
        let ids = edges.map(|(triple, edge)| (triple, edge.id.clone(), graph.nodes[edge.subject].id.clone()));
        BTreeSet::from_iter(ids.filter(|it| it.0 < own))
    };
    assert_eq!(ids(&all[..own]).len(), own);
    assert_eq!(ids(&all[..own]), ids(&all));
    let (expected, mut random) = (written(&all), fastrand::Rng::with_seed(7));
    all.extend(all.clone());
    for _ in 0..20 {
        random.shuffle(&mut all);
        assert_eq!(written(&all), expected);
    }
}

#[test]
fn texts_that_share_a_name_share_no_local_node() {
    let graph = build(
        Builder::default(),
        &[triples("stdin: He | won | a prize"), triples("stdin: He | lost | a bet")].concat(),
    );
    assert_ne!(subject(&graph, 0), subject(&graph, 1));
    assert_eq!(graph.warnings.len(), 1);
}

#[test]
fn types_events_order_and_coreference_make_one_graph() {
    let mut builder = Builder::default();
    let mut add = |shape, line: &str, starts: [usize; 2], group| {
        let mut triple = triples(line).remove(0);
        triple.sentence = Arc::new(Evidence { index: 0, start: 0, end: 99, text: "The text.".into() });
        (triple.subject.start, triple.object.start, triple.group) = (Some(starts[0]), Some(starts[1]), group);
        (triple.subject.end, triple.object.end) = (None, None);
        builder.add_as(&triple, shape);
    };
    add(Shape::Event, "a: bought /purchase | buyer | Norvane", [8, 0], Some(0));
    add(Shape::Event, "a: bought /purchase | time | 2019", [8, 25], Some(0));
    add(Shape::Event, "a: bought | buyer | It", [40, 37], Some(1));
    add(Shape::Event, "b: bought | buyer | Norvane", [8, 0], Some(0));
    add(Shape::Order, "a: bought | after | bought", [40, 8], None);
    add(Shape::Same, "a: It | refers to | Norvane", [37, 0], Some(2));
    add(Shape::Type, "a: Norvane | is a | company", [0, 0], None);
    add(Shape::Labelled, "a: Norvane | bought | Teltix", [0, 15], None);
    add(Shape::Labelled, "a: Norvane | acquired | Teltix", [0, 15], None);
    let graph = builder.build();
    let count = |kind| graph.nodes.iter().filter(|node| node.kind == kind).count();
    assert_eq!([Kind::Event, Kind::Name, Kind::Value, Kind::Type, Kind::Pronoun].map(count), [3, 2, 1, 1, 0]);
    assert_eq!(graph.edges.len(), 8);
    assert_eq!([subject(&graph, 1), subject(&graph, 4)], [subject(&graph, 0); 2]);
}

#[test]
fn mentions_link_to_the_users_entities() {
    let folder = tempfile::tempdir().unwrap();
    let table = "My list\r\n\r\nID;Name;Aliases;Description\r\nQ1;Mercury;;the planet nearest the Sun\r\n\
        Q2;Mercury;quicksilver;a toxic liquid used in thermometers\r\nQ3;Norvane Inc.;Big Green|NVN;\r\nQ4;Ada Quill;;a surgeon\r\n";
    let lines = r#"{"id": "Q1", "name": "Mercury", "description": "the planet nearest the Sun"}
        {"id": "Q2", "name": "Mercury", "aliases": ["quicksilver"], "description": "a toxic liquid used in thermometers"}
        {"id": "Q3", "name": "Norvane Inc.", "aliases": ["Big Green", "NVN"]}
        {"id": "Q4", "name": "Ada Quill", "description": "a surgeon"}"#;
    let triples = triples(
        "a: Mercury | orbits | the Sun; b: Mercury | fills | a thermometer; c: quicksilver | is | heavy; d: NVN | grew | fast
        e: It =Norvane | grew | fast; f: Mercury | is | old; g: Ada Quill | is | a footballer",
    );
    for (name, content) in [("list.csv", table), ("list.jsonl", lines)] {
        let mut builder = Builder::default();
        builder.entities = Entities::open(&write(folder.path(), name, content)).unwrap();
        let graph = build(builder, &triples);
        let ids = Vec::from_iter(
            (0..triples.len()).map(|triple| Some(subject(&graph, triple)).filter(|id| id.len() == 2).unwrap_or("")),
        );
        assert_eq!(ids, ["Q1", "Q2", "Q2", "Q3", "Q3", "", ""], "{name}");
    }
}

#[test]
fn overrides_correct_merges() {
    let folder = tempfile::tempdir().unwrap();
    let rules = r#"
        merge = [{ names = ["Big Green"], into = "Norvane" }, { names = ["Nobody Here", "Nor Here"] }]
        split = [{ names = ["Ada Quill"], doc = "b" }, { names = ["She"], doc = "a", sentence = 6 }]"#;
    let mut builder = Builder::default();
    builder.overrides = Overrides::open(&write(folder.path(), "rules.toml", rules)).unwrap();
    let mentions = [
        "a: Norvane",
        "b: Big Green",
        "a: Ada Quill",
        "b: Ada Quill",
        "b: Quill",
        "a: She =Ada Quill",
        "a: She =Ada Quill",
    ];
    let graph = build(builder, &triples(&mentions.map(|mention| format!("{mention} | saw | a thing")).join(";")));
    let first_alike = |triple| (0..).find(|&other| subject(&graph, other) == subject(&graph, triple)).unwrap();
    assert_eq!(Vec::from_iter((0..7).map(first_alike)), [0, 0, 2, 3, 3, 2, 6]);
    assert!(matches!(&graph.warnings[..], [only] if only.contains("Nobody Here")), "{:?}", graph.warnings);
}

#[test]
fn bad_input_is_named_and_costs_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let line = serde_json::to_string(&triples("a: Norvane | bought | Teltix")[0]).unwrap();
    let in_folder = |flags: &str, input: &str| run(t2t(&format!("graph {flags}")).current_dir(folder.path()), input);
    assert!(in_folder("", &format!("oops\n{line}\n")).failed(1, &["stdin:1"]).out.contains("Teltix"));
    let earlier = write(folder.path(), "graph.json", &line);
    write(folder.path(), "twice.csv", "id,name\n1,Norvane\n1,Teltix\n");
    write(folder.path(), "typo.toml", "[[marge]]\n");
    for (flags, message) in [
        ("missing.jsonl -o graph.json", "missing.jsonl"),
        ("graph.json -o graph.json", "also an input"),
        ("-o graph.xyz", "--format"),
        ("--format neo4j", "folder"),
        ("--entities twice.csv -o graph.json", "twice.csv:3"),
        ("--overrides typo.toml -o graph.json", "marge"),
    ] {
        in_folder(flags, &line).failed(2, &[message]);
        assert_eq!(std::fs::read_to_string(&earlier).unwrap(), line);
    }
}

#[test]
fn values_are_read_and_never_guessed() {
    let cases = "
        3 May 1951 = 1951-05-03; May 3rd, 1951 = 1951-05-03; the twenty-first of May 1951 = 1951-05-21; Sept. 2012 = 2012-09
        in 1500 = 1500; 2014 = 2014; 2024-02-29 = 2024-02-29; 25/03/2024 = 2024-03-25; 03/25/2024 = 2024-03-25
        Monday, 4 March 2024 = 2024-03-04; last Tuesday = 2024-03-12; next Friday = 2024-03-22; yesterday = 2024-03-14
        two years ago = 2022; a month ago = 2024-02; last week = 2024-W10; last May = 2023-05; next May = 2024-05
        $4.5 billion = 4500000000 USD; about £30m = ~30000000 GBP; US$1,200.50 = 1200.5 USD; 27.2% = 27.2 %; 30kg = 30 kg
        more than 100,000 = >100000; two hundred and five = 205; a million euros = 1000000 EUR; -4 °C = -4 °C; .5 km = 0.5 km
        2,014 = 2014.0; two thousand = 2000.0; 5 MW = 5 MW; at least ten per cent = >=10 %; one year = 1 year
        01/02/2024 =; 2023-02-29 =; Tuesday, 4 March 2024 =; Tuesday =; this Tuesday =; May =; 3 May =; 1500 =; 5m =; 5G =
        1,23 =; 1.234,5 =; 007 =; 10-20 =; one =; a second =; hundreds =; 80 people =; 28th =; the company =; 9999999 years ago =; =";
    let today = jiff::civil::date(2024, 3, 15);
    let cases = cases
        .split(['\n', ';'])
        .filter_map(|case| case.split_once(" ="))
        .map(|(text, value)| (text.trim(), value.trim()));
    let read = cases.map(|(text, expected)| (text, expected, value::of_argument(text, Some(today))));
    let is_wrong = |(_, expected, value): &(_, &str, Option<Value>)| {
        value.as_ref().map(Value::to_string).unwrap_or_default() != *expected || Value::parse(expected) != *value
    };
    assert_eq!(Vec::from_iter(read.filter(is_wrong)), []);
    assert_eq!(value::of_argument("last Tuesday", None), None);
}
