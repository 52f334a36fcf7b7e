"""Ray with one and with two one-thread workers, and the rates behind the cost of a billion sentences.

It needs a Python that can import t2t and ray.
"""

import argparse
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from cluster_local import local_ray
from peers_process import BenchmarkError
from peers_texts import Texts, read_lines
from t2t._rows import Rows

LEAST_RATIO = 1.7
SENTENCES_A_ROW = 5
BILLION = 1e9
RELATIONS = {"task": "relation", "labels": "works for,acquired,based in"}
# The options, and sentences that take some seconds on one core.
JOBS: dict[str, tuple[dict[str, str], int]] = {
    "open triples, `fast`": ({"preset": "fast"}, 20_000),
    "open triples": ({}, 7_500),
    "three relations, `fast`": (RELATIONS | {"preset": "fast"}, 5_000),
    "three relations": (RELATIONS, 75),
}


def corpus(texts: Texts, count: int) -> pa.Table:
    sentences = read_lines(texts.sentences(["news"], count))
    rows = [" ".join(sentences[first : first + SENTENCES_A_ROW]) for first in range(0, count, SENTENCES_A_ROW)]
    return pa.table({"id": range(len(rows)), "text": rows})


def print_costs(texts: Texts, price: float) -> None:
    """By the CPU time of what a worker does: from Arrow rows to Parquet."""
    print(f"| Job | Sentences a core-second | Core-hours | At ${price} a core-hour | Hours on 1,000 cores | Parquet |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, (options, count) in JOBS.items():
        rows, table, output = Rows(options), corpus(texts, count), texts.scratch / "triples.parquet"
        rows.load(1, None)
        start = time.process_time()
        # No dictionaries, which would gain from the repeats in this corpus.
        pq.write_table(pa.concat_tables(rows.tables([table])), output, use_dictionary=False)
        rate = count / (time.process_time() - start)
        hours, size = BILLION / rate / 3600, output.stat().st_size / count * BILLION / 1e9
        print(f"| {name} | {rate:,.1f} | {hours:,.0f} | ${hours * price:,.0f} | {hours / 1000:,.2f} | {size:,.0f} GB |")


def on_ray(ray: Any, table: pa.Table, workers: int) -> tuple[float, int]:
    """The seconds from Parquet to Parquet, with the start of the workers, and the rows that were written."""
    import t2t.ray

    with tempfile.TemporaryDirectory() as folder:
        pq.write_table(table, Path(folder, "in.parquet"))
        start, documents = time.perf_counter(), ray.data.read_parquet(f"{folder}/in.parquet")
        t2t.ray.extract(documents, workers=workers, threads=1, device="cpu").write_parquet(f"{folder}/out")
        seconds = time.perf_counter() - start
        return seconds, pq.read_table(f"{folder}/out", columns=["v"]).num_rows


def print_scaling(texts: Texts, count: int) -> float:
    table = corpus(texts, count)
    with local_ray(num_cpus=2) as ray:
        # The very first job also warms the cluster.
        _, *starts = (on_ray(ray, table.slice(0, 10), workers)[0] for workers in (1, 1, 2))
        seconds, rows = zip(*(on_ray(ray, table, workers) for workers in (1, 2)), strict=True)
    if rows[0] != rows[1]:
        raise BenchmarkError(f"one worker wrote {rows[0]} rows, and two {rows[1]}")
    print("\n| Workers | Seconds | Ratio | Seconds for ten rows | Sentences a second after that | Ratio |")
    print("|--:|--:|--:|--:|--:|--:|")
    rates = [count / (whole - start) for whole, start in zip(seconds, starts, strict=True)]
    for workers, whole, start, rate in zip((1, 2), seconds, starts, rates, strict=True):
        ratios = seconds[0] / whole, rate / rates[0]
        print(f"| {workers} | {whole:.1f} | {ratios[0]:.2f} | {start:.1f} | {rate:,.0f} | {ratios[1]:.2f} |")
    return float(seconds[0] / seconds[1])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="as for peers.py")
    parser.add_argument("--sentences", type=int, default=300_000, help="for Ray")
    parser.add_argument("--price", type=float, default=0.05, help="dollars for a core-hour")
    parser.add_argument("--only", choices=["costs", "ray"])
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        texts = Texts(given.data, Path(folder))
        if given.only != "ray":
            print_costs(texts, given.price)
        return int(given.only != "costs" and print_scaling(texts, given.sentences) < LEAST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
