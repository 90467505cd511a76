#!/usr/bin/env python3
"""Compare Tandem's cost model and llvm-mca with published gfx11 timings.

Prints the tables of docs/calibration.md, or rewrites them there with --update. With --check it
times only the rows that are tests, and fails if the model is further from them than allowed.
"""

import argparse
import json
import statistics
import sys
import tempfile
from collections.abc import Callable
from typing import Any
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))

from calibration_memory import all_probes
from calibration_streams import HELD_OUT, Row, Stream, all_rows
from pages import rewrite, table
from toolchain import ROOT, Command, Toolchain, run, run_main

MEDIAN_LIMIT, ROW_LIMIT, SHARE_WITHIN = 0.03, 0.10, 0.90
# A tested row that the model meets may not drift further than this.
DRIFT_LIMIT = 0.05
# The factor by which the model may be off for a kernel that times memory.
MEMORY_LIMIT = 2

Timer = Callable[[Row, Stream], float]


def run_json(command: Command, stream: Stream) -> Any:
    with tempfile.NamedTemporaryFile("w", suffix=".s") as file:
        print(*stream, sep="\n", file=file, flush=True)
        return json.loads(run([*command, file.name]).stdout)


def tandem_timer(program: str) -> Timer:
    def time(row: Row, stream: Stream) -> float:
        command = [program, "time", "--json", f"--mcpu={row.chip}", f"--wave={row.wave}"]
        command.append(f"--waves={row.waves}")
        if row.lane_stride:
            command.append(f"--lane-stride={row.lane_stride}")
        if row.gap is None:
            return float(run_json(command, stream)["cycles_per_iteration"]) / row.per
        events = run_json([*command, "--timeline"], stream)["timeline"]
        return float(events[row.gap[1]]["issue"] - events[row.gap[0]]["issue"])

    return time


def mca_timer(program: str) -> Timer:
    def time(row: Row, stream: Stream) -> float:
        command = [program, "-mtriple=amdgcn", f"-mcpu={row.chip}", "-json", "-timeline"]
        command += [f"-mattr=+wavefrontsize{row.wave}", "-timeline-max-cycles=0"]
        command.append("-timeline-max-iterations=1")
        region = run_json(command, stream)["CodeRegions"][0]
        if row.gap is None:
            summary = region["SummaryView"]
            return float(summary["TotalCycles"] / summary["Iterations"]) / row.per
        events = region["TimelineView"]["TimelineInfo"]
        return float(events[row.gap[1]]["CycleIssued"] - events[row.gap[0]]["CycleIssued"])

    return time


def error_of(row: Row, cycles: float) -> float:
    return cycles / row.measured - 1


def time_rows(tools: Toolchain, rows: list[Row], timer: Timer) -> list[float]:
    def furthest(row: Row) -> float:
        return max((timer(row, s) for s in row.streams), key=lambda c: abs(error_of(row, c)))

    return tools.map(furthest, rows)


def accuracy(rows: list[Row], cycles: list[float]) -> tuple[float, int]:
    """The median error, and the rows within ROW_LIMIT."""
    errors = [abs(error_of(row, figure)) for row, figure in zip(rows, cycles)]
    return statistics.median(errors), sum(error <= ROW_LIMIT for error in errors)


def check(tools: Toolchain, timer: Timer) -> bool:
    rows = [row for row in all_rows() if row.grade == "A" or row.tested]
    results = list(zip(rows, time_rows(tools, rows, timer)))
    passed = True
    for row, cycles in results:
        is_met = abs(error_of(row, cycles)) <= DRIFT_LIMIT
        verdict = "ok" if is_met else "known miss" if row.known_miss else "FAIL"
        passed &= verdict != "FAIL"
        print(f"{verdict}: {row.source}, {row.what}: measured {row.measured:g}, model {cycles:.4g}")
    graded = [(row, cycles) for row, cycles in results if row.grade == "A"]
    median, within = accuracy([row for row, _ in graded], [cycles for _, cycles in graded])
    print(f"grade A: median error {median:.1%}, {within} of {len(graded)} within {ROW_LIMIT:.0%}")
    return passed and median <= MEDIAN_LIMIT and within >= SHARE_WITHIN * len(graded)


def check_memory(tools: Toolchain) -> bool:
    passed = True
    for probe, figure in zip(all_probes(), tools.map(lambda p: p.predict(tools), all_probes())):
        is_met = 1 / MEMORY_LIMIT <= figure / probe.measured <= MEMORY_LIMIT
        verdict = "ok" if is_met else "known miss" if probe.known_miss else "FAIL"
        passed &= verdict != "FAIL"
        print(f"{verdict}: {probe.source}, {probe.what}: measured {probe.measured:g}, "
              f"model {figure:.4g}")
    return passed


def memory_table(tools: Toolchain) -> list[str]:
    probes = all_probes()
    lines = [
        [probe.what, probe.source, probe.unit, f"{probe.measured:g}", f"{figure:.4g}",
         f"{figure / probe.measured - 1:+z.1%}"]
        for probe, figure in zip(probes, tools.map(lambda p: p.predict(tools), probes))
    ]
    misses = [f"- Missed, {p.what}: {p.known_miss}." for p in probes if p.known_miss]
    header = ["Kernel", "Source", "Unit", "Measured", "Tandem", "Error"]
    return ["### Memory", table(header, lines), "\n".join(misses)]


def tables(tools: Toolchain, tandem: Timer, mca: Timer) -> str:
    summary, details = [], []
    for grade, title in (("A", "Grade A"), (HELD_OUT, HELD_OUT), ("B", "Grade B")):
        rows = [row for row in all_rows() if row.grade == grade]
        ours, theirs = (time_rows(tools, rows, timer) for timer in (tandem, mca))
        for name, cycles in (("Tandem", ours), ("llvm-mca", theirs)):
            median, within = accuracy(rows, cycles)
            summary.append([title, name, f"{median:.1%}", f"{within} of {len(rows)}"])
        lines = [
            [row.what, row.chip, f"{row.waves} x {row.wave}", row.source, f"{row.measured:g}"]
            + [f"{cycles:.4g}", f"{error_of(row, cycles):+z.1%}", f"{other:.4g}"]
            for row, cycles, other in zip(rows, ours, theirs)
        ]
        header = ["Stream", "Chip", "Waves", "Source", "Measured", "Tandem", "Error", "llvm-mca"]
        details += [f"### {title}", table(header, lines)]
        misses = [f"- Missed, {row.what}: {row.known_miss}." for row in rows if row.known_miss]
        details += ["\n".join(misses)] if misses else []
    header = ["Rows", "Model", "Median error", f"Within {ROW_LIMIT:.0%}"]
    return "\n\n".join([table(header, summary), *details, *memory_table(tools)])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    Toolchain.add_arguments(parser)
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--check", action="store_true", help="test the model")
    action.add_argument("--update", action="store_true", help="rewrite docs/calibration.md")
    args = parser.parse_args()
    tools = Toolchain.from_arguments(args)

    tandem = tandem_timer(str(tools.tandem))
    if args.check:
        return 0 if all([check(tools, tandem), check_memory(tools)]) else 1
    text = tables(tools, tandem, mca_timer(str(tools.llvm / "llvm-mca")))
    if not args.update:
        print(text)
        return 0
    rewrite(ROOT / "docs/calibration.md", "calibrate/calibrate.py", text)
    return 0


if __name__ == "__main__":
    run_main(main)
