"""Tests that read t2t's output with other people's software. T2T names the binary."""

import os
import subprocess

import pytest


@pytest.fixture(scope="session")
def t2t():
    """Runs the binary, and checks its exit status."""

    def run(*arguments, stdin="", status=0):
        command = [os.environ.get("T2T", "t2t"), *map(str, arguments)]
        done = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", check=False)
        assert done.returncode == status, done.stderr
        return done

    return run
