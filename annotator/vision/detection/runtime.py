"""Running a network: on a CPU in ONNX Runtime with its convolutions in 8-bit integers, and on a GPU in torch."""

import logging
import os
import tempfile
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

# ONNX Runtime reads this when it is imported, and would otherwise report its use to its makers.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnx
import onnxruntime
import torch
from onnxruntime import quantization
from torch import Tensor, nn

Network = Callable[[Tensor], Sequence[Tensor]]

_INPUT = "pixel_values"
# These stay in integers between two convolutions.
_JOINING = {"Add", "Relu", "MaxPool", "Concat"}


class Int8Network:
    def __init__(self, path: Path) -> None:
        self._session = onnxruntime.InferenceSession(path, _options(), providers=["CPUExecutionProvider"])

    def __call__(self, pixel_values: Tensor) -> list[Tensor]:
        outputs = [self._session.run(None, {_INPUT: each.numpy()}) for each in pixel_values.split(1)]
        return [torch.cat([*map(torch.from_numpy, each)]) for each in zip(*outputs, strict=True)]


def on_device(network: nn.Module, device: torch.device) -> Network:
    """In torch, and on a GPU in half precision."""
    network.to(device).eval()

    @torch.inference_mode()
    def run(pixel_values: Tensor) -> Sequence[Tensor]:
        with torch.autocast(device.type, torch.float16, enabled=device.type == "cuda"):
            return [each.float().cpu() for each in network(pixel_values.to(device))]

    return run


def save_int8(network: nn.Module, examples: list[Tensor], path: Path) -> None:
    """The examples, each a batch of one, set the range of each layer's integers. Later pictures may have any size."""
    with tempfile.TemporaryDirectory() as folder, _quietly():
        traced, folded, options = Path(folder, "traced.onnx"), Path(folder, "folded.onnx"), _options()
        axes = {_INPUT: {2: "height", 3: "width"}}
        torch.onnx.export(network.eval(), (examples[0],), traced, input_names=[_INPUT], dynamic_axes=axes, dynamo=False)
        # Folds each normalisation into its convolution.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.optimized_model_filepath = str(folded)
        onnxruntime.InferenceSession(traced, options, providers=["CPUExecutionProvider"])
        quantization.quantize_static(
            folded,
            path,
            _Examples(examples),
            nodes_to_quantize=_convolutional(onnx.load(folded).graph),
            op_types_to_quantize=["Conv", *_JOINING],
            activation_type=quantization.QuantType.QUInt8,
            per_channel=True,
            # Weights of 7 bits, because processors without VNNI overflow on 8.
            reduce_range=True,
        )


def _convolutional(graph: onnx.GraphProto) -> list[str]:
    """The convolutions and what joins them, except the output layers, which need their precision."""
    names, made, final = [], set[str](), {each.name for each in graph.output}
    for node in graph.node:
        if (node.op_type == "Conv" or (node.op_type in _JOINING and made >= {*node.input})) and not final & {
            *node.output
        }:
            names.append(node.name)
            made.update(node.output)
    return names


class _Examples(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, examples: Iterable[Tensor]) -> None:
        self._feeds = ({_INPUT: each.numpy()} for each in examples)

    def get_next(self) -> object:
        return next(self._feeds, None)


def _options() -> onnxruntime.SessionOptions:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = torch.get_num_threads(), 3
    # A thread that spins while it waits takes its core from the decoder and from other workers.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return options


@contextmanager
def _quietly() -> Iterator[None]:
    """The tracer and the quantiser give advice that no user can act on."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)
