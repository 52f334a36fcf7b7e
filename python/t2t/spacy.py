"""A spaCy component: `nlp.add_pipe("t2t", config={"options": {...}})` fills `doc._.triples`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, Span

from . import _types
from ._extract import Extractor
from ._native import Triple


class DocTriple(NamedTuple):
    """A triple on a document's tokens. A label that is not in the text has no span."""

    subject: Span | None
    relation: list[Span]
    object: Span | None
    triple: Triple


class Component:
    def __init__(self, extractor: Extractor) -> None:
        self.extractor = extractor

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 0) -> Iterator[Doc]:
        """The engine makes its own batches. A document that it cannot read is logged, and has `doc._.t2t_error`."""
        for result in self.extractor.stream({"text": doc.text, "doc": doc} for doc in docs):
            doc = result.document["doc"]
            # As text, so that `DocBin` and `n_process` can carry them.
            doc._.t2t_json = [triple.to_json() for triple in result]
            doc._.t2t_error = result.error and result.error.cause
            yield doc


@Language.factory("t2t", default_config={"options": {}}, assigns=["doc._.triples"])
def make_component(nlp: Language, name: str, options: dict[str, Any]) -> Component:
    """`options` are those of `Extractor`."""
    return Component(Extractor(**options))


def _triples(doc: Doc) -> list[DocTriple]:
    def tokens(start: int | None, end: int | None) -> Span | None:
        return None if start is None or end is None else doc.char_span(start, end, alignment_mode="expand")

    def whole(span: _types.Span) -> Span | None:
        return tokens(span.start, span.end)

    return [
        DocTriple(
            whole(it.subject), [*filter(None, (tokens(*piece) for piece in it.relation.pieces))], whole(it.object), it
        )
        for it in map(Triple, doc._.t2t_json)
    ]


Doc.set_extension("t2t_json", default=(), force=True)
Doc.set_extension("t2t_error", default=None, force=True)
Doc.set_extension("triples", getter=_triples, force=True)
