#!/usr/bin/env python3
"""Measure how many wave instructions the emulator executes in a second of CPU time, on SGEMM.

The time is that of the whole `tandem run` process. The exit status is 1 if a build runs at less
than 5 million a second without the cycle model.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))

from suites import MAIN_CHIP
from toolchain import ROOT, TRIPLE, Toolchain, run, run_main

SOURCE = ROOT / "test/Pairing/Cases/sgemm-8x8-lds.cl"
HEADERS = ROOT / "test/Pairing/Inputs"
MIN_RATE = 5e6


def rate(tools: Toolchain, code: Path, depth: int, *flags: str) -> float:
    matrix = f"--arg=f32[{64 * depth}]:0.5,-1.25,3,0.1,-2"
    arguments = [matrix, matrix, "--arg=f32[4096]", f"--arg=i32:{depth}"]
    done = run([tools.tandem, "run", code, "--json", *arguments, *flags])
    return float(json.loads(done.stdout)["instructions"] / done.cpu_seconds)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--depth", type=int, default=65536, help="K, a multiple of 8")
    Toolchain.add_arguments(parser)
    args = parser.parse_args()
    tools = Toolchain.from_arguments(args)

    plugin = f"-fpass-plugin={tools.plugin}"
    builds: dict[str, list[str]] = {"stock": [], "Tandem, wave=keep": [plugin]}
    is_fine = True
    with tempfile.TemporaryDirectory() as folder:
        code = Path(folder, "sgemm.o")
        for name, flags in builds.items():
            run([tools.llvm / "clang", "-target", TRIPLE, f"-mcpu={MAIN_CHIP}", "-nogpulib", "-O3",
                 "-w", "-c", f"-I{HEADERS}", *flags, SOURCE, "-o", code], "wave=keep")
            plain = rate(tools, code, args.depth, "--no-cycles")
            timed = rate(tools, code, args.depth)
            print(f"{name}: {plain / 1e6:.1f} million wave instructions a second, "
                  f"{timed / 1e6:.1f} million with the cycle model")
            is_fine &= plain >= MIN_RATE
    return 0 if is_fine else 1


if __name__ == "__main__":
    run_main(main)
