#!/usr/bin/env python3
"""Measure `tandem cc` on kernels of ggml's HIP back end, against the compiler's own code.

    check_ggml.py CHECKOUT [--compilers clang-19 clang-23]
    check_ggml.py CHECKOUT --corpus DIR        (only writes DIR/ggml/*.bc, with clang 22)

CHECKOUT is one of github.com/ggml-org/ggml. The status is 1 if a target is missed.
utils/install_stacks.sh installs the compilers.
"""

import argparse
import json
import os
import shutil
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent))

from code_comparison import COLUMNS, compare_builds
from ggml_suite import UNITS, write_sources
from toolchain import ROOT, TRIPLE, Command, Toolchain, clear, run, run_main

CHIP = "gfx1100"
MAX_TIME_RATIO = 1.5


def compiler_command(name: str, tools: Toolchain) -> Command:
    if name == "clang-23":
        stacks = Path(os.environ.get("TANDEM_STACKS") or ROOT / "build/stacks")
        # It comes with no linker, and LLVM 22's cannot read the bitcode of its default driver.
        return [stacks / "clang-23/bin/clang-23", "--no-offload-new-driver", f"-B{tools.llvm}"]
    return [name]


def write_corpus(tools: Toolchain, flags: Command, sources: Path, folder: Path) -> None:
    clear(folder, ".bc")
    device = ["--offload-device-only", "--no-gpu-bundle-output", "-emit-llvm"]
    for unit in UNITS:
        source, output = sources / f"{unit.name}.hip", folder / f"{unit.name}.bc"
        run([tools.llvm / "clang", *flags, *device, "-c", source, "-o", output])
    print(f"ggml: {sum(len(unit.kernels) for unit in UNITS)} kernels in {len(UNITS)} files")


def extract_code(tools: Toolchain, host_object: Path, output: Path) -> None:
    bundle = host_object.with_suffix(".hipfb")
    run([tools.llvm / "llvm-objcopy", f"--dump-section=.hip_fatbin={bundle}", host_object])
    run([tools.llvm / "clang-offload-bundler", "--unbundle", "-type=o", f"-input={bundle}",
         f"-targets=hipv4-{TRIPLE}--{CHIP}", f"-output={output}"])


def build(tools: Toolchain, compiler: Command, sources: Path, work: Path, options: str) -> float:
    """Builds host and device code both ways, and returns the ratio of their CPU times."""
    shutil.rmtree(work, ignore_errors=True)
    launchers: dict[str, Command] = {
        "stock": [],
        "tandem": [tools.tandem, "cc", f"--log={work}/log.jsonl"],
    }
    seconds = dict.fromkeys(launchers, 0.0)
    # The two builds take turns, so that a change in the machine's load reaches both.
    for unit in UNITS:
        for version, launcher in launchers.items():
            (work / version).mkdir(parents=True, exist_ok=True)
            source, output = sources / f"{unit.name}.hip", work / "unit.o"
            command = [*launcher, *compiler, "-c", source, "-o", output]
            seconds[version] += run(command, options).cpu_seconds
            extract_code(tools, output, work / version / f"{unit.name}.hsaco")
    return seconds["tandem"] / seconds["stock"]


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("checkout", type=Path, metavar="CHECKOUT")
    parser.add_argument("--compilers", nargs="+", default=["clang-19"],
                        choices=["clang-19", "clang-22", "clang-23"])
    parser.add_argument("--corpus", type=Path, metavar="DIR", help="write the suite as bitcode")
    parser.add_argument("--cache", type=Path, help="for downloads; default: BUILD/bench/cache")
    parser.add_argument("--options", default="", help="Tandem's options")
    Toolchain.add_arguments(parser)
    args = parser.parse_args()
    tools = Toolchain.from_arguments(args)
    work, cache = tools.build / "bench/ggml", args.cache or tools.build / "bench/cache"
    sources = work / "sources"
    flags = write_sources(args.checkout.resolve(), cache.resolve(), sources)
    flags.append(f"--offload-arch={CHIP}")
    if args.corpus:
        write_corpus(tools, flags, sources, args.corpus / "ggml")
        return 0

    columns = ["Compiler", *COLUMNS, "Build CPU time"]
    print(f"| {' | '.join(columns)} |\n{'| --- ' * len(columns)}|", flush=True)
    misses = []
    for name in args.compilers:
        compiler = [*compiler_command(name, tools), *flags]
        ratio = build(tools, compiler, sources, work / name, args.options)
        log = map(json.loads, (work / name / "log.jsonl").read_text().splitlines())
        left = sum(record["used"] == "host" for record in log)
        result = compare_builds(tools, name, work / name, left)
        print(f"| {name} | {' | '.join(result.cells)} | {ratio:.2f} |", flush=True)
        targets = {**result.targets, f"{MAX_TIME_RATIO} times the time": ratio <= MAX_TIME_RATIO}
        misses += [f"{name}: {target}" for target, met in targets.items() if not met]
    for miss in misses:
        print(f"missed: {miss}")
    return 1 if misses else 0


if __name__ == "__main__":
    run_main(main)
