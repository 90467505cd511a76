#!/usr/bin/env python3
"""Run piglit's OpenCL program tests in the emulator, compiled by stock llc and by Tandem.

A build is `stock32`, `stock64`, or a string of Tandem's options. Each test that does not pass is
listed with its cause. The exit status is 1 if a stock build passes less than 97% of the tests,
or if Tandem fails one that stock passes in wave32.

Results are kept by a hash of the code, the tests and the emulator. So a file that Tandem leaves
as stock compiles it is run only once.
"""

import argparse
import hashlib
import json
import re
import shlex
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))

import make_corpus
import piglit_format
from suites import MAIN_CHIP, Bench, progress
from piglit_format import UNWRITTEN, Argument, FormatError, Test, parse_tests
from toolchain import Command, ToolError, run, run_main

STOCK_FLAGS: dict[str, list[str]] = {
    "stock32": [],
    "stock64": ["-mattr=-wavefrontsize32,+wavefrontsize64"],
}
MIN_PASSED = 0.97
MAX_GROUP = 256

# Why a test does not pass, or None.
Cause = str | None


@dataclass(frozen=True)
class Program:
    name: str
    tests: list[Test]


def find_programs(sources: Path) -> list[Program]:
    return [
        Program(name, parse_tests(make_corpus.read(path)))
        for path in sorted(sources.glob(make_corpus.SUITES["piglit"].glob))
        for name, _, _ in make_corpus.piglit(sources, [path])
    ]


def default_group(grid: list[int]) -> list[int]:
    """The runtime's choice where a test makes none. It must divide the grid."""
    group, room = [], MAX_GROUP
    for side in grid:
        group.append(max(size for size in range(1, room + 1) if side % size == 0))
        room //= group[-1]
    return group


def shape_flags(test: Test) -> list[str]:
    grid = test.size("global_size") or [1]
    sizes = {"grid": grid, "group": test.size("local_size") or default_group(grid),
             "offset": test.size("global_offset") or [0]}
    return [f"--{flag}={','.join(map(str, size))}" for flag, size in sizes.items()]


def argument_flags(inputs: list[Argument], outputs: list[Argument], folder: Path) -> list[str]:
    contents = {each.index: UNWRITTEN * each.size for each in outputs}
    contents |= {each.index: each.contents() for each in inputs}
    for index, data in contents.items():
        (folder / str(index)).write_bytes(data)
    # A NULL buffer is how a test asks for local memory.
    local = {each.index: f"local:{each.size}" for each in inputs if each.is_null}
    flags = [f"--arg={local.get(index, f'@{folder / str(index)}')}" for index in sorted(contents)]
    return flags + [f"--out={each.index}={folder / str(each.index)}" for each in outputs]


def launch_flags(test: Test, folder: Path) -> list[str]:
    inputs, outputs = (list(map(Argument.parse, each)) for each in (test.inputs, test.outputs))
    folder.mkdir()
    kernel = f"--kernel={test.keys.get('kernel_name')}"
    return [kernel, *shape_flags(test), *argument_flags(inputs, outputs, folder)]


def judge(test: Test, folder: Path) -> Cause:
    mismatches = (each.mismatch((folder / str(each.index)).read_bytes())
                  for each in map(Argument.parse, test.outputs))
    mismatch = next(filter(None, mismatches), None)
    if test.keys.get("expect_test_fail", "").lower() in ("true", "1"):
        return None if mismatch else "passes, but is meant to fail"
    return mismatch


