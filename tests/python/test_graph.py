"""Every export of `t2t graph`, read back by other people's software."""

import csv
import datetime
import json
import subprocess
from xml.etree import ElementTree

import networkx
import pytest
import rdflib
from rdflib.compare import isomorphic
from rdflib.namespace import RDF, RDFS, XSD

T2T = rdflib.Namespace("urn:t2t:vocabulary:")
REL = rdflib.Namespace("urn:t2t:relation:")
CONTROLS = "bell\a escape\x1b nul\x00 \uffff"
FORMULAS = ["=SUM(A1)", "@cmd", "+1+1", "-2+3"]
TEXTS = [
    'say "no" and \'yes\', twice; """',
    "tab\there\nline\r\nend\u2028\x85",
    "family 👩‍👩‍👧 é 中文",
    "</script> <b>&amp;</b> ]]>",
    '\\N \\n \\" ends in \\',
    "long é\\" * 4000,
    CONTROLS,
    *FORMULAS,
]


def triple(doc, subject, relation, object_, **marks):
    text = f"{subject} {relation} {object_}"
    return {
        "v": 1,
        "task": "oie",
        "doc": doc,
        "sentence": {"index": 0, "start": 0, "end": len(text), "text": text},
        "subject": {"text": subject, "start": 0, "end": len(subject)},
        "relation": {"text": relation},
        "object": {"text": object_, "start": len(text) - len(object_), "end": len(text)},
        "score": 0.5,
        **marks,
    }


TRIPLES = [
    *(triple(text, text, text, "Teltix") for text in TEXTS),
    triple("a", "Norvane", "bought", "Teltix", page=3),
    triple("b", "Teltix", "was acquired by", "Norvane Inc."),
    triple("c", "Norvane", "bribed", "Teltix", negated=True),
    triple("d", "Norvane", "sued", "Teltix", modality="reported", source={"text": "Quill"}),
    triple("e", "Norvane", "opened on", "3 May 1951"),
    triple("f", "Norvane", "paid", "about $4.5 million"),
    triple("g", "Norvane", "is a", "company", task="ner"),
    triple("h", "Norvane", "collapsed", ""),
]
EVIDENCE = sorted((each["doc"], each["sentence"]["text"], each["relation"]["text"]) for each in TRIPLES)
EDGES = len(TRIPLES) - 1
UNASSERTED = ["bribed [negated]", "sued [reported]"]


@pytest.fixture
def export(t2t, tmp_path):
    def run(name, *flags):
        t2t("graph", "-o", tmp_path / name, *flags, stdin="".join(json.dumps(each) + "\n" for each in TRIPLES))
        return tmp_path / name

    return run


def quoted(lists):
    return sorted((each["doc"], each["sentence"]["text"], each["relation"]) for pieces in lists for each in pieces)


@pytest.mark.parametrize("name", ["g.ttl", "g.nt", "g.jsonld"])
def test_rdf(export, name):
    graph = rdflib.Graph().parse(export(name))
    assert set(TEXTS) <= {str(label) for label in graph.objects(None, RDFS.label)}
    keys = T2T.doc, T2T.sentence, T2T.relationText
    pieces = graph.objects(None, T2T.evidence)
    assert sorted(tuple(str(graph.value(piece, key)) for key in keys) for piece in pieces) == EVIDENCE

    statements = list(graph.subjects(RDF.type, RDF.Statement))
    parts = RDF.subject, RDF.predicate, RDF.object
    unstated = [each for each in statements if tuple(graph.value(each, part) for part in parts) not in graph]
    assert len(statements) == EDGES
    assert sorted(str(graph.value(each, RDFS.label)) for each in unstated) == UNASSERTED

    (norvane,) = graph.subjects(REL.acquired, None)
    assert graph.value(norvane, REL.opened_on).toPython() == datetime.date(1951, 5, 3)
    paid = graph.value(norvane, REL.paid)
    assert graph.value(paid, RDF.value) == rdflib.Literal("4500000", datatype=XSD.decimal)
    assert [str(graph.value(paid, key)) for key in (T2T.unit, T2T.bound)] == ["USD", "~"]
    assert str(graph.value(graph.value(norvane, RDF.type), RDFS.label)) == "company"
    assert isomorphic(graph, rdflib.Graph().parse(export("same.nt")))


