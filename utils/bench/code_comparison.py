"""Compares a stack's own code objects with those that it builds through Tandem."""

import json
import re
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from toolchain import Toolchain, run

COLUMNS = [
    "Kernels in files",
    "Files left as they were",
    "Findings (count)",
    "`equiv`: same, different, inconclusive",
    "Added compare-and-swaps (count)",
    "Cycles (model)",
    "Instructions (count)",
]


@dataclass(frozen=True)
class Comparison:
    # One for each of COLUMNS.
    cells: list[str]
    # Whether each target is met.
    targets: dict[str, bool]


def compare_builds(tools: Toolchain, label: str, work: Path, files_left: int) -> Comparison:
    """Compares WORK/stock with WORK/tandem, and prints the kernels that are not shown the same."""

    def tandem_json(*words: str | Path) -> Any:
        return json.loads(run([tools.tandem, *words, "--json"], accept=(0, 1)).stdout)

    def findings(files: list[Path]) -> int:
        return sum(len(tandem_json("check", file)["findings"]) for file in files)

    def swaps(file: Path) -> int:
        listing = run([tools.llvm / "llvm-objdump", "-d", file]).stdout
        return len(re.findall(r"^\s+\w+_cmp(swap|store)", listing, re.M))

    folders = work / "stock", work / "tandem"
    stock, ours = (sorted(folder.iterdir()) for folder in folders)
    summary = tandem_json("diff", *folders)["summary"]
    cycles, count = (summary[key]["geomean"] for key in ("cycles_per_work_item", "instructions"))
    kernels = tandem_json("equiv", *folders)["kernels"]
    verdicts = Counter(kernel["verdict"] for kernel in kernels)
    for kernel in kernels:
        if kernel["verdict"] != "same":
            where = f"{label}: {kernel['file']}: {kernel['name']}"
            print(f"{where}: {kernel['verdict']}: {kernel['reason']}", file=sys.stderr)
    added_swaps = sum(max(swaps(new) - swaps(old), 0) for old, new in zip(stock, ours))
    remaining = findings(ours)
    cells = [
        f"{len(kernels)} in {len(stock)}",
        str(files_left),
        f"{findings(stock)}, now {remaining}",
        ", ".join(str(verdicts[verdict]) for verdict in ("same", "different", "inconclusive")),
        str(added_swaps),
        f"{cycles:.3f}",
        f"{count:.3f}",
    ]
    targets = {
        "no finding": remaining == 0,
        "no kernel different": verdicts["different"] == 0,
        "no added compare-and-swap": added_swaps == 0,
        "fewer modelled cycles": cycles < 1,
    }
    return Comparison(cells, targets)
