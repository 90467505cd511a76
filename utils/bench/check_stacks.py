#!/usr/bin/env python3
"""Measure the hooks of `tandem exec` against each stack's own code.

    check_stacks.py [STACK...] [--triton CHECKOUT] [--tinygrad CHECKOUT] [--corpus DIR]

Each suite is compiled with and without `tandem exec`, and the finished code is compared. The status
is 1 if a target is missed. utils/install_stacks.sh installs the compilers.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import statistics
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent))

from code_comparison import COLUMNS, compare_builds
from toolchain import ROOT, Command, Toolchain, ToolError, clear, run, run_main

STACKS = ["triton", "tinygrad-llvm", "tinygrad-hip", "hiprtc", "opencl"]
MAX_ADDED_SECONDS = 0.1
# A cached kernel runs no process, so a difference is noise. This is well above that noise.
MAX_CACHED_SECONDS = 0.002

# Stands in for tandem, and saves the IR and arguments of each call of `tandem compile`.
RECORDER = """#!/bin/sh
call={calls}/$(ls {calls} | wc -l)
mkdir "$call" && printf '%s\\n' "$@" >"$call/arguments" && cat "$2" >"$call/ir" || exit 2
exec {tandem} "$@" <"$call/ir"
"""


@dataclass
class Call:
    """One recorded call of `tandem compile`, less what makes it a hook's."""

    ir: Path
    suffix: str
    flags: list[str]

    @staticmethod
    def read(folder: Path) -> "Call":
        _, _, _, output, *flags = (folder / "arguments").read_text().splitlines()
        flags = [flag for flag in flags if not re.match("--(host|stack|name|json)", flag)]
        return Call(folder / "ir", Path(output).suffix, flags)


class Stack:
    def __init__(self, name: str, args: argparse.Namespace, tools: Toolchain) -> None:
        self.name, self.args, self.tools = name, args, tools
        self.work = tools.build / "bench/stacks" / name
        self.cache = self.work / "cache"
        shutil.rmtree(self.work, ignore_errors=True)
        for folder in "stock", "tandem", "calls":
            (self.work / folder).mkdir(parents=True)

    def compile_suite(self, version: str, prefix: Command = ()) -> dict[str, float]:
        """The CPU seconds of each job. Caches last from one call to the next."""
        family = self.name.split("-")[0]
        source = getattr(self.args, family, self.tools.build / "bench/cache")
        rocm = self.args.stacks_folder / "comgr"
        variables = [f"CACHEDB={self.cache}/tinygrad.db", f"TRITON_CACHE_DIR={self.cache}"]
        variables += [f"ROCM_PATH={rocm}", f"LLVM_PATH={self.args.tinygrad_llvm}"]
        python = self.args.stacks_folder / "triton/bin/python"
        client = [python, "-B", HERE / "compile_suite.py", self.name, source, self.args.mcpu]
        command = ["env", *variables, *prefix, *client, self.work / version, rocm / "lib"]
        return dict(json.loads(run(command, self.args.options).stdout))

    def compile_hooked(self, *prefix: str) -> dict[str, float]:
        flags = [f"--log={self.work}/log.jsonl"] + ["--always"] * self.args.always
        return self.compile_suite("tandem", [self.tools.tandem, "exec", *flags, "--", *prefix])

    def compile_recorded(self) -> dict[str, float]:
        recorder = self.work / "record.sh"
        paths = {"calls": self.work / "calls", "tandem": self.tools.tandem}
        recorder.write_text(RECORDER.format(**{k: shlex.quote(str(v)) for k, v in paths.items()}))
        recorder.chmod(0o755)
        return self.compile_hooked("env", f"TANDEM_COMMAND={recorder}")

    def log(self) -> list[Any]:
        return list(map(json.loads, (self.work / "log.jsonl").read_text().splitlines()))

    def calls(self) -> list[Call]:
        folders = sorted((self.work / "calls").iterdir(), key=lambda folder: int(folder.name))
        return [Call.read(folder) for folder in folders]

    def generation_seconds(self, call: Call) -> float:
        """Tandem's code generation alone: a plain compile, less that of an empty module."""
        empty = self.work / "empty.ll"
        empty.write_text('source_filename = "empty"')
        command: Command = [self.tools.tandem, "compile", "-o", self.work / f"plain{call.suffix}"]
        full, none = (
            min(
                run([*command, ir, *call.flags], self.args.options).cpu_seconds
                for _ in range(self.args.repeats)
            )
            for ir in (call.ir, empty)
        )
        return full - none

    def write_corpus(self, names: list[str], folder: Path) -> None:
        """Moves contraction and the features into the IR, so that llc needs no flag for them."""
        clear(folder, ".bc")
        for name, call in zip(names, self.calls()):
            text = re.sub(r"= (fadd|fsub|fmul) ", r"= \1 contract ", call.ir.read_text())
            size = '"amdgpu-flat-work-group-size"'
            source = self.work / "corpus.ll"
            source.write_text(text.replace(size, f'"target-features"="-real-true16" {size}'))
            run([self.tools.llvm / "opt", "-strip-debug", source, "-o", folder / f"{name}.bc"])
            (folder / f"{name}.flags").write_text(" ".join(call.flags) + "\n")


