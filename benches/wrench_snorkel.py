"""Snorkel's side of `wrench.py`, run in its own environment. Prints one JSON object."""

import json
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
from snorkel.labeling.model import LabelModel, MajorityLabelVoter

TIE = 1e-6


def accuracy(probabilities: Any, votes: Any, gold: Any) -> float:
    """A tie counts as its expected value, and a row with no vote as a tie of all labels."""
    best = probabilities >= probabilities.max(axis=1, keepdims=True) - TIE
    best[(votes < 0).all(axis=1)] = True
    return float(100 * (best[np.arange(len(gold)), gold] / best.sum(axis=1)).mean())


def main(path: Path, labels: int, with_majority: bool) -> None:
    table = np.loadtxt(path, dtype=np.int64, delimiter=",", skiprows=1)
    gold, votes = table[:, 0], np.ascontiguousarray(table[:, 1:])
    # The first fit imports much of torch, which is no part of the work.
    LabelModel(cardinality=labels, verbose=False).fit(votes[:100], n_epochs=1, progress_bar=False)
    start = time.perf_counter()
    model = LabelModel(cardinality=labels, verbose=False)
    model.fit(votes, seed=0, progress_bar=False)
    probabilities = model.predict_proba(votes)
    result = {"seconds": time.perf_counter() - start, "model": accuracy(probabilities, votes, gold)}
    if with_majority:
        result["majority"] = accuracy(MajorityLabelVoter(cardinality=labels).predict_proba(votes), votes, gold)
    print(json.dumps(result))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), "--majority" in sys.argv)
