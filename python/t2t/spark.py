"""Extraction on a Spark DataFrame."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_schema

from ._options import Options
from ._rows import Rows, schema

if TYPE_CHECKING:
    from typing_extensions import Unpack


def extract(frame: DataFrame, **options: Unpack[Options]) -> DataFrame:
    """One row for each triple, and one for each document with an `error` or a `warning`.

    `options` are those of `Extractor`. By default a task has as many `threads` as Spark gives it cores, and it uses
    the GPU that Spark gives it, if any.
    """
    rows = Rows(options)
    columns = ["`" + name.replace("`", "``") + "`" for name in rows.columns(frame.columns)]
    return frame.select(*columns).mapInArrow(partial(_extract, rows), from_arrow_schema(schema()))


def _extract(rows: Rows, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    task = TaskContext.get()
    assert task is not None
    gpus = task.resources().get("gpu")
    rows.load(task.cpus(), gpus.addresses[0] if gpus else None)
    for table in rows.tables(batches):
        yield from table.to_batches()
