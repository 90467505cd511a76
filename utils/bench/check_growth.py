#!/usr/bin/env python3
"""Check that llc's CPU time with Tandem grows no faster with a kernel's size than stock's does.

Each kind of kernel is generated at two sizes, one ten times the other. The exit status is 1 if
the ratio to stock's time grows by half or more, or if it reaches three under wave=auto.

The kind "identical" is machine code, on which stock llc spends little more than its start-up
time. There, the bound on growth is for the time that Tandem adds to each instruction.
"""

import argparse
import random
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))

from suites import MAIN_CHIP
from toolchain import TRIPLE, Toolchain, run, run_main

SCALE = 10
REPEATS = 3
MAX_GROWTH = 1.5
MAX_AUTO_RATIO = 3.0
TIMER_RESOLUTION = 0.001
VALUES = 16


def fmas(rng: random.Random, count: int) -> str:
    picks = ([rng.randrange(VALUES) for _ in range(3)] for _ in range(count))
    return " ".join(f"x{a} = __builtin_fmaf(x{b}, x{c}, x{a});" for a, b, c in picks)


def float_kernel(body: list[str]) -> Iterator[str]:
    """A kernel that loads x0 to x15, runs the body and stores them."""
    yield "kernel void k(global float *p, global int *q, float g, int n) {"
    yield "int i = __builtin_amdgcn_workitem_id_x(); local float s[256];"
    yield from (f"float x{j} = p[i + {j * 256}];" for j in range(VALUES))
    yield from body
    yield from (f"p[i + {j * 256}] = x{j};" for j in range(VALUES))
    yield "}"


def loops(size: int) -> Iterator[str]:
    """A row of loops, each of which may be skipped."""
    rng = random.Random(1)
    head = "#pragma nounroll\nfor (int t = 0; t < n; t++)"
    return float_kernel([f"{head} {{ {fmas(rng, 4)} }}" for _ in range(size)])


def barrier(size: int) -> Iterator[str]:
    """A row of divergent branches, and then a barrier."""
    rng = random.Random(1)
    body = [
        f"if (x{j % VALUES} > {j}.5f) {{ {fmas(rng, 2)} q[i + {j * 256}] = {j}; }}"
        for j in range(size)
    ]
    fence = '__builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");'
    body.append(f"s[i] = x0; {fence} __builtin_amdgcn_s_barrier(); {fence} x0 = s[i ^ 1];")
    return float_kernel(body)


def wmma(size: int) -> Iterator[str]:
    """One block of WMMAs on four accumulators."""
    yield "#pragma OPENCL EXTENSION cl_khr_fp16 : enable"
    yield "kernel __attribute__((reqd_work_group_size(32, 1, 1)))"
    yield "void k(global float8 *o, const global half16 *p) {"
    yield "int i = __builtin_amdgcn_workitem_id_x(); float8 c0 = 0, c1 = 0, c2 = 0, c3 = 0;"
    for j in range(size):
        a, b = f"p[(i & 15) + {j // 2 * 32}]", f"p[(i & 15) + {j % 2 * 16 + j // 4 * 32 + 99999}]"
        yield f"c{j % 4} = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32({a}, {b}, c{j % 4});"
    yield "o[i] = c0; o[i + 32] = c1; o[i + 64] = c2; o[i + 96] = c3; }"


def identical(size: int) -> Iterator[str]:
    """One block that repeats a product. It is MIR, as LLVM would merge the products in IR."""
    implicit = "implicit $mode, implicit $exec"
    yield "name: k"
    yield "tracksRegLiveness: true"
    yield "machineFunctionInfo: {isEntryFunction: true}"
    yield "body: |"
    yield "  bb.0:"
    yield "    liveins: $vgpr0, $vgpr1, $vgpr2, $vgpr3, $sgpr0_sgpr1"
    for _ in range(size):
        yield f"    $vgpr4 = nofpexcept V_MUL_F32_e32 $vgpr1, $vgpr2, {implicit}"
        yield f"    $vgpr3 = nofpexcept V_ADD_F32_e32 $vgpr3, $vgpr4, {implicit}"
    yield "    GLOBAL_STORE_DWORD_SADDR $vgpr0, $vgpr3, $sgpr0_sgpr1, 0, 0, implicit $exec"
    yield "    S_ENDPGM 0"


