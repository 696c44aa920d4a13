"""ONNX Runtime sessions for the shipped networks."""

from pathlib import Path
from typing import Any


def open_session(path: Path, *, keeps_memory: bool = True) -> Any:
    """Return a single-threaded inference session for the network in the file at `path`.

    With `keeps_memory`, it reuses its buffers, and so never frees those of its largest input.
    """
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # on matrices this small, more threads only spin
    options.enable_mem_pattern = False  # the shapes differ in each run
    options.enable_cpu_mem_arena = keeps_memory
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
