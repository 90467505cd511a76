#!/usr/bin/env python3
"""Compile seeded random kernels with stock llc and with Tandem, and compare them in the emulator.

Stock's code is built once for all option strings, and kept. A run that is interrupted goes on
where it stopped, unless Tandem was rebuilt. Each failing kernel is reduced and written to the work
folder. The exit status is 1 if a kernel differs or fails to compile with Tandem, or if too few
comparisons were conclusive.
"""

import argparse
import json
import os
import shlex
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).resolve().parents[1]))

import kernel_generator
from kernel_generator import Kernel, Position, module_text
from toolchain import TRIPLE, Command, Toolchain, ToolError, run, run_main

DEFAULT_OPTIONS = ["wave=keep", "wave=64", "wave=auto"]
# The reference avoids the steps in which LLVM miscompiles such kernels. Tandem has to repair them.
SOUND_STOCK_FLAGS = ["-disable-machine-sink", "-amdgpu-codegenprepare-mul24=0"]
KERNELS_PER_MODULE = 50
SECONDS_PER_COMMAND = 600
MIN_CONCLUSIVE = 0.95
FAILURES = ("different", "failed")
FIGURES = ("same", *FAILURES, "repaired", "inconclusive", "refused_by_stock", "wave64", "pairs",
           "pairs_executed")


@dataclass
class Outcome:
    counts: Counter[str] = field(default_factory=Counter)
    detail: str = ""

    @property
    def failure(self) -> str | None:
        return next((kind for kind in FAILURES if self.counts[kind]), None)


def run_bounded(command: Command, options: str = "", accept: Sequence[int] = (0,)) -> str:
    return run(["timeout", "--foreground", str(SECONDS_PER_COMMAND), *command], options,
               accept).stdout