@dataclass(frozen=True)
class Kind:
    generate: Callable[[int], Iterator[str]]
    size: int
    options: str
    is_mir: bool = False


KINDS = {
    "loops": Kind(loops, 50, "wave=auto"),
    "barrier": Kind(barrier, 200, "wave=auto"),
    "wmma": Kind(wmma, 40, "wmma=dot"),
    "identical": Kind(identical, 5000, "wave=keep", is_mir=True),
}


def cpu_seconds(tools: Toolchain, kind: Kind, size: int, folder: Path) -> tuple[float, float]:
    """The time of stock llc, and of llc with Tandem, each at its quickest."""
    source = folder / ("k.mir" if kind.is_mir else "k.cl")
    source.write_text("\n".join(kind.generate(size)) + "\n")
    flags: list[str | Path]
    if kind.is_mir:
        flags = [f"-mtriple={TRIPLE}", "-start-before=gcn-create-vopd", source]
    else:
        bitcode = source.with_suffix(".bc")
        target = [f"--target={TRIPLE}", f"-mcpu={MAIN_CHIP}", "-nogpulib"]
        run([tools.llvm / "clang", *target, "-O3", "-emit-llvm", "-c", source, "-o", bitcode])
        flags = [bitcode]
    flags += ["-filetype=obj", "-o", folder / "k.o"]
    stock, tandem = [], []
    for _ in range(REPEATS):
        stock.append(run([*tools.llc(MAIN_CHIP), *flags]))
        tandem.append(run([*tools.llc(MAIN_CHIP, plugin=True), *flags], kind.options))
    return min(done.cpu_seconds for done in stock), min(done.cpu_seconds for done in tandem)


def check(tools: Toolchain, name: str, size: int, folder: Path) -> bool:
    """Prints the rows of one kind, and returns whether it is within its bounds."""
    kind = KINDS[name]
    ratios, added = [], []
    for count in (size, size * SCALE):
        stock, tandem = cpu_seconds(tools, kind, count, folder)
        ratios.append(tandem / stock)
        added.append(max(tandem - stock, TIMER_RESOLUTION) / count)
        times = f"stock {stock:6.2f} s  Tandem {tandem:6.2f} s  ratio {ratios[-1]:5.2f}"
        print(f"{name:9} {kind.options:9} {count:6}  {times}", flush=True)
    if kind.is_mir:
        bounds = [("growth of added time", added[1] / added[0], MAX_GROWTH)]
    else:
        bounds = [("growth of the ratio", ratios[1] / ratios[0], MAX_GROWTH)]
    if kind.options == "wave=auto":
        bounds.append(("largest ratio", max(ratios), MAX_AUTO_RATIO))
    for label, value, bound in bounds:
        print(f"{name:9} {label:20} {value:5.2f}  {'ok' if value < bound else 'MISS'} < {bound}")
    return all(value < bound for _, value, bound in bounds)


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    Toolchain.add_arguments(parser)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    parser.add_argument("--size", type=positive, help="the smaller size; default: the kind's own")
    parser.add_argument("--print", choices=KINDS, help="only print a kernel of the smaller size")
    args = parser.parse_args()
    if args.print:
        kind = KINDS[args.print]
        print(*kind.generate(args.size or kind.size), sep="\n")
        return 0
    tools = Toolchain.from_arguments(args)
    with tempfile.TemporaryDirectory() as folder:
        passed = [
            check(tools, name, args.size or KINDS[name].size, Path(folder)) for name in args.kinds
        ]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    run_main(main)
