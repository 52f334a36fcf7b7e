"""What a language model knows: cloze probes and set expansion."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, overload

from . import _native
from ._documents import Source
from ._errors import InputError, OptionsError
from ._extract import log
from ._loaded import Loaded, to_json
from ._options import ModelOptions, ProbeOptions, Question

if TYPE_CHECKING:
    from typing_extensions import Unpack

TEXTS_AT_ONCE = 768


@dataclass(frozen=True, slots=True)
class Answer:
    answer: str
    probability: float
    log_probability: float
    parts: list[str] | None = None
    """The text of each slot, if there are several."""


@dataclass(frozen=True, slots=True)
class Reply:
    """A model's answers to one cloze, best first. With an `error` it has nothing else."""

    answers: list[Answer]
    model: str | None = None
    cloze: str | None = None
    subject: str | None = None
    consistency: float | None = None
    """The share of pairs of templates that give one best answer."""
    error: InputError | None = None


class Prober(Loaded[_native.Prober]):
    """A loaded language model. The options, here and in each question, are the flags of `t2t probe`."""

    def __init__(self, **options: Unpack[ModelOptions]) -> None:
        super().__init__(options)
        self._native()

    def _load(self, options: dict[str, Any]) -> _native.Prober:
        return _native.Prober(to_json(options))

    def __call__(self, text: str, **question: Unpack[Question]) -> Reply:
        """Fills in a cloze. With `template` or `relation`, `text` is the subject."""
        (reply,) = self._replies(Source([text]), self._probe(question))
        if reply.error:
            raise reply.error
        return reply

    def stream(self, texts: Iterable[str], **question: Unpack[Question]) -> Iterator[Reply]:
        """One reply for each cloze or subject, in order. A bad one is logged, and its reply has an `error`."""
        return map(_reported, self._replies(Source(texts), self._probe(question)))

    def _probe(self, question: Mapping[str, object]) -> _native.Probe:
        for name in question.keys() - Question.__annotations__.keys():
            known = ", ".join(Question.__annotations__)
            raise OptionsError(f"`{name}` is not an option of a question; the options are {known}")
        return self._native().probe(to_json(question))

    def _replies(self, source: Source, probe: _native.Probe) -> Iterator[Reply]:
        while texts := list(source.some(TEXTS_AT_ONCE)):
            faults = [_fault(text) for text in texts]
            answers = iter(probe.ask([text for text, fault in zip(texts, faults, strict=True) if not fault]))
            for fault in faults:
                line, error = (None, fault) if fault else next(answers)
                fields = json.loads(line or '{"answers": []}')
                fields.pop("v", None)
                yield Reply([Answer(**answer) for answer in fields.pop("answers")], **fields, error=error)
        source.finish()


def _fault(text: object) -> InputError | None:
    try:
        str.encode(text)  # type: ignore[arg-type]
    except (TypeError, UnicodeError):
        return InputError(f"{text!r:.200}", "it is not text")
    return None


def _reported(reply: Reply) -> Reply:
    if reply.error:
        log.error("%s", reply.error)
    return reply


@overload
def probe(texts: str, /, **options: Unpack[ProbeOptions]) -> Reply: ...  # type: ignore[overload-overlap]
@overload
def probe(texts: Iterable[str], /, **options: Unpack[ProbeOptions]) -> Iterator[Reply]: ...
def probe(texts: str | Iterable[str], /, **options: Any) -> Reply | Iterator[Reply]:
    """The reply to one cloze or subject, or lazily one for each of many. It loads the model each time."""
    prober = Prober(**{name: options.pop(name) for name in ModelOptions.__annotations__ if name in options})
    return prober(texts, **options) if isinstance(texts, str) else prober.stream(texts, **options)


@dataclass(frozen=True, slots=True)
class Expansion:
    name: str
    """The name of the class."""
    rivals: list[str]
    """The classes that it was told apart from."""
    members: dict[str, float]
    """With their scores, best first."""


def expand(
    seeds: Iterable[str], *, candidates: Iterable[str] | None = None, top_k: int = 20, **options: Unpack[ModelOptions]
) -> Expansion:
    """Grows a few examples into their class, as `t2t expand` does. Without `candidates` the model proposes some."""
    if isinstance(seeds, str) or isinstance(candidates, str):
        raise TypeError("give the seeds and the candidates as lists, not as one string")
    if top_k < 1:
        raise OptionsError("`top_k` must be at least 1")
    listed = None if candidates is None else list(candidates)
    found = json.loads(_native.expand(list(seeds), listed, top_k, to_json(options)))
    return Expansion(found["class"], found["rivals"], {member["text"]: member["score"] for member in found["members"]})
