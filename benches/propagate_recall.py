"""Scores the pairs that `t2t propagate` takes from prose, and those that it adds, against WordNet.

A pair is right if any sense of the class is above any sense of the instance. Only instances in WordNet are judged.
Each class is seeded by its name alone, so no gold reaches t2t. The classes are halved by a checksum of their names:
the threshold was chosen on the first half.
"""

import argparse
import csv
import functools
import json
import tempfile
import zlib
from collections import defaultdict
from pathlib import Path

from peers_process import CORES, execute

LEAST_JUDGED = 5
LEAST_RIGHT = 3
THRESHOLDS = [0.01, 0.004, 0.002, 0.001]
PLURALS = [("", ""), ("s", ""), ("es", ""), ("ies", "y")]


class WordNet:
    """The nouns of WordNet 3.0's database files."""

    def __init__(self, folder: Path) -> None:
        def rows(name: str) -> list[list[str]]:
            lines = (folder / name).read_text().splitlines()
            return [line.partition("|")[0].split() for line in lines if not line.startswith(" ")]

        self.index = {row[0].replace("_", " "): row[-int(row[2]) :] for row in rows("index.noun")}
        self.irregular = {row[0]: row[1] for row in rows("noun.exc")}
        self.parents = {
            row[0]: [row[place + 1] for place, field in enumerate(row) if field in ("@", "@i")]
            for row in rows("data.noun")
        }
        self.above = functools.cache(self.find_above)

    def senses(self, name: str) -> set[str]:
        name = name.lower()
        forms = [name.removesuffix(plural) + singular for plural, singular in PLURALS if name.endswith(plural)]
        return {sense for form in [*forms, self.irregular.get(name, name)] for sense in self.index.get(form, [])}

    def find_above(self, sense: str) -> set[str]:
        return set(self.parents[sense]).union(*map(self.above, self.parents[sense]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--t2t", type=Path, default=Path("target/release/t2t"))
    parser.add_argument("--wordnet", type=Path, default=Path("/usr/share/wordnet"), help="Debian's wordnet-base")
    parser.add_argument("sources", nargs="+", help="text files, or other sources after --")
    arguments = parser.parse_args()
    wordnet, extracted = WordNet(arguments.wordnet), defaultdict(set)
    with tempfile.TemporaryDirectory() as folder:
        edges = Path(folder, "edges.tsv")
        flags = ["--edges-out", edges, "--new", "--top-k", 10**6, "--min-score", min(THRESHOLDS)]
        output = execute([arguments.t2t, "propagate", *arguments.sources, *flags], len(CORES), capture=True).output
        with edges.open(newline="") as file:
            for row in csv.DictReader(file, delimiter="\t"):
                extracted[row["class"]].add(row["instance"])
    added = {line["class"]: line["instances"] for line in map(json.loads, output.splitlines())}
    above = {name: set().union(*map(wordnet.above, wordnet.senses(name))) for name in set().union(*extracted.values())}
    judged = {name for name, senses in above.items() if senses}

    gold = {}
    for name, instances in extracted.items():
        if len(instances & judged) >= LEAST_JUDGED and (senses := wordnet.senses(name)):
            members = {instance for instance in judged if above[instance] & senses}
            if len(members & instances) >= LEAST_RIGHT:
                gold[name] = members

    print("| Half | Classes | Pairs | Judged | Precision | Recall | Precision of those added |\n" + "|---" * 7 + "|")
    for half in range(2):
        names = [name for name in gold if zlib.crc32(name.encode()) % 2 == half]
        right = {(name, instance) for name in names for instance in gold[name]}
        stated = {(name, instance) for name in names for instance in extracted[name] & judged}
        for threshold in [None, *THRESHOLDS]:
            new = {
                (name, entry["text"])
                for name in names
                for entry in added[name]
                if threshold and entry["score"] >= threshold and entry["text"] in judged
            }
            found, title = stated | new, f"with scores from {threshold}" if threshold else "extracted"
            shares = [share(found & right, found), share(found & right, right), share(new & right, new)]
            print(f"| {half + 1} | {len(names)} | {title} | {len(found)} | {' | '.join(shares)} |")


def share(part: set[tuple[str, str]], whole: set[tuple[str, str]]) -> str:
    return f"{100 * len(part) / len(whole):.1f}" if whole else ""


if __name__ == "__main__":
    main()
