"""Every task through the command line, the library, Python and HTTP. The triples must be identical.

It needs `cargo build --release --bins --examples`, and a Python that can import t2t.
"""

import json
import os
import random
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain, cycle, groupby, islice
from pathlib import Path
from statistics import median

from peers_process import CORES, BenchmarkError, execute
from peers_texts import SENTENCE_END, read_lines
from serve_load import Client, Documents, Request, arguments, drive, serving

SENTENCE = "Helen Marsh, who was born in Glasgow, founded Norvane in 2019 after she left Teltix."
CLIENTS = 16
# The first warms the caches, and does not count.
SINGLE_RUNS = 4
LEAST_RATIOS = {"Python": 0.95, "HTTP": 0.85}
# The options, and paragraphs that take some seconds on two cores.
TASKS: dict[str, tuple[dict[str, str], int]] = {
    "oie": ({}, 3000),
    "relation": ({"labels": "located in,part of,ruled", "min-score": "0.2"}, 20),
    "typing": ({"labels": "person,place,animal,object"}, 12),
    "ner": ({"labels": "person,place,people"}, 24),
    "fact": ({"labels": "located in,ruled", "min-score": "0.2"}, 12),
    "event": ({}, 150),
    "temporal": ({"date": "2024-05-03"}, 20),
    "coref": ({}, 36),
}


@dataclass(frozen=True)
class Timing:
    """In seconds."""

    single: float
    large: float


@dataclass(frozen=True)
class Case:
    t2t: Path
    threads: int
    options: dict[str, str]
    single: Documents
    large: Documents

    def flags(self) -> list[str]:
        return [f"--{name}={value}" for name, value in self.options.items()]

    def output(self, name: str) -> Path:
        return self.large.path.with_name(f"{name}.triples.jsonl")

    def by_command_line(self) -> Timing:
        def run(documents: Documents, name: str) -> float:
            finished = execute([self.t2t, "extract", *self.flags(), documents.path], self.threads, capture=True)
            self.output(name).write_text(finished.output, encoding="utf-8")
            return finished.seconds

        single = min(run(self.single, "single") for _ in range(2))
        return Timing(single, run(self.large, "large"))

    def by_program(self, *program: object) -> Timing:
        inputs = [self.single.path] * SINGLE_RUNS + [self.large.path]
        command = [*program, json.dumps(self.options), self.output("other"), *inputs]
        _, *singles, large = execute(command, self.threads, capture=True).result()["seconds"]
        if self.output("other").read_bytes() != self.output("large").read_bytes():
            raise BenchmarkError(f"{program[-1]} gives other triples than the command line, with {self.options}")
        return Timing(median(singles), large)

    def by_http(self) -> Timing:
        """A request has one document. The clients check each answer, on the server's cores."""
        single, large = self.requests(self.single, "single"), self.requests(self.large, "large")
        with serving(str(self.t2t), *self.flags()) as server:
            alone = Client(server, iter(single * SINGLE_RUNS))
            drive([alone])
            shared, start = iter(large), time.perf_counter()
            drive(clients := [Client(server, shared) for _ in range(CLIENTS)])
            seconds = time.perf_counter() - start
        if any(client.refusals for client in clients):
            raise BenchmarkError("a request was refused")
        return Timing(median(alone.waits[1:]), seconds)

    def requests(self, documents: Documents, name: str) -> list[Request]:
        """They expect what the command line wrote under `name`."""
        lines = self.output(name).read_bytes().splitlines()
        by_id = {doc: b",".join(own) for doc, own in groupby(lines, lambda line: json.loads(line)["doc"])}
        head, requests = b"POST /extract HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%b", []
        for record in documents.records:
            body, doc = json.dumps({"documents": [record]}).encode(), record["id"]
            result = b'{"id":"%b","triples":[%b],' % (doc.encode(), by_id.get(doc, b""))
            requests.append(Request(head % (len(body), body), [result]))
        return requests


def main() -> int:
    parser = arguments(__doc__)
    parser.add_argument("--text", default="prose/book-history.txt", help="in --data, with one paragraph a line")
    parser.add_argument("--only", nargs="+", choices=TASKS, default=list(TASKS))
    parser.add_argument("--scale", type=float, default=1, help="multiplies the sizes of the large inputs")
    parser.add_argument("--runs", type=int, default=3, help="of oie; the slower tasks run once")
    given, missed = parser.parse_args(), []
    os.sched_setaffinity(0, CORES[: given.threads])
    # Headings and tables of contents are no work for any task.
    paragraphs = [line for line in read_lines(given.data / given.text) if 150 < len(line) < 600 and line[-1] == "."]
    random.Random(0).shuffle(paragraphs)
    t2t = Path(given.t2t)
    interfaces: dict[str, Callable[[Case], Timing]] = {
        "CLI": Case.by_command_line,
        "library": lambda case: case.by_program(t2t.parent / "examples" / "timed"),
        "Python": lambda case: case.by_program(sys.executable, Path(__file__).with_name("interfaces_python.py")),
        "HTTP": Case.by_http,
    }
    names = " | ".join(interfaces)
    print(f"| Task | One sentence, ms: {names} | Sentences | Sentences a second: {names} |\n|---{'|--:' * 9}|")
    for task in given.only:
        options, count = TASKS[task]
        texts = list(islice(cycle(paragraphs), max(1, round(count * given.scale))))
        sentences = sum(len(SENTENCE_END.findall(text)) + 1 for text in texts)
        with tempfile.TemporaryDirectory() as folder:
            documents = (
                Documents([SENTENCE], Path(folder, "single.jsonl")),
                Documents(texts, Path(folder, "large.jsonl")),
            )
            case = Case(t2t, given.threads, {"task": task, "threads": str(given.threads), **options}, *documents)
            runs = [
                {name: run(case) for name, run in interfaces.items()} for _ in range(given.runs if task == "oie" else 1)
            ]
            if not case.output("large").stat().st_size:
                raise BenchmarkError(f"{task} gave no triples to compare; raise --scale")
        single = {name: median(run[name].single for run in runs) for name in interfaces}
        large = {name: median(run[name].large for run in runs) for name in interfaces}
        # The others are timed with their models loaded.
        large["CLI"] -= single["CLI"] - single["library"]
        singles = [f"{1000 * seconds:,.1f}" for seconds in single.values()]
        rates = {name: sentences / seconds for name, seconds in large.items()}
        ratios = {name: rate / rates["CLI"] for name, rate in rates.items()}
        cells = [f"{rates[name]:,.1f}" + (f" ({ratios[name]:.0%})" if name != "CLI" else "") for name in interfaces]
        print(f"| `{task}` | {' | '.join(chain(singles, [f'{sentences:,}'], cells))} |", flush=True)
        missed += [f"{task} by {name}" for name, least in LEAST_RATIOS.items() if ratios[name] < least]

    clock = "import time; start = time.perf_counter(); import t2t; print(time.perf_counter() - start)"
    imports = [float(execute([sys.executable, "-c", clock], 1, capture=True).output) for _ in range(9)]
    print(f"\nThe triples are identical. `import t2t` takes {1000 * median(imports):.0f} ms.")
    if missed:
        print(f"Below {LEAST_RATIOS}: {', '.join(missed)}")
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main())
