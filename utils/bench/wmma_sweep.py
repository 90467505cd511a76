#!/usr/bin/env python3
"""Count WMMA bank clashes, accumulator copies and lost waves in generated kernels.

The kernels are GEMM loops with register tiles of many sizes, and attention loops: a product, a
softmax that rescales the accumulators, and a second product. All figures are counts, for gfx1100.
"""

import argparse
import itertools
import re
import sys
import tempfile
from pathlib import Path
from typing import Iterator, NamedTuple

sys.path.append(str(Path(__file__).resolve().parents[1]))

from pages import table
from toolchain import TRIPLE, Toolchain, run, run_main

SOURCE = Path(__file__).with_suffix(".cl")
TYPES = ("F32", "F16", "I32")
TILES = ((1, 4), (2, 2), (2, 3), (2, 4), (3, 3), (2, 6), (3, 4), (4, 4), (3, 6), (4, 5), (4, 6))
RESCALES = ("VECTOR", "ELEMENTS", "IF_LARGER")


class Kernel(NamedTuple):
    family: str
    type: str
    wave: int
    macros: tuple[str, ...]

    def __str__(self) -> str:
        return " ".join([self.family, self.type, f"wave{self.wave}", *self.macros])


class Counts(NamedTuple):
    clashes: int
    copies: int
    waves: int
    scratch: int


def kernels() -> Iterator[Kernel]:
    for kind, wave, (m, n), k in itertools.product(TYPES, (32, 64), TILES, (1, 2)):
        yield Kernel("GEMM", kind, wave, (f"M={m}", f"N={n}", f"K={k}"))
    for kind, wave, head, how in itertools.product(TYPES[:2], (32, 64), (4, 8), RESCALES):
        yield Kernel("ATTENTION", kind, wave, (f"HEAD={head}", how))


def count(assembly: str) -> Counts:
    """Only the instructions of loops count."""
    blocks = re.split(r"^(?=\.LBB|; %bb)", assembly.split(".Lfunc_end")[0], flags=re.M)
    loops = "".join(block for block in blocks if re.search(r";.*Loop", block))
    clashes, sums = 0, set[int]()
    for line in re.findall(r"v_wmma.*", loops):
        (first, last), *sources = (map(int, pair) for pair in re.findall(r"v\[(\d+):(\d+)", line))
        sums.update(range(first, last + 1))
        banks = [next(source) % 4 for source in sources]
        clashes += len(set(banks)) < len(banks)
    moves = re.findall(r"mov_b(?:16|32)(?:_e32|_e64)? v(\d+)\S*, v(\d+)", loops)
    moves += re.findall(r"v_dual_add_nc_u32 v(\d+), 0, v(\d+)", loops)
    copies = sum(int(to) in sums or int(source) in sums for to, source in moves)
    waves, scratch = (int(re.findall(rf"; {name}: (\d+)", assembly)[0])
                      for name in ("Occupancy", "ScratchSize"))
    return Counts(clashes, copies, waves, scratch)


def measure(tools: Toolchain, kernel: Kernel) -> tuple[Counts, Counts]:
    """With stock LLVM, and with Tandem."""
    macros = (kernel.family, kernel.type, f"WAVE={kernel.wave}", *kernel.macros)
    target = ["-mcpu=gfx1100", "-O3"]
    with tempfile.NamedTemporaryFile(suffix=".bc") as bitcode:
        run([tools.llvm / "clang", "-target", TRIPLE, *target, "-nogpulib", "-cl-no-stdinc",
             "-mllvm", "-amdgpu-internalize-symbols", *["-mwavefrontsize64"] * (kernel.wave == 64),
             *(f"-D{macro}" for macro in macros), "-emit-llvm", "-c", SOURCE, "-o", bitcode.name])
        llc: list[str | Path] = [tools.llvm / "llc", *target, bitcode.name, "-o", "-"]
        plugin = f"-load-pass-plugin={tools.plugin}"
        return count(run(llc).stdout), count(run([*llc, plugin], "wave=keep").stdout)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", metavar="REGEX", help="such as 'GEMM F16 wave32'")
    Toolchain.add_arguments(parser)
    args = parser.parse_args()
    tools = Toolchain.from_arguments(args)
    chosen = [kernel for kernel in kernels() if re.search(args.only, str(kernel))]
    results = list(zip(chosen, tools.map(lambda kernel: measure(tools, kernel), chosen)))

    print(table(["Kernel, stock → Tandem", *map(str.capitalize, Counts._fields)], [
        [str(kernel), *(f"{before} → {after}" for before, after in zip(old, new))]
        for kernel, (old, new) in results if new.clashes or new.copies or new.waves < old.waves
    ]))
    for family, members in itertools.groupby(results, lambda result: result[0].family):
        old, new = zip(*(counts for _, counts in members))
        print(f"{family}: of {len(new)} kernels,",
              *(f"{sum(each[i] > 0 for each in new)} have {Counts._fields[i]} "
                f"(stock: {sum(each[i] > 0 for each in old)})," for i in range(2)),
              f"{sum(b.waves < a.waves for a, b in zip(old, new))} lose waves and",
              f"{sum(b.waves > a.waves for a, b in zip(old, new))} gain some")
    return 0


if __name__ == "__main__":
    run_main(main)
