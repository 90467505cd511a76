"""The Triton suite: the kernels of Triton's tutorials, as a launch would specialise them.

The tutorials need a GPU when imported, so only their kernels are copied out, into a scratch folder.
Tile sizes and options are the tutorials' own for AMD, where they give any.
"""

import ast
import importlib
import importlib.util
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any


@dataclass
class Kernel:
    tutorial: str
    function: str
    # One word for each argument that is not a constexpr. A launch passes a tensor (*TYPE), a
    # float, a size that is a multiple of 16 (n), another size (i), or a stride of 1.
    arguments: str
    constants: dict[str, object]
    options: dict[str, object] = field(default_factory=dict)


def tiles(m: int, n: int, k: int, **more: object) -> dict[str, object]:
    return {"BLOCK_SIZE_M": m, "BLOCK_SIZE_N": n, "BLOCK_SIZE_K": k, **more}


def matmul(element: str, m: int, n: int, k: int, stages: int, activation: str = "") -> Kernel:
    arguments = f"*{element} *{element} *fp16 n n n n 1 n 1 n 1"
    constants = tiles(m, n, k, GROUP_SIZE_M=4, ACTIVATION=activation)
    return Kernel("03", "matmul_kernel", arguments, constants, dict(num_warps=8, num_stages=stages))


def attention(head: int, causal: bool) -> Kernel:
    constants: dict[str, object] = dict(
        HEAD_DIM=head, BLOCK_M=64, BLOCK_N=32, STAGE=3 if causal else 1, FP8_OUTPUT=False,
        warp_specialize=False, IS_HOPPER=False)
    options: dict[str, object] = dict(
        num_stages=1, waves_per_eu=3 if head <= 64 else 2, allow_flush_denorm=True)
    return Kernel("06", "_attn_fwd", "fp32 *fp32 i n" + " *fp16" * 4 + " n", constants, options)


BLOCK: dict[str, object] = {"BLOCK_SIZE": 1024}
KERNELS = {
    "add": Kernel("01", "add_kernel", "*fp32 *fp32 *fp32 n", BLOCK),
    "softmax": Kernel(
        "02", "softmax_kernel", "*fp32 *fp32 n n i n", dict(BLOCK, num_stages=2),
        dict(num_warps=8)),
    "matmul_64": matmul("fp16", 64, 64, 64, stages=2),
    "matmul_128": matmul("fp16", 128, 128, 64, stages=2),
    "matmul_relu": matmul("fp16", 64, 32, 64, stages=1, activation="leaky_relu"),
    "matmul_fp32": matmul("fp32", 64, 64, 16, stages=2),
    "dropout": Kernel("04", "_dropout", "*fp32 *i32 *fp32 n fp32", BLOCK),
    "seeded_dropout": Kernel("04", "_seeded_dropout", "*fp32 *fp32 n fp32 i", BLOCK),
    "layer_norm": Kernel(
        "05", "_layer_norm_fwd_fused", "*fp16 " * 4 + "*fp32 *fp32 n n fp32", BLOCK),
    "layer_norm_dx": Kernel(
        "05", "_layer_norm_bwd_dx_fused", "*fp16 " * 6 + "*fp32 *fp32 *i32 n n",
        dict(GROUP_SIZE_M=256, BLOCK_SIZE_N=1024)),
    "layer_norm_dwdb": Kernel(
        "05", "_layer_norm_bwd_dwdb", "*fp16 " * 4 + "n n",
        dict(BLOCK_SIZE_M=32, BLOCK_SIZE_N=128)),
    "attention_64": attention(64, causal=False),
    "attention_128_causal": attention(128, causal=True),
    "attention_delta": Kernel(
        "06", "_attn_bwd_preprocess", "*fp16 *fp16 *fp32 i n n", dict(BLOCK_M=128, HEAD_DIM=64)),
    "attention_backward": Kernel(
        "06", "_attn_bwd", "*fp16 " * 3 + "fp32 " + "*fp16 " * 4 + "*fp32 *fp32 n n n 1 n n",
        dict(BLOCK_M1=32, BLOCK_N1=64, BLOCK_M2=64, BLOCK_N2=32, BLK_SLICE_FACTOR=2, HEAD_DIM=64,
             CAUSAL=True),
        dict(num_stages=1)),
    "asin": Kernel("07", "asin_kernel", "*fp32 *fp32 n", BLOCK),
    "grouped_matmul": Kernel(
        "08", "grouped_matmul_kernel", "*i64 *i64 *i64 *i32 *i32 i", tiles(64, 64, 32, NUM_SM=96)),
    "persistent_matmul": Kernel(
        "09", "matmul_kernel_persistent", "*fp16 *fp16 *fp16 n n n n 1 1 n n 1",
        tiles(64, 64, 64, GROUP_SIZE_M=8, NUM_SMS=96)),
}
IMPORTS = "import triton\nimport triton.language as tl\nfrom triton.language.extra import libdevice"


def load_tutorial(checkout: Path, number: str, scratch: Path) -> Any:
    found = sorted(checkout.glob(f"python/tutorials/{number}-*.py"))
    if not found:
        raise SystemExit(f"{checkout} has no python/tutorials/{number}-*.py")
    parts = [IMPORTS]
    for node in ast.parse(found[0].read_text()).body:
        if isinstance(node, ast.FunctionDef) and "triton.jit" in "".join(
            map(ast.unparse, node.decorator_list)
        ):
            node.decorator_list = []
            parts.append(f"@triton.jit\n{ast.unparse(node)}")
    path = scratch / f"tutorial_{number}.py"
    path.write_text("\n\n".join(parts))
    spec = importlib.util.spec_from_file_location(path.stem, path)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def compile_kernel(function: Any, kernel: Kernel, chip: str) -> bytes:
    triton: Any = importlib.import_module("triton")
    constants, words = dict(kernel.constants), iter(kernel.arguments.split())
    signature, hints = {}, {}
    for index, parameter in enumerate(function.params):
        word = "constexpr" if parameter.is_constexpr else next(words)
        signature[parameter.name] = {"n": "i32", "i": "i32", "1": "constexpr"}.get(word, word)
        if word == "1":
            constants[parameter.name] = 1
        elif word == "n":
            hints[(index,)] = [["tt.divisibility", 16]]
        elif word.startswith("*"):
            # A launch adds the range for a tensor under 2 GB.
            hints[(index,)] = [["tt.divisibility", 16], ["tt.pointer_range", 32]]
    constants = {name: value for name, value in constants.items() if name in signature}
    source = triton.compiler.ASTSource(function, signature, constants, hints)
    target = triton.backends.compiler.GPUTarget("hip", chip, 32)
    return bytes(triton.compile(source, target, kernel.options).kernel)


def jobs(checkout: Path, chip: str, scratch: Path) -> Iterator[tuple[str, Callable[[], bytes]]]:
    for name, kernel in KERNELS.items():
        function = getattr(load_tutorial(checkout, kernel.tutorial, scratch), kernel.function)
        yield name, partial(compile_kernel, function, kernel, chip)
