#!/usr/bin/env python3
"""Write the results page and its plot: Tandem against other compilers on real kernels.

Every compiler is given the same optimised gfx1100 bitcode. Suites, and conda-forge's
clang 23, are downloaded on first use, which needs apt-get and micromamba. Builds are kept
in --work, so a second run repeats only those of a compiler that has changed.
"""

import argparse
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

sys.path.append(str(Path(__file__).resolve().parents[1]))

import issue_slots
import ratio_plot
from suites import ALL_SUITES, MAIN_CHIP, SLOWER, Bench, Compiler, Costs, Ratios, progress
from make_corpus import conda_install
from pages import code, table
from toolchain import ROOT, TRIPLE, ToolError, run, run_main

MIN_SLOTS = 50
WORST_LISTED = 2
LONGEST_NAME = 60
LABELS = {
    "stock": "LLVM 22",
    "no-vopd": "LLVM 22, no VOPD",
    "clang-23": "clang 23",
    "safe": "`pair=safe`",
    "keep": "`wave=keep`",
    "full": "`search=full`",
    "auto": "`wave=auto`",
}


@dataclass
class Build:
    """One compiler's output for one suite, against stock's."""

    costs: Costs
    counts: issue_slots.Figures
    slots: Ratios
    # Of the small kernels too.
    cycles: Ratios

    @property
    def large_cycles(self) -> Ratios:
        return {name: self.cycles[name] for name in self.slots}


# By suite, then by compiler.
Results = Mapping[str, Mapping[str, Build]]


def clang_23(bench: Bench) -> list[str | Path]:
    prefix = bench.cache / "clang-23"
    if not (prefix / "bin/clang-23").exists():
        progress("installing clang 23")
        conda_install("clang-23", prefix, bench.cache)
    return [prefix / "bin/clang-23", "-target", TRIPLE, f"-mcpu={MAIN_CHIP}", "-nogpulib", "-w"]


def compilers(bench: Bench, with_clang_23: bool) -> list[Compiler]:
    no_vopd = bench.tools.llc(MAIN_CHIP, "-amdgpu-enable-vopd=0")
    found = [bench.stock(), Compiler("no-vopd", no_vopd)]
    if with_clang_23:
        only_code_generation = ["-O3", "-S", "-Xclang", "-disable-llvm-optzns"]
        found.append(Compiler("clang-23", [*clang_23(bench), *only_code_generation]))
    return [*found, bench.safe(), bench.keep(), bench.full(), bench.tandem("auto", "wave=auto")]


def assemble(bench: Bench, compiler: Compiler, suite: str) -> Path:
    """LLVM 22 cannot read clang 23's assembly, so the model is given objects."""
    if compiler.name == "clang-23":
        # Triton's functions name this feature, and their assembly does not.
        halves = ["-Xclangas", "-target-feature", "-Xclangas", "-real-true16"] * (suite == "triton")
        return bench.assemble(compiler, suite, [*clang_23(bench), "-c", *halves])
    return bench.assemble(compiler, suite)


def analyse(
    bench: Bench, racers: list[Compiler], suite: str, costs: list[Costs]
) -> dict[str, Build]:
    everything = issue_slots.read_tree(bench.output(racers[0], suite), with_floor=True)
    stock = {n: k for n, k in everything.items() if k.wave == 32 and k.slots >= MIN_SLOTS}
    if not stock:
        raise ToolError(f"{suite} has no kernel of {MIN_SLOTS} slots or more")
    objects = [assemble(bench, compiler, suite) for compiler in racers]
    cycles = bench.tools.map(lambda after: bench.modelled_ratios(objects[0], after), objects[1:])

    builds = {}
    for compiler, cost, modelled in zip(racers, costs, [None, *cycles]):
        folder = bench.output(compiler, suite)
        other = issue_slots.read_tree(folder, with_floor=False)
        both = {name.replace(".s:", ":", 1): (old, other[name]) for name, old in stock.items()}
        builds[compiler.name] = Build(
            cost,
            issue_slots.describe(folder, [new for _, new in both.values()])
            | issue_slots.compare(list(both.values())),
            {name: new.slots / old.slots for name, (old, new) in both.items()},
            modelled or dict.fromkeys(both, 1),
        )
    return builds


def by_compiler(
    results: Results, cell: Callable[[Build, Build], str], without: Iterable[str] = ()
) -> str:
    """A table of suites and compilers. `cell` is given a build and stock's."""
    names = [name for name in next(iter(results.values())) if name not in without]
    rows = (
        [suite, *(cell(builds[name], builds["stock"]) for name in names)]
        for suite, builds in results.items()
    )
    return table(["Suite", *(LABELS[name] for name in names)], rows)


def number(value: float | None) -> str:
    return "none" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)


def summary_rows(results: Results) -> Iterator[list[str]]:
    names = ["kernels", "instructions_vs_stock"]
    names += ["kernels_with_lower_occupancy", "kernels_with_more_scratch"]
    for suite, builds in results.items():
        counts = builds["keep"].counts
        cycles = (builds[name].cycles.values() for name in ("keep", "full"))
        slower = (f"{sum(ratio > SLOWER for ratio in each)} of {len(each)}" for each in cycles)
        yield [suite, *(number(counts[name]) for name in names), *slower]


