"""Times `t2t propagate` on a generated graph of 1.4 million nodes and 75 million edges, reading included.

Needs numpy and pyarrow, and 2 GB in the temporary folder. Each class has one of 38 topics, and draws four fifths of
its instances from that topic. Sizes of classes and degrees of instances have long tails.
"""

import argparse
import json
import resource
import sys
import tempfile
from pathlib import Path

import numpy
import pyarrow
import pyarrow.csv

from peers_process import execute, machine

TOPICS = 38
SEEDS_PER_TOPIC = 5
OWN_SHARE = 0.8
BLOCK_EDGES = 1_000_000


def generate(path: Path, instances: int, classes: int, edges: int) -> None:
    """Every pair is distinct and every node has an edge. A node's topic is its number modulo TOPICS."""
    random = numpy.random.default_rng(0)
    pairs = numpy.arange(instances) % classes * instances + numpy.arange(instances)
    while len(pairs) < edges:
        count = edges - len(pairs)
        owner = (classes * random.random(count) ** 2).astype(numpy.int64)
        member = (instances // TOPICS * random.random(count) ** 2).astype(numpy.int64) * TOPICS
        member += numpy.where(random.random(count) < OWN_SHARE, owner % TOPICS, random.integers(TOPICS, size=count))
        pairs = numpy.concatenate([pairs, owner * instances + member])
        pairs.sort(kind="stable" if count < edges // 100 else "quicksort")
        pairs = pairs[numpy.append(True, pairs[1:] != pairs[:-1])]
    random.shuffle(pairs)
    instance_names = pyarrow.array([f"item {number}" for number in range(instances)])
    class_names = pyarrow.array([f"set {number}" for number in range(classes)])
    with path.open("wb") as out:
        out.write(b"instance\tclass\tweight\n")
        options = pyarrow.csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none")
        for start in range(0, edges, BLOCK_EDGES):
            owner, member = numpy.divmod(pairs[start : start + BLOCK_EDGES], instances)
            weights = random.integers(1, 10, size=len(owner))
            columns = {"instance": instance_names.take(member), "class": class_names.take(owner), "weight": weights}
            pyarrow.csv.write_csv(pyarrow.table(columns), out, options)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--t2t", type=Path, default=Path("target/release/t2t"))
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--scale", type=float, default=1.0, help="the share of the nodes and edges to generate")
    parser.add_argument("--unseeded", action="store_true", help="also time a run in which every class is a label")
    parser.add_argument("--generate", type=Path, help="only write the graph, to this file")
    arguments = parser.parse_args()
    if arguments.generate:
        instances, classes = (int(count * arguments.scale) // TOPICS * TOPICS + TOPICS for count in (1.1e6, 3e5))
        generate(arguments.generate, instances, classes, int(75e6 * arguments.scale))
        return

    with tempfile.TemporaryDirectory() as folder:
        graph = Path(folder, "edges.tsv")
        # In a process of its own, or its memory would count as that of the children that follow.
        execute([sys.executable, __file__, "--generate", graph, "--scale", arguments.scale], arguments.threads)
        seeds = [
            f"--seed=topic {topic}=" + ",".join(f"item {topic + TOPICS * (100 + n)}" for n in range(SEEDS_PER_TOPIC))
            for topic in range(TOPICS)
        ]
        for flags in [seeds, []] if arguments.unseeded else [seeds]:
            command = [arguments.t2t, "propagate", "--edges", graph, "--threads", arguments.threads, *flags]
            before = cpu_seconds()
            run = execute([*command, "--top-k", 1000 if flags else 20], arguments.threads, capture=bool(flags))
            figures = {"seconds": run.seconds, "cpu_seconds": cpu_seconds() - before, "peak_gb": run.peak_bytes / 1e9}
            if flags:
                figures["precision"] = precision(run.output)
            print(json.dumps({"seeded": bool(flags), "file_gb": graph.stat().st_size / 1e9} | figures | machine()))


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def precision(output: str) -> float:
    """The share of the ranked instances that have their label's topic."""
    lines = [json.loads(line) for line in output.splitlines()]
    topics = [(line["class"], entry["text"]) for line in lines for entry in line["instances"]]
    return sum(int(label.split()[1]) == int(item.split()[1]) % TOPICS for label, item in topics) / len(topics)


if __name__ == "__main__":
    main()
