"""The tinygrad suite: the kernels that tinygrad writes for a few common layers."""

import importlib
import os
import re
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock


def run_layers(tinygrad: Any) -> None:
    nn, empty, half = tinygrad.nn, tinygrad.Tensor.empty, tinygrad.dtypes.half
    x, image = empty(512, 1024), empty(16, 32, 56, 56)
    q, k, v = (empty(4, 8, 256, 64, dtype=half) for _ in range(3))
    layers = [
        x @ empty(1024, 1024),
        (x.half() @ empty(1024, 1024, dtype=half)).gelu(),
        empty(1, 4096, dtype=half) @ empty(4096, 4096, dtype=half),
        empty(1, 4096) @ (empty(4096, 4096, dtype=tinygrad.dtypes.int8) * empty(4096)),
        q.scaled_dot_product_attention(k, v, is_causal=True),
        x.layernorm(),
        nn.RMSNorm(1024)(x).silu(),
        x.sparse_categorical_crossentropy(empty(512, dtype=tinygrad.dtypes.int32)),
        image.conv2d(empty(64, 32, 3, 3), padding=1).relu().max_pool2d(),
        image.conv2d(empty(32, 1, 3, 3), groups=32).hardswish(),
        x.cumsum(1),
        x.argmax(1),
        x.sin() * x.cos(),
        tinygrad.Tensor.randn(512, 1024),
    ]
    for layer in layers:
        layer.realize()


def jobs(checkout: Path, chip: str, renderer: str) -> Iterator[tuple[str, Callable[[], bytes]]]:
    """`renderer` is AMDLLVM or HIP."""
    os.environ.update(DEV=f"NULL:{renderer}:{chip}", PARALLEL="0")
    sys.path.insert(0, str(checkout))
    tinygrad: Any = importlib.import_module("tinygrad")
    importlib.import_module("tinygrad.nn")
    compiler = tinygrad.Device["NULL"].renderer.compiler
    # The NULL device runs nothing, so this only collects the sources.
    with mock.patch.object(compiler, "compile_cached", return_value=b"") as collector:
        run_layers(tinygrad)
    for index, source in enumerate(dict.fromkeys(c.args[0] for c in collector.call_args_list)):
        kernel = re.search(r"\b[Er]_\w+", source)
        name = f"{index:02}_{kernel[0] if kernel else 'kernel'}"
        yield name, partial(compiler.compile_cached, source)