def worst_rows(results: Results) -> Iterator[list[str]]:
    for suite, builds in results.items():
        keep, full = builds["keep"].cycles, builds["full"].cycles
        for name in sorted(keep, key=lambda name: (-keep[name], name))[:WORST_LISTED]:
            shown = name if len(name) <= LONGEST_NAME else f"{name[:LONGEST_NAME]}..."
            yield [suite, code(shown), f"{keep[name]:.3f}", f"{full[name]:.3f}"]


def page(results: Results, plot: str, versions: str) -> str:
    def mean(ratios: Ratios) -> str:
        return f"{geometric_mean(ratios.values()):.3f}"

    def time(build: Build, stock: Build) -> str:
        seconds = stock.costs.own.cpu_seconds
        return f"{seconds:.1f} s" if build is stock else f"{build.costs.time_ratio:.2f}"

    def memory(build: Build, stock: Build) -> str:
        kib = stock.costs.own.peak_kib
        return f"{kib // 1024} MiB" if build is stock else f"{build.costs.memory_ratio:.2f}"

    summary = ["Suite", "Kernels", "Instructions", "Lower occupancy", "More scratch"]
    summary += ["Over 2% slower (model)", "With `search=full`"]
    worst = ["Suite", "File and kernel", "`wave=keep`", "`search=full`"]
    return f"""# Results

**Nothing here was run on a GPU.** Slots are counted in the assembly, and cycles come from
Tandem's [cost model](cost-model.md), which also steers its scheduler. `utils/bench/make_results.py`
writes this page, and `utils/bench/check_targets.py` checks the project's bounds.

Each compiler generates {MAIN_CHIP} code at `-O3` from the same optimised bitcode, which
`utils/bench/make_corpus.py` builds from Debian's packages of these programs. The suites
[ggml](cc.md#figures) and [triton](stacks.md#figures) come from checkouts. "No VOPD" is
`-amdgpu-enable-vopd=0`. The columns named by an option are LLVM 22 with Tandem; `pair=safe` and
`search=full` also have `wave=keep`. Ratios are to stock LLVM 22, and lower is better. Slots and
cycles are geometric means over the kernels with at least {MIN_SLOTS} weighted slots.

{versions}

![Slots and modelled cycles of each kernel with wave=keep, as ratios to stock]({plot})

## Cycles (model)

Cycles per work-item, from `tandem diff`.

{by_compiler(results, lambda build, _: mean(build.large_cycles), ["stock"])}

## Counts

These need no model. A block counts 8 times per level of loop, up to three levels. So a loop that
Tandem unrolls counts against it: its body is longer, and its trips are not taken to be fewer.

VALU issue slots, of which a pair takes one:

{by_compiler(results, lambda build, _: mean(build.slots), ["stock", "auto"])}

VALU issue cycles, in which a quarter-rate operation counts four times, and WMMA and FP64 32 times:

{by_compiler(results, lambda build, _: number(build.counts["issue_cycles_vs_stock"]), ["stock"])}

Serial round trips to memory, from the waits in each block:

{by_compiler(results, lambda build, _: number(build.counts["round_trips_vs_stock"]), ["stock"])}

Bytes of scratch for one work-item, summed over the kernels whose assembly gives a number:

{by_compiler(results, lambda build, _: number(build.counts["scratch_bytes"]))}

Pairs with the interlock hazard, which can give wrong results:

{by_compiler(results, lambda build, _: number(build.counts["same_parity_pairs"]))}

## Single kernels

With `wave=keep`. The last four columns count kernels, and the last two take in the small ones too.

{table(summary, summary_rows(results))}

The worst kernels of each suite, in modelled cycles:

{table(worst, worst_rows(results))}

## Compile time and memory

CPU time for the suite, with each compiler and stock taking turns file by file. The column for
clang 23 includes its driver's start-up.

{by_compiler(results, time)}

The largest resident size of one process:

{by_compiler(results, memory)}
"""


def describe_versions(racers: list[Compiler]) -> str:
    programs = dict.fromkeys(compiler.command[0] for compiler in racers)
    banners = (run([program, "--version"]).stdout for program in programs)
    versions = [match[0] for text in banners if (match := re.search(r"\w+ version [\d.]+", text))]
    host = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"Compilers: {', '.join(versions)}." + (f" Host: {host[1]}." if host else "")


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--suites", nargs="+", choices=ALL_SUITES)
    parser.add_argument("--out", type=Path, default=ROOT / "docs/results.md")
    parser.add_argument("--no-clang-23", action="store_true", help="leave that column out")
    Bench.add_arguments(parser)
    args = parser.parse_args()
    bench = Bench.from_arguments(args)
    suites = args.suites or bench.available_suites()
    racers = compilers(bench, not args.no_clang_23)

    # All timing comes first, while this process is smaller than those it measures.
    costs = {suite: bench.measure(racers, suite) for suite in suites}
    results = {}
    for suite in suites:
        progress(f"counting {suite}")
        results[suite] = analyse(bench, racers, suite, costs[suite])

    panels = {
        "VALU issue slots": {suite: builds["keep"].slots for suite, builds in results.items()},
        "Modelled cycles": {suite: each["keep"].large_cycles for suite, each in results.items()},
    }
    caption = "Tandem / stock LLVM 22; lower is better. Dots are kernels, bars geometric means."
    plot = args.out.with_suffix(".svg")
    text = page(results, plot.name, describe_versions(racers))
    args.out.parent.mkdir(parents=True, exist_ok=True)
    plot.write_text(ratio_plot.draw(panels, caption))
    args.out.write_text(text)
    print(f"wrote {args.out} and {plot}")
    return 0


if __name__ == "__main__":
    run_main(main)
