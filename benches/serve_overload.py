"""More clients than the server has places for, with requests of every size.

Each must get the right triples or a 429, memory must stay flat, and small requests must not wait for large ones.
"""

import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import cycle, islice, takewhile
from pathlib import Path
from statistics import median, quantiles

from peers_texts import Texts, read_lines
from serve_load import Client, Documents, Request, arguments, drive, serving

QUEUE = 16
# The last third's peak against that of the middle third. The first is for filling the queue and the allocator's pools.
MOST_GROWTH = 1.10
# A small request's 99th percentile against a large one's median.
MOST_SHARE_OF_WAIT = 0.10


def kinds(t2t: str, texts: Texts) -> dict[str, tuple[int, list[Request]]]:
    """The number of clients, and what they ask for."""
    paragraphs = texts.paragraphs["news"]

    def requests(case: list[str], each: int) -> list[Request]:
        return Documents(case, texts.scratch / "documents.jsonl").requests(t2t, each)

    book = "\n\n".join(islice(cycle(paragraphs), 2000))[:250_000]
    parts = book.split("\n\n")
    return {
        "a sentence": (2 * QUEUE, requests(read_lines(texts.sentences(["news"], 500)), 1)),
        "20 paragraphs": (2 * QUEUE, requests(list(islice(cycle(paragraphs), 400)), 20)),
        "250 kB, in one document or many": (QUEUE // 2, [*requests([book], 1), *requests(parts, len(parts))]),
    }


def main() -> int:
    parser = arguments(__doc__)
    parser.add_argument("--seconds", type=float, default=600)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        asked = kinds(given.t2t, Texts(given.data, Path(folder)))
    with serving(given.t2t, "--threads", given.threads, "--queue", QUEUE) as server:
        start, peaks, sampled = time.perf_counter(), [0, 0, 0], [0.0]

        def in_time(requests: list[Request], skipped: int) -> Iterator[Request]:
            endless = islice(cycle(requests), skipped, None)
            return takewhile(lambda _: time.perf_counter() < start + given.seconds, endless)

        def sample() -> None:
            seconds = time.perf_counter() - start
            if sampled[0] + 0.1 < seconds < given.seconds:
                third, sampled[0] = int(3 * seconds / given.seconds), seconds
                peaks[third] = max(peaks[third], server.resident_bytes())

        clients = {
            name: [Client(server, in_time(requests, 7 * number)) for number in range(count)]
            for name, (count, requests) in asked.items()
        }
        drive([client for kind in clients.values() for client in kind], sample)

    print("| A request has | Clients | Right answers | 429 | Median wait | 99th percentile |")
    print("|---|--:|--:|--:|--:|--:|")
    waits = {name: [wait for client in kind for wait in client.waits] for name, kind in clients.items()}
    tails = {name: quantiles(2 * own, n=100, method="inclusive")[-1] for name, own in waits.items() if own}
    refusals = {name: sum(client.refusals for client in kind) for name, kind in clients.items()}
    for name, own in waits.items():
        times = f"{median(own):.3f} s | {tails[name]:.3f} s" if own else " | "
        print(f"| {name} | {len(clients[name])} | {len(own):,} | {refusals[name]:,} | {times} |")
    print("Peak memory in each third:", ", ".join(f"{peak / 1e6:.0f} MB" for peak in peaks))

    small, _, large = waits
    longest = median(waits[large] or [0])
    checks = {
        "the server was overloaded": refusals[small] > 0,
        "every kind of request was answered": all(waits.values()),
        "memory stayed flat": peaks[2] <= MOST_GROWTH * peaks[1],
        "small requests did not wait for large ones": tails.get(small, longest) < MOST_SHARE_OF_WAIT * longest,
    }
    for claim, holds in checks.items():
        print(f"{'ok' if holds else 'FAILED'}: {claim}")
    return int(not all(checks.values()))


if __name__ == "__main__":
    sys.exit(main())
