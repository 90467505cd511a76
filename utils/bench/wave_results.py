#!/usr/bin/env python3
"""Measure wave=auto on real kernels, and check each figure against its bound.

Prints the tables of docs/wave-size.md. The exit status is 1 if a bound is missed.
"""

import argparse
import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

sys.path.append(str(Path(__file__).resolve().parents[1]))

import issue_slots
from suites import KERNEL_SUITES, Bench, Compiler, Ratios, progress
from make_results import MIN_SLOTS
from pages import code, rewrite, table
from toolchain import ToolError, bitcode_files, run, run_main

MAX_COMPILE_TIME = 3.0
MIN_GAINING = 0.9
MAX_LOSS = 1.05


@dataclass
class Suite:
    name: str
    kernels: int
    switched: list[str]
    # Modelled cycles of wave=auto: over each rival, and their highest ratio to wave=keep.
    against: dict[str, float]
    worst_against_keep: float
    issue_cycles: float
    # Wave64 over paired wave32, for the switched kernels that the emulator could compare.
    traced: Ratios
    different: list[str]
    compile_time: float


def compilers(bench: Bench) -> list[Compiler]:
    return [bench.stock(), bench.tandem("auto", "wave=auto"), bench.keep()]


def stock_in_wave64(bench: Bench, suite: str) -> Path:
    """Only ever costed: kernels that cross lanes would compute something else."""
    out = bench.work / "stock-wave64" / suite
    out.mkdir(parents=True, exist_ok=True)

    def compile_file(source: Path) -> None:
        target = out / f"{source.stem}.o"
        if target.exists() and target.stat().st_mtime > source.stat().st_mtime:
            return
        text = run([bench.tools.llvm / "llvm-dis", source, "-o", "-"]).stdout
        flipped = target.with_suffix(".ll")
        flipped.write_text(text.replace("+wavefrontsize32", "+wavefrontsize64"))
        # An interrupted compilation must not pass for a finished one next time.
        partial = target.with_suffix(".partial")
        flags = ["-mattr=+wavefrontsize64", "-filetype=obj"]
        run([*bench.stock().command, *flags, flipped, "-o", partial])
        partial.replace(target)
        flipped.unlink()

    bench.tools.map(compile_file, bitcode_files(bench.suite(suite)))
    return out


def trace(bench: Bench, keep: Path, auto: Path, switched: list[str]) -> tuple[Ratios, list[str]]:
    """The ratios of trace-driven cycles, and the kernels whose results differ."""
    by_file: dict[str, list[str]] = {}
    for file, name in (each.split(":", 1) for each in switched):
        by_file.setdefault(file, []).append(f"--kernel={name}")

    def compare(file: str) -> str:
        command = ["equiv", "--cycles", "--json", *by_file[file]]
        builds = [folder / f"{file}.s" for folder in (keep, auto)]
        return run([bench.tools.tandem, *command, *builds], accept=(0, 1)).stdout

    kernels = {
        f"{file}:{kernel['name']}": kernel
        for file, report in zip(by_file, bench.tools.map(compare, by_file))
        for kernel in json.loads(report)["kernels"]
    }
    ratios = {n: k["b"]["cycles"] / k["a"]["cycles"] for n, k in kernels.items()
              if k["a"]["cycles"] and k["b"]["cycles"]}
    return ratios, [name for name, k in kernels.items() if k["verdict"] == "different"]


