#!/usr/bin/env python3
"""Measure Tandem with wave=keep against stock llc -O3, and check each figure against its bound.

Steps:
  cost      CPU time and peak memory of llc, as ratios to stock in the same run
  slots     the figures of issue_slots.py per suite, on gfx1100
  cycles    modelled cycles against stock, naming each kernel that is over 2% slower
  verify    every file passes -verify-machineinstrs and re-assembles with llvm-mc
  chips     the same for clblast and darktable on gfx1102 and gfx1151, and no hazardous pair
  scaling   the plugin's own time for one block of 2,000 and of 20,000 FMAs
  sgemm     modelled cycles per pair of FMAs in an SGEMM's inner block
  cases     the lit tests of pairing, which include the search for the best pairing

A figure outside its bound is marked MISS, and the exit status is then 1.
Suites are downloaded and built on first use; ggml and triton count if the corpus has them.
Builds and their timings are kept in --work until the plugin changes, and make_results.py
shares them.
"""

import argparse
import json
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

sys.path.append(str(Path(__file__).resolve().parents[1]))

from suites import ALL_SUITES, KEEP, MAIN_CHIP, SLOWER, Bench, progress
from issue_slots import count_hazards, read_tree
from toolchain import ROOT, TRIPLE, ToolError, bitcode_files, run, run_main

OTHER_CHIPS = ["gfx1102", "gfx1151"]
OTHER_CHIP_SUITES = ["clblast", "darktable"]
FMA_COUNTS = (2_000, 20_000)
PAIRING_TESTS = ROOT / "test/Pairing"


@dataclass(frozen=True)
class Bound:
    sign: str
    limit: float

    def holds(self, value: float | None) -> bool:
        if value is None:
            return False
        return {">=": value >= self.limit, "<=": value <= self.limit, "<": value < self.limit}[
            self.sign
        ]

    def __str__(self) -> str:
        return f"{self.sign} {self.limit:g}"


NONE = Bound("<=", 0)
REPORTED = [
    "slots_vs_stock",
    "issue_cycles_vs_stock",
    "instructions_vs_stock",
    "gap_closed",
    "round_trips_vs_stock",
    "kernels_with_lower_occupancy",
]
# Modelled cycles against stock: the geometric mean of the suites' own means.
MOST_CYCLES = {
    ("ggml",): 0.85,
    ("triton",): 0.93,
    ("clblast", "darktable", "mandelbulber", "cycles"): 0.90,
}


@dataclass(frozen=True)
class Figure:
    subject: str
    name: str
    value: float | None
    bound: Bound | None = None

    @property
    def is_missed(self) -> bool:
        return self.bound is not None and not self.bound.holds(self.value)

    def __str__(self) -> str:
        value = "none" if self.value is None else f"{self.value:.4g}"
        line = f"{self.subject:18} {self.name:30} {value:>8}"
        if self.bound:
            line += f"  {'MISS' if self.is_missed else 'ok':4} {self.bound}"
        return line


def kernel_suites(suites: list[str]) -> list[str]:
    return [suite for suite in suites if suite != "piglit"]


def slots(bench: Bench, suites: list[str]) -> Iterator[Figure]:
    for suite in kernel_suites(suites):
        ours, stock = bench.compile(bench.keep(), suite), bench.cached_stock(suite)
        # In a process of its own, so that this one stays smaller than those it measures.
        counted = run([sys.executable, ROOT / "utils/bench/issue_slots.py", stock, ours])
        figures = json.loads(counted.stdout)["other"]
        for name in REPORTED:
            yield Figure(suite, name, figures.get(name))
        yield Figure(suite, "same_parity_pairs", figures.get("same_parity_pairs"), NONE)


def scratch_bytes(folder: Path) -> dict[str, int]:
    kernels = read_tree(folder, with_floor=False).items()
    return {name.replace(".s:", ":", 1): k.facts.get("ScratchSize", 0) for name, k in kernels}


