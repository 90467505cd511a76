#!/usr/bin/env python3
"""Compile the WMMA example and test kernels with stock LLVM and with Tandem, and cost them.

Prints the table of docs/wmma.md, or rewrites it there with --update.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))

from pages import rewrite, table
from toolchain import ROOT, TRIPLE, Toolchain, run, run_main

EXAMPLE = ROOT / "examples/wmma_gemm.hip"
TESTS = ROOT / "test/Wmma"
KERNELS = ("gemm-2x2.cl", "chain-delay.cl", "f16-opsel.cl", "scaled-i8.cl")
BUILDS: dict[str, str | None] = {"stock": None, "Tandem": "wmma=auto"}


def assembly(tools: Toolchain, source: Path, options: str | None) -> str:
    """For gfx1100. Without options, the plugin is not loaded."""
    if source.suffix == ".hip":
        target = ["-nogpuinc", "--cuda-device-only", "--offload-arch=gfx1100"]
    else:
        target = ["-target", TRIPLE, "-mcpu=gfx1100"]
    plugin = [f"-fpass-plugin={tools.plugin}"] if options else []
    flags = ["-nogpulib", "-O3", f"-I{ROOT / 'include'}", "-S", "-o", "-"]
    return run([tools.llvm / "clang", *target, *plugin, *flags, source], options or "").stdout


def row(tools: Toolchain, source: Path, build: str, options: str | None) -> list[str]:
    with tempfile.NamedTemporaryFile("w", suffix=".s") as file:
        file.write(assembly(tools, source, options))
        file.flush()
        report = json.loads(run([tools.tandem, "report", "--json", file.name]).stdout)
    kernel = report["kernels"][0]
    loop = max(kernel["loops"], key=lambda each: float(each["share"]))
    counts = loop["wmma"], loop["bank_conflicts"], kernel["vgprs"], kernel["occupancy"]
    return [f"`{source.name}`", build, *map(str, counts), f"{loop['cycles_per_wave']:.0f}",
            f"{kernel['cycles_per_wave']:.0f}", kernel["bottleneck"]]


def results(tools: Toolchain) -> str:
    jobs = [(EXAMPLE, *build) for build in BUILDS.items()]
    jobs.append((EXAMPLE, "`wmma=dot`", "wmma=dot"))
    jobs += [(TESTS / name, *build) for name in KERNELS for build in BUILDS.items()]
    header = ["Kernel", "Build", "WMMAs in the loop", "Bank conflicts in the loop", "VGPRs",
              "Waves per SIMD", "Cycles per trip", "Cycles per wave", "Bottleneck"]
    return table(header, tools.map(lambda job: row(tools, *job), jobs))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--update", action="store_true", help="rewrite docs/wmma.md")
    Toolchain.add_arguments(parser)
    args = parser.parse_args()
    text = results(Toolchain.from_arguments(args))
    print(text)
    if args.update:
        rewrite(ROOT / "docs/wmma.md", "bench/wmma_results.py", text)
    return 0


if __name__ == "__main__":
    run_main(main)