def test_rdf_takes_the_users_iris(export, tmp_path):
    entities = tmp_path / "entities.csv"
    entities.write_text("id,name\nhttp://example.org/Q1,Norvane\nno <iri>,Teltix\n")
    graph = rdflib.Graph().parse(export("g.ttl", "--entities", entities, "--base", "https://example.com/kg"))
    iris = (
        "http://example.org/Q1",
        "https://example.com/kg/relation/acquired",
        "https://example.com/kg/node/no_%3Ciri%3E",
    )
    assert tuple(map(rdflib.URIRef, iris)) in graph


def check_network(graph, labels, read):
    edges = [edge for _, _, edge in graph.edges(data=True)]
    assert set(TEXTS) <= labels
    assert len(edges) == EDGES
    assert quoted(read(edge["evidence"]) for edge in edges) == EVIDENCE
    assert sorted(edge["label"] for edge in edges if not edge["asserted"]) == UNASSERTED
    assert [edge["score"] for edge in edges if edge["relation"] == "acquired"] == [0.75]


def test_node_link(export):
    graph = networkx.node_link_graph(json.loads(export("g.json").read_bytes()), edges="edges")
    check_network(graph, {label for _, label in graph.nodes(data="label")}, list)


def test_graphml(export):
    graph = networkx.read_graphml(export("g.graphml"), force_multigraph=True)
    nodes = [node for _, node in graph.nodes(data=True)]
    # XML has no way to write most control characters.
    exact = [json.loads(node["label_json"]) for node in nodes if "label_json" in node]
    assert exact == [CONTROLS]
    check_network(graph, {node.get("label") for node in nodes} | set(exact), json.loads)


def test_dot(export):
    path = export("g.dot")

    def dot(*flags):
        return subprocess.run(["dot", *flags, path], capture_output=True, check=True).stdout

    # `osage` lays out a label of any width.
    edges = json.loads(dot("-Kosage", "-Tdot_json"), strict=False)["edges"]
    assert quoted(json.loads(edge["evidence"]) for edge in edges) == EVIDENCE
    assert sorted(edge["label"] for edge in edges if edge["style"] == "dashed") == UNASSERTED
    nodes = ElementTree.fromstring(dot("-Kosage", "-Tsvg")).findall(".//{*}g[@class='node']")
    drawn = {"\n".join(line.text for line in node.findall("{*}text")) for node in nodes}
    assert {text for text in TEXTS if text not in drawn} == {CONTROLS, TEXTS[1]}
    assert {"bell� escape� nul� �", "tab\there\nline�\nend\u2028�"} <= drawn


def test_neo4j(export):
    folder = export("import", "--format", "neo4j")
    csv.field_size_limit(1 << 20)
    tables = []
    for name in "nodes.csv", "relationships.csv":
        with (folder / name).open(encoding="utf-8", newline="") as file:
            tables.append(list(csv.DictReader(file)))
    nodes, edges = tables
    assert {f"'{text}" if text in FORMULAS else text for text in TEXTS} <= {node["name"] for node in nodes}
    assert not [cell for row in nodes + edges for cell in row.values() if cell.startswith(tuple("=+-@"))]
    assert {edge[end] for edge in edges for end in (":START_ID", ":END_ID")} == {node["id:ID"] for node in nodes}
    assert quoted(json.loads(edge["evidence"]) for edge in edges) == EVIDENCE
    types = {edge[":TYPE"] for edge in edges}
    assert {"ACQUIRED", "NEGATED__BRIBED", "REPORTED__SUED"} <= types
    assert not {"BRIBED", "SUED"} & types