def cycles(bench: Bench, suites: list[str]) -> Iterator[Figure]:
    means = {}
    for suite in kernel_suites(suites):
        folders = [bench.compile(compiler, suite) for compiler in (bench.stock(), bench.keep())]
        ratios = bench.modelled_ratios(*folders)
        means[suite] = geometric_mean(ratios.values())
        yield Figure(suite, "modelled_cycles_vs_stock", means[suite])
        slower = [name for name in ratios if ratios[name] > SLOWER]
        yield Figure(suite, f"over 2% slower, of {len(ratios)}", len(slower), NONE)
        for name in sorted(slower, key=ratios.__getitem__, reverse=True):
            yield Figure(suite, f"  {name}", ratios[name])
        old, new = map(scratch_bytes, folders)
        wasteful = sum(new[name] > old[name] and ratios[name] >= 1 for name in old)
        yield Figure(suite, "more scratch and no faster", wasteful, NONE)
    for group, limit in MOST_CYCLES.items():
        if means.keys() >= set(group):
            mean = geometric_mean(means[suite] for suite in group)
            yield Figure("+".join(group), "modelled_cycles_vs_stock", mean, Bound("<=", limit))


def verify_suite(bench: Bench, suite: str, chip: str) -> Iterator[Figure]:
    compiler = bench.tandem(f"verify-{chip}", KEEP, "-verify-machineinstrs", chip=chip)
    out = bench.output(compiler, suite)
    out.mkdir(parents=True, exist_ok=True)

    def check(source: Path) -> tuple[bool, int]:
        assembly = out / f"{source.stem}.s"
        try:
            run([*compiler.command, source, "-o", assembly], compiler.options)
            bench.tools.assemble(assembly, assembly.with_suffix(".o"), chip)
        except ToolError as error:
            print(error, file=sys.stderr)
            return True, 0
        return False, count_hazards(assembly)

    failures, hazards = zip(*bench.tools.map(check, bitcode_files(bench.suite(suite, chip))))
    yield Figure(f"{suite} {chip}", f"failures in {len(failures)} files", sum(failures), NONE)
    yield Figure(f"{suite} {chip}", "same_parity_pairs", sum(hazards), NONE)


def verify(bench: Bench, suites: list[str]) -> Iterator[Figure]:
    for suite in suites:
        yield from verify_suite(bench, suite, MAIN_CHIP)


def chips(bench: Bench, suites: list[str]) -> Iterator[Figure]:
    for suite in suites:
        for chip in OTHER_CHIPS if suite in OTHER_CHIP_SUITES else []:
            yield from verify_suite(bench, suite, chip)


def cost(bench: Bench, suites: list[str]) -> Iterator[Figure]:
    for suite in kernel_suites(suites):
        costs, full = bench.measure([bench.keep(), bench.full()], suite)
        yield Figure(suite, "time_vs_stock", costs.time_ratio, Bound("<=", 1.5))
        yield Figure(suite, "time_with_search=full", full.time_ratio, Bound("<=", 6))
        yield Figure(suite, "memory_vs_stock", costs.memory_ratio, Bound("<=", 1.2))


def fma_block(count: int) -> str:
    """One block that adds products of 16 inputs into 32 accumulators, round and round."""
    lines = [
        f'target triple = "{TRIPLE}"',
        "define amdgpu_kernel void @fmas(ptr addrspace(1) %data) {",
        "%lane = call i32 @llvm.amdgcn.workitem.id.x()",
    ]
    for i in range(48):
        element = f"[64 x float], ptr addrspace(1) %data, i32 {i}, i32 %lane"
        lines.append(f"%p{i} = getelementptr {element}")
        lines.append(f"%x{i} = load float, ptr addrspace(1) %p{i}")
    sums = [f"%x{i}" for i in range(32)]
    for i in range(count):
        factors = f"float %x{32 + i % 7}, float %x{39 + i % 9}"
        lines.append(f"%f{i} = call float @llvm.fma.f32({factors}, float {sums[i % 32]})")
        sums[i % 32] = f"%f{i}"
    lines += [f"store float {total}, ptr addrspace(1) %p{i}" for i, total in enumerate(sums)]
    return "\n".join([*lines, "ret void", "}", ""])


