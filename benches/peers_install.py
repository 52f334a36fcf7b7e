"""Installing the peers into an environment of their own."""

import shutil
import subprocess
import sys
from pathlib import Path

from peers_process import BenchmarkError

HOME = Path.home() / ".cache" / "t2t-peers"
PACKAGES = ["spacy", "transformers", "onnx", "onnxruntime"]
SPACY_MODEL = "en_core_web_sm"


def install(device: str) -> Path:
    """The environment's interpreter. Uses conda-forge where there is a client for it, and else pip."""
    prefix = HOME / device
    python = prefix / "bin" / "python"
    # Written last, so that an interrupted install is begun again.
    marker = prefix / "installed"
    if marker.exists():
        return python
    commands: list[list[str | Path]]
    if conda := shutil.which("micromamba") or shutil.which("mamba") or shutil.which("conda"):
        packages = ["python=3.12", f"pytorch-{device}", f"spacy-model-{SPACY_MODEL}", *PACKAGES]
        commands = [
            [conda, "create", "--yes", "--prefix", prefix, "--override-channels", "-c", "conda-forge", *packages]
        ]
    else:
        commands = [
            [sys.executable, "-m", "venv", prefix],
            [python, "-m", "pip", "install", "torch", *PACKAGES],
            [python, "-m", "spacy", "download", SPACY_MODEL],
        ]
    print(f"installing the peers into {prefix}", file=sys.stderr)
    shutil.rmtree(prefix, ignore_errors=True)
    for command in commands:
        if subprocess.run(command, stdout=sys.stderr, check=False).returncode != 0:
            raise BenchmarkError("the peers could not be installed; install them yourself and give --python")
    marker.touch()
    return python
