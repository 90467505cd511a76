#!/usr/bin/env python3
"""Check tandem check on real kernels.

For each suite, it must find hazardous pairs on exactly the lines of stock's assembly where
issue_slots.py does. It must give no finding and no warning on Tandem's code, under wave=keep and
wave=auto, as assembly, objects, code objects and stripped code objects. The exit status is 1 on a
miss.
"""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).resolve().parents[1]))

from suites import KERNEL_SUITES, Bench, Compiler
from issue_slots import assembly_files, parse_ops, same_parity_sources
from toolchain import clear, run, run_main

Places = set[tuple[str, int]]


def counted_hazards(folder: Path) -> Places:
    return {
        (str(path), number)
        for path in assembly_files(folder)
        for number, line in enumerate(path.read_text().split("\n"), 1)
        if line.startswith("\tv_dual") and same_parity_sources(*parse_ops(line.partition(";")[0]))
    }


def check(bench: Bench, files: list[Path]) -> Any:
    return json.loads(run([bench.tools.tandem, "check", "--json", *files], accept=(0, 1)).stdout)


def agrees_on_stock(bench: Bench, suite: str) -> bool:
    folder = bench.cached_stock(suite)
    result = check(bench, assembly_files(folder))
    found = {(each["file"], each["line"]) for each in result["findings"] if each["rule"] != "dot2"}
    differing = found ^ counted_hazards(folder)
    print(f"{suite}, stock: {len(result['findings'])} findings, {len(result['warnings'])} warnings;"
          f" {len(differing)} lines differ from issue_slots.py{' MISS' * bool(differing)}",
          flush=True)
    return not differing


def forms_of(bench: Bench, compiler: Compiler, suite: str) -> dict[str, list[Path]]:
    """The compiler's output in each form that users ship."""
    assembly = assembly_files(bench.compile(compiler, suite))
    folder = bench.assemble(compiler, suite)
    objects = sorted(folder.glob("*.o"))
    clear(folder, ".hsaco")

    def link(source: Path) -> Path:
        output = source.with_suffix(".hsaco")
        run([bench.tools.llvm / "ld.lld", "-shared", source, "-o", output])
        return output

    def strip(source: Path) -> Path:
        output = source.with_suffix(".stripped.hsaco")
        run([bench.tools.llvm / "llvm-strip", source, "-o", output])
        return output

    linked = bench.tools.map(link, objects)
    stripped = bench.tools.map(strip, linked)
    return {"assembly": assembly, "objects": objects, "code objects": linked, "stripped": stripped}


def is_clean(bench: Bench, compiler: Compiler, suite: str) -> bool:
    clean = True
    for form, files in forms_of(bench, compiler, suite).items():
        result = check(bench, files)
        is_miss = bool(result["findings"] or result["warnings"] or result["undecoded_words"])
        clean &= not is_miss
        print(f"{suite}, {compiler.options}, {form}: {result['pairs']} pairs,"
              f" {len(result['findings'])} findings, {len(result['warnings'])} warnings,"
              f" {result['undecoded_words']} undecoded words{' MISS' * is_miss}", flush=True)
    return clean


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--suites", nargs="+", default=KERNEL_SUITES)
    Bench.add_arguments(parser)
    args = parser.parse_args()
    bench = Bench.from_arguments(args)

    passed = True
    for suite in args.suites:
        passed &= agrees_on_stock(bench, suite)
        for compiler in bench.keep(), bench.tandem("auto", "wave=auto"):
            passed &= is_clean(bench, compiler, suite)
    return int(not passed)


if __name__ == "__main__":
    run_main(main)
