"""Where the models run."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager

import torch

logger = logging.getLogger(__name__)
# Such as sm_86, sm_90a or compute_120. The last digit is the minor version.
_CUDA_TARGET = re.compile(r"(sm|compute)_(\d+)([af]?)")


def best_device() -> torch.device:
    """torch calls a GPU available even if it has no kernels for it, and then fails in the first layer."""
    if not torch.cuda.is_available():
        return torch.device("cpu")
    built_for, (major, minor) = torch.cuda.get_arch_list(), torch.cuda.get_device_capability()
    targets = [match for each in built_for if (match := _CUDA_TARGET.fullmatch(each))]
    # A build for ROCm lists other names, which say nothing of compute capabilities.
    if not targets or any(_runs_on(10 * major + minor, each[1], int(each[2]), each[3]) for each in targets):
        return torch.device("cuda")
    logger.warning(
        "Using the CPU: the GPU has compute capability %d.%d, but torch %s was built for %s. To use the GPU, install"
        " a build of torch for it: https://pytorch.org/get-started/locally/",
        *(major, minor, torch.__version__, " ".join(built_for)),
    )
    return torch.device("cpu")


def _runs_on(gpu: int, kind: str, target: int, suffix: str) -> bool:
    """Machine code (sm) runs on later GPUs of its major version. The driver compiles PTX (compute) for any later GPU.

    The suffix a limits either to its own GPU, and f to its major version.
    """
    if gpu <= target or suffix == "a":
        return gpu == target
    return gpu // 10 == target // 10 or (kind == "compute" and not suffix)


@contextmanager
def one_thread() -> Iterator[None]:
    """For small tensors. Threads that wait for each other on a busy machine make them many times slower."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def has_bfloat16(device: torch.device) -> bool:
    """In hardware, where it trains about three times as fast as float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))
