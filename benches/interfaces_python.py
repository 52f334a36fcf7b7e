"""Python's side of interfaces.py. Its arguments and output are those of examples/timed.rs."""

import json
import sys
import time
from pathlib import Path

import t2t


def main(options: str, output: str, *inputs: str) -> None:
    extractor, seconds = t2t.Extractor(**json.loads(options)), []
    for path in inputs:
        start, rows = time.perf_counter(), []
        with Path(path).open(encoding="utf-8") as lines:
            # Parts become Python objects only when they are read, so they are read.
            for result in extractor.stream(map(json.loads, lines)):
                rows += [(it, it.subject.text, it.relation.text, it.object.text, it.score) for it in result]
        seconds.append(time.perf_counter() - start)
    Path(output).write_text("".join(f"{triple.to_json()}\n" for triple, *_ in rows), encoding="utf-8")
    print(json.dumps({"seconds": seconds}))


if __name__ == "__main__":
    main(*sys.argv[1:])
