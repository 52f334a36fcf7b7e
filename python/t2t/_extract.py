"""Extraction from strings, records and files."""

from __future__ import annotations

import json
import logging
import os
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any, TypeAlias, overload

from . import _native
from ._documents import Source, given
from ._errors import OptionsError
from ._loaded import Loaded, to_json
from ._options import Options, Path, ReadOptions
from ._types import Result

if TYPE_CHECKING:
    from typing_extensions import Unpack

Document: TypeAlias = "str | Mapping[str, Any]"

DOCUMENTS_AT_ONCE = 64
FIELDS = ("text_field", "id_field")

log = logging.getLogger("t2t")


class Extractor(Loaded[_native.Extractor]):
    """Loaded models for one task. The options are the flags of `t2t extract`, as in `min_score=0.8`.

    Threads may share one, and it can be pickled.
    """

    def __init__(self, **options: Unpack[Options]) -> None:
        super().__init__(options)
        self._native()

    @classmethod
    def _unloaded(cls, options: Mapping[str, object]) -> Extractor:
        """For a process that only hands it to others."""
        extractor = cls.__new__(cls)
        Loaded.__init__(extractor, options)
        _native.check_options(to_json({name: options[name] for name in options if name not in FIELDS}))
        return extractor

    def _load(self, options: dict[str, Any]) -> _native.Extractor:
        text_field, id_field = (options.pop(name, None) for name in FIELDS)
        if not all(isinstance(field, str | None) for field in (text_field, id_field)):
            raise OptionsError("`text_field` and `id_field` take a name, as a string")
        return _native.Extractor(to_json(options), text_field, id_field)

    def __call__(self, document: Document) -> Result:
        """The triples of one string, or of a record like {"id": "a", "text": "..."}. A bad one raises `InputError`."""
        (result,) = self._results(Source([document]))
        if result.error:
            raise result.error
        return _reported(result)

    def stream(self, documents: Iterable[Document]) -> Iterator[Result]:
        """One result for each document, in order. A bad one is logged, and its result has an `error`.

        `documents` is read on the thread that takes the results, and only a little ahead of them.
        """
        return map(_reported, self._results(Source(documents)))

    def read(self, paths: Path | Iterable[Path], **options: Unpack[ReadOptions]) -> Iterator[Result]:
        """As `stream`, for files, folders and globs in any format that `t2t extract` reads."""
        if "text_out" in options:
            raise OptionsError("`text_out` is for the command line only")
        listed = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
        named = to_json({name: self._options.get(name) for name in FIELDS} | dict(options))
        # To the engine, no path means standard input.
        if not listed:
            return iter(())
        return (_reported(Result(*parts)) for parts in self._native().read(listed, named) if parts)

    def _results(self, source: Source) -> Iterator[Result]:
        stream, waiting = self._native().stream(), deque[object]()
        text_field, id_field = map(self._options.get, FIELDS)
        try:
            for parts in stream:
                if parts is None:
                    batch = []
                    for document in source.some(DOCUMENTS_AT_ONCE):
                        waiting.append(document)
                        batch.append(given(document, text_field, id_field))
                    stream.feed(batch)
                else:
                    yield Result(*parts, waiting.popleft())
        finally:
            # A traceback would keep the stream, and so its threads, at work.
            del stream
        source.finish()


def _reported(result: Result) -> Result:
    if result.error:
        log.error("%s", result.error)
    elif result.foreign or result.not_prose:
        log.warning("%s: %s", result.id, result.warning)
    return result


@lru_cache(maxsize=1)
def _kept(options: str) -> Extractor:
    return Extractor(**json.loads(options))


@overload
def extract(documents: Document, /, **options: Unpack[Options]) -> Result: ...  # type: ignore[overload-overlap]
@overload
def extract(documents: Iterable[Document], /, **options: Unpack[Options]) -> Iterator[Result]: ...
def extract(documents: Document | Iterable[Document], /, **options: Unpack[Options]) -> Result | Iterator[Result]:
    """The result of one document, or lazily one for each of many. It keeps the last `Extractor` that it made."""
    # The files of a schema or a model may have changed since the last call.
    has_files = options.get("schema") or options.get("model")
    extractor = Extractor(**options) if has_files else _kept(to_json(options))
    return extractor(documents) if isinstance(documents, str | Mapping) else extractor.stream(documents)
