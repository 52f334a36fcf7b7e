"""The package with Arrow, pandas, networkx, notebooks, spaCy and LangChain."""

import asyncio
import json
from xml.etree import ElementTree

import networkx
import pyarrow.parquet as pq
import pytest

import t2t as package


@pytest.fixture(scope="module")
def records(story):
    return [{"id": "a", "text": story}, {"id": "b", "text": "Helen Marsh discovered 🚀 two comets. She sold maps."}]


@pytest.fixture(scope="module")
def results(records):
    return list(package.extract(records))


def test_a_table_is_the_command_lines_parquet(cli, records, results, tmp_path):
    cli("extract", "--input-format=jsonl", "-o", tmp_path / "a.parquet", records=records)
    table = package.to_arrow(iter(results))
    assert table.equals(pq.read_table(tmp_path / "a.parquet"))
    assert package.to_arrow(results[0][:2]).equals(table.slice(0, 2))
    assert package.to_arrow([]).equals(table.slice(0, 0))
    frame = package.to_pandas(results)
    assert list(frame["subject"]) == table["subject"].to_pylist()
    assert frame["source_start"].hasnans
    assert frame["source_start"].dtype == "Int64"


def test_a_graph_and_a_page_are_the_command_lines(t2t, results, tmp_path):
    lines = "".join(triple.to_json() + "\n" for result in results for triple in result)
    (tmp_path / "people.csv").write_text("id,name\nQ1,Helen Marsh\n")
    expected = json.loads(t2t("graph", "--format=json", "--entities", tmp_path / "people.csv", stdin=lines).stdout)
    graph = package.to_networkx(results, entities=tmp_path / "people.csv")
    assert networkx.utils.graphs_equal(graph, networkx.node_link_graph(expected))
    assert [node["kind"] for node in graph.nodes.values() if node["label"] == "Helen Marsh"] == ["linked"]
    assert package.to_html(results, title="Sky") == t2t("view", "--title=Sky", stdin=lines).stdout


def test_a_notebook_shows_text_as_text():
    text = "🚀 Norvane & Sons bought Teltix from a man who signed his name as <b>Bob</b> and then left the town."
    result = package.extract("It rained.\n\n" + text)
    table = ElementTree.fromstring(result._repr_html_().replace("<br>", "<br/>"))
    assert table.find(".//b") is None
    evidence = next(row[-1] for row, triple in zip(table, result, strict=True) if triple.object.text == "Teltix")
    assert "".join(evidence.itertext()) == text
    assert [(mark.get("title"), mark.text) for mark in evidence][1:] == [("relation", "bought"), ("object", "Teltix")]


def test_spacy_gets_spans_that_outlast_its_processes_and_files(records, results):
    import spacy

    import t2t.spacy  # noqa: F401

    nlp = spacy.blank("en")
    nlp.add_pipe("t2t", config={"options": {"threads": 1}})
    texts = [record["text"] for record in records]
    stored = spacy.tokens.DocBin(docs=nlp.pipe(texts, n_process=2), store_user_data=True).to_bytes()
    for docs in [map(nlp, texts), spacy.tokens.DocBin().from_bytes(stored).get_docs(nlp.vocab)]:
        for doc, result in zip(docs, results, strict=True):
            assert [found.triple.score for found in doc._.triples] == [triple.score for triple in result]
        subject, relation, obj, triple = doc._.triples[-1]
        assert (subject.text, relation[0].text, obj.text, triple.subject.entity) == (
            "She",
            "sold",
            "maps",
            "Helen Marsh",
        )
        assert subject.doc is doc


def test_langchain_gets_graphs_whose_ids_merge_rightly(records):
    from langchain_core.documents import Document

    from t2t.langchain import GraphDocument, GraphTransformer

    def ids(graph, name):
        return {node.id for node in graph.nodes if node.properties["name"].lower() == name}

    documents = [Document(record["text"] + " The company bought Teltix.") for record in records]
    transformer = GraphTransformer(threads=1)
    one, other = graphs = transformer.convert_to_graph_documents(documents)
    assert isinstance(one, GraphDocument)
    assert [graph.source for graph in graphs] == documents
    assert ids(one, "helen marsh") == ids(other, "helen marsh") != set()
    assert len(ids(one, "the company") | ids(other, "the company")) == 2
    types = {edge.type: edge.properties["asserted"] for edge in one.relationships}
    assert types["DISCOVERED"] is True
    assert types["REPORTED_NOT_SOLD"] is False
    assert asyncio.run(transformer.aconvert_to_graph_documents(documents)) == graphs
