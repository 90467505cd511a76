#!/usr/bin/env python3
"""Check tandem check and tandem report on real kernels.

For each suite, check must find hazardous pairs on exactly the lines of stock's assembly where
issue_slots.py does, and none in Tandem's. report must read and cost stock's assembly at --min-rate
instructions per second of CPU time. The exit status is 1 on a miss.
"""

import argparse
import json
from pathlib import Path

from bench import KERNEL_SUITES, Bench
from issue_slots import assembly_files, parse_ops, same_parity_sources
from toolchain import run, run_main

Places = set[tuple[str, int]]


def counted_hazards(folder: Path) -> Places:
    return {
        (str(path), number)
        for path in assembly_files(folder)
        for number, line in enumerate(path.read_text().split("\n"), 1)
        if line.startswith("\tv_dual") and same_parity_sources(*parse_ops(line.partition(";")[0]))
    }


def findings(bench: Bench, folder: Path) -> Places:
    done = run([bench.tools.tandem, "check", "--json", *assembly_files(folder)], accept=(0, 1))
    return {(each["file"], each["line"]) for each in json.loads(done.stdout)["findings"]}


def report_rate(bench: Bench, folder: Path) -> float:
    done = run([bench.tools.tandem, "report", "--json", "--all", *assembly_files(folder)])
    kernels = json.loads(done.stdout)["kernels"]
    return float(sum(kernel["instructions"] for kernel in kernels) / done.cpu_seconds)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--suites", nargs="+", default=KERNEL_SUITES)
    parser.add_argument("--min-rate", type=float, default=100_000)
    Bench.add_arguments(parser)
    args = parser.parse_args()
    bench = Bench.from_arguments(args)

    missed = False
    for suite in args.suites:
        ours, stock = bench.compile(bench.keep(), suite), bench.cached_stock(suite)
        found, counted = findings(bench, stock), counted_hazards(stock)
        left, rate = findings(bench, ours), report_rate(bench, stock)
        is_miss = found != counted or bool(left) or rate < args.min_rate
        missed |= is_miss
        print(f"{suite}: {len(found)} findings in stock's code, {len(found ^ counted)} lines differ"
              f" from issue_slots.py, {len(left)} findings in Tandem's;"
              f" {rate:,.0f} instructions a second{' MISS' * is_miss}", flush=True)
    return int(missed)


if __name__ == "__main__":
    run_main(main)
