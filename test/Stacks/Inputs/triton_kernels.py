"""triton_kernels.py FOLDER NAME...: compiles the named variants into FOLDER/NAME.o."""

import sys
from pathlib import Path

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.language.extra import libdevice


@triton.jit
def tent(data, gain, shift, steps):
    places = data + tl.program_id(0) * 1024 + tl.arange(0, 1024)
    x = tl.load(places)
    for _ in range(steps):
        x = tl.minimum(x * gain + shift, 2.0 - x)
    tl.store(places, x)


@triton.jit
def product(a, b, c, steps):
    tile = tl.arange(0, 32)[:, None] * 32 + tl.arange(0, 32)[None, :]
    total = tl.zeros((32, 32), tl.float32)
    for step in range(steps):
        total = tl.dot(tl.load(a + tile + step * 1024), tl.load(b + tile + step * 1024), total)
    tl.store(c + tl.program_id(0) * 1024 + tile, total)


@triton.jit
def gamma(data):
    places = data + tl.program_id(0) * 256 + tl.arange(0, 256)
    tl.store(places, libdevice.lgamma(tl.load(places)))


TENT = tent, ["*fp32", "fp32", "fp32", "i32"]
VARIANTS = {
    "fused": (*TENT, "gfx1100", {}),
    "unfused": (*TENT, "gfx1100", {"enable_fp_fusion": False}),
    "rdna2": (*TENT, "gfx1030", {}),
    "product": (product, ["*fp16", "*fp16", "*fp32", "i32"], "gfx1100", {}),
    "gamma": (gamma, ["*fp64"], "gfx1100", {}),
    "crowded": (*TENT, "gfx1100", {"num_warps": 64}),
}


def build(folder, name):
    function, types, chip, options = VARIANTS[name]
    hints = {(i,): [["tt.divisibility", 16]] for i, kind in enumerate(types) if kind[0] == "*"}
    source = triton.compiler.ASTSource(function, dict(zip(function.arg_names, types)), {}, hints)
    kernel = triton.compile(source, GPUTarget("hip", chip, 32), options)
    Path(folder).mkdir(exist_ok=True)
    Path(folder, f"{name}.o").write_bytes(kernel.kernel)
    return kernel


if __name__ == "__main__":
    for variant in sys.argv[2:]:
        build(sys.argv[1], variant)
