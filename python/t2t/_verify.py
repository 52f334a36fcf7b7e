"""Checking triples from anywhere against a text."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from . import _native
from ._errors import InputError
from ._loaded import Loaded, to_json
from ._options import VerifyOptions
from ._types import Sentence

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(frozen=True, slots=True)
class Finding:
    verdict: Literal["supported", "contradicted", "silent"]
    score: float
    """The probability that the text supports the triple."""
    hypothesis: str
    """The triple as it was put into words."""
    evidence: Sentence | None


class Verifier(Loaded[_native.Verifier]):
    """Loaded models that check triples. The options are the flags of `t2t verify`."""

    def __init__(self, **options: Unpack[VerifyOptions]) -> None:
        super().__init__(options)
        self._native()

    def _load(self, options: dict[str, Any]) -> _native.Verifier:
        schema = options.pop("schema", None)
        return _native.Verifier(to_json(options), schema)

    def __call__(self, text: str, triples: Iterable[Sequence[str]]) -> list[Finding]:
        """One finding for each (subject, relation, object)."""
        listed = list(triples)
        for index, triple in enumerate(listed):
            is_list = isinstance(triple, list | tuple) and len(triple) == 3
            if not (is_list and all(isinstance(part, str) and part.strip() for part in triple)):
                raise InputError(f"triple {index}", "give a subject, a relation and an object, none of them empty")
        findings = json.loads(self._native().verify(text, listed))
        return [
            Finding(**it | {"evidence": Sentence(**it["evidence"]) if "evidence" in it else None}) for it in findings
        ]
