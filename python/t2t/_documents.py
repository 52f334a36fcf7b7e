"""From the user's iterable to what the engine reads."""

from __future__ import annotations

import json
import os
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sized
from functools import lru_cache
from typing import Any, TypeAlias

from . import _native
from ._loaded import plain

Given: TypeAlias = "str | bytes | tuple[str | None, str]"
"""A text, a record as JSON, or the id and the fault of one that is neither."""

# A slow iterable is not waited for: what it has given by then is worked on.
PATIENCE_SECONDS = 0.005
MOST_CHARACTERS = 1 << 15

is_field = lru_cache(maxsize=4096)(_native.is_field)


class Source:
    """An iterable, read a little at a time. What it raises is kept until the results before it are out."""

    def __init__(self, items: Iterable[Any]) -> None:
        if isinstance(items, os.PathLike):
            raise TypeError(f"give texts, not a path; `Extractor().read({os.fspath(items)!r})` reads files")
        if isinstance(items, str | bytes | Mapping):
            raise TypeError(f"give an iterable of documents, not one {type(items).__name__}")
        self._items = _rows(items)
        self._failure: Exception | None = None

    def some(self, most: int) -> Iterator[Any]:
        """Gives nothing only at the end."""
        deadline, characters = time.monotonic() + PATIENCE_SECONDS, 0
        try:
            for count, item in enumerate(self._items, 1):
                yield item
                characters += len(item) if isinstance(item, str) else 0
                if count == most or characters > MOST_CHARACTERS or time.monotonic() > deadline:
                    return
        except Exception as error:
            self._failure = error
        self._items = iter(())

    def finish(self) -> None:
        if self._failure is not None:
            raise self._failure


def _rows(items: Iterable[Any]) -> Iterator[Any]:
    """Iterating over a table itself would give its columns, or their names."""
    if hasattr(items, "itertuples") and hasattr(items, "columns"):
        names = list(items.columns)
        return (dict(zip(names, row, strict=True)) for row in items.itertuples(index=False, name=None))
    if hasattr(items, "to_batches"):
        return (row for batch in items.to_batches(max_chunksize=256) for row in batch.to_pylist())
    if hasattr(items, "to_pylist") and hasattr(items, "slice") and isinstance(items, Sized):
        return (row for start in range(0, len(items), 256) for row in items.slice(start, 256).to_pylist())
    return iter(items)


def given(document: Any, text_field: str | None, id_field: str | None) -> Given:
    if isinstance(document, str):
        return document
    if hasattr(document, "_asdict"):
        document = document._asdict()
    # Not only mappings: a row of sqlite3 has keys too.
    if not hasattr(document, "keys"):
        return (
            None,
            f'a document must be a string, or a record like {{"id": "a", "text": "..."}}, not {_kind(document)}',
        )
    names = [name for name in document.keys() if isinstance(name, str)]  # noqa: SIM118
    record = {name: document[name] for name in names if is_field(name, text_field, id_field)}
    try:
        return _encode({name: None if _is_missing(value) else value for name, value in record.items()}).encode()
    except (TypeError, ValueError) as error:
        own = record.get(id_field or "id")
        return (str(own).encode(errors="replace").decode() if isinstance(own, str | int) else None), str(error)


def _kind(value: object) -> str:
    return "a missing value" if _is_missing(value) else type(value).__name__


def _is_missing(value: object) -> bool:
    """pandas has three ways to say so."""
    if value is None or isinstance(value, str | float):
        return value is None or value != value
    pandas = sys.modules.get("pandas")
    return pandas is not None and (value is pandas.NA or value is pandas.NaT)


def _cell(value: object) -> object:
    if isinstance(value, bytes):
        return value.decode()
    # As ids. Importing their modules would cost more than all of t2t.
    return str(value) if type(value).__name__ in ("UUID", "Decimal") else plain(value)


_encode = json.JSONEncoder(default=_cell, ensure_ascii=False, allow_nan=False).encode
