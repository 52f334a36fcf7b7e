"""Tests of the Python package, and of t2t's output in other people's software. T2T names the binary."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="session")
def t2t():
    """Runs the binary, and checks its exit status."""

    def run(*arguments, stdin="", status=0):
        command = [os.environ.get("T2T", "t2t"), *map(str, arguments)]
        done = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", check=False)
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def cli(t2t):
    """For tests in which `t2t` is the package. Gives the JSON Lines that a command prints."""

    def run(*arguments, records=(), status=0):
        stdin = "".join(json.dumps(record) + "\n" for record in records)
        return [json.loads(line) for line in t2t(*arguments, stdin=stdin, status=status).stdout.splitlines()]

    return run


@pytest.fixture(scope="session")
def python():
    """Starts another interpreter. One that is still there after the tests is killed."""
    started = []

    def start(*arguments):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        started.append(subprocess.Popen([sys.executable, *map(str, arguments)], encoding="utf-8", **pipes))
        return started[-1]

    yield start
    for process in started:
        process.kill()


@pytest.fixture(scope="session")
def story():
    return (Path(__file__).parents[2] / "examples" / "observatory.txt").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("google-chrome")
    assert path, "these tests need Chromium on the PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-gpu", "--disable-quic"])
