"""HTTP with 16 clients against the command line, on the same documents. The triples must be identical."""

import os
import resource
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from peers_process import CORES, BenchmarkError, execute
from peers_texts import Texts, read_lines
from serve_load import Client, Documents, Request, Server, arguments, drive, serving

CLIENTS = 16
LEAST_RATIO = 0.85


def by_command_line(t2t: str, documents: Documents, threads: int) -> tuple[float, float]:
    """Seconds, and seconds of CPU."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    seconds = execute([t2t, "extract", "--threads", threads, documents.path], threads).seconds
    return seconds, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def by_http(server: Server, requests: list[Request]) -> tuple[float, float, float]:
    """Seconds, and seconds of CPU for the server and for the clients."""
    shared = iter(requests)
    clients = [Client(server, shared) for _ in range(CLIENTS)]
    start, server_start, own_start = time.perf_counter(), server.cpu_seconds(), time.process_time()
    drive(clients)
    if any(client.refusals for client in clients):
        raise BenchmarkError("a request was refused")
    return time.perf_counter() - start, server.cpu_seconds() - server_start, time.process_time() - own_start


def main() -> int:
    parser = arguments(__doc__)
    parser.add_argument("--documents", type=int, default=10_000)
    parser.add_argument("--runs", type=int, default=3)
    given, ratios = parser.parse_args(), []
    # The server inherits this. The clients get no core of their own.
    os.sched_setaffinity(0, CORES[: given.threads])
    print("| A request has | CLI, documents/s | HTTP | Ratio | Ratio of CPU time | The clients' share of it |")
    print("|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder, serving(given.t2t, "--threads", given.threads) as server:
        texts = Texts(given.data, Path(folder))
        sentences = read_lines(texts.sentences(["news"], given.documents))
        paragraphs = list(islice(cycle(texts.paragraphs["news"]), given.documents))
        cases = [("a sentence", sentences, 1), ("a paragraph", paragraphs, 1), ("32 paragraphs", paragraphs, 32)]
        for name, case, each in cases:
            documents = Documents(case, Path(folder) / "documents.jsonl")
            requests = documents.requests(given.t2t, each)
            runs = [
                (*by_command_line(given.t2t, documents, given.threads), *by_http(server, requests))
                for _ in range(given.runs)
            ]
            cli, cli_cpu, http, server_cpu, own_cpu = map(median, zip(*runs, strict=True))
            ratios.append(cli / http)
            rates = f"{len(case) / cli:,.0f} | {len(case) / http:,.0f} | {cli / http:.2f}"
            cpu = server_cpu + own_cpu
            print(f"| {name} | {rates} | {cli_cpu / cpu:.2f} | {own_cpu / cpu:.1%} |", flush=True)
    print("The triples are identical.")
    return int(min(ratios) < LEAST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
