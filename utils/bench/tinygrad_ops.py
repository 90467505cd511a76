#!/usr/bin/env python3
"""Run tinygrad's operator tests on its RDNA 3 emulator, with and without `tandem exec`.

    tinygrad_ops.py CHECKOUT [--python PYTHON] [--compiler llvm|hip] [--sample N]

The tests compare with PyTorch, so PYTHON needs torch and numpy. The status is 1 if a test ends
otherwise with Tandem, or if no kernel went through Tandem.
"""

import argparse
import json
import os
import random
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent))

from toolchain import ROOT, Command, Toolchain, ToolError, run, run_main

MODULE = "test.backend.test_ops"

# Runs the named tests, and prints the outcome of each.
RUNNER = """
import sys, unittest
for name in sys.argv[1:]:
    result = unittest.TestResult()
    unittest.defaultTestLoader.loadTestsFromName(name).run(result)
    problems = result.errors + result.failures
    outcome = "skipped" if result.skipped else "passed" if result.wasSuccessful() else "failed"
    why = problems[0][1].splitlines()[-1] if problems else ""
    print("\\nOUTCOME", name, outcome, why, flush=True)
"""


def test_names(checkout: Path) -> list[str]:
    path = checkout / (MODULE.replace(".", "/") + ".py")
    if not path.exists():
        raise ToolError(f"{path} is missing: {checkout} is not a checkout of tinygrad 0.13")
    names, owner = [], ""
    for match in re.finditer(r"^class (\w+)|^  def (test_\w+)", path.read_text(), re.M):
        owner = match[1] or owner
        if match[2]:
            names.append(f"{MODULE}.{owner}.{match[2]}")
    return list(dict.fromkeys(names))


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--python", default="python3")
    parser.add_argument("--compiler", choices=["llvm", "hip"], default="llvm")
    parser.add_argument("--sample", type=int, help="run only this many tests, chosen at random")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--match", default="", help="run only tests whose names match this regex")
    parser.add_argument("--slow", action="store_true", help="include tinygrad's slow tests")
    parser.add_argument("--options", default="", help="Tandem's options")
    Toolchain.add_arguments(parser)
    args = parser.parse_args()
    tools = Toolchain.from_arguments(args)
    names = [name for name in test_names(args.checkout) if re.search(args.match, name)]
    if args.sample is not None:
        names = sorted(random.Random(args.seed).sample(names, min(args.sample, len(names))))

    stacks = Path(os.environ.get("TANDEM_STACKS") or ROOT / "build/stacks").resolve()
    os.environ.setdefault("ROCM_PATH", str(stacks / "comgr"))
    os.environ.setdefault("PARALLEL", "0")
    os.environ.update(
        DEV=f"MOCKKFD+AMD:{args.compiler.upper()}",
        PYTHONPATH=str(args.checkout.resolve()),
        SKIP_SLOW_TEST="0" if args.slow else "1",
        OMP_NUM_THREADS="1",
    )
    with tempfile.TemporaryDirectory() as scratch:
        log = Path(scratch, "log.jsonl")
        log.touch()

        def run_tests(prefix: Command) -> tuple[dict[str, tuple[str, str]], float]:
            cache = f"CACHEDB={scratch}/cache.db"
            done = run(["env", cache, *prefix, args.python, "-c", RUNNER, *names], args.options)
            found = re.findall(r"^OUTCOME (\S+) (\w+) (.*)", done.stdout, re.M)
            return {name: (outcome, why) for name, outcome, why in found}, done.cpu_seconds

        # With --always, every kernel that runs is Tandem's.
        prefixes: list[Command] = [[], [tools.tandem, "exec", "--always", f"--log={log}", "--"]]
        (stock, stock_seconds), (hooked, hooked_seconds) = tools.map(run_tests, prefixes)
        compiled = sum(json.loads(line)["used"] == "tandem" for line in log.open())

    for label, outcomes, seconds in [
        ("without Tandem", stock, stock_seconds),
        ("with Tandem", hooked, hooked_seconds),
    ]:
        counts = Counter(outcome for outcome, _ in outcomes.values())
        words = ", ".join(f"{counts[word]} {word}" for word in ("passed", "failed", "skipped"))
        print(f"{label}: {words}, in {seconds:.0f} s of CPU time")
    changed = [name for name in names if stock[name][0] != hooked[name][0]]
    for name in changed:
        print(f"{name}: {' '.join(stock[name])}, but with Tandem {' '.join(hooked[name])}")
    print(f"{len(changed)} of {len(names)} outcomes differ; {compiled} kernels went through Tandem")
    return 1 if changed or not compiled else 0


if __name__ == "__main__":
    run_main(main)
