#!/usr/bin/env python3
"""Compare the times that `tandem report` predicts with published times of whole kernels.

    calibrate_kernels.py FOLDER [--checkouts DIR] [--update]

published_kernels.csv gives each row's source, launch and time. FOLDER holds the row's code as
ID.hsaco and, for the wave32 rows that have a wave64 twin, its LLVM IR as ID.bc. --checkouts builds
them first. Prints the tables of docs/kernel-calibration.md, or rewrites them and the plot with
--update. The status is 1 if a target is missed.
"""

import argparse
import csv
import json
import math
import statistics
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
sys.path += [str(HERE.parent), str(HERE.parent / "bench")]

import time_plot
from kernel_rows import Row, RowBuilder
from pages import rewrite, table
from toolchain import ROOT, Toolchain, ToolError, run, run_main

GEMM_MEDIAN, GEMM_LIMIT, GEMM_SHARE = 0.10, 0.25, 0.90
MEMORY_FACTOR = 2
CLEAR_STEP = 1.10
TUNED_SGEMM, TUNED_STEP_LIMIT = ("k005", "k006", "k007", "k008"), 0.07
WAVE64_LOSS = 1.05


@dataclass(frozen=True)
class Result:
    row: Row
    predicted: float
    bottleneck: str
    chip: str

    @property
    def measured(self) -> float:
        return float(self.row.microseconds)

    @property
    def error(self) -> float:
        return self.predicted / self.measured - 1

    @property
    def factor(self) -> float:
        return max(self.predicted / self.measured, self.measured / self.predicted)


@dataclass(frozen=True)
class Step:
    """Two neighbours in a series. A ratio above 1 means that the second is faster."""

    before: Result
    after: Result

    @property
    def measured(self) -> float:
        return self.before.measured / self.after.measured

    @property
    def predicted(self) -> float:
        return self.before.predicted / self.after.predicted

    @property
    def is_clear(self) -> bool:
        return max(self.measured, 1 / self.measured) > CLEAR_STEP

    @property
    def has_right_sign(self) -> bool:
        # A step too small to show in the table has no sign.
        return (self.measured - 1) * (round(self.predicted, 3) - 1) > 0

    @property
    def name(self) -> str:
        return f"{self.before.row.id} to {self.after.row.id}"


@dataclass(frozen=True)
class Target:
    what: str
    bound: str
    figure: str
    is_met: bool


def only_kernel(tools: Toolchain, code: Path, *flags: str) -> Any:
    kernels = json.loads(run([tools.tandem, "report", "--json", *flags, code]).stdout)["kernels"]
    if len(kernels) != 1:
        raise ToolError(f"{code} has {len(kernels)} kernels, and should have one")
    return kernels[0]


def launch_flags(row: Row) -> list[str]:
    return [
        f"--card={row.card}",
        f"--grid={row.grid.replace('x', ',')}",
        f"--group={row.group.replace('x', ',')}",
        f"--dynamic-lds={row.dynamic_lds}",
        *(f"--arg={argument}" for argument in row.arguments.split()),
    ]


def predict(tools: Toolchain, folder: Path, row: Row) -> Result:
    kernel = only_kernel(tools, folder / f"{row.id}.hsaco", *launch_flags(row))
    return Result(row, kernel["prediction"]["microseconds"], kernel["bottleneck"], kernel["chip"])


def auto_switches(tools: Toolchain, folder: Path, result: Result) -> bool:
    """Whether wave=auto, told the launch, moves a wave32 row to wave64."""
    row = result.row
    group = math.prod(map(int, row.group.split("x")))
    with tempfile.TemporaryDirectory() as work:
        code = Path(work, "auto.o")
        llc = tools.llc(result.chip, "-filetype=obj", plugin=True)
        options = f"wave=auto,group={group},dynamic-lds={row.dynamic_lds}"
        run([*llc, folder / f"{row.id}.bc", "-o", code], options)
        return bool(only_kernel(tools, code)["wave_size"] == 64)


def steps_of(results: list[Result]) -> list[Step]:
    return [Step(a, b) for a, b in pairwise(results) if a.row.series == b.row.series]


def graded(results: list[Result], kind: str) -> list[Result]:
    return [r for r in results if r.row.kind == kind and r.row.grade in ("A", "B")]


def count(what: str, bound: str, passes: dict[str, bool], share: float = 1) -> Target:
    """A target that a share of some named checks must pass."""
    failed = [name for name, passed in passes.items() if not passed]
    good = len(passes) - len(failed)
    figure = f"{good} of {len(passes)}" + (f"; not {', '.join(failed)}" if failed else "")
    return Target(what, bound, figure, good >= share * len(passes))


