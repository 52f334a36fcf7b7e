"""Runs `t2t bench lama|bear` and a batched `transformers` script on one sample, and compares P@1 and speed.

Run it with the peers' interpreter, which `peers.py` installs: ~/.cache/t2t-peers/cpu/bin/python
t2t's time is its whole process. The peer's leaves out its start and the loading of its model.
"""

import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoModelForMaskedLM, AutoTokenizer

BATCH = 64
# Facts by relation.
Sample = dict[str, list[dict[str, Any]]]


def json_lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]


def batches(tokenizer: Any, texts: list[str]) -> Iterator[tuple[list[int], Any]]:
    """Sorted by length, so that little is padding."""
    encoded = tokenizer(texts)["input_ids"]
    order = sorted(range(len(texts)), key=lambda index: len(encoded[index]))
    for start in range(0, len(order), BATCH):
        chosen = order[start : start + BATCH]
        yield chosen, tokenizer.pad({"input_ids": [encoded[index] for index in chosen]}, return_tensors="pt")


def lama(name: str, data: Path, sample: Sample) -> Callable[[], float]:
    """For BERT. Its head runs on the masks alone."""
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModelForMaskedLM.from_pretrained(name).eval()
    templates = {line["relation"]: line["template"] for line in json_lines(data / "relations.jsonl")}

    def run() -> float:
        cases = []
        for relation, facts in sample.items():
            for fact in facts:
                answer = tokenizer(f" {fact['obj_label']}", add_special_tokens=False)["input_ids"]
                if len(answer) == 1 and answer != [tokenizer.unk_token_id]:
                    text = templates[relation].replace("[Y]", tokenizer.mask_token).replace("[X]", fact["sub_label"])
                    cases.append((relation, text, answer[0]))
        hits: dict[str, list[bool]] = {}
        for chosen, inputs in batches(tokenizer, [text for _, text, _ in cases]):
            states = model.bert(**inputs).last_hidden_state[inputs["input_ids"] == tokenizer.mask_token_id]
            for index, best in zip(chosen, model.cls(states).log_softmax(-1).argmax(-1).tolist(), strict=True):
                hits.setdefault(cases[index][0], []).append(best == cases[index][2])
        return statistics.mean(statistics.mean(own) for own in hits.values())

    return run


def bear(name: str, data: Path, sample: Sample) -> Callable[[], float]:
    """For a causal model. Each statement is scored whole, after the start mark."""
    tokenizer = AutoTokenizer.from_pretrained(name)
    tokenizer.pad_token = tokenizer.eos_token
    model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32).eval()
    metadata = json.loads((data / "metadata_relations.json").read_text(encoding="utf-8"))

    def accuracy(relation: str) -> float:
        template, answers = metadata[relation]["templates"][0], metadata[relation]["answer_space_labels"]
        clozes = [tokenizer.bos_token + template.replace("[X]", fact["sub_label"]) for fact in sample[relation]]
        texts = [cloze.replace("[Y]", answer) for cloze in clozes for answer in answers]
        scores = torch.zeros(len(texts))
        for chosen, inputs in batches(tokenizer, texts):
            ids, is_real = inputs["input_ids"], inputs["attention_mask"][:, 1:]
            every = model(ids[:, :-1], use_cache=False).logits.log_softmax(-1)
            scores[chosen] = (every.gather(2, ids[:, 1:, None])[..., 0] * is_real).sum(1)
        best = scores.view(len(clozes), -1).argmax(1).tolist()
        pairs = zip(best, sample[relation], strict=True)
        return statistics.fmean(answers[index] == fact["obj_label"] for index, fact in pairs)

    return lambda: statistics.mean(map(accuracy, sample))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=["lama", "bear"])
    parser.add_argument("data", type=Path, help="the suite's folder")
    parser.add_argument("--model", help="default: google-bert/bert-base-cased, or for BEAR openai-community/gpt2")
    parser.add_argument("--t2t", type=Path, default=Path("target/release/t2t"))
    parser.add_argument("--per-relation", type=int, default=50)
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    arguments = parser.parse_args()

    torch.set_num_threads(arguments.threads)
    is_lama = arguments.suite == "lama"
    name = arguments.model or ("google-bert/bert-base-cased" if is_lama else "openai-community/gpt2")
    everything = {file.stem: json_lines(file) for file in arguments.data.glob("TREx/*.jsonl" if is_lama else "*.jsonl")}
    sample = {
        relation: random.Random(0).sample(facts, min(len(facts), arguments.per_relation))
        for relation, facts in sorted(everything.items())
    }
    peer = (lama if is_lama else bear)(name, arguments.data, sample)
    start = time.perf_counter()
    with torch.inference_mode():
        score = 100 * peer()
    theirs = time.perf_counter() - start
    print(f"{sum(map(len, sample.values()))} facts\ntransformers: P@1 {score:.2f} in {theirs:.1f} s")
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(arguments.data / ("relations.jsonl" if is_lama else "metadata_relations.json"), folder)
        for relation, facts in sample.items():
            Path(folder, f"{relation}.jsonl").write_text("\n".join(map(json.dumps, facts)), encoding="utf-8")
        for precision in ["f32", "int8"]:
            flags = ["--data", folder, "--model", name, "--precision", precision, "--threads", str(arguments.threads)]
            start = time.perf_counter()
            report = subprocess.check_output([arguments.t2t.resolve(), "bench", arguments.suite, "--json", *flags])
            ours = time.perf_counter() - start
            print(f"t2t {precision}: P@1 {json.loads(report)['score']:.2f} in {ours:.1f} s, {theirs / ours:.2f}x")


if __name__ == "__main__":
    main()
