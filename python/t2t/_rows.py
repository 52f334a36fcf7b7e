"""What Ray and Spark share: a batch of rows in, a table of triples and errors out."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa

from ._documents import Source, is_field
from ._errors import OptionsError
from ._export import to_arrow
from ._extract import FIELDS, Extractor
from ._types import Result

NOTES = pa.schema([("doc", pa.string()), ("error", pa.string()), ("warning", pa.string())])
# A table is handed on when it has about this many rows, so that a batch of books needs little memory.
ROWS_AT_ONCE = 1 << 14


def schema() -> pa.Schema:
    return _table([]).schema


def may_use_gpu(options: Mapping[str, Any]) -> bool:
    return options.get("device") != "cpu" and options.get("precision") != "int8"


class Rows:
    """It goes to the workers unloaded, and each loads the models once."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        self._extractor = Extractor._unloaded(options)
        self._text_field, self._id_field = map(options.get, FIELDS)

    def columns(self, names: Sequence[str]) -> list[str]:
        """Those that are read."""
        wanted = {"text_field": self._text_field or "text", "id_field": self._id_field}
        for option, field in wanted.items():
            if field and not any(_is_named(name, field) for name in names):
                raise OptionsError(f'no column is named "{field}"; give {option} one of {list(names)}')
        return [name for name in names if is_field(name, self._text_field, self._id_field)]

    def load(self, cores: int, gpu: object) -> None:
        """Uses what the cluster has given this worker, where the options leave it open. `gpu` is a card's number."""
        options = self._extractor._options
        options["threads"] = options.get("threads") or cores
        if gpu is not None and may_use_gpu(options):
            options["device"] = "gpu"
            if str(gpu).isdigit():
                # Vulkan does not heed CUDA_VISIBLE_DEVICES, so every worker would take the first card.
                os.environ["CUBECL_WGPU_DEFAULT_DEVICE"] = f"DiscreteGpu({gpu})"
        self._extractor._native()

    def tables(self, batches: Iterable[pa.RecordBatch | pa.Table]) -> Iterator[pa.Table]:
        results, rows = [], 0
        for result in self._extractor._results(Source(row for batch in batches for row in self._records(batch))):
            result.document = None
            results.append(result)
            rows += max(len(result), 1)
            if rows >= ROWS_AT_ONCE:
                yield _table(results)
                results, rows = [], 0
        yield _table(results)

    def _records(self, batch: pa.RecordBatch | pa.Table) -> Iterator[dict[str, object]]:
        names = self.columns(batch.schema.names)
        text_field, id_field = self._text_field or "text", self._id_field or "id"
        text, id_ = (_column(names, field) for field in (text_field, id_field))
        for cells in zip(*(_cells(batch.column(name)) for name in names), strict=True):
            record = dict(zip(names, cells, strict=True))
            # A row's place in its batch would change from run to run.
            if record.get(id_) in (None, ""):
                own = record[text] or ""
                record[id_] = hashlib.sha256(own if isinstance(own, bytes) else str(own).encode()).hexdigest()
            yield record


def _is_named(name: str, field: str) -> bool:
    """A header may differ from the field in case, and in what parts its words."""
    return re.sub("[ -]", "_", name.strip().lower()) == re.sub("[ -]", "_", field.strip().lower())


def _column(names: Sequence[str], field: str) -> str:
    return field if field in names else next((name for name in names if _is_named(name, field)), field)


def _cells(column: pa.Array | pa.ChunkedArray) -> list[Any]:
    try:
        return list(column.to_pylist())
    except UnicodeDecodeError:
        # Arrow does not check what it calls text. As bytes, only the rows at fault fail.
        return list(column.cast(pa.large_binary()).to_pylist())


def _table(results: Sequence[Result]) -> pa.Table:
    notes = [
        {"doc": result.id, "error": result.error and result.error.cause, "warning": result.warning}
        for result in results
        if result.error or result.not_prose or result.foreign
    ]
    return pa.concat_tables([to_arrow(results), pa.Table.from_pylist(notes, NOTES)], promote_options="default")
