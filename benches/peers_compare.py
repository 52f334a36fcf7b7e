"""Interleaving contenders, and the table of their medians."""

import statistics
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

# By name. Each call is one run, and gives its figure.
Contenders = Mapping[str, Callable[[], float]]


@dataclass(frozen=True)
class Unit:
    name: str
    more_is_better: bool


@dataclass(frozen=True)
class Figure:
    name: str
    median: float
    samples: list[float]

    @staticmethod
    def of(name: str, samples: list[float]) -> "Figure":
        return Figure(name, statistics.median(samples), samples)

    def cells(self) -> list[str]:
        return [self.name, f"{self.median:,.0f}"]


@dataclass(frozen=True)
class Row:
    case: str
    unit: str
    ours: Figure
    peer: Figure
    # Above 1 where ours is better.
    ratio: float

    @staticmethod
    def of(case: str, unit: Unit, ours: Figure, peer: Figure) -> "Row":
        ratio = ours.median / peer.median
        return Row(case, unit.name, ours, peer, ratio if unit.more_is_better else 1 / ratio)


def compare(case: str, unit: Unit, ours: Contenders, peers: Contenders, rounds: int) -> Iterator[Row]:
    """A row for each of ours against each peer. All run once a round, so a change of load falls on all alike."""
    contenders = list({**ours, **peers}.items())
    samples: dict[str, list[float]] = {name: [] for name, _ in contenders}
    for _ in range(rounds):
        for name, measure in contenders:
            samples[name].append(measure())
            print(f"{case}: {name}: {samples[name][-1]:,.0f} {unit.name}", file=sys.stderr)
        # No contender always goes first.
        contenders.append(contenders.pop(0))
    for name in ours:
        for peer in peers:
            yield Row.of(case, unit, Figure.of(name, samples[name]), Figure.of(peer, samples[peer]))


def markdown(rows: list[Row]) -> str:
    table = [
        ["Case", "Unit", "Ours", "Median", "Against", "Median", "Ratio"],
        ["---", "---", "---", "--:", "---", "--:", "--:"],
        *([row.case, row.unit, *row.ours.cells(), *row.peer.cells(), f"{row.ratio:.2f}x"] for row in rows),
    ]
    lines = "\n".join(f"| {' | '.join(cells)} |" for cells in table)
    return f"{lines}\n\nA ratio above 1 is in favour of ours."
