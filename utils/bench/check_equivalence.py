#!/usr/bin/env python3
"""Compare Tandem's build of the corpus with stock's in the emulator, with `tandem equiv`.

For each suite it prints the verdicts, how much of Tandem's code was executed, and with --cycles
the cycles that the model gives for the executed traces of both builds. The exit status is 1 if a
kernel differs or a share is below its bound. Suites are downloaded and built on first use.
"""

import argparse
import json
import re
import statistics
import sys
from collections import Counter
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))

from suites import ALL_SUITES, Bench, progress
from equiv_report import Compared, compare
from seed_faults import seed_faults
from toolchain import ToolError, bitcode_files, run, run_main

MIN_CONCLUSIVE = 0.8
MIN_PAIRS_EXECUTED = 0.6
# Its kernels need a whole scene in memory, which generated inputs seldom amount to.
UNBOUNDED_SUITES = ["cycles"]


def compare_suite(bench: Bench, suite: str, args: argparse.Namespace) -> list[Compared]:
    stock = args.stock / suite if args.stock else bench.cached_stock(suite)
    compiler = bench.tandem("equiv-" + re.sub(r"\W", "-", args.options), args.options)
    ours = args.compiled / suite if args.compiled else bench.output(compiler, suite)
    ours.mkdir(parents=True, exist_ok=True)
    flags = [f"--seed={args.seed}", f"--effort={args.effort}"]
    flags += ["--cycles"] * args.cycles + ["--executed"] * bool(args.faults)

    def compare_file(source: Path) -> list[Compared]:
        name = f"{source.stem}.s"
        if not args.compiled:
            run([*compiler.command, source, "-o", ours / name], compiler.options)
        return compare(bench.tools, stock / name, ours / name, *flags)

    sources = [s for s in bitcode_files(bench.suite(suite)) if re.search(args.only, s.stem)]
    results = bench.tools.map(compare_file, sources[::args.every])
    return [kernel for kernels in results for kernel in kernels]


def share(part: float, whole: float) -> str:
    return f"{part} of {whole}" + (f" ({part / whole:.1%})" if whole else "")


def executed(kernels: list[Compared], what: str) -> tuple[int, int]:
    """How many of Tandem's static instructions or pairs ran, and how many there are."""
    counts = [kernel.report["b"]["coverage"] for kernel in kernels]
    return sum(each[f"{what}_executed"] for each in counts), sum(each[what] for each in counts)


def print_cycles(suite: str, kernels: list[Compared]) -> None:
    timed = [k for k in kernels if k.report["a"]["cycles"] and k.report["b"]["cycles"]]
    if not timed:
        return

    def ratio(kernel: Compared) -> float:
        return float(kernel.report["b"]["cycles"] / kernel.report["a"]["cycles"])

    stock, ours = (sum(kernel.report[side]["cycles"] for kernel in timed) for side in "ab")
    print(f"{suite}: modelled cycles of {len(timed)} traces: stock {stock:.0f}, Tandem {ours:.0f}, "
          f"geometric mean of the ratios {statistics.geometric_mean(map(ratio, timed)):.4f}")
    switched = [k for k in timed if k.report["a"]["wave_size"] != k.report["b"]["wave_size"]]
    if switched:
        worst = max(switched, key=ratio)
        gains = sum(ratio(kernel) < 1 for kernel in switched)
        print(f"{suite}: of the kernels with another wave size, {share(gains, len(switched))} gain "
              f"and {sum(ratio(kernel) > 1.05 for kernel in switched)} lose more than 5%; "
              f"the worst is {worst.label} at {ratio(worst):.3f}")


def report_suite(suite: str, kernels: list[Compared], args: argparse.Namespace) -> bool:
    for kernel in kernels:
        # With undefined values too, the outputs were seen to differ.
        differs = kernel.verdict == "different" or kernel.report["cause"] == "uninitialized"
        if differs or args.verbose and kernel.verdict != "same":
            print(f"{suite}: {kernel.label}: {kernel.verdict}: {kernel.report['reason']}")
    verdicts = Counter(kernel.verdict for kernel in kernels)
    causes = Counter(k.report["cause"] for k in kernels if k.verdict == "inconclusive")
    conclusive = len(kernels) - verdicts["inconclusive"]
    print(f"{suite}: {verdicts['different']} different, "
          f"{share(conclusive, len(kernels))} conclusive"
          + "".join(f", {count} {cause}" for cause, count in causes.most_common()))
    same = [kernel for kernel in kernels if kernel.verdict == "same"]
    print(f"{suite}: conclusive kernels executed {share(*executed(same, 'instructions'))} "
          f"instructions and {share(*executed(same, 'pairs'))} pairs")
    if args.cycles:
        print_cycles(suite, same)
    is_enough = suite in UNBOUNDED_SUITES or conclusive >= MIN_CONCLUSIVE * len(kernels)
    return is_enough and not verdicts["different"]


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--options", default="wave=auto", help="Tandem's; default: wave=auto")
    parser.add_argument("--suites", nargs="+", choices=ALL_SUITES)
    parser.add_argument("--only", default="", metavar="REGEX", help="choose files by name")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth file")
    parser.add_argument("--cycles", action="store_true", help="model the traces' cycles")
    parser.add_argument("--faults", type=int, default=0, metavar="N",
                        help="then seed N faults in Tandem's code, and count those caught")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--effort", type=int, default=1, help="as for tandem equiv")
    parser.add_argument("--stock", type=Path, metavar="DIR", help="use DIR/SUITE/*.s as stock's")
    parser.add_argument("--compiled", type=Path, metavar="DIR", help="the same for Tandem's")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write each kernel's report")
    parser.add_argument("-v", "--verbose", action="store_true", help="list inconclusive kernels")
    Bench.add_arguments(parser)
    args = parser.parse_args()
    if args.every < 1 or args.faults < 0:
        parser.error("--every must be positive, and --faults must not be negative")
    bench = Bench.from_arguments(args)

    is_fine = True
    results: dict[str, list[Compared]] = {}
    for suite in args.suites or bench.available_suites():
        progress(suite)
        if kernels := compare_suite(bench, suite, args):
            results[suite] = kernels
            is_fine &= report_suite(suite, kernels, args)
    if not results:
        raise ToolError("no file matches")
    if args.json:
        reports = {suite: [k.report for k in kernels] for suite, kernels in results.items()}
        args.json.write_text(json.dumps(reports))
    bounded = {s: kernels for s, kernels in results.items() if s not in UNBOUNDED_SUITES}
    ran, pairs = executed([k for kernels in bounded.values() for k in kernels], "pairs")
    print(f"pairs executed, inconclusive kernels included: {share(ran, pairs)}", flush=True)
    is_fine &= ran >= MIN_PAIRS_EXECUTED * pairs
    if args.faults:
        progress("faults")
        flags = [f"--seed={args.seed}", f"--effort={args.effort}"]
        is_fine &= seed_faults(bench.tools, list(results.values()), args.faults, args.seed, flags)
    return 0 if is_fine else 1


if __name__ == "__main__":
    run_main(main)
