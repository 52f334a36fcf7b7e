"""Running one process on a given number of cores, and measuring it."""

import json
import os
import platform
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

if sys.platform == "linux":
    CORES = sorted(os.sched_getaffinity(0))
else:
    CORES = list(range(os.cpu_count() or 1))
THREAD_LIMITS = ["OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "BLIS_NUM_THREADS"]
MAX_RSS_UNIT_BYTES = 1 if sys.platform == "darwin" else 1024


class BenchmarkError(Exception):
    """The benchmark cannot go on. The message says why."""


@dataclass(frozen=True)
class Finished:
    seconds: float
    peak_bytes: int
    output: str

    def result(self) -> dict[str, Any]:
        """The JSON object on the last line of the output."""
        try:
            return dict(json.loads(self.output.strip().rpartition("\n")[2]))
        except (ValueError, TypeError) as error:
            raise BenchmarkError(f"expected a JSON object, got {self.output[-200:]!r}") from error


def execute(command: Sequence[object], threads: int, *, capture: bool = False) -> Finished:
    """Runs a command from start to exit. Its output is discarded unless `capture` is set."""
    if sys.platform == "linux":
        # The child inherits this, so that no contender's helper threads get a core for free.
        os.sched_setaffinity(0, CORES[:threads])
    words = [str(word) for word in command]
    environment = os.environ | dict.fromkeys(THREAD_LIMITS, str(threads))
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+", errors="replace") as messages:
        start = time.perf_counter()
        stdout = output if capture else subprocess.DEVNULL
        with subprocess.Popen(words, stdout=stdout, stderr=messages, env=environment) as process:
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        messages.seek(0)
        if process.returncode != 0:
            raise BenchmarkError(f"`{shlex.join(words)}` exited with {process.returncode}:\n{messages.read()[-2000:]}")
        return Finished(seconds, usage.ru_maxrss * MAX_RSS_UNIT_BYTES, output.read())


def machine() -> dict[str, object]:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    return {"processor": model[1] if model else platform.machine(), "cores": len(CORES)}
