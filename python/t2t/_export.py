"""Triples as a table, a graph or a page. Each library is imported only when it is asked for."""

from __future__ import annotations

import importlib
import json
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _native
from ._extract import log
from ._native import Triple
from ._options import Path

if TYPE_CHECKING:
    import networkx
    import pandas
    import pyarrow

Triples: TypeAlias = "Iterable[Triple] | Iterable[Iterable[Triple]]"

TRIPLES_AT_ONCE = 1 << 15


def _extra(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        package = module.partition(".")[0]
        raise ModuleNotFoundError(f"this needs {package}; run `pip install {package}`", name=package) from error


def _flat(triples: Triples) -> Iterator[Triple]:
    for item in triples:
        if isinstance(item, Triple):
            yield item
        else:
            yield from item


def to_arrow(triples: Triples) -> pyarrow.Table:
    """One row a triple, with the columns of `t2t extract -o FILE.parquet`. It takes triples or results."""
    arrow, parquet, flat = _extra("pyarrow"), _extra("pyarrow.parquet"), _flat(triples)
    tables: list[pyarrow.Table] = []
    while (some := list(islice(flat, TRIPLES_AT_ONCE))) or not tables:
        tables.append(parquet.ParquetFile(arrow.BufferReader(_native.parquet(some))).read(use_threads=False))
    return arrow.concat_tables(tables)


def to_pandas(triples: Triples) -> pandas.DataFrame:
    """As `to_arrow`. Offsets stay integers where some are missing."""
    integers = {_extra("pyarrow").int64(): _extra("pandas").Int64Dtype()}
    return to_arrow(triples).to_pandas(types_mapper=integers.get)


def node_link(triples: Triples, entities: Path | None, overrides: Path | None) -> Any:
    return json.loads(_told(*_native.graph(list(_flat(triples)), entities, overrides)))


def to_networkx(
    triples: Triples, *, entities: Path | None = None, overrides: Path | None = None
) -> networkx.MultiDiGraph:
    """The graph of `t2t graph`, with mentions and paraphrases merged. It takes triples or results."""
    return _extra("networkx").node_link_graph(node_link(triples, entities, overrides), edges="edges")


def to_html(triples: Triples, *, title: str = "Triples") -> str:
    """The self-contained page of `t2t view`. It takes triples or results."""
    return _told(*_native.page(list(_flat(triples)), title)).decode()


def _told(output: bytes, warnings: list[str]) -> bytes:
    for warning in warnings:
        log.warning("%s", warning)
    return output
