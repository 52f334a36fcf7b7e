"""Times an encoder's first layers, attention maps kept, on PyTorch or ONNX Runtime. Runs in the peers' environment.

Without --batch it finds the best batch size instead. Tokenising, sorting and padding are not timed.
"""

import argparse
import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModel, AutoTokenizer

INPUTS = ["input_ids", "attention_mask"]
CPU_BATCH_SIZES = [1, 2, 4, 8, 16, 32, 64, 128]
GPU_BATCH_SIZES = [64, 128, 256, 512, 1024, 2048, 4096]
# A batch size is tried on about this many sentences on the CPU, and on all of them on the GPU.
CPU_TRIAL_SENTENCES = 512

# NumPy arrays of [sentence, piece], by input name.
Batch = dict[str, Any]


@dataclass(frozen=True)
class Runtime:
    name: str
    run: Callable[[Batch], object]
    # Returns when all the work that `run` queued is done.
    wait: Callable[[], object] = lambda: None

    def seconds(self, batches: list[Batch]) -> float:
        # The last batch is the longest, so this also grows the allocator's pools.
        self.run(batches[-1])
        self.wait()
        start = time.perf_counter()
        for batch in batches:
            self.run(batch)
        self.wait()
        return time.perf_counter() - start


def load(arguments: argparse.Namespace) -> Any:
    # Only eager attention gives the maps.
    options = {"num_hidden_layers": arguments.layers, "attn_implementation": "eager", "add_pooling_layer": False}
    return AutoModel.from_pretrained(arguments.model, revision=arguments.revision, **options).float().eval()


def torch_f32(arguments: argparse.Namespace) -> Runtime:
    return Runtime(f"PyTorch {torch.__version__} f32", torch_runner(load(arguments)))


def torch_f16_gpu(arguments: argparse.Namespace) -> Runtime:
    name = f"PyTorch {torch.__version__} fp16 on {torch.cuda.get_device_name()}"
    return Runtime(name, torch_runner(load(arguments).half().cuda()), torch.cuda.synchronize)


def torch_runner(model: Any) -> Callable[[Batch], object]:
    def run(batch: Batch) -> object:
        inputs = {name: torch.from_numpy(array).to(model.device, non_blocking=True) for name, array in batch.items()}
        with torch.inference_mode():
            return model(**inputs, output_attentions=True)

    return run


def onnx_int8(arguments: argparse.Namespace) -> Runtime:
    # Imported here, so that a machine with only PyTorch can run the GPU comparison.
    import peers_onnx

    path = arguments.scratch / f"{Path(arguments.model).name}-{arguments.revision}-{arguments.layers}.onnx"
    if not path.exists():
        peers_onnx.export_int8(load(arguments), INPUTS, path)
    session = peers_onnx.session(str(path), arguments.threads)
    return Runtime(f"{peers_onnx.NAME} int8", lambda batch: session.run(None, batch))


RUNTIMES = {"torch-f32": torch_f32, "torch-f16-gpu": torch_f16_gpu, "onnx-int8": onnx_int8}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runtime", choices=RUNTIMES)
    parser.add_argument("file", type=Path)
    parser.add_argument("--model", required=True)
    parser.add_argument("--revision", default="main")
    parser.add_argument("--layers", type=int, required=True)
    parser.add_argument("--scratch", type=Path, required=True, help="keeps the ONNX export between runs")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--batch", type=int, help="sentences a batch")
    arguments = parser.parse_args()

    torch.set_num_threads(arguments.threads)
    runtime = RUNTIMES[arguments.runtime](arguments)
    tokenizer = AutoTokenizer.from_pretrained(arguments.model, revision=arguments.revision)
    sentences = arguments.file.read_text(encoding="utf-8").splitlines()
    ids = sorted(tokenizer(sentences, truncation=True)["input_ids"], key=len)

    def batches(size: int, stride: int = 1) -> list[Batch]:
        groups = (ids[start : start + size] for start in range(stride // 2 * size, len(ids), size * stride))
        return [dict(tokenizer.pad({"input_ids": group}, return_tensors="np")) for group in groups]

    def seconds_per_piece(size: int, stride: int) -> float:
        # Whole batches of the real run, so that the trial has the real run's share of padding.
        trial = batches(size, stride) or batches(size)
        pieces = sum(int(batch["attention_mask"].sum()) for batch in trial)
        return min(runtime.seconds(trial) for _ in range(2)) / pieces

    result = {"name": runtime.name, "pieces": sum(map(len, ids))}
    if arguments.batch:
        result["seconds"] = runtime.seconds(batches(arguments.batch))
    else:
        on_gpu = arguments.runtime.endswith("gpu")
        sizes, stride = (GPU_BATCH_SIZES, 1) if on_gpu else (CPU_BATCH_SIZES, max(1, len(ids) // CPU_TRIAL_SENTENCES))
        result["batch"] = min(sizes, key=lambda size: seconds_per_piece(size, stride))
    print(json.dumps(result))


if __name__ == "__main__":
    main()
