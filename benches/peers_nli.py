"""Times t2t's auto mode against `transformers` running the same NLI model over all 16 FewRel labels.

Run it with the peers' interpreter, which `peers.py` installs: ~/.cache/t2t-peers/cpu/bin/python
t2t's time is its whole process. The peer's leaves out its start and the loading of its model.
"""

import argparse
import gzip
import json
import os
import random
import subprocess
import tempfile
import time
import tomllib
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

MODEL = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0"
REVISION = "8e7e5af5983a0ddb1a5b45a38b129ab69e2258e8"
SCHEMA = Path(__file__).resolve().parent.parent / "prompts" / "schemas" / "fewrel.toml"

# Instances by label, as FewRel has them.
Sample = dict[str, list[dict[str, Any]]]


def run_t2t(binary: Path, sample: Sample, threads: int) -> tuple[float, float]:
    """Macro F1 and seconds."""
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder) / "sample.json"
        data.write_text(json.dumps(sample), encoding="utf-8")
        command = [str(binary.resolve()), "bench", "fewrel", "--data", str(data), "--threads", str(threads), "--json"]
        start = time.perf_counter()
        report = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
        return json.loads(report)["score"], time.perf_counter() - start


def run_transformers(sample: Sample) -> tuple[float, float]:
    """Macro F1 and seconds. An instance's hypotheses are one batch, and are all of about one length."""
    tokenizer = AutoTokenizer.from_pretrained(MODEL, revision=REVISION)
    model = AutoModelForSequenceClassification.from_pretrained(MODEL, revision=REVISION).float().eval()
    relations = tomllib.loads(SCHEMA.read_text(encoding="utf-8"))["relations"]
    templates = [(label, template) for label, entry in relations.items() for template in entry["templates"]]

    def predict(instance: dict[str, Any]) -> str:
        subject, other = (" ".join(instance["tokens"][index] for index in instance[key][2][0]) for key in "ht")
        hypotheses = [template.format(subject=subject, object=other) for _, template in templates]
        inputs = tokenizer(
            [" ".join(instance["tokens"])] * len(hypotheses), hypotheses, padding=True, return_tensors="pt"
        )
        with torch.inference_mode():
            entailment = model(**inputs).logits.log_softmax(-1)[:, model.config.label2id["entailment"]]
        return str(templates[int(entailment.argmax())][0])

    start = time.perf_counter()
    pairs = [(label, predict(instance)) for label, instances in sample.items() for instance in instances]
    seconds = time.perf_counter() - start
    scores = [2 * pairs.count((label, label)) / sum(pair.count(label) for pair in pairs) for label in sample]
    return 100 * sum(scores) / len(scores), seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="FewRel's val_wiki.json, which may be gzipped")
    parser.add_argument("--t2t", type=Path, default=Path("target/release/t2t"))
    parser.add_argument("--per-label", type=int, default=6)
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    arguments = parser.parse_args()

    torch.set_num_threads(arguments.threads)
    content = arguments.data.read_bytes()
    everything = json.loads(gzip.decompress(content) if arguments.data.suffix == ".gz" else content)
    sample = {label: random.Random(0).sample(instances, arguments.per_label) for label, instances in everything.items()}
    ours, theirs = run_t2t(arguments.t2t, sample, arguments.threads), run_transformers(sample)
    for name, (f1, seconds) in [("t2t", ours), ("transformers", theirs)]:
        print(f"{name}: F1 {f1:.1f} in {seconds:.1f} s")
    print(f"t2t is {theirs[1] / ours[1]:.1f} times as fast")


if __name__ == "__main__":
    main()
