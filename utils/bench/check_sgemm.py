#!/usr/bin/env python3
"""Compare seb-v's SGEMM kernel 5, compiled from source, with his hand-tuned kernel 8.

    check_sgemm.py CHECKOUTS

CHECKOUTS holds a checkout of seb-v/fp32_sgemm_amd, under its own name. The times are the model's,
for the launch that was published. The status is 1 if Tandem's code is over 10% slower than
kernel 8, or if the emulator does not find its results equal to stock LLVM's.
"""

import argparse
import csv
import sys
from dataclasses import replace
from pathlib import Path

UTILS = Path(__file__).resolve().parents[1]
sys.path += [str(UTILS), str(UTILS / "calibrate")]

from calibrate_kernels import launch_flags, only_kernel
from kernel_rows import Row, RowBuilder
from toolchain import Toolchain, run, run_main

BOUND = 1.10


def published_row(name: str) -> Row:
    with (UTILS / "calibrate/published_kernels.csv").open(newline="") as file:
        return next(Row(**line) for line in csv.DictReader(file) if line["id"] == name)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("--cache", type=Path, help="for downloads; default: BUILD/bench/cache")
    parser.add_argument("--options", default="wave=keep", help="Tandem's; default: %(default)s")
    Toolchain.add_arguments(parser)
    args = parser.parse_args()
    tools = Toolchain.from_arguments(args)
    work = tools.build / "bench/sgemm"
    cache = (args.cache or tools.build / "bench/cache").resolve()

    tuned = published_row("k008")
    # The flags are those of the author's build script.
    source = replace(published_row("k005"), id="stock", path="src/kernel5_lds_optim.cpp",
                     flags="-O3 -std=c++17 -mcumode")
    RowBuilder(tools, args.checkouts, work, cache).build_all([tuned, source])
    stock, new = work / "stock.hsaco", work / "tandem.s"
    run([*tools.llc(source.chip, plugin=True), work / "stock.bc", "-o", new], args.options)

    builds = [("kernel 8, by hand", work / "k008.hsaco", tuned),
              ("kernel 5, stock LLVM", stock, source), ("kernel 5, Tandem", new, source)]
    times = [only_kernel(tools, code, *launch_flags(row))["prediction"]["microseconds"]
             for _, code, row in builds]
    for (name, _, _), time in zip(builds, times):
        print(f"{name:22}{time:7,.0f} us modelled, {time / times[0]:.3f} of kernel 8")
    verdict = run([tools.tandem, "equiv", stock, new], accept=(0, 1)).stdout.splitlines()[-1]
    print("emulator:", verdict)
    return 0 if times[-1] <= BOUND * times[0] and verdict.startswith("1 same") else 1


if __name__ == "__main__":
    run_main(main)