def plugin_seconds(report: str) -> float:
    """The CPU time of Tandem's passes in llc's -time-passes report."""
    ours = (row for row in report.splitlines() if "tandem" in row.lower())
    rows = [re.findall(r"(\d+\.\d+) \(", row) for row in ours]
    if not any(rows):
        raise ToolError("-time-passes lists no pass of Tandem's")
    # The columns are user time, system time (if any), their sum, and wall time.
    return sum(float(times[-2]) for times in rows if times)


def scaling(bench: Bench, suites: list[str]) -> Iterator[Figure]:
    compiler = bench.tandem("scaling", KEEP, "-time-passes", "-filetype=null")
    bench.work.mkdir(parents=True, exist_ok=True)
    seconds = []
    for count in FMA_COUNTS:
        source = bench.work / f"fma{count}.ll"
        source.write_text(fma_block(count))
        reports = (run([*compiler.command, source], compiler.options).stderr for _ in range(3))
        seconds.append(min(map(plugin_seconds, reports)))
        yield Figure(f"{count} FMAs", "plugin_seconds", seconds[-1])
    yield Figure("10x the FMAs", "plugin_time_growth", seconds[1] / seconds[0], Bound("<=", 15))


def sgemm(bench: Bench, suites: list[str]) -> Iterator[Figure]:
    bench.work.mkdir(parents=True, exist_ok=True)
    flags = ["-target", TRIPLE, f"-mcpu={MAIN_CHIP}", "-nogpulib", f"-I{PAIRING_TESTS}/Inputs"]
    flags += ["-O3", "-mllvm", "-amdgpu-internalize-symbols", f"-fpass-plugin={bench.tools.plugin}"]
    source = PAIRING_TESTS / "Cases/sgemm-8x8-lds.cl"
    assembly = run([bench.tools.llvm / "clang", *flags, source, "-S", "-o", "-"], KEEP).stdout
    valu = re.findall(r"^\tv_.*", assembly, re.M)
    fmas = [index for index, line in enumerate(valu) if "_fma" in line]
    text = "\n".join(valu[fmas[0]:fmas[-1] + 1])
    block = bench.work / "sgemm-block.s"
    block.write_text(text)
    timed = run([bench.tools.tandem, "time", "--json", "--waves=16", block])
    per_pair = json.loads(timed.stdout)["cycles_per_iteration"] / (text.count("_fma") / 2)
    yield Figure("sgemm_8x8_lds", "modelled_cycles_per_pair", per_pair, Bound("<=", 1.03))


def cases(bench: Bench, suites: list[str]) -> Iterator[Figure]:
    lit = run([bench.tools.llvm / "lit", bench.tools.build / "test/Pairing"], accept=(0, 1))
    outcomes = re.findall(r"^([A-Z]+): Tandem :: ", lit.stdout, re.M)
    failures = sum(outcome != "PASS" for outcome in outcomes) if outcomes else None
    yield Figure("lit", f"failures in {len(outcomes)} tests", failures, NONE)


STEPS: dict[str, Callable[[Bench, list[str]], Iterator[Figure]]] = {
    step.__name__: step for step in (cost, slots, cycles, verify, chips, scaling, sgemm, cases)
}


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--suites", nargs="+", choices=[*ALL_SUITES, "piglit"])
    parser.add_argument("--steps", nargs="+", choices=list(STEPS), default=list(STEPS))
    Bench.add_arguments(parser)
    args = parser.parse_args()
    bench = Bench.from_arguments(args)

    checked = missed = 0
    for name in (name for name in STEPS if name in args.steps):
        progress(name)
        for figure in STEPS[name](bench, args.suites or [*bench.available_suites(), "piglit"]):
            print(figure, flush=True)
            checked += figure.bound is not None
            missed += figure.is_missed
    if not checked:
        raise ToolError("these steps check nothing on these suites")
    print(f"{checked - missed} within bounds, {missed} missed")
    return 1 if missed else 0


if __name__ == "__main__":
    run_main(main)
