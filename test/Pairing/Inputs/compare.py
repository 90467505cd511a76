"""Runs a clang or llc command without and with Tandem, and compares the assembly.

Tandem's must pass the machine verifier, llvm-mc and `tandem check`, have no pair that
issue_slots.py finds hazardous, add no half with two scalars, keep each kernel's occupancy and
scratch, and compute in the emulator what stock's does. Then each EXPECT line of the test, a Python
expression over `new` and `stock`, must be true. The assembly stays in OUT.s and OUT.stock.s.
"""

import argparse
import json
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from issue_slots import count_round_trips, parse_ops, same_parity_sources


@dataclass
class Code:
    text: str

    def __getitem__(self, function: str) -> "Code":
        parts = re.split(r"^\s*\.type\s+(\S+),@function.*", self.text, flags=re.M)
        return Code(dict(zip(parts[1::2], parts[2::2]))[function])

    @property
    def loop(self) -> "Code":
        """The blocks that are in a loop."""
        blocks = re.split(r"^(?=\.LBB|; %bb\.|\.Lfunc_end)", self.text, flags=re.M)
        return Code("".join(block for block in blocks if re.search(r";.*Loop", block)))

    @property
    def lines(self) -> list[str]:
        return [line.strip() for line in re.findall(r"^\t([a-z]+_\w+[^;\n]*)", self.text, re.M)]

    def matching(self, pattern: str) -> list[str]:
        return [line for line in self.lines if re.search(pattern, line)]

    def count(self, pattern: str) -> int:
        """Both halves of a pair can count."""
        return sum(len(re.findall(pattern, line)) for line in self.lines)

    @property
    def slots(self) -> int:
        return len(self.matching("^v_"))

    @property
    def pairs(self) -> int:
        return len(self.matching("^v_dual"))

    @property
    def round_trips(self) -> int:
        """For code without branches."""
        return count_round_trips(self.lines)

    @property
    def cycles_per_pair(self) -> float:
        """The model's, for the VALU instructions from the first FMA to the last."""
        valu = self.matching("^v_")
        fmas = [index for index, line in enumerate(valu) if "_fma" in line]
        text = "\n".join(valu[fmas[0]:fmas[-1] + 1])
        command = ["tandem", "time", "--json", "--waves=16", "-"]
        timed = subprocess.run(command, input=text, text=True, capture_output=True, check=True)
        return float(json.loads(timed.stdout)["cycles_per_iteration"]) / (text.count("_fma") / 2)

    @property
    def hazards(self) -> int:
        return sum(same_parity_sources(*parse_ops(line)) for line in self.matching("^v_dual"))

    @property
    def two_scalar_halves(self) -> int:
        """Those that read two different SGPRs or literals, counting the VCC of a select."""
        count = 0
        for line in self.matching("^v_dual"):
            for half in line.split("::"):
                scalars = set(re.findall(r"\b(?:s\d+|vcc_lo|0x\w+)\b", half))
                count += len(scalars | ({"vcc_lo"} if "cndmask" in half else set())) > 1
        return count

    def facts(self, name: str) -> list[int]:
        return [int(value) for value in re.findall(rf"^; {name}: (\d+)$", self.text, re.M)]

    @property
    def vgprs(self) -> int:
        return max(self.facts("NumVgprs"))

    @property
    def scratch(self) -> int:
        return max(self.facts("ScratchSize"))


def run(*command: str | Path) -> None:
    if subprocess.run(command).returncode:
        sys.exit(f"failed: {' '.join(map(str, command))}")


def keeps_resources(new: Code, stock: Code) -> bool:
    def both(name: str) -> "zip[tuple[int, int]]":
        return zip(new.facts(name), stock.facts(name), strict=True)

    return all(a >= b for a, b in both("Occupancy")) and all(a <= b for a, b in both("ScratchSize"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("--plugin", "--test", "--out"):
        parser.add_argument(name, required=True)
    parser.add_argument("--prefix", default="EXPECT", help="of the lines that apply")
    parser.add_argument("--no-run", action="store_true", help="for code that cannot be launched")
    parser.add_argument("command", nargs=argparse.REMAINDER)
    args = parser.parse_args()

    command = args.command
    verify = ["-verify-machineinstrs", "-tandem-verify-each"]
    load = [f"-load-pass-plugin={args.plugin}", *verify]
    if command[0] == "clang":
        command.append("-S")
        load = [f"-fpass-plugin={args.plugin}", *(f"-mllvm={flag}" for flag in verify)]
    before, after = Path(f"{args.out}.stock.s"), Path(f"{args.out}.s")
    run(*command, "-o", before)
    run(*command, *load, "-o", after)

    chip = re.findall(r"(?:-mcpu|--offload-arch)=(\S+)", " ".join(command))[-1]
    features = [f"-mattr={name}" for name in re.findall(r"\+real-true16", " ".join(command))]
    if "-mwavefrontsize64" in command:
        features.append("-mattr=+wavefrontsize64")
    run("llvm-mc", "-triple=amdgcn-amd-amdhsa", f"-mcpu={chip}", *features, "-filetype=null", after)
    run("tandem", "check", after)
    if not args.no_run:
        run("tandem", "equiv", "--strict", before, after)

    expectations = re.findall(rf"\b{args.prefix}: (.*)", Path(args.test).read_text())
    if not expectations:
        sys.exit(f"{args.test} has no {args.prefix} line")
    new, stock = Code(after.read_text()), Code(before.read_text())
    names = {"new": new, "stock": stock, "keeps_resources": keeps_resources}
    always = [
        "new.hazards == 0",
        "new.two_scalar_halves <= stock.two_scalar_halves",
        "keeps_resources(new, stock)",
    ]
    if untrue := [line for line in always + expectations if not eval(line, names)]:
        for name, code in ("stock", stock), ("new", new):
            print(f"{name}: {code.slots} slots, {code.pairs} pairs, {code.hazards} hazardous;",
                  f"in loops {code.loop.slots} slots, {code.loop.pairs} pairs")
        sys.exit("\n".join(f"not true: {line}" for line in untrue))


if __name__ == "__main__":
    main()
