#!/usr/bin/env python3
"""List where the VALU cycles of some kernels go, by opcode, in the cost model.

Each kernel counts the same. "Of VALU" is an opcode's share of a kernel's VALU cycles. "Of all" is
its share of the kernel's time, counted only as far as the VALU is the busiest unit: about the most
that removing the opcode could gain. Callees are left out, unless --all lists them as kernels.
"""

import argparse
import json
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).resolve().parents[1]))

from toolchain import Toolchain, run, run_main


def kernels_in(tandem: Path, paths: list[Path], flags: list[str]) -> Iterator[dict[str, Any]]:
    for path in paths:
        for file in sorted(path.glob("*.[os]")) if path.is_dir() else [path]:
            report = run([tandem, "report", "--json", "--listing", *flags, file])
            yield from json.loads(report.stdout)["kernels"]


def cycles_by_opcode(kernel: dict[str, Any]) -> dict[str, float]:
    """The halves of a pair share its cycles."""
    cycles: dict[str, float] = {}
    for row in kernel["listing"]:
        if row["unit"] in ("VALU", "transcendental"):
            halves = row["text"].split("::")
            own = row["cycles"] if row["unit"] == "VALU" else 1
            for half in halves:
                opcode = re.sub(r"_dual|_e32|_e64", "", half.split()[0])
                cycles[opcode] = cycles.get(opcode, 0) + own * row["executions"] / len(halves)
    return cycles


def valu_weight(kernel: dict[str, Any]) -> float:
    """The share of the kernel's time that its VALU cycles take, if it could gain from fewer."""
    valu = kernel["busy_cycles"]["VALU"]
    others = [cycles for unit, cycles in kernel["busy_cycles"].items() if unit != "VALU"]
    others += [level["cycles_per_wave"] for level in kernel["memory"]["levels"]]
    return float(valu / kernel["cycles_per_wave"]) if valu >= max(others) else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    Toolchain.add_arguments(parser)
    parser.add_argument("paths", nargs="+", type=Path, help="code objects, assembly or folders")
    parser.add_argument("--top", type=int, default=25, help="the number of opcodes to list")
    parser.add_argument("--all", action="store_true", help="device functions too")
    args = parser.parse_args()

    of_valu: dict[str, float] = defaultdict(float)
    of_all: dict[str, float] = defaultdict(float)
    largest: dict[str, tuple[float, str]] = {}
    limits: Counter[str] = Counter()
    tandem = Toolchain.from_arguments(args).tandem
    for kernel in kernels_in(tandem, args.paths, ["--all"] * args.all):
        limits[kernel["bottleneck"]] += 1
        cycles = cycles_by_opcode(kernel)
        total = sum(cycles.values()) or 1
        for opcode, own in cycles.items():
            gain = own / total * valu_weight(kernel)
            of_valu[opcode] += own / total
            of_all[opcode] += gain
            largest[opcode] = max(largest.get(opcode, (0, "")), (gain, kernel["name"]))

    count = limits.total()
    print(f"{count} kernels, bound by:", ", ".join(f"{k} {n}" for k, n in limits.most_common()))
    print(f"{'opcode':24} of VALU  of all  most in")
    for opcode in sorted(of_valu, key=lambda name: -of_valu[name])[:args.top]:
        share, name = largest[opcode]
        shares = f"{of_valu[opcode] / count:7.1%} {of_all[opcode] / count:7.1%}"
        print(f"{opcode:24} {shares}  {name[:50]} ({share:.0%})")
    return 0


if __name__ == "__main__":
    run_main(main)
