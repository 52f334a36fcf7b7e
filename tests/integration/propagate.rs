use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;
use tempfile::tempdir;

use crate::common::{Run, extract_with, run, t2t, write};

const EDGES: &str = "instance,class,weight\noak,trees,2\nelm,Tree,1\noak,hardwoods,1\nteak,hardwoods,1\nelm,hardwoods,1\n\
    trout,fish,1\ncarp,fish,1\ncarp,pond life,1\nnewt,pond life,1\n";

fn propagate(folder: &Path, flags: &str, input: &str) -> Run {
    run(t2t(&format!("propagate {flags}")).current_dir(folder), input)
}

fn lines(run: Run) -> Vec<Value> {
    run.succeeded().out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn texts(ranking: &Value) -> Vec<&str> {
    ranking.as_array().unwrap().iter().map(|entry| entry["text"].as_str().unwrap()).collect()
}

/// The edges that the sources give, as "instance < class". A class with no name is "_".
fn pairs(folder: &Path, flags: &str, input: &str) -> BTreeSet<String> {
    propagate(folder, &format!("{flags} --edges-out pairs.tsv"), input).succeeded();
    let written = std::fs::read_to_string(folder.join("pairs.tsv")).unwrap();
    let pair = |line: &str| {
        let cells = Vec::from_iter(line.split('\t'));
        format!("{} < {}", cells[0], if cells[1].starts_with("_:") { "_" } else { cells[1] })
    };
    written.lines().skip(1).map(pair).collect()
}

fn set(pairs: &str) -> BTreeSet<String> {
    pairs.split("; ").map(str::to_owned).collect()
}

#[test]
fn seeds_give_instances_classes_and_similar_names() {
    let folder = tempdir().unwrap();
    let found = lines(propagate(folder.path(), "--edges - --seed timber=Oaks --seed fishes=trout", EDGES));
    assert_eq!((&found[0]["class"], texts(&found[0]["instances"])), (&"fishes".into(), vec!["carp", "newt"]));
    assert_eq!(
        [&found[0]["instances"][0]["stated"], &found[0]["instances"][1]["stated"]],
        [&true.into(), &Value::Null]
    );
    assert_eq!(BTreeSet::from_iter(texts(&found[1]["instances"])), ["elm", "teak"].into());
    assert_eq!(texts(&found[1]["similar"]), ["Tree", "hardwoods"]);

    let found = lines(propagate(folder.path(), "--edges - --class TREES --new --instance teak", EDGES));
    assert_eq!([texts(&found[0]["instances"]), texts(&found[1]["classes"])], [["teak"], ["Tree"]]);
    let found = lines(propagate(folder.path(), "--edges - --every-instance --labels-per-node 1", EDGES));
    assert!(found.len() == 6 && found.iter().all(|line| texts(&line["classes"]).len() == 1), "{found:?}");
    let chart = propagate(folder.path(), "--edges - --class fish --format table", EDGES).succeeded().out;
    assert!(chart.contains("similar classes") && chart.contains("pond life"), "{chart}");
}

#[test]
fn scores_are_the_fixed_point_of_the_walk() {
    let found = lines(propagate(Path::new("."), "--edges - --seed x=a", "instance,class\na,c\nb,c\n"));
    // A walk goes on from a node of one edge, and from one of two equal edges, with these probabilities.
    let (leaf, hub) = (2f64.ln() / 3f64.ln(), 2f64.ln() / 4f64.ln());
    let class = hub * (1.0 - leaf) / 2.0 / (1.0 - hub * leaf);
    for (ranking, expected) in [("similar", class), ("instances", leaf * class)] {
        assert!((found[0][ranking][0]["score"].as_f64().unwrap() - expected).abs() < 1e-4, "{found:?}");
    }
}

#[test]
fn threads_and_the_order_of_input_change_nothing() {
    let mut random = fastrand::Rng::with_seed(1);
    let edge = |_| {
        let case = ["Item", "item"][random.usize(..2)];
        format!("{case} {},set {},{}\n", random.u32(..1500), random.u32(..600) / random.u32(1..30), random.f32())
    };
    let mut edges = Vec::from_iter((0..20_000).map(edge));
    let flags = "--edges - --every-instance --labels-per-node 4 --threads";
    let mut output = |threads: usize| {
        fastrand::Rng::with_seed(threads as u64).shuffle(&mut edges);
        let input = format!("instance,class,weight\n{}", edges.concat());
        propagate(Path::new("."), &format!("{flags} {threads}"), &input).succeeded().out
    };
    let first = output(1);
    assert!(first.lines().count() == 1500 && first == output(4));
}

#[test]
fn text_gives_the_pairs_that_it_states() {
    let cases = [
        ("She toured European countries such as France and Italy.", "France < countries; Italy < european countries"),
        ("They mine copper, tin and other metals.", "copper < metals; tin < metals"),
        ("He admired such poets as John Keats.", "John Keats < poets"),
        ("Many birds, including herons, nest here.", "herons < birds"),
        ("Graz is a city in Austria.", "Graz < city"),
        ("They met in Tromsø, a port in the north.", "Tromsø < port"),
        ("We heard a sonata by the composer Haydn.", "Haydn < composer"),
        ("The quince is a kind of fruit.", "quince < fruit"),
        ("The shop sells hammers, ladders and buckets.", "hammers < _; ladders < _; buckets < _"),
    ];
    let silent = "Pluto is not a planet. Is Ceres a moon? Vesta may be a comet. Mary is in the garden. It is a trap.";
    let text = format!("{} {silent}", cases.map(|case| case.0).join(" "));
    let found = pairs(tempdir().unwrap().path(), "", &text);
    for (text, expected) in cases {
        assert!(found.is_superset(&set(expected)), "{text}: {found:?}");
    }
    let instances = ["Pluto", "Ceres", "Vesta", "Mary", "It", "Austria"];
    assert!(!found.iter().any(|pair| instances.iter().any(|name| pair.starts_with(&format!("{name} <")))), "{found:?}");
}

#[test]
fn triples_give_the_same_pairs_in_any_format() {
    let (folder, text) =
        (tempdir().unwrap(), "Graz is a university town in Austria. Pluto is not a planet. Ann sold a boat.");
    for format in ["jsonl", "csv"] {
        write(folder.path(), &format!("t.{format}"), extract_with(&format!("--format {format}"), text).out);
        assert_eq!(
            pairs(folder.path(), &format!("--triples t.{format}"), ""),
            set("Graz < town; Graz < university town")
        );
    }
    write(
        folder.path(),
        "own.tsv",
        "Subject\tRelation\tObject\naspirin\tis_a\tdrug\nit\tis a\tdrug\naspirin\ttreats\tpain\n",
    );
    assert_eq!(pairs(folder.path(), "--triples own.tsv", ""), set("aspirin < drug"));
}

#[test]
fn columns_of_names_are_classes() {
    let folder = tempdir().unwrap();
    let expected = set("Rhine < _; Oder < _; Germany < country; Poland < country");
    let page = "<nav><table><tr><td>Home<tr><td>About</table></nav><table><tr><td><table>\
        <tr><th rowspan=2>Name<th colspan=2>Course<tr><th>Length<th>Country[a]\
        <tr><td><a href=x>Rhine</a><sup><a href=#1>[1]</a></sup><td rowspan=2>1,233 km<td>Germany\
        <tr><td>Oder<td>Poland<tr><td colspan=3>Source: an atlas</table></table>";
    let files = [
        (
            "a.csv",
            "Name,Length,Country\nRhine,\"1,233 km\",Germany\nOder,840 km,Poland\nOder,854 km,Poland.\nTotal,2927,N/A\n",
        ),
        (
            "b.csv",
            "\u{FEFF}Rivers;;\r\n\r\nname;Seen;country_name\r\nRhine;3 May 2024;Germany\r\nOder;4 June 2024;Poland\r\n;;\r\n",
        ),
        ("c.html", page),
    ];
    for (name, content) in files {
        write(folder.path(), name, content);
        assert_eq!(pairs(folder.path(), &format!("--tables {name}"), ""), expected, "{name}");
    }
}

#[test]
fn written_edges_read_back_as_the_same_graph() {
    let (folder, edges) = (tempdir().unwrap(), format!("{EDGES}\"=SUM(1,2)\",fish,0.1\n"));
    let first = propagate(folder.path(), "--edges - --edges-out saved.csv", &edges).succeeded();
    assert!(std::fs::read_to_string(folder.path().join("saved.csv")).unwrap().contains("\"'=SUM(1,2)\""));
    assert_eq!(propagate(folder.path(), "--edges saved.csv", "").succeeded().out, first.out);
}

#[test]
fn bad_input_is_named() {
    let folder = tempdir().unwrap();
    write(folder.path(), "e.csv", EDGES);
    write(
        folder.path(),
        "bad.csv",
        format!("{EDGES}ash,trees,heavy\nfir,trees,-1\n,trees,1\nyew,trees,1,2\nlime,trees,1\n"),
    );
    write(folder.path(), "seeds.csv", "class,instance\ntree,oak\n,elm\n");
    let places =
        ["bad.csv:11: \"heavy\"", "bad.csv:12: the weight -1", "bad.csv:13: an edge needs", "bad.csv:14: the row"];
    assert!(propagate(folder.path(), "--edges bad.csv", "").failed(1, &places).out.contains("lime"));
    let cases = [
        ("--edges -", 2, "no column is named \"instance\""),
        ("--edges e.csv --edges missing.csv", 1, "missing.csv"),
        ("--edges e.csv --seed gem=ruby", 2, "neither the class \"gem\""),
        ("--edges e.csv --seed tree=oak,ruby", 0, "lacks \"ruby\""),
        ("--edges e.csv --seed oak,elm", 2, "names no class"),
        ("--edges e.csv --seeds seeds.csv", 2, "seeds.csv:3: a seed needs a class"),
        ("--edges e.csv --class gem", 2, "no class \"gem\""),
        ("--edges e.csv --seed tree=oak --class fish", 2, "has no seeds"),
        ("--edges e.csv --instance ruby", 1, "no such instance"),
        ("--edges e.csv --edges-out e.csv", 2, "e.csv"),
    ];
    for (flags, status, message) in cases {
        propagate(folder.path(), flags, "oak\ttree\n").failed(status, &[message]);
    }
    assert_eq!(std::fs::read_to_string(folder.path().join("e.csv")).unwrap(), EDGES);
}
