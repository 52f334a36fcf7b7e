"""Times spaCy's small English pipeline, without NER, on one sentence a line. Runs in the peers' environment."""

import argparse
import json
import os
import time
from pathlib import Path

from peers_install import SPACY_MODEL
from peers_process import THREAD_LIMITS

WARM_UP_SENTENCES = 64


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--warm-up", action="store_true")
    arguments = parser.parse_args()

    # spaCy uses more cores through processes, which BLAS threads would only contend with. BLAS reads this on import.
    os.environ.update(dict.fromkeys(THREAD_LIMITS, "1"))
    import spacy

    nlp = spacy.load(SPACY_MODEL, exclude=["ner"])
    sentences = arguments.file.read_text(encoding="utf-8").splitlines()
    if arguments.warm_up:
        list(nlp.pipe(sentences[:WARM_UP_SENTENCES]))
    start = time.perf_counter()
    for _ in nlp.pipe(sentences, n_process=arguments.threads):
        pass
    print(json.dumps({"name": f"spaCy {spacy.__version__}", "seconds": time.perf_counter() - start}))


if __name__ == "__main__":
    main()
