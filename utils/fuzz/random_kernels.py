#!/usr/bin/env python3
"""Compile seeded random kernels with stock llc and with Tandem, and compare them in the emulator.

A run that is interrupted goes on where it stopped, unless Tandem was rebuilt. Each failing kernel
is reduced and written to the work folder. The exit status is 1 if a kernel differs or fails to
compile with Tandem, or if too few comparisons were conclusive.
"""

import argparse
import json
import os
import shlex
import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))

from comparison import FAILURES, Comparer, Outcome, digest
from configurations import ROUTES, Configuration, soak_configuration
from kernel_generator import FAMILIES, GENERAL, Kernel, module_text
from statements import Position
from toolchain import TRIPLE, Toolchain, ToolError, run, run_main

DEFAULT_OPTIONS = ["wave=keep", "wave=64", "wave=auto"]
KERNELS_PER_MODULE = 25
# Each lane tests other values, so a soak learns more from a new kernel than from a fourth trial.
SOAK_TRIALS = 3
MIN_CONCLUSIVE = 0.95
FIGURES = ("same", *FAILURES, "repaired", "inconclusive", "refused_by_stock", "left_to_clang",
           "wave64", "pairs", "pairs_executed")

Result = tuple[Configuration, Counter[str]]


def configurations(args: argparse.Namespace, number: int) -> list[Configuration]:
    """Those of the module that holds a kernel."""
    if args.soak:
        return [soak_configuration(args.seed, number // KERNELS_PER_MODULE)]
    flags = (*shlex.split(args.both_flags),
             *["-global-isel", "-global-isel-abort=0"] * args.global_isel)
    return [Configuration(args.route, args.mcpu, args.O, flags, options)
            for options in args.options]


def generate(args: argparse.Namespace, numbers: range) -> list[Kernel]:
    return [Kernel(args.seed, number, args.families[number % len(args.families)],
                   configurations(args, number)[0].wave_size)
            for number in numbers]


class Campaign:
    def __init__(self, args: argparse.Namespace, tools: Toolchain) -> None:
        self.args = args
        self.work: Path = args.work or tools.build / "random-kernels"
        self.comparer = Comparer(tools, self.work, args.clang, shlex.split(args.llc_flags),
                                 [f"--trials={SOAK_TRIALS}"] * args.soak, not args.soak)
        programs = [tools.tandem, *sorted(tools.plugin.parent.glob("*.so")),
                    *sorted(Path(__file__).parent.rglob("*.py"))]
        self.identity = digest(self.comparer, self.comparer.version, args.seed, args.families,
                               [sha256(path.read_bytes()).digest() for path in programs])
        (self.work / "passed").mkdir(exist_ok=True)

    def check_flags(self) -> None:
        """A wrong flag would otherwise show up as thousands of failing kernels."""
        if self.args.soak or self.args.route == "cc":
            run([self.args.clang, "--version"])
        for how in configurations(self.args, 0):
            if how.route != "cc":
                empty = run([*self.comparer.ours(how), f"-mtriple={TRIPLE}", os.devnull, "-o", "-"])
                if empty.stderr:
                    raise ToolError(empty.stderr.strip())

    def reduce(self, kernel: Kernel, how: Configuration, failure: str) -> Kernel:
        """Drops ever smaller runs of statements for as long as the failure stays."""
        dropped: set[Position] = set()
        size = len(kernel.paths) // 2
        while size:
            paths = kernel.paths
            for start in range(0, len(paths), size):
                attempt = dropped | set(paths[start:start + size])
                smaller = Kernel(kernel.seed, kernel.number, kernel.family, how.wave_size, attempt)
                if (smaller.paths != kernel.paths
                        and self.comparer.compare([smaller], how).failure == failure):
                    dropped, kernel = attempt, smaller
            size //= 2
        return kernel

    def record(self, kernels: Sequence[Kernel], how: Configuration, outcome: Outcome) -> None:
        failure = outcome.failure
        if failure and not self.args.no_reduce and len(kernels) == 1:
            kernels = [self.reduce(kernels[0], how, failure)]
            outcome = self.comparer.compare(kernels, how)
        name = f"seed{self.args.seed}-{kernels[0].name}-{how.options.replace('=', '-')}.ll"
        path = self.work / name
        recipe = "".join(f"; {command}\n" for command in self.comparer.recipe(how, str(path)))
        path.write_text(recipe + module_text(kernels))
        print(f"{failure}: {path}\n{outcome.detail[:1000]}", file=sys.stderr, flush=True)

    def pin_down(self, kernels: Sequence[Kernel], how: Configuration, outcome: Outcome) -> bool:
        """Records the kernels that differ. False if one does so only beside the others."""
        alone = [(kernel, self.comparer.compare([kernel], how))
                 for kernel in kernels if kernel.name in outcome.different]
        for kernel, result in alone:
            if result.failure:
                self.record([kernel], how, result)
        return all(result.failure for _, result in alone)

    def check(self, kernels: Sequence[Kernel], how: Configuration) -> Counter[str]:
        """Halves a module until each crash is pinned on as few kernels as show it."""
        outcome = self.comparer.compare(kernels, how)
        if len(kernels) > 1 and (outcome.counts["failed"] or outcome.counts["refused_by_stock"]):
            middle = len(kernels) // 2
            halves = self.check(kernels[:middle], how) + self.check(kernels[middle:], how)
            if not outcome.failure or Outcome(halves).failure:
                return halves
        if not outcome.failure:
            if outcome.detail:
                print(outcome.detail, file=sys.stderr, flush=True)
        elif len(kernels) == 1 or not (outcome.different and self.pin_down(kernels, how, outcome)):
            self.record(kernels, how, outcome)
        return outcome.counts

    def check_module(self, numbers: range) -> list[Result]:
        """Failures are never remembered."""
        kernels: list[Kernel] = []
        results = []
        for how in configurations(self.args, numbers.start):
            memo = self.work / "passed" / f"{digest(self.identity, numbers, how)}.json"
            if not memo.exists():
                kernels = kernels or generate(self.args, numbers)
                counts = self.check(kernels, how)
                if Outcome(counts).failure:
                    results.append((how, counts))
                    continue
                memo.with_suffix(".new").write_text(json.dumps(counts))
                memo.with_suffix(".new").replace(memo)
            results.append((how, Counter(json.loads(memo.read_text()))))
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
    parser.add_argument("--families", nargs="+", choices=FAMILIES, metavar="FAMILY",
                        default=[GENERAL, *FAMILIES], help=f"of {', '.join(FAMILIES)}")
    parser.add_argument("--soak", action="store_true",
                        help="compile each kernel once, with the next six options varied")
    parser.add_argument("--options", nargs="+", default=DEFAULT_OPTIONS,
                        help=f"Tandem's option strings; default: {' '.join(DEFAULT_OPTIONS)}")
    parser.add_argument("--route", choices=ROUTES, default="llc",
                        help="llc alone, opt before it, or tandem cc with clang")
    parser.add_argument("--mcpu", default="gfx1100")
    parser.add_argument("-O", choices="0123", default="3")
    parser.add_argument("--global-isel", action="store_true")
    parser.add_argument("--both-flags", default="", help="more flags for both sides' llc")
    parser.add_argument("--llc-flags", default="", help="more flags for Tandem's llc alone")
    parser.add_argument("--clang", default="clang-19", help="default: %(default)s")
    parser.add_argument("--no-reduce", action="store_true", help="keep failing kernels whole")
    parser.add_argument("--print", action="store_true", help="print the kernels and stop")
    parser.add_argument("--work", type=Path,
                        help="for failures and stock's objects; default: BUILD/random-kernels")
    Toolchain.add_arguments(parser)
    args = parser.parse_args()
    if args.count < 1 or args.first < 0:
        parser.error("--count must be at least 1, and --first at least 0")
    if args.route == "cc" and (args.global_isel or args.both_flags or args.llc_flags):
        parser.error("--route=cc takes no flags for llc")
    args.options = list(dict.fromkeys(args.options))
    return args


def report(results: list[Result], args: argparse.Namespace, steps: list[str]) -> bool:
    """Prints the totals, and says whether they pass."""
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for how, counts in results:
        for label in [how.route, how.mcpu, f"-O{how.level}", "all"] if args.soak else [how.options]:
            totals[label].update(counts)
    for label in sorted(totals, key=lambda label: (label == "all", label)) if args.soak else totals:
        print(f"{label}: " + ", ".join(f"{totals[label][name]} {name}" for name in FIGURES))
    whole = sum((counts for _, counts in results), Counter[str]())
    print(f"executed {whole['instructions_executed']} of {whole['instructions']} instructions; "
          f"repeated {whole['loops_repeated']} of {whole['loops']} loops")
    print("functions changed, outside tandem cc:")
    for name in sorted({*steps, *(name for name in whole if name.startswith("tandem-"))}):
        print(f"{whole[name]:8} {name}")
    judged = [whole] if args.soak else totals.values()
    return not Outcome(whole).failure and all(
        counts["same"] + counts["repaired"] >= MIN_CONCLUSIVE * args.count for counts in judged)


def main() -> int:
    args = parse_arguments()
    end = args.first + args.count
    if args.print:
        print(module_text(generate(args, range(args.first, end))), end="")
        return 0
    tools = Toolchain.from_arguments(args)
    campaign = Campaign(args, tools)
    campaign.check_flags()
    # A kernel is in the same module, and so has the same configuration, in every run.
    starts = range(args.first - args.first % KERNELS_PER_MODULE, end, KERNELS_PER_MODULE)
    modules = [range(max(start, args.first), min(start + KERNELS_PER_MODULE, end))
               for start in starts]
    results = [each for module in tools.map(campaign.check_module, modules) for each in module]
    passed = report(results, args, campaign.comparer.steps)
    print(f"{sum(os.times()[:4]):.0f} s of CPU time")
    return int(not passed)


if __name__ == "__main__":
    run_main(main)