def digest(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()


class Runner:
    def __init__(self, bench: Bench) -> None:
        self.tools = bench.tools
        self.bitcode = bench.suite("piglit")
        self.kept = bench.work / "piglit"
        self.kept.mkdir(parents=True, exist_ok=True)
        self.llvm_version = run([self.tools.llvm / "llc", "--version"]).stdout.encode()
        judges = [self.tools.tandem, Path(__file__), Path(piglit_format.__file__)]
        self.judges = digest(*(path.read_bytes() for path in judges)).encode()

    def compile(self, source: Path, build: str, folder: Path) -> Path:
        is_stock = build in STOCK_FLAGS
        kept = self.kept / f"{digest(self.llvm_version, build.encode(), source.read_bytes())}.o"
        if is_stock and kept.exists():
            return kept
        code = folder / "code.o"
        llc = self.tools.llc(MAIN_CHIP, *STOCK_FLAGS.get(build, []), plugin=not is_stock)
        run([*llc, "-filetype=obj", source, "-o", code], "" if is_stock else build)
        # Tandem's mark would make equal code look different.
        run([self.tools.llvm / "llvm-objcopy", "--remove-section=.comment", code])
        return code.replace(kept) if is_stock else code

    def run_tests(self, tests: list[Test], code: Path, folder: Path) -> list[Cause]:
        """Runs all tests in one process. Test n is line n of the list, and has the folder n."""
        causes: dict[int, Cause] = {}
        lines = [""] * len(tests)
        for number, test in enumerate(tests, 1):
            try:
                lines[number - 1] = shlex.join(launch_flags(test, folder / str(number)))
            except FormatError as error:
                causes[number] = str(error)
        if any(lines):
            (folder / "list").write_text("\n".join(lines))
            command: Command = [self.tools.tandem, "run", code, "--no-cycles"]
            errors = run([*command, f"--launches={folder / 'list'}"], accept=(0, 2)).stderr
            stops = re.findall(r"list': line (\d+): (.*)", errors)
            if errors and not stops:
                return [errors.strip()] * len(tests)
            causes |= {int(number): message for number, message in stops}
        return [causes.get(n) or judge(test, folder / str(n)) for n, test in enumerate(tests, 1)]

    def run_program(self, program: Program, build: str) -> list[Cause]:
        source = self.bitcode / f"{program.name}.bc"
        if not source.exists():
            return ["clang does not compile the source"] * len(program.tests)
        with tempfile.TemporaryDirectory(dir=self.kept) as name:
            folder = Path(name)
            try:
                code = self.compile(source, build, folder)
            except ToolError as error:
                why = re.search(r"(?i)error: .*", str(error))
                return [f"llc fails: {why[0] if why else error}"] * len(program.tests)
            key = digest(self.judges, code.read_bytes(), repr(program.tests).encode())
            kept = self.kept / f"{key}.json"
            if not kept.exists():
                fresh = folder / "results.json"
                fresh.write_text(json.dumps(self.run_tests(program.tests, code, folder)))
                fresh.replace(kept)
        causes: list[Cause] = json.loads(kept.read_text())
        return causes

    def run_build(self, programs: list[Program], build: str) -> dict[str, Cause]:
        progress(build)
        results = self.tools.map(lambda program: self.run_program(program, build), programs)
        return {
            f"{program.name} #{number} ({test.keys.get('name', '')})": cause
            for program, causes in zip(programs, results)
            for number, (test, cause) in enumerate(zip(program.tests, causes), 1)
        }


def report(build: str, causes: dict[str, Cause], stock: dict[str, Cause]) -> bool:
    """Prints a build's failures, leaving out those that stock32 has listed."""
    failures = {test: cause for test, cause in causes.items() if cause}
    new = [test for test in failures if causes is stock or not stock[test]]
    for test in new:
        print(f"{build}: {test}: {failures[test]}")
    passed = len(causes) - len(failures)
    versus = f", {len(new)} fail only here" * (causes is not stock)
    share = passed / len(causes)
    print(f"{build}: {passed} of {len(causes)} pass ({share:.2%}){versus}", flush=True)
    return share >= MIN_PASSED if build in STOCK_FLAGS else not new


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("builds", nargs="*", default=["stock64", "wave=auto", "wave=64"],
                        help="run after stock32; default: stock64 wave=auto wave=64")
    parser.add_argument("--only", default="", metavar="REGEX", help="choose files by name")
    parser.add_argument("--sources", type=Path, help="piglit's folder; default: download it")
    Bench.add_arguments(parser)
    args = parser.parse_args()
    bench = Bench.from_arguments(args)

    runner = Runner(bench)
    suite = make_corpus.SUITES["piglit"]
    sources = args.sources or next(
        make_corpus.unpack([suite.packages], bench.cache).glob(suite.root)
    )
    programs = [each for each in find_programs(sources) if re.search(args.only, each.name)]
    if not any(program.tests for program in programs):
        raise ToolError(f"no test under {sources} matches")
    stock = runner.run_build(programs, "stock32")
    is_fine = report("stock32", stock, stock)
    for build in (build for build in args.builds if build != "stock32"):
        is_fine &= report(build, runner.run_build(programs, build), stock)
    return 0 if is_fine else 1


if __name__ == "__main__":
    run_main(main)
