"""A LangChain graph transformer, with the methods of `LLMGraphTransformer`."""

from __future__ import annotations

import asyncio
import hashlib
import re
from collections.abc import Iterable
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from langchain_core.documents import Document

from ._export import node_link
from ._extract import Extractor
from ._options import Options
from ._types import Result

if TYPE_CHECKING:
    from typing_extensions import Unpack

# LangChain's core has no graph documents. These two packages each have the same ones.
if find_spec("langchain_community") and not find_spec("langchain_neo4j"):
    from langchain_community.graphs.graph_document import GraphDocument, Node, Relationship
else:
    from langchain_neo4j.graphs.graph_document import GraphDocument, Node, Relationship


class GraphTransformer:
    """Turns each document into the graph that `t2t graph` makes of its triples. `options` are those of `Extractor`."""

    def __init__(self, **options: Unpack[Options]) -> None:
        self.extractor = Extractor(**options)

    def convert_to_graph_documents(self, documents: Iterable[Document], config: object = None) -> list[GraphDocument]:
        """A document that cannot be read is logged, and its graph has only what was read."""
        return [_graph(result) for result in self.extractor.stream(map(_record, documents))]

    async def aconvert_to_graph_documents(
        self, documents: Iterable[Document], config: object = None
    ) -> list[GraphDocument]:
        return await asyncio.to_thread(self.convert_to_graph_documents, list(documents))

    def process_response(self, document: Document, config: object = None) -> GraphDocument:
        return self.convert_to_graph_documents([document])[0]


def _record(document: Document) -> dict[str, Any]:
    text = document.page_content
    name = document.id or hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
    return {"id": name, "text": text, "document": document}


def _graph(result: Result) -> GraphDocument:
    graph = node_link(result, None, None)
    nodes = {node["id"]: _node(node) for node in graph["nodes"]}
    relationships = [_relationship(edge, nodes) for edge in graph["edges"]]
    return GraphDocument(nodes=list(nodes.values()), relationships=relationships, source=result.document["document"])


def _node(node: dict[str, Any]) -> Node:
    # A store merges nodes by id. With names for ids, every "Smith" and "the company" would become one node.
    known: dict[str, Any] = {key: node[key] for key in ("kind", "aliases", "types", "value") if key in node}
    kind = node["types"][0] if "types" in node else "Entity"
    return Node(id=node["id"], type=kind[:1].upper() + kind[1:], properties={"name": node["label"], **known})


def _relationship(edge: dict[str, Any], nodes: dict[str, Node]) -> Relationship:
    # In the type too, so that a query for facts does not find what the text denies or only reports.
    words = [edge.get("modality", ""), "not" if edge["negated"] else "", edge["relation"]]
    properties = {key: edge[key] for key in ("score", "asserted", "negated", "modality") if key in edge}
    return Relationship(
        source=nodes[edge["source"]],
        target=nodes[edge["target"]],
        type="_".join(re.findall(r"\w+", " ".join(words))).upper() or "RELATED_TO",
        properties=properties | {"evidence": [*dict.fromkeys(it["sentence"]["text"] for it in edge["evidence"])]},
    )
