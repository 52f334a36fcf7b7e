"""The input files, made from real text, that every contender reads."""

import re
from itertools import cycle, islice
from pathlib import Path

from peers_process import BenchmarkError

# Each has one sentence or paragraph a line.
CORPORA = {"CaRB": "carb/dev.txt", "news": "prose/news.txt", "book": "prose/book-holmes.txt"}
# Rough, but no contender's own, and the same for all. The look-behinds spare titles and initials.
SENTENCE_END = re.compile(r"(?<!\bMr)(?<!\bMrs)(?<!\bDr)(?<!\bSt)(?<!\b[A-Z])([.!?][\"”’]?) +(?=[\"“‘]?[A-Z])")


class Texts:
    def __init__(self, data: Path, scratch: Path) -> None:
        self.scratch = scratch
        self.paragraphs = {name: read_lines(data / path) for name, path in CORPORA.items()}

    def sentences(self, corpora: list[str], count: int) -> Path:
        """A file of `count` sentences, one a line, taken from each corpus in turn."""
        sources = [cycle(SENTENCE_END.sub("\\1\n", "\n".join(self.paragraphs[name])).split("\n")) for name in corpora]
        path = self.scratch / f"{'-'.join(corpora)}-{count}.txt"
        with path.open("w", encoding="utf-8") as file:
            file.writelines(next(source) + "\n" for source in islice(cycle(sources), count))
        return path

    def prose(self, megabytes: float, separator: str) -> Path:
        """A file of news paragraphs with `separator` between them. It replaces the last such file."""
        path = self.scratch / "prose.txt"
        paragraphs = cycle(self.paragraphs["news"])
        # Streamed, because a child's peak memory starts from this process's own.
        with path.open("wb") as file:
            while file.tell() < megabytes * 1e6:
                file.write((next(paragraphs) + separator).encode())
        return path


def read_lines(path: Path) -> list[str]:
    lines = [line.strip() for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]
    if not lines:
        raise BenchmarkError(f"{path} has no text")
    return lines
