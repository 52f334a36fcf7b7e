"""A `t2t serve` to measure, and clients that cost little, since they share its cores. Needs Linux."""

import argparse
import json
import os
import selectors
import socket
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from peers_process import CORES, BenchmarkError

REFUSED = 429
# Far less than Retry-After asks for, so that the queue stays full.
RETRY_SECONDS = 0.05
SILENCE_SECONDS = 120


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True, help="as for peers.py")
    parser.add_argument("--t2t", default="target/release/t2t", help="the binary")
    parser.add_argument("--threads", type=int, default=len(CORES))
    return parser


@dataclass(frozen=True)
class Server:
    pid: int
    port: int

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def resident_bytes(self) -> int:
        return int(Path(f"/proc/{self.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


@contextmanager
def serving(t2t: str, *flags: object) -> Iterator[Server]:
    with subprocess.Popen([t2t, "serve", "--port", "0", *map(str, flags)], stderr=subprocess.PIPE) as process:
        try:
            line = process.stderr.readline().decode() if process.stderr else ""
            if not line.startswith("listening"):
                raise BenchmarkError(f"the server did not start: {line}")
            yield Server(process.pid, int(line.rpartition(":")[2]))
        finally:
            process.kill()


class Documents:
    """Texts, named by their places, in a JSON Lines file."""

    def __init__(self, texts: Sequence[str], path: Path) -> None:
        self.path = path
        self.records = [{"id": str(place), "text": text} for place, text in enumerate(texts)]
        path.write_text("".join(f"{json.dumps(record)}\n" for record in self.records))

    def requests(self, t2t: str, each: int) -> list["Request"]:
        """Requests of `each` documents, which expect the triples of `t2t extract`, byte for byte."""
        done = subprocess.run([t2t, "extract", "--quiet", self.path], capture_output=True, check=False)
        lines = defaultdict(list)
        for line in done.stdout.splitlines():
            lines[json.loads(line)["doc"]].append(line)
        if not lines:
            raise BenchmarkError(f"t2t extract gave no triples: {done.stderr[-2000:]!r}")
        requests = []
        for first in range(0, len(self.records), each):
            records = self.records[first : first + each]
            body = json.dumps({"documents": records}).encode()
            head = b"POST /extract HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n" % len(body)
            ids = [record["id"] for record in records]
            results = [b'{"id":"%b","triples":[%b],' % (name.encode(), b",".join(lines[name])) for name in ids]
            requests.append(Request(head + body, results))
        return requests


@dataclass(frozen=True)
class Request:
    message: bytes
    # How each result starts.
    results: list[bytes]

    def check(self, answer: bytearray) -> None:
        place = 0
        for result in self.results:
            place = answer.find(b'{"id":', place)
            if place < 0 or not answer.startswith(result, place):
                raise BenchmarkError(f"expected {result[:300]!r}, got {answer[place : place + 300]!r}")
            place += len(result)
        if answer.find(b'{"id":', place) >= 0:
            raise BenchmarkError("there are more results than documents")


class Client:
    """One connection, which sends its next request when the last is answered."""

    def __init__(self, server: Server, requests: Iterator[Request]) -> None:
        self.socket = socket.create_connection(("127.0.0.1", server.port), SILENCE_SECONDS)
        self.socket.settimeout(None)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.requests, self.request = requests, Request(b"", [])
        self.answer, self.length, self.sent = bytearray(), 0, 0.0
        self.waits: list[float] = []
        self.refusals = 0

    def send(self) -> bool:
        request = next(self.requests, None)
        if request:
            self.request, self.answer, self.length, self.sent = request, bytearray(), 0, time.perf_counter()
            self.socket.sendall(request.message)
        return bool(request)

    def receive(self) -> int | None:
        """The status, once the answer is whole. Anything but the right answer or a 429 is an error."""
        piece = self.socket.recv(1 << 16)
        if not piece:
            raise BenchmarkError("the server closed a connection")
        self.answer += piece
        if not self.length and (end := self.answer.find(b"\r\n\r\n")) >= 0:
            self.length = end + 4 + int(self.answer[:end].partition(b"content-length: ")[2].partition(b"\r")[0])
        if not self.length or len(self.answer) < self.length:
            return None
        status = int(self.answer[9:12])
        if status == 200:
            self.waits.append(time.perf_counter() - self.sent)
            self.request.check(self.answer)
        elif status == REFUSED:
            self.refusals += 1
        else:
            raise BenchmarkError(f"the server answered {self.answer[:500]!r}")
        return status


def drive(clients: Sequence[Client], each_round: Callable[[], None] = lambda: None) -> None:
    """Runs the clients until none has a request left."""
    resting: list[tuple[float, Client]] = [(0, client) for client in clients]
    with selectors.DefaultSelector() as selector:

        def go_on(client: Client) -> None:
            if not client.send():
                selector.unregister(client.socket)
                client.socket.close()

        for client in clients:
            selector.register(client.socket, selectors.EVENT_READ, client)
        while selector.get_map():
            ready = selector.select(max(0, resting[0][0] - time.perf_counter()) if resting else SILENCE_SECONDS)
            if not ready and not resting:
                raise BenchmarkError(f"no answer came for {SILENCE_SECONDS} s")
            for key, _ in ready:
                status = key.data.receive()
                if status == REFUSED:
                    resting.append((time.perf_counter() + RETRY_SECONDS, key.data))
                elif status:
                    go_on(key.data)
            while resting and resting[0][0] <= time.perf_counter():
                go_on(resting.pop(0)[1])
            each_round()