def digest(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()[:24]


class Campaign:
    def __init__(self, args: argparse.Namespace, tools: Toolchain) -> None:
        self.seed: int = args.seed
        self.options: list[str] = args.options
        self.work: Path = args.work or tools.build / "random-kernels"
        self.reduces: bool = not args.no_reduce
        self.tandem = tools.tandem
        llc = [str(tools.llvm / "llc"), f"-mcpu={args.mcpu}", f"-O{args.O}", "-filetype=obj"]
        llc += ["-global-isel", "-global-isel-abort=0"] * args.global_isel
        self.stock = [*llc, *SOUND_STOCK_FLAGS]
        self.ours = [*llc, f"-load-pass-plugin={tools.plugin}", *shlex.split(args.llc_flags)]
        self.version = run([self.stock[0], "--version"]).stdout
        programs = [self.tandem, *sorted(tools.plugin.parent.glob("*.so")),
                    Path(kernel_generator.__file__), Path(__file__)]
        self.identity = digest(self.version, self.ours, self.seed,
                               [sha256(path.read_bytes()).digest() for path in programs])
        for folder in "stock", "passed":
            (self.work / folder).mkdir(parents=True, exist_ok=True)

    def check_flags(self) -> None:
        """A wrong flag would otherwise show up as thousands of failing kernels."""
        for options in self.options:
            empty = run([*self.ours, f"-mtriple={TRIPLE}", os.devnull, "-o", os.devnull], options)
            if empty.stderr:
                raise ToolError(empty.stderr.strip())

    def stock_object(self, source: Path) -> Path | None:
        cached = self.work / "stock" / f"{digest(self.version, self.stock, source.read_text())}.o"
        if not cached.exists():
            fresh = source.with_suffix(".stock.o")
            try:
                run_bounded([*self.stock, source, "-o", fresh])
            except ToolError:
                return None
            fresh.replace(cached)
        return cached

    def verdicts(self, stock: Path, source: Path, options: str, *flags: str) -> list[Any]:
        ours = source.with_suffix(".tandem.o")
        run_bounded([*self.ours, *flags, source, "-o", ours], options)
        report = run_bounded([self.tandem, "equiv", "--json", stock, ours], accept=(0, 1))
        return list(json.loads(report)["kernels"])

    def compare(self, kernels: Sequence[Kernel], options: str) -> Outcome:
        with tempfile.TemporaryDirectory(dir=self.work) as folder:
            source = Path(folder, "kernels.ll")
            source.write_text(module_text(kernels))
            stock = self.stock_object(source)
            if not stock:
                return Outcome(Counter(refused_by_stock=len(kernels)))
            try:
                results = self.verdicts(stock, source, options)
                if any(kernel["verdict"] == "different" for kernel in results):
                    # A difference that goes away with the repairs comes from them alone.
                    bare = self.verdicts(stock, source, options, "-tandem-disable-repair=all")
                    for kernel, unrepaired in zip(results, bare, strict=True):
                        if (kernel["verdict"], unrepaired["verdict"]) == ("different", "same"):
                            kernel["verdict"] = "repaired"
            except ToolError as error:
                return Outcome(Counter(failed=len(kernels)), str(error))
        counts: Counter[str] = Counter()
        for kernel in results:
            counts[kernel["verdict"]] += 1
            counts["wave64"] += kernel["b"]["wave_size"] == 64
            counts.update({key: kernel["b"]["coverage"][key]
                           for key in ("pairs", "pairs_executed")})
        return Outcome(counts, "\n".join(f"{k['name']}, {options}: {k['verdict']}: {k['reason']}"
                                         for k in results if k["verdict"] != "same"))

    def reduce(self, kernel: Kernel, options: str, failure: str) -> Kernel:
        """Drops ever smaller runs of statements for as long as the failure stays."""
        dropped: set[Position] = set()
        size = len(kernel.paths) // 2
        while size:
            paths = kernel.paths
            for start in range(0, len(paths), size):
                attempt = dropped | set(paths[start:start + size])
                smaller = Kernel(self.seed, kernel.number, attempt)
                if (smaller.paths != kernel.paths
                        and self.compare([smaller], options).failure == failure):
                    dropped, kernel = attempt, smaller
            size //= 2
        return kernel

    def record(self, kernels: Sequence[Kernel], options: str, outcome: Outcome) -> None:
        failure = outcome.failure
        if failure and self.reduces and len(kernels) == 1:
            kernels = [self.reduce(kernels[0], options, failure)]
            outcome = self.compare(kernels, options)
        path = self.work / f"seed{self.seed}-{kernels[0].name}-{options.replace('=', '-')}.ll"
        command = shlex.join([*self.ours, f"-tandem={options}", str(path)])
        path.write_text(f"; {command}\n{module_text(kernels)}")
        print(f"{failure}: {path}\n{outcome.detail[:1000]}", file=sys.stderr, flush=True)

    def check(self, kernels: Sequence[Kernel], options: str) -> Counter[str]:
        """Halves a module until each failure is pinned on as few kernels as show it."""
        outcome = self.compare(kernels, options)
        if len(kernels) > 1 and (outcome.failure or outcome.counts["refused_by_stock"]):
            middle = len(kernels) // 2
            halves = self.check(kernels[:middle], options) + self.check(kernels[middle:], options)
            if not outcome.failure or Outcome(halves).failure:
                return halves
        if outcome.failure:
            self.record(kernels, options, outcome)
        elif outcome.detail:
            print(outcome.detail, file=sys.stderr, flush=True)
        return outcome.counts

    def check_module(self, numbers: range) -> list[Counter[str]]:
        """The counts for each option string. Failures are never remembered."""
        kernels: list[Kernel] = []
        results = []
        for options in self.options:
            memo = self.work / "passed" / f"{digest(self.identity, numbers, options)}.json"
            if not memo.exists():
                kernels = kernels or [Kernel(self.seed, number) for number in numbers]
                counts = self.check(kernels, options)
                if Outcome(counts).failure:
                    results.append(counts)
                    continue
                memo.with_suffix(".new").write_text(json.dumps(counts))
                memo.with_suffix(".new").replace(memo)
            results.append(Counter(json.loads(memo.read_text())))
        if numbers.stop % 1000 == 0:
            print(f"... up to kernel {numbers.stop}", file=sys.stderr, flush=True)
        return results


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--count", type=int, default=10000, help="default: %(default)s")
    parser.add_argument("--first", type=int, default=0, help="the number of the first kernel")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--options", nargs="+", default=DEFAULT_OPTIONS,
                        help=f"Tandem's option strings; default: {' '.join(DEFAULT_OPTIONS)}")
    parser.add_argument("--mcpu", default="gfx1100")
    parser.add_argument("-O", choices="0123", default="3")
    parser.add_argument("--global-isel", action="store_true")
    parser.add_argument("--llc-flags", default="", help="more flags for Tandem's side alone")
    parser.add_argument("--no-reduce", action="store_true", help="keep failing kernels whole")
    parser.add_argument("--print", action="store_true", help="print the kernels and stop")
    parser.add_argument("--work", type=Path,
                        help="for failures and stock's objects; default: BUILD/random-kernels")
    Toolchain.add_arguments(parser)
    args = parser.parse_args()
    if args.count < 1 or args.first < 0:
        parser.error("--count must be at least 1, and --first at least 0")
    args.options = list(dict.fromkeys(args.options))
    return args


def main() -> int:
    args = parse_arguments()
    numbers = range(args.first, args.first + args.count)
    if args.print:
        print(module_text(Kernel(args.seed, number) for number in numbers), end="")
        return 0
    tools = Toolchain.from_arguments(args)
    campaign = Campaign(args, tools)
    campaign.check_flags()
    modules = (numbers[start:start + KERNELS_PER_MODULE]
               for start in range(0, args.count, KERNELS_PER_MODULE))
    passed = True
    for options, counts in zip(args.options, zip(*tools.map(campaign.check_module, modules))):
        totals = sum(counts, Counter[str]())
        print(f"{options}: " + ", ".join(f"{totals[name]} {name}" for name in FIGURES))
        passed &= not Outcome(totals).failure and totals["same"] >= MIN_CONCLUSIVE * args.count
    print(f"{sum(os.times()[:4]):.0f} s of CPU time")
    return int(not passed)


if __name__ == "__main__":
    run_main(main)
