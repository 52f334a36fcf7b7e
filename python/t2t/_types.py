"""What extraction gives."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, overload

from ._errors import InputError
from ._native import Triple


@dataclass(frozen=True, slots=True)
class Span:
    """A subject, relation, object, source or condition. Offsets index the document, and a label has none."""

    text: str
    start: int | None
    end: int | None
    spans: tuple[tuple[int, int], ...]
    """The pieces of a relation, or of an argument whose words are not adjacent."""
    entity: str | None
    """The name that a pronoun or short form refers to."""
    type: str | None
    value: str | None
    """A date in ISO 8601, or a quantity with its unit."""

    def __str__(self) -> str:
        return self.text

    @property
    def pieces(self) -> tuple[tuple[int, int], ...]:
        """The start and end of each run of its words in the document."""
        return self.spans or (() if self.start is None or self.end is None else ((self.start, self.end),))


@dataclass(frozen=True, slots=True)
class Sentence:
    """The evidence. `index` counts from 0 in each document."""

    index: int
    start: int
    end: int
    text: str


@dataclass(slots=True)
class Result(Sequence[Triple]):
    """All that one document gave. It is a sequence of its triples."""

    id: str
    """The record's own, a file's name, or else the place in the stream, counting from 0."""
    triples: list[Triple]
    error: InputError | None
    """Why it was not read, or not all of it."""
    sentences: int
    not_prose: int
    """Sentences that were skipped as tables, code and the like."""
    foreign: dict[str, int]
    """Sentences that were skipped for their language, by its name."""
    document: Any = field(default=None, repr=False, compare=False)
    """The very string or record that was given. A file has none."""

    def __len__(self) -> int:
        return len(self.triples)

    def __iter__(self) -> Iterator[Triple]:
        return iter(self.triples)

    @overload
    def __getitem__(self, index: int) -> Triple: ...
    @overload
    def __getitem__(self, index: slice) -> list[Triple]: ...
    def __getitem__(self, index: int | slice) -> Triple | list[Triple]:
        return self.triples[index]

    @property
    def warning(self) -> str | None:
        """What was skipped, if anything."""
        reasons = {"tables, code, lists or references": self.not_prose, **self.foreign}
        return "; ".join(f"sentences skipped as {why}: {count}" for why, count in reasons.items() if count) or None

    def _repr_html_(self) -> str:
        from ._display import result_html

        return result_html(self)
