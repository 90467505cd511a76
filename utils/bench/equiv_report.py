"""Runs `tandem equiv` on two files, for the scripts that read its report."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from toolchain import Toolchain, run


@dataclass(frozen=True)
class Compared:
    """One kernel of two files, with its entry in the JSON report."""

    first: Path
    second: Path
    report: dict[str, Any]

    @property
    def verdict(self) -> str:
        return str(self.report["verdict"])

    @property
    def label(self) -> str:
        return f"{self.first.stem}:{self.report['name']}"


def compare(tools: Toolchain, first: Path, second: Path, *flags: str) -> list[Compared]:
    output = run([tools.tandem, "equiv", "--json", *flags, first, second], accept=(0, 1)).stdout
    return [Compared(first, second, {**entry, "file": first.stem})
            for entry in json.loads(output)["kernels"]]
