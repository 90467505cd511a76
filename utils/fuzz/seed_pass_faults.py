#!/usr/bin/env python3
"""Put faults into the source of the passes, and count those that the checks catch.

A copy of the checkout is built once, with every fault behind a switch. Each is then switched on
alone, for the tests of its pass and, if they all pass, for some random kernels.
The exit status is 1 if under 90% are caught.
"""

import argparse
import re
import sys
import tomllib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))

from toolchain import ROOT, ToolError, find_llvm, run, run_main

LEAST_CAUGHT = 0.9
RANDOM_KERNELS = 200
# A fault may make a pass loop for ever, which a check would also show.
TIME_LIMIT = ["timeout", "600"]
FAILED, TIMED_OUT = 1, 124
# The number is in a file, since the tests give their programs a clean environment.
SWITCH = """#pragma clang diagnostic ignored "-Weverything"
#include <fstream>
static bool seededFault(int Number) {
  static const int Chosen = [] {
    int Read = 0;
    std::ifstream(R"(%s)") >> Read;
    return Read;
  }();
  return Chosen == Number;
}
"""


@dataclass(frozen=True)
class Fault:
    number: int
    step: str
    tests: tuple[str, ...]
    families: tuple[str, ...]
    file: str
    piece: str
    wrong: str

    def span(self, source: str) -> tuple[int, int]:
        """Where the expression to replace stands."""
        parts = [r"\s*".join(map(re.escape, "".join(part.split())))
                 for part in self.piece.split("@@")]
        if len(parts) != 3:
            raise ToolError(f"{self.step}: '{self.piece}' needs two @@ marks")
        found = list(re.finditer(r"{}\s*({})\s*{}".format(*parts), source))
        if len(found) != 1:
            raise ToolError(f"{self.step}: {self.file} has '{self.piece}' {len(found)} times")
        return found[0].span(1)


def read_faults(path: Path) -> list[Fault]:
    faults: list[Fault] = []
    try:
        for step, table in tomllib.loads(path.read_text()).items():
            for file, piece, wrong in table["faults"]:
                faults.append(Fault(len(faults) + 1, step, tuple(table["tests"]),
                                    tuple(table["families"]), f"lib/{file}", piece, wrong))
    except (OSError, KeyError, ValueError) as error:
        raise ToolError(f"cannot read the faults in {path}: {error!r}") from error
    for fault in faults:
        for name in (fault.file, *(f"test/{test}" for test in fault.tests)):
            if not (ROOT / name).exists():
                raise ToolError(f"{fault.step}: there is no {name}")
    return faults


def seeded_sources(faults: list[Fault], switch: Path) -> dict[str, str]:
    sources = {fault.file: (ROOT / fault.file).read_text() for fault in faults}
    places = [(fault.span(sources[fault.file]), fault) for fault in faults]
    # From the end, so that the earlier places stay where they are.
    for (start, end), fault in sorted(places, key=lambda place: place[0], reverse=True):
        text = sources[fault.file]
        either = f"(seededFault({fault.number}) ? ({fault.wrong}) : ({text[start:end]}))"
        sources[fault.file] = text[:start] + either + text[end:]
    return {file: SWITCH % switch + text for file, text in sources.items()}


@dataclass(frozen=True)
class SeededTree:
    tree: Path
    switch: Path

    def build(self, seeded: dict[str, str]) -> None:
        """Writes only the files that changed, so that a second run builds little."""
        for name in run(["git", "-C", ROOT, "ls-files", "-z"]).stdout.split("\0")[:-1]:
            copy = self.tree / name
            content = seeded[name].encode() if name in seeded else (ROOT / name).read_bytes()
            if not copy.exists() or copy.read_bytes() != content:
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(content)
                copy.chmod((ROOT / name).stat().st_mode)
        print(f"building {self.tree}", file=sys.stderr, flush=True)
        # Ninja prints errors on standard output, and a ToolError quotes standard error.
        run(["bash", "-c", '"$0" >&2', self.tree / "utils/setup.sh"])

    def fails(self, number: int, command: list[str | Path]) -> bool:
        self.switch.write_text(str(number))
        try:
            return run([*TIME_LIMIT, *command], accept=(0, FAILED, TIMED_OUT)).status != 0
        finally:
            self.switch.write_text("0")

    def lit(self, tests: tuple[str, ...]) -> list[str | Path]:
        return [find_llvm() / "lit", "-q", "--max-failures=1",
                *(self.tree / "build/test" / test for test in tests)]

    def random_kernels_fail(self, number: int, families: tuple[str, ...]) -> bool:
        # Passed kernels are remembered, so each setting of the switch has its own folder.
        return self.fails(number, [
            sys.executable, self.tree / "utils/fuzz/random_kernels.py", "--no-reduce",
            f"--count={RANDOM_KERNELS}", "--options=wave=keep", "--families", *families,
            f"--work={self.switch.parent / 'random' / str(number)}"])

    def judge(self, fault: Fault) -> str:
        if self.fails(fault.number, self.lit(fault.tests)):
            return "tests"
        if not fault.families or not self.random_kernels_fail(fault.number, fault.families):
            return "missed"
        if self.random_kernels_fail(0, fault.families):
            raise ToolError(f"the random kernels of {fault.step} fail without a fault")
        return "random kernels"


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("numbers", nargs="*", type=int, help="of the faults to try; default: all")
    parser.add_argument("--faults", type=Path, default=Path(__file__).with_name("pass_faults.toml"))
    parser.add_argument("--check", action="store_true",
                        help="only check that each fault still fits the source")
    parser.add_argument("--work", type=Path, default=ROOT / "build/pass-faults")
    args = parser.parse_args()
    work = args.work.resolve()
    copy = SeededTree(work / "tree", work / "fault")
    faults = read_faults(args.faults)
    seeded = seeded_sources(faults, copy.switch)
    print(f"{len(faults)} faults in {len({fault.step for fault in faults})} passes and rules")
    if args.check:
        return 0
    chosen = [fault for fault in faults if not args.numbers or fault.number in args.numbers]
    if len(chosen) < len(set(args.numbers)):
        parser.error(f"the faults have the numbers 1 to {len(faults)}")

    copy.build(seeded)
    if copy.fails(0, copy.lit(tuple({test for fault in chosen for test in fault.tests}))):
        raise ToolError("the tests fail without a fault")
    outcomes = Counter[str]()
    for fault in chosen:
        outcome = copy.judge(fault)
        outcomes[outcome] += 1
        print(f"{fault.number:3} {outcome:14} {fault.step}: {fault.piece}", flush=True)
    caught = len(chosen) - outcomes["missed"]
    print(f"caught {caught} of {len(chosen)}: {outcomes['tests']} by tests, "
          f"{outcomes['random kernels']} more by random kernels")
    return int(caught < LEAST_CAUGHT * len(chosen))


if __name__ == "__main__":
    run_main(main)
