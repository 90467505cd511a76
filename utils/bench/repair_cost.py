#!/usr/bin/env python3
"""Measure what the repairs of LLVM's miscompiles cost, in modelled cycles.

Each suite is compiled by Tandem with the repairs and without them. The exit status is 1 if they
add 0.5% or more to a suite's geometric mean. The files whose assembly changes are named, which
needs no model. Suites are downloaded and built on first use.
"""

import argparse
import sys
from statistics import geometric_mean
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))

from suites import KEEP, KERNEL_SUITES, Bench
from toolchain import run_main

BOUND = 1.005


def measure(bench: Bench, suite: str, options: str, repairs: list[str]) -> bool:
    """Prints one suite's figures, and says whether they meet the bound."""
    repaired = bench.keep() if options == KEEP else bench.tandem("repaired", options)
    faulty = bench.tandem("unrepaired", options, f"-tandem-disable-repair={','.join(repairs)}")
    bench.measure([repaired, faulty], suite)
    before, after = bench.output(faulty, suite), bench.output(repaired, suite)
    files = sorted(after.glob("*.s"))
    changed = [file.stem for file in files if file.read_text() != (before / file.name).read_text()]
    ratios = bench.modelled_ratios(before, after)
    mean = geometric_mean(ratios.values())
    print(f"{suite}: {mean:.4f} of the modelled cycles over {len(ratios)} kernels"
          f"{'' if mean < BOUND else '  MISS'}")
    print(f"  {len(changed)} of {len(files)} files change", *changed)
    for kernel, ratio in sorted(ratios.items(), key=lambda item: -item[1]):
        if ratio >= BOUND:
            print(f"  {ratio:.4f} {kernel}")
    return mean < BOUND


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--suites", nargs="+", choices=KERNEL_SUITES, default=KERNEL_SUITES)
    parser.add_argument("--repairs", nargs="+", default=["all"], metavar="PASS",
                        help="measure only these; see docs/repairs.md")
    parser.add_argument("--options", default=KEEP, help="Tandem's options; default: %(default)s")
    Bench.add_arguments(parser)
    args = parser.parse_args()
    bench = Bench.from_arguments(args)
    met = [measure(bench, suite, args.options, args.repairs) for suite in args.suites]
    return int(not all(met))


if __name__ == "__main__":
    run_main(main)
