"""Where the models run, and in what precision."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.overrides import TorchFunctionMode

from wsolstudio.core.errors import StudioError

GPU_BATCH = 16
GPU_BYTES_A_PROCESS = 4_000_000_000
"""About twice what one takes, which leaves room for training, and keeps a laptop's main memory from filling."""


def available_devices() -> list[str]:
    """Fastest first."""
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    return [name for name, is_present in present.items() if is_present]


def choose_device(name: str) -> torch.device:
    available = available_devices()
    if name != "auto" and name not in available:
        raise StudioError(f"PyTorch finds no {name} device on this machine. Choose auto or {' or '.join(available)}.")
    return torch.device(available[0] if name == "auto" else name)


def crew_gpus(device: torch.device) -> list[int]:
    """The GPU of each process that shares a large job: a process to a core, as far as the GPUs' memory goes."""
    gpus = range(torch.cuda.device_count() if device.type == "cuda" else 0)
    room = [range(torch.cuda.mem_get_info(gpu)[0] // GPU_BYTES_A_PROCESS) for gpu in gpus]
    in_turn = sorted((turn, gpu) for gpu in gpus for turn in room[gpu])
    return [gpu for _, gpu in in_turn[: torch.get_num_threads()]]


def batch_size(device: torch.device) -> int:
    """On a CPU, one photo's activations fit the processor's cache, and those of several do not."""
    return GPU_BATCH if device.type == "cuda" else 1


def precision(device: torch.device) -> torch.dtype:
    """Half precision where the hardware has it; emulated, it is slower than float32."""
    if device.type == "cpu":
        return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    return torch.float32


def mixed_precision(device: torch.device) -> AbstractContextManager[Any]:
    """For training heads. Not float16, which would need its loss scaled."""
    return torch.autocast(device.type, torch.bfloat16) if precision(device) == torch.bfloat16 else nullcontext()


def is_out_of_memory(error: RuntimeError) -> bool:
    """PyTorch has a class for it only where its own CUDA allocator fails."""
    return isinstance(error, torch.OutOfMemoryError) or "out of memory" in str(error).lower()


@contextmanager
def memory_explained() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        if not is_out_of_memory(error):
            raise
        raise StudioError(
            "The GPU ran out of memory. Close other programs that use it, or choose a lower quality or the CPU; "
            "the next run goes on from what is cached."
        ) from error


class _HeadByHeadAttention(TorchFunctionMode):
    """Without AMX, PyTorch's fused attention gains nothing from bfloat16; plain products are twice as fast."""

    def __torch_function__(self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if func is not F.scaled_dot_product_attention or len(args) != 3 or args[0].dim() != 4:
            return func(*args, **kwargs)
        if any(isinstance(value, Tensor) or value for name, value in kwargs.items() if name != "scale"):
            return func(*args, **kwargs)
        queries, keys, values = args
        queries = queries * (kwargs.get("scale") or queries.shape[-1] ** -0.5)
        heads = zip(queries.unbind(1), keys.unbind(1), values.unbind(1), strict=True)
        return torch.stack([(query @ key.mT).softmax(-1) @ value for query, key, value in heads], 2).transpose(1, 2)


@contextmanager
def frozen_models(device: torch.device) -> Iterator[None]:
    """The fastest way to run pretrained models on this thread."""
    if device.type == "cuda":
        torch.backends.cuda.enable_cudnn_sdp(False)  # It plans anew for each shape, and photos come in many.
    by_head = device.type == "cpu" and precision(device) == torch.bfloat16 and not torch.cpu._is_amx_tile_supported()
    with torch.no_grad(), _HeadByHeadAttention() if by_head else nullcontext():
        yield
