"""Models that follow their owner into other processes."""

from __future__ import annotations

import datetime
import json
import os
import tempfile
import threading
from collections.abc import Mapping, Set
from functools import lru_cache
from pathlib import Path
from typing import Any, Generic, TypeVar

from ._errors import OptionsError

Native = TypeVar("Native")


def plain(value: object) -> object:
    """A value that JSON has, for one that it lacks."""
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Set):
        return sorted(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"{type(value).__name__} is not text, a number, a date or a list")


def to_json(options: Mapping[str, object]) -> str:
    try:
        return json.dumps(options, default=plain, allow_nan=False, sort_keys=True)
    except (TypeError, ValueError) as error:
        raise OptionsError(f"an option is invalid: {error}") from None


class Loaded(Generic[Native]):
    """Options, and the models that they name. A pickle holds the options and the schema's file.

    Each process loads its own models, since a fork leaves their threads behind.
    """

    def __init__(self, options: Mapping[str, object]) -> None:
        name = options.get("schema")
        try:
            schema = Path(name).read_bytes() if isinstance(name, str | os.PathLike) and Path(name).is_file() else None
        except OSError as error:
            raise OptionsError(f"cannot read the schema: {error}") from None
        model = options.get("model")
        if isinstance(model, str | os.PathLike) and Path(model).is_dir():
            # The process that loads it may work in another folder.
            options = {**options, "model": Path(model).absolute()}
        self._restore(os.urandom(16), to_json(options), schema)

    def _restore(self, identity: bytes, options: str, schema: bytes | None) -> None:
        self._state, self._schema = (identity, options, schema), schema
        self._options: dict[str, Any] = json.loads(options)
        self._by_process: dict[int, Native] = {}
        self._locks: dict[int, threading.Lock] = {}

    def _load(self, options: dict[str, Any]) -> Native:
        raise NotImplementedError

    def _native(self) -> Native:
        process = os.getpid()
        with self._locks.setdefault(process, threading.Lock()):
            if process not in self._by_process:
                self._by_process[process] = self._load_with_schema()
            return self._by_process[process]

    def _load_with_schema(self) -> Native:
        if self._schema is not None:
            path = Path(self._options["schema"])
            if not path.is_file() or path.read_bytes() != self._schema:
                with tempfile.TemporaryDirectory() as folder:
                    Path(folder, path.name).write_bytes(self._schema)
                    return self._load(self._options | {"schema": str(Path(folder, path.name))})
        return self._load(dict(self._options))

    def __reduce__(self) -> tuple[object, ...]:
        return _unpickled, (type(self), *self._state)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self._options.items())})"


# Pools and clusters send their function anew with each task, and a worker is to load its models once.
@lru_cache(maxsize=2)
def _unpickled(kind: type[Loaded[Any]], identity: bytes, options: str, schema: bytes | None) -> Loaded[Any]:
    loaded = kind.__new__(kind)
    loaded._restore(identity, options, schema)
    return loaded