def measure(bench: Bench, suite: str, compile_time: float) -> Suite:
    stock, auto, keep = (bench.output(compiler, suite) for compiler in compilers(bench))
    progress(f"costing {suite}")
    before, after = (
        {name.replace(".s:", ":", 1): kernel
         for name, kernel in issue_slots.read_tree(folder, with_floor=False).items()}
        for folder in (stock, auto))
    switched = [name for name in before if before[name].wave != after[name].wave]
    large = [name for name, k in before.items() if k.wave == 32 and k.slots >= MIN_SLOTS]
    if not large:
        raise ToolError(f"{suite} has no kernel of {MIN_SLOTS} slots or more")
    rivals = {"stock": stock, "stock, all wave64": stock_in_wave64(bench, suite),
              "`wave=keep`": keep}
    ratios = {label: bench.modelled_ratios(rival, auto) for label, rival in rivals.items()}
    progress(f"running {len(switched)} kernels of {suite}")
    return Suite(
        suite, len(before), switched,
        {label: geometric_mean(each[name] for name in large) for label, each in ratios.items()},
        max(ratios["`wave=keep`"].values()),
        issue_slots.geomean([after[n].cycles[after[n].wave] / before[n].cycles[32] for n in large]),
        *trace(bench, keep, auto, switched), compile_time)


def gaining(traced: Ratios) -> int:
    return sum(ratio < 1 for ratio in traced.values())


def tables(suites: list[Suite]) -> str:
    def modelled(s: Suite) -> list[str]:
        figures = *s.against.values(), s.worst_against_keep, s.issue_cycles
        return [s.name, f"{len(s.switched)} of {s.kernels}", *(f"{x:.3f}" for x in figures)]

    def traced(s: Suite) -> list[str]:
        worst = max(s.traced, key=s.traced.__getitem__)
        return [s.name, f"{len(s.traced)} of {len(s.switched)}", str(gaining(s.traced)),
                f"{geometric_mean(s.traced.values()):.3f}",
                f"{s.traced[worst]:.3f}, {code(worst)}"]

    rivals = [f"Against {label}" for label in suites[0].against]
    header = ["Suite", "Switched", *rivals, "Worst against `wave=keep`", "`issue_cycles_vs_stock`"]
    return "\n\n".join([
        "Modelled cycles per work-item with `wave=auto`:",
        table(header, map(modelled, suites)),
        "Trace-driven cycles of the switched kernels, wave64 over paired wave32:",
        table(["Suite", "Kernels run", "Kernels that gain", "Mean", "Worst"],
              (traced(s) for s in suites if s.traced)),
    ])


def misses(suites: list[Suite]) -> Iterator[str]:
    traced = {f"{s.name}/{name}": ratio for s in suites for name, ratio in s.traced.items()}
    if gaining(traced) < MIN_GAINING * len(traced):
        yield f"only {gaining(traced)} of {len(traced)} switched kernels gain"
    yield from (f"{name} takes {x:.3f} of its cycles" for name, x in traced.items() if x > MAX_LOSS)
    for s in suites:
        yield from (f"{s.name}/{name} computes something else" for name in s.different)
        if s.worst_against_keep > 1:
            yield f"{s.name} has a kernel that is worse than with wave=keep"
        if s.compile_time > MAX_COMPILE_TIME:
            yield f"{s.name} takes over {MAX_COMPILE_TIME:g} times stock's compile time"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suites", nargs="+", choices=KERNEL_SUITES, default=KERNEL_SUITES)
    parser.add_argument("--update", type=Path, metavar="PAGE", help="rewrite the tables in it")
    Bench.add_arguments(parser)
    args = parser.parse_args()
    if args.update and not args.update.is_file():
        parser.error(f"{args.update} is not a file")
    bench = Bench.from_arguments(args)
    costs = {suite: bench.measure(compilers(bench), suite) for suite in args.suites}
    suites = [measure(bench, suite, auto.time_ratio) for suite, (_, auto, _) in costs.items()]

    print(tables(suites), end="\n\n")
    if args.update:
        rewrite(args.update, "bench/wave_results.py", tables(suites))
    for suite in suites:
        print(f"{suite.name}: {suite.compile_time:.2f} times stock's compile time")
    missed = list(misses(suites))
    print("".join(f"MISS: {each}\n" for each in missed) + f"{len(missed)} bounds missed")
    return int(bool(missed))


if __name__ == "__main__":
    run_main(main)
