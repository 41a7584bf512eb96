"""ONNX Runtime on one thread: workers scale by processes."""

import os
from pathlib import Path
from typing import Any

# Official builds report to Microsoft unless this is set before the import. Import the library only here.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

onnxruntime.disable_telemetry_events()  # for Windows tracing, and for a program that imported it first


def open_session(path: Path, is_batched: bool = True) -> Any:
    options = onnxruntime.SessionOptions()
    options.enable_cpu_mem_arena = is_batched  # else it would hold on to a whole long document's worth
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # it would remember every batch shape
    options.log_severity_level = 3
    # The fused operator is six times slower than the addition and normalisation that it replaces.
    return onnxruntime.InferenceSession(
        str(path), options, providers=["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
    )
