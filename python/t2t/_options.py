"""The options, for type checkers and editors. They are the command line's flags, which the engine checks."""

from __future__ import annotations

import datetime
import os
from collections.abc import Mapping, Sequence
from typing import Literal, TypeAlias, TypedDict

Path: TypeAlias = "str | os.PathLike[str]"
Task: TypeAlias = Literal["oie", "relation", "typing", "ner", "fact", "event", "temporal", "coref"]


class ModelOptions(TypedDict, total=False):
    model: Path | Sequence[Path] | Mapping[str, Path] | None
    device: Literal["auto", "cpu", "gpu"]
    precision: Literal["auto", "int8", "f16", "f32"]
    threads: int | None
    batch_size: int | None


class VerifyOptions(ModelOptions, total=False):
    schema: Path | None
    lang: Literal["auto", "en", "de"]
    preset: Literal["fast", "balanced", "accurate", "deepex"]


class Options(VerifyOptions, total=False):
    task: Task
    mode: Literal["auto", "attention", "embed", "prompt", "nli", "qa", "generate"]
    labels: str | Sequence[str] | None
    subject: str | Sequence[str] | None
    date: str | datetime.date | None
    shortlist: int | None
    min_margin: float | None
    max_distance: float | None
    nested: bool
    style: Literal["compact", "full"] | None
    min_score: float | None
    top_k: int | None
    beam: int | None
    explain: bool
    without: str | Sequence[str] | None
    text_field: str | None
    id_field: str | None


class ReadOptions(TypedDict, total=False):
    input_format: str
    encoding: str | None
    read_timeout: int


class Question(TypedDict, total=False):
    template: str | Sequence[str] | None
    relation: str | None
    templates: Path | Sequence[Path] | None
    candidates: Path | Sequence[str] | None
    scoring: Literal["answer", "statement"]
    max_tokens: int
    context: str | None
    context_file: Path | None
    calibrate: bool
    train: Path | None
    train_limit: int
    top_k: int


class ProbeOptions(ModelOptions, Question, total=False):
    pass
