"""Putting an encoder on ONNX Runtime at its fastest. Runs in the peers' environment."""

from pathlib import Path
from typing import Any

import onnx
import onnxruntime

NAME = f"ONNX Runtime {onnxruntime.__version__}"
OPSET = 17


def session(model: str | bytes, threads: int) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def export_int8(model: Any, inputs: list[str], path: Path) -> None:
    """Exports, fuses and quantises a `transformers` encoder. Its outputs are the last states and all attention."""
    # Slow to import, and of no use to callers that only want a session.
    import torch
    from onnxruntime.quantization import quantize_dynamic
    from onnxruntime.transformers.optimizer import optimize_model

    def forward(*tensors: Any) -> tuple[Any, ...]:
        output = model(**dict(zip(inputs, tensors, strict=True)), output_attentions=True)
        return (output.last_hidden_state, *output.attentions)

    wrapper = torch.nn.ModuleList([model])
    wrapper.forward = forward
    # The example has padding, or tracing could drop the mask.
    example = (torch.tensor([[1, 2, 3], [1, 2, 0]]), torch.tensor([[1, 1, 1], [1, 1, 0]]))
    axes = {name: {0: "sentence", 1: "piece"} for name in inputs}
    f32 = str(path.with_suffix(".f32.onnx"))
    torch.onnx.export(
        wrapper.eval(), example, f32, input_names=inputs, dynamic_axes=axes, opset_version=OPSET, dynamo=False
    )
    fused = optimize_model(f32, "bert", model.config.num_attention_heads, model.config.hidden_size)
    fused.save_model_to_file(f32)
    # Shape inference does not know the fused operators, so the quantiser is told their type.
    options = {"DefaultTensorType": onnx.TensorProto.FLOAT}
    # One scale for a whole matrix loses accuracy (correlation with f32 0.97, not 0.99) and gains no speed.
    quantize_dynamic(f32, path, op_types_to_quantize=["MatMul", "Attention"], per_channel=True, extra_options=options)