def measure(stack: Stack) -> tuple[list[str], list[str]]:
    """The stack's row of the table, and the targets that it misses."""
    stock, hooked = stack.compile_suite("stock"), stack.compile_recorded()
    calls, left = stack.calls(), sum(record["used"] == "host" for record in stack.log())
    if len(calls) != len(stock):
        raise ToolError(f"{stack.name}: {len(calls)} of {len(stock)} files reached Tandem")
    for _ in range(stack.args.repeats - 1):
        shutil.rmtree(stack.cache, ignore_errors=True)
        again = stack.compile_suite("stock"), stack.compile_hooked()
        for least, seconds in zip((stock, hooked), again):
            least.update({name: min(least[name], seconds[name]) for name in least})
    added = [hooked[n] - stock[n] - stack.generation_seconds(c) for n, c in zip(stock, calls)]
    if stack.name == "triton" and stack.args.corpus:
        stack.write_corpus(list(stock), stack.args.corpus)
    cached, recompiled = None, 0
    if stack.name not in ("hiprtc", "opencl"):  # comgr 2 has no cache.
        logged = len(stack.log())
        before, after = stack.compile_suite("stock"), stack.compile_hooked()
        cached = statistics.median(after[name] - before[name] for name in stock)
        recompiled = len(stack.log()) - logged

    result = compare_builds(stack.tools, stack.name, stack.work, left)
    row = [
        stack.name,
        *result.cells,
        f"{1000 * statistics.median(added):.0f}, {1000 * max(added):.0f}",
        "no cache" if cached is None else f"{1000 * cached:.2f}",
    ]
    targets = {
        **result.targets,
        "under 100 ms added to every file": max(added) < MAX_ADDED_SECONDS,
        "nothing added when cached": recompiled == 0 and (cached or 0) < MAX_CACHED_SECONDS,
    }
    return row, [f"{stack.name}: {target}" for target, met in targets.items() if not met]


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("stacks", nargs="*", metavar="STACK", help=", ".join(STACKS))
    parser.add_argument("--triton", type=Path, help="a checkout of Triton 3.6, for its tutorials")
    parser.add_argument("--tinygrad", type=Path, help="a checkout of tinygrad")
    parser.add_argument("--tinygrad-llvm", default="/usr/lib/llvm-19/lib/libLLVM.so.1")
    parser.add_argument("--corpus", type=Path, help="also write the Triton suite here, as bitcode")
    parser.add_argument("--options", default="", help="Tandem's options")
    parser.add_argument("--always", action="store_true", help="never keep the stack's own code")
    parser.add_argument("--repeats", type=int, default=3, help="runs to take the least time of")
    parser.add_argument("--mcpu", default="gfx1100")
    Toolchain.add_arguments(parser)
    args = parser.parse_args()
    args.stacks_folder = Path(os.environ.get("TANDEM_STACKS") or ROOT / "build/stacks").resolve()
    for name in args.stacks or STACKS:
        if name not in STACKS:
            parser.error(f"unknown stack '{name}'; the valid ones are {', '.join(STACKS)}")
        if getattr(args, family := name.split("-")[0], "") is None:
            parser.error(f"{name} needs --{family} CHECKOUT")
    for name in "triton", "comgr":
        if not (args.stacks_folder / name / ".installed").exists():
            raise ToolError(f"{name} is absent: run utils/install_stacks.sh {name}")
    tools = Toolchain.from_arguments(args)

    columns = ["Stack", *COLUMNS, "Added ms: median, most", "Added ms, cached"]
    print(f"| {' | '.join(columns)} |\n{'| --- ' * len(columns)}|", flush=True)
    misses = []
    for name in args.stacks or STACKS:
        row, missed = measure(Stack(name, args, tools))
        print(f"| {' | '.join(row)} |", flush=True)
        misses += missed
    for miss in misses:
        print(f"missed: {miss}")
    return 1 if misses else 0


if __name__ == "__main__":
    run_main(main)
