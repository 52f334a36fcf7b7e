#!/usr/bin/env python3
"""Times t2t against spaCy, PyTorch and ONNX Runtime, interleaved, and prints medians and ratios.

The peers are installed into ~/.cache/t2t-peers on the first run. Runs on Linux and macOS.
"""

import argparse
import json
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

from peers_cases import SECTIONS, Setup
from peers_compare import Row, markdown
from peers_install import install
from peers_process import BenchmarkError, machine
from peers_texts import CORPORA, Texts

DEFAULT_BINARY = Path(__file__).resolve().parent.parent / "target" / "release" / "t2t"
PRESETS = ["balanced", "fast"]


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, required=True, help="folder with carb/dev.txt, prose/news.txt and prose/book-holmes.txt")
    add("--t2t", type=Path, default=DEFAULT_BINARY, help="the binary (default: this checkout's release build)")
    add("--device", choices=["cpu", "gpu"], default="cpu", help="for t2t and PyTorch; spaCy stays on the CPU")
    add("--only", nargs="+", choices=SECTIONS, help="what to measure (default: all but memory, which is slow)")
    add("--presets", nargs="+", choices=PRESETS, default=PRESETS, help="t2t's presets (default: both)")
    add("--corpora", nargs="+", choices=CORPORA, default=list(CORPORA), help="texts for end-to-end (default: all)")
    add("--rounds", type=positive, help="runs behind each median (default: 3; memory always has 1)")
    add("--sentences", type=positive, help="sentences a run, the text being repeated as needed (default: 10000)")
    add("--quick", action="store_true", help="a smoke test: 1 round, 300 sentences, memory on a hundredth of the text")
    add("--python", type=Path, help="an interpreter that has the peers already, so that nothing is installed")
    add("--json", action="store_true", help="print JSON with every sample; the table goes to standard error")
    return parser.parse_args()


def run(arguments: argparse.Namespace, scratch: Path) -> None:
    if not arguments.t2t.is_file():
        raise BenchmarkError(f"no binary at {arguments.t2t}: run `cargo build --release`, or give --t2t")
    setup = Setup(
        binary=arguments.t2t.resolve(),
        texts=Texts(arguments.data, scratch),
        python=lambda: arguments.python or install(arguments.device),
        scratch=scratch,
        device=arguments.device,
        presets=arguments.presets,
        corpora=arguments.corpora,
        rounds=arguments.rounds or (1 if arguments.quick else 3),
        sentences=arguments.sentences or (300 if arguments.quick else 10_000),
        megabytes=(0.1, 1) if arguments.quick else (10, 100),
    )
    about = {**machine(), "device": setup.device, "sentences": setup.sentences, "rounds": setup.rounds}
    setup.warm_up()
    rows: list[Row] = []
    try:
        for section in arguments.only or [name for name in SECTIONS if name != "memory"]:
            rows.extend(SECTIONS[section](setup))
    finally:
        # A late failure or an interruption keeps what has been measured.
        if rows:
            heading = ", ".join(f"{key}: {value}" for key, value in about.items())
            print(f"{heading}\n\n{markdown(rows)}", file=sys.stderr if arguments.json else sys.stdout)
            if arguments.json:
                print(json.dumps({**about, "rows": [asdict(row) for row in rows]}))


def main() -> int:
    arguments = parse_arguments()
    try:
        with tempfile.TemporaryDirectory(prefix="t2t-peers-") as scratch:
            run(arguments, Path(scratch))
    except (BenchmarkError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
