"""Measures the best rate of a large matrix product, which no encoder can beat. Runs in the peers' environment.

On the CPU it is the better of ONNX Runtime's int8 and f32 products; on the GPU, PyTorch's fp16 product.
"""

import argparse
import json
import time
from collections.abc import Callable

CPU_SIDE = 1536
GPU_SIDE = 8192
REPEATS = 10


def best_rate(multiply: Callable[[], object], side: int) -> float:
    """Operations a second, a multiplication and an addition counting as two."""
    seconds = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        multiply()
        seconds.append(time.perf_counter() - start)
    return 2 * side**3 / min(seconds)


def cpu_rate(operator: str, types: tuple[str, str, str], threads: int) -> float:
    """`types` are those of the activations, the weights and the product."""
    import numpy as np
    from onnx import helper, numpy_helper

    import peers_onnx

    shape = [CPU_SIDE, CPU_SIDE]
    activations, weights = (np.random.default_rng(0).integers(0, 64, shape).astype(dtype) for dtype in types[:2])
    left, product = (
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), shape)
        for name, dtype in [("left", types[0]), ("product", types[2])]
    )
    # Constant weights are prepacked, as an encoder's are.
    node = helper.make_node(operator, ["left", "right"], ["product"])
    graph = helper.make_graph([node], operator, [left], [product], [numpy_helper.from_array(weights, "right")])
    model = helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", peers_onnx.OPSET)])
    session = peers_onnx.session(model.SerializeToString(), threads)
    return best_rate(lambda: session.run(None, {"left": activations}), CPU_SIDE)


def gpu_rate() -> float:
    import torch

    matrix = torch.randn(GPU_SIDE, GPU_SIDE, dtype=torch.float16, device="cuda")
    return best_rate(lambda: (matrix @ matrix, torch.cuda.synchronize()), GPU_SIDE)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", choices=["cpu", "gpu"])
    parser.add_argument("--threads", type=int, default=1)
    arguments = parser.parse_args()
    if arguments.device == "gpu":
        rate = gpu_rate()
    else:
        int8 = cpu_rate("MatMulInteger", ("uint8", "int8", "int32"), arguments.threads)
        rate = max(int8, cpu_rate("MatMul", ("float32", "float32", "float32"), arguments.threads))
    print(json.dumps({"operations_per_second": rate}))


if __name__ == "__main__":
    main()
