#!/usr/bin/env python3
"""Compile seeded random kernels with stock llc and with Tandem, and compare them in the emulator.

Each failing kernel is reduced and written to the work folder. The exit status is 1 if a kernel
differs or fails to compile with Tandem, or if too few comparisons were conclusive.
"""

import argparse
import hashlib
import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from kernel_generator import Kernel, Position, module_text

ROOT = Path(__file__).resolve().parent.parent
KERNELS_PER_MODULE = 50
SECONDS_PER_COMMAND = 600
MIN_CONCLUSIVE = 0.95
FAILURES = ("different", "failed")


@dataclass
class Outcome:
    counts: Counter[str] = field(default_factory=Counter)
    detail: str = ""

    @property
    def failure(self) -> str | None:
        return next((kind for kind in FAILURES if self.counts[kind]), None)


def run(command: Sequence[str | Path]) -> subprocess.CompletedProcess[str]:
    environment = {name: value for name, value in os.environ.items() if name != "TANDEM_OPTIONS"}
    try:
        return subprocess.run(command, capture_output=True, text=True, env=environment,
                              timeout=SECONDS_PER_COMMAND)
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(command, -1, "", f"{command[0]} timed out")


class Campaign:
    def __init__(self, args: argparse.Namespace) -> None:
        self.seed: int = args.seed
        self.work: Path = args.work
        self.reduces: bool = not args.no_reduce
        self.tandem = args.build / "bin/tandem"
        self.stock = [args.llc, f"-mcpu={args.mcpu}", f"-O{args.O}", "-filetype=obj"]
        self.stock += ["-global-isel", "-global-isel-abort=0"] * args.global_isel
        self.plugin = [f"-load-pass-plugin={args.build / 'lib/libTandem.so'}",
                       f"-tandem={args.options}", *shlex.split(args.llc_flags)]
        self.version = run([args.llc, "--version"]).stdout

    def stock_object(self, source: Path) -> Path | None:
        key = hashlib.sha256(f"{self.version}{self.stock}{source.read_text()}".encode())
        cached = self.work / "stock" / f"{key.hexdigest()[:24]}.o"
        if not cached.exists():
            fresh = source.with_suffix(".stock.o")
            if run([*self.stock, source, "-o", fresh]).returncode:
                return None
            fresh.replace(cached)
        return cached

    def compare(self, kernels: Sequence[Kernel]) -> Outcome:
        with tempfile.TemporaryDirectory(dir=self.work) as folder:
            source, ours = Path(folder, "kernels.ll"), Path(folder, "tandem.o")
            source.write_text(module_text(kernels))
            stock = self.stock_object(source)
            if not stock:
                return Outcome(Counter(refused_by_stock=len(kernels)))
            built = run([*self.stock, *self.plugin, source, "-o", ours])
            if built.returncode:
                return Outcome(Counter(failed=len(kernels)), built.stderr)
            compared = run([self.tandem, "equiv", "--json", stock, ours])
            if compared.returncode not in (0, 1):
                return Outcome(Counter(failed=len(kernels)), compared.stderr)
        report = json.loads(compared.stdout)
        counts = Counter({key: report[key] for key in ("same", "different", "inconclusive")})
        unusual = [json.dumps(k) for k in report["kernels"] if k["verdict"] != "same"]
        return Outcome(counts, "\n".join(unusual))

    def reduce(self, kernel: Kernel, failure: str) -> Kernel:
        """Drops ever smaller runs of statements for as long as the failure stays."""
        dropped: set[Position] = set()
        size = len(kernel.paths) // 2
        while size:
            paths = kernel.paths
            for start in range(0, len(paths), size):
                attempt = dropped | set(paths[start:start + size])
                smaller = Kernel(self.seed, kernel.number, attempt)
                if smaller.paths != kernel.paths and self.compare([smaller]).failure == failure:
                    dropped, kernel = attempt, smaller
            size //= 2
        return kernel

    def record(self, kernels: Sequence[Kernel], outcome: Outcome, failure: str) -> None:
        if self.reduces and len(kernels) == 1:
            kernels = [self.reduce(kernels[0], failure)]
            outcome = self.compare(kernels)
        path = self.work / f"seed{self.seed}-{kernels[0].name}.ll"
        command = shlex.join([*self.stock, *self.plugin, str(path)])
        path.write_text(f"; {command}\n{module_text(kernels)}")
        print(f"{failure}: {path}\n{outcome.detail[:1000]}", file=sys.stderr, flush=True)

    def check(self, kernels: Sequence[Kernel]) -> Counter[str]:
        """Halves a module until each failure is pinned on as few kernels as show it."""
        outcome = self.compare(kernels)
        if len(kernels) > 1 and (outcome.failure or outcome.counts["refused_by_stock"]):
            middle = len(kernels) // 2
            halves = self.check(kernels[:middle]) + self.check(kernels[middle:])
            if not outcome.failure or Outcome(halves).failure:
                return halves
        if outcome.failure:
            self.record(kernels, outcome, outcome.failure)
        elif outcome.detail:
            print(outcome.detail, file=sys.stderr, flush=True)
        return outcome.counts


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=10000, help="default: %(default)s")
    parser.add_argument("--first", type=int, default=0, help="the number of the first kernel")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--options", default="", help="Tandem's option string, such as wave=64")
    parser.add_argument("--mcpu", default="gfx1100")
    parser.add_argument("-O", choices="0123", default="3")
    parser.add_argument("--global-isel", action="store_true")
    parser.add_argument("--llc-flags", default="", help="more flags for Tandem's side alone")
    parser.add_argument("--no-reduce", action="store_true", help="keep failing kernels whole")
    parser.add_argument("--print", action="store_true", help="print the kernels and stop")
    parser.add_argument("--jobs", "-j", type=int, default=os.cpu_count())
    parser.add_argument("--llc", default="llc-22")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--work", type=Path,
                        help="for failures and stock's objects; default: BUILD/random-kernels")
    args = parser.parse_args()
    if args.count < 1 or args.jobs < 1:
        parser.error("--count and --jobs must be at least 1")
    args.work = args.work or args.build / "random-kernels"
    return args


def main() -> int:
    args = parse_arguments()
    numbers = range(args.first, args.first + args.count)
    if args.print:
        print(module_text(Kernel(args.seed, number) for number in numbers), end="")
        return 0
    (args.work / "stock").mkdir(parents=True, exist_ok=True)
    campaign = Campaign(args)
    # A wrong flag would otherwise show up as thousands of failing kernels.
    probe = run([*campaign.stock, *campaign.plugin, "-mtriple=amdgcn-amd-amdhsa", os.devnull,
                 "-o", os.devnull])
    if probe.returncode or probe.stderr:
        raise OSError(probe.stderr.strip())

    def check_module(start: int) -> Counter[str]:
        chosen = numbers[start:start + KERNELS_PER_MODULE]
        return campaign.check([Kernel(args.seed, number) for number in chosen])

    totals = Counter(dict.fromkeys(["same", *FAILURES, "inconclusive", "refused_by_stock"], 0))
    with ThreadPoolExecutor(args.jobs) as pool:
        for counts in pool.map(check_module, range(0, args.count, KERNELS_PER_MODULE)):
            totals.update(counts)
            if totals.total() % 1000 == 0:
                print(f"{totals.total()} of {args.count}", file=sys.stderr, flush=True)
    print(json.dumps(totals))
    return int(bool(Outcome(totals).failure) or totals["same"] < MIN_CONCLUSIVE * args.count)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except OSError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