def targets(results: list[Result], switched: dict[str, bool]) -> Iterator[Target]:
    gemm, steps = graded(results, "gemm"), steps_of(results)
    if gemm:
        median = statistics.median(abs(r.error) for r in gemm)
        yield Target("GEMM rows, median error", f"{GEMM_MEDIAN:.0%}", f"{median:.1%}",
                     median <= GEMM_MEDIAN)
    yield count(f"GEMM rows within {GEMM_LIMIT:.0%}", f"{GEMM_SHARE:.0%} of them",
                {r.row.id: abs(r.error) <= GEMM_LIMIT for r in gemm}, GEMM_SHARE)
    yield count(f"Memory-bound rows within a factor of {MEMORY_FACTOR}", "all",
                {r.row.id: r.factor <= MEMORY_FACTOR for r in graded(results, "memory")})
    yield count(f"Steps of over {CLEAR_STEP - 1:.0%} with the right sign", "all",
                {s.name: s.has_right_sign for s in steps if s.is_clear})
    tuned = [s for s in steps if {s.before.row.id, s.after.row.id} <= set(TUNED_SGEMM)]
    yield count(f"Steps from SGEMM 5 to 8 within {TUNED_STEP_LIMIT}", "all",
                {s.name: abs(s.predicted - s.measured) <= TUNED_STEP_LIMIT for s in tuned})
    yield count(f"Kernels that lose over {WAVE64_LOSS - 1:.0%} in wave64, and that `auto` keeps",
                "all", {name: not moved for name, moved in switched.items()})


def source_table(results: list[Result]) -> str:
    lines = []
    for repository in dict.fromkeys(r.row.repository for r in results):
        own = [r for r in results if r.row.repository == repository]
        errors = sorted(abs(r.error) for r in own)
        worst = max(own, key=lambda r: r.factor)
        lines.append([
            f"[{repository}](https://github.com/{repository})",
            ", ".join(dict.fromkeys(r.row.card for r in own)),
            str(len(own)),
            f"{statistics.median(errors):.1%}",
            f"{errors[math.ceil(GEMM_SHARE * len(errors)) - 1]:.1%}",
            f"{worst.error:+z.0%}, {worst.row.id}",
        ])
    return table(["Source", "Card", "Rows", "Median error", "90th percentile", "Worst"], lines)


def row_table(results: list[Result]) -> str:
    steps = {s.after: [f"{s.measured:.3f}", f"{s.predicted:.3f}"] for s in steps_of(results)}
    header = ["Row", "Kernel", "Grade", "Measured, µs", "Predicted, µs", "Error", "Measured step",
              "Predicted step", "Modelled bottleneck"]
    return table(header, (
        [r.row.id, f"{r.row.series}, {r.row.what}", r.row.grade, f"{r.measured:,.0f}",
         f"{r.predicted:,.0f}", f"{r.error:+z.0%}", *steps.get(r, ["", ""]), r.bottleneck]
        for r in results
    ))


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    Toolchain.add_arguments(parser)
    parser.add_argument("folder", type=Path, help="the code of the rows")
    parser.add_argument("--checkouts", type=Path, metavar="DIR",
                        help="build the rows from the checkouts here, named as their repositories")
    parser.add_argument("--cache", type=Path, help="for downloads; default: BUILD/bench/cache")
    parser.add_argument("--table", type=Path, default=HERE / "published_kernels.csv",
                        help="other rows, with the same columns")
    parser.add_argument("--update", type=Path, nargs="?", metavar="PAGE",
                        const=ROOT / "docs/kernel-calibration.md",
                        help="rewrite the page, and the plot beside it")
    args = parser.parse_args()
    tools = Toolchain.from_arguments(args)
    try:
        with args.table.open(newline="", encoding="utf-8-sig") as file:
            rows = [Row(**line) for line in csv.DictReader(file)]
    except (OSError, TypeError) as error:
        raise ToolError(f"cannot read the rows of {args.table}: {error}") from error
    if args.checkouts:
        cache = (args.cache or tools.build / "bench/cache").resolve()
        RowBuilder(tools, args.checkouts, args.folder, cache).build_all(rows)
    if absent := [row.id for row in rows if not (args.folder / f"{row.id}.hsaco").exists()]:
        raise ToolError(f"{args.folder} has no .hsaco file for {', '.join(absent)}")

    results = tools.map(lambda row: predict(tools, args.folder, row), rows)
    losers = [s.before for s in steps_of(results)
              if s.after.row.what == "wave64" and 1 / s.measured > WAVE64_LOSS]
    switched = {r.row.id: auto_switches(tools, args.folder, r) for r in losers}
    checked = list(targets(results, switched))
    summary = table(["Target", "Bound", "Result", "Met"],
                    ([t.what, t.bound, t.figure, "yes" if t.is_met else "**no**"] for t in checked))
    text = "\n\n".join([summary, source_table(results), row_table(results)])
    print(text)
    if args.update:
        rewrite(args.update, "calibrate/calibrate_kernels.py", text)
        points = [time_plot.Point(r.row.id, r.row.repository, r.measured, r.predicted)
                  for r in results]
        args.update.with_suffix(".svg").write_text(time_plot.draw(points), encoding="utf-8")
    return 0 if all(target.is_met for target in checked) else 1


if __name__ == "__main__":
    run_main(main)
