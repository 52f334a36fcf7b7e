"""t2t's label model beside Snorkel's and majority vote: accuracy on WRENCH, and speed on a million rows.

python benches/wrench.py --data DIR [--t2t target/release/t2t] [--rows 1000000]
"""

import argparse
import gzip
import json
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from peers_install import HOME, install
from peers_process import BenchmarkError

SNORKEL = "snorkel==0.10.0"
# Of the generated matrix, in which nearly every row differs from all others.
LABELS = 4
FUNCTIONS = 40

Row = list[int]


def install_snorkel() -> Path:
    """A small environment of its own, which borrows torch from that of the other peers."""
    prefix = HOME / "snorkel-cpu"
    python, marker = prefix / "bin" / "python", prefix / "installed"
    if not marker.exists():
        shutil.rmtree(prefix, ignore_errors=True)
        output(install("cpu"), "-m", "venv", "--system-site-packages", prefix)
        output(python, "-m", "pip", "install", SNORKEL)
        marker.touch()
    return python


def output(*command: str | Path) -> str:
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode != 0:
        raise BenchmarkError(f"this failed: {' '.join(map(str, command))}")
    return done.stdout


def write(path: Path, functions: int, rows: Iterable[Row]) -> Path:
    """Each row is the true label, then the votes."""
    with path.open("w") as out:
        print("gold", *(f"f{number}" for number in range(functions)), sep=",", file=out)
        out.writelines(",".join(map(str, row)) + "\n" for row in rows)
    return path


def published(folder: Path) -> list[Row]:
    plain = folder / "train.json"
    text = plain.read_bytes() if plain.exists() else gzip.decompress((folder / "train.json.gz").read_bytes())
    return [[record["label"], *record["weak_labels"]] for record in json.loads(text).values()]


def generated(rows: int) -> Iterator[Row]:
    rng = random.Random(0)
    functions = [(rng.uniform(0.05, 0.3), rng.uniform(0.2, 0.9)) for _ in range(FUNCTIONS)]
    for _ in range(rows):
        gold = rng.randrange(LABELS)
        votes = (
            -1 if rng.random() > coverage else gold if rng.random() < informed else rng.randrange(LABELS)
            for coverage, informed in functions
        )
        yield [gold, *votes]


def snorkel(python: Path, matrix: Path, labels: int, *flags: str) -> Any:
    return json.loads(output(python, Path(__file__).with_name("wrench_snorkel.py"), matrix, str(labels), *flags))


def compare_accuracy(t2t: Path, python: Path, data: Path, scratch: Path) -> None:
    ours = json.loads(output(t2t, "bench", "wrench", "--data", data, "--json"))["rows"]
    table: dict[str, dict[str, float]] = {row["system"]: row["parts"] for row in ours}
    table |= {"Snorkel LabelModel": {}, "Snorkel majority vote": {}}
    for name in ours[0]["parts"]:
        rows, labels = published(data / name), len(json.loads((data / name / "label.json").read_text()))
        theirs = snorkel(python, write(scratch / "votes.csv", len(rows[0]) - 1, rows), labels, "--majority")
        table["Snorkel LabelModel"][name], table["Snorkel majority vote"][name] = theirs["model"], theirs["majority"]
    print(f"{'accuracy':22}", *(f"{name:>8}" for name in [*ours[0]["parts"], "mean"]))
    for system, parts in table.items():
        print(f"{system:22}", *(f"{score:8.1f}" for score in [*parts.values(), statistics.mean(parts.values())]))


def compare_speed(t2t: Path, python: Path, rows: int, scratch: Path) -> None:
    matrix, report = write(scratch / "votes.csv", FUNCTIONS, generated(rows)), scratch / "report.json"
    start = time.perf_counter()
    output(t2t, "label", "--votes", matrix, "--report", report, "--quiet", "-o", scratch / "labels.jsonl")
    middle = time.perf_counter()
    theirs = snorkel(python, matrix, LABELS)
    whole, ours = (middle - start, time.perf_counter() - middle), json.loads(report.read_text())["tables"][0]
    print(
        f"\n{rows} rows, {FUNCTIONS} functions, {LABELS} labels; seconds to learn and label, and for the whole process"
    )
    print(f"t2t      {ours['seconds']:6.2f} {whole[0]:6.2f}   accuracy {ours['label_model']['accuracy']:.1f}")
    print(f"Snorkel  {theirs['seconds']:6.2f} {whole[1]:6.2f}   accuracy {theirs['model']:.1f}")
    print(f"ratio    {theirs['seconds'] / ours['seconds']:6.1f} {whole[1] / whole[0]:6.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument(
        "--data", type=Path, help="the folder of WRENCH's data sets; without it, only speed is measured"
    )
    parser.add_argument("--t2t", type=Path, default=Path("target/release/t2t"))
    parser.add_argument("--python", type=Path, help="an interpreter that has Snorkel [default: install one]")
    parser.add_argument("--rows", type=int, default=1_000_000, help="of the timed matrix; 0 leaves it out")
    arguments = parser.parse_args()
    python = arguments.python or install_snorkel()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.data:
            compare_accuracy(arguments.t2t, python, arguments.data, Path(scratch))
        if arguments.rows:
            compare_speed(arguments.t2t, python, arguments.rows, Path(scratch))


if __name__ == "__main__":
    try:
        main()
    except BenchmarkError as error:
        sys.exit(f"error: {error}")
