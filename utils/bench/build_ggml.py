#!/usr/bin/env python3
"""Build ggml's HIP back end through its own CMake files, with `tandem cc` as the launcher.

    build_ggml.py CHECKOUT [--only REGEX] [--timed-every N] [--equiv COUNT]
    build_ggml.py CHECKOUT --report            (compiles nothing)

CHECKOUT is one of github.com/ggml-org/ggml, and is only read. Each file's result is saved as it
comes, so the same command resumes a run that was stopped. The report covers all that is saved.
The status is 1 if Tandem broke a file, failed on one, left a finding, or changed a result.
"""

import argparse
import json
import random
import re
import shlex
import shutil
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

sys.path.append(str(Path(__file__).resolve().parent.parent))

from ggml_report import Result, print_report, working_kernels
from rocm_headers import hip_version, install_rocm
from toolchain import Command, Run, Toolchain, ToolError, run, run_main

CHIP = "gfx1100"
COMPILER = "clang++-19"


@dataclass(frozen=True)
class Source:
    name: str
    # What Ninja would run, less the launcher.
    command: list[str]
    # Holds the kept code, the log and the result.
    folder: Path

    def load(self) -> Result | None:
        path = self.folder / "result.json"
        return json.loads(path.read_text()) if path.exists() else None

    def save(self, result: Result) -> None:
        draft = self.folder / "result.draft"
        draft.write_text(json.dumps(result))
        draft.replace(self.folder / "result.json")


def configure(tools: Toolchain, checkout: Path, rocm: Path, work: Path) -> list[Source]:
    if not (checkout / "src/ggml-hip/CMakeLists.txt").is_file():
        raise ToolError(f"{checkout} is no checkout of ggml: it has no src/ggml-hip")
    settings = {
        "CMAKE_BUILD_TYPE": "Release",
        "CMAKE_HIP_COMPILER": COMPILER,
        "CMAKE_HIP_COMPILER_LAUNCHER": f"{tools.tandem};cc",
        "CMAKE_HIP_COMPILER_ROCM_ROOT": rocm,
        # There is no runtime to link CMake's test programs with.
        "CMAKE_HIP_FLAGS": shlex.join(["-no-hip-rt", f"--rocm-path={rocm}"]),
        "CMAKE_TRY_COMPILE_TARGET_TYPE": "STATIC_LIBRARY",
        "GPU_TARGETS": CHIP,
        "GGML_HIP": "ON",
        **{f"GGML_{part}": "OFF" for part in ("CCACHE", "CPU", "BUILD_TESTS", "BUILD_EXAMPLES")},
    }
    run(["env", f"ROCM_PATH={rocm}", "cmake", "-G", "Ninja", "-S", checkout, "-B", work / "cmake",
         *(f"-D{name}={value}" for name, value in settings.items())])
    sources = []
    for entry in json.loads(run(["ninja", "-C", work / "cmake", "-t", "compdb"]).stdout):
        if entry["file"].endswith(".cu") and entry["output"].endswith(".o"):
            words, name = shlex.split(entry["command"]), Path(entry["file"]).stem
            if words[:2] != [str(tools.tandem), "cc"]:
                raise ToolError(f"CMake did not put the launcher in front of {entry['command']}")
            (work / "cmake" / entry["output"]).parent.mkdir(parents=True, exist_ok=True)
            sources.append(Source(name, words[2:], work / "files" / name))
    return sorted(sources, key=lambda source: source.name)


def count_code(tools: Toolchain, code: Path) -> dict[str, dict[str, int]]:
    """The instructions and scratch bytes of each kernel, and whether it can end."""
    notes = run([tools.llvm / "llvm-readelf", "--notes", code]).stdout
    scratch = {name: int(size) for size, name in re.findall(
        r"\.private_segment_fixed_size: +(\d+).*?\.symbol: +(\S+)\.kd", notes, re.S)}
    listing = run([tools.llvm / "llvm-objdump", "-d", "--no-leading-addr", code]).stdout
    parts = re.split(r"^<(\S+)>:$", listing, flags=re.M)
    counts = {}
    for name, text in zip(parts[1::2], parts[2::2]):
        if name in scratch:
            opcodes = re.findall(r"^\t([a-z]\w+)", text, re.M)
            while opcodes and opcodes[-1] in ("s_nop", "s_code_end"):
                opcodes.pop()
            counts[name] = {"instructions": len(opcodes), "scratch": scratch[name],
                            "ends": "s_endpgm" in opcodes}
    return counts


def first_error(message: str) -> str:
    found = re.search(r"^.*error: .*", message, re.M)
    return found[0] if found else message.strip().splitlines()[-1]


@dataclass(frozen=True)
class Builder:
    tools: Toolchain
    work: Path
    options: str

    def compile(self, source: Source, launcher: Command) -> Run:
        # A user's build is not strict, and its fallbacks are to be counted.
        shell = ["env", "-C", str(self.work / "cmake"), "-u", "TANDEM_STRICT"]
        return run([*shell, *launcher, *source.command], self.options)

    def tandem_json(self, *words: str | Path) -> Any:
        return json.loads(run([self.tools.tandem, *words, "--json"], accept=(0, 1)).stdout)

    def measure(self, source: Source) -> Result:
        shutil.rmtree(source.folder, ignore_errors=True)
        source.folder.mkdir(parents=True)
        log = source.folder / "log.jsonl"
        key = run([self.tools.tandem, "compile", "--cache-key"], self.options).stdout.strip()
        result: Result = {"name": source.name, "build": key}
        try:
            result["seconds"] = self.compile(
                source, [self.tools.tandem, "cc", f"--log={log}", f"--keep={source.folder}"]
            ).cpu_seconds
        except ToolError as with_launcher:
            try:
                self.compile(source, [])
            except ToolError as plain:
                return {**result, "error": first_error(str(plain)), "broken": False}
            return {**result, "error": first_error(str(with_launcher)), "broken": True}
        result["log"] = json.loads(log.read_text())
        if kept := result["log"].get("kept"):
            for version in ("host", "tandem"):
                code = source.folder / version / kept
                result[version] = {"findings": len(self.tandem_json("check", code)["findings"]),
                                   "kernels": count_code(self.tools, code)}
        return result

    def build(self, source: Source, timed: bool) -> None:
        result = source.load()
        if result is None or "error" in result:
            result = self.measure(source)
            source.save(result)
            outcome = result.get("error") or f"{result['seconds']:.1f} CPU seconds"
            print(f"{source.name}: {outcome}", file=sys.stderr, flush=True)
        if timed and "error" not in result and "times" not in result:
            # One follows the other, so that a change in the machine's load reaches both.
            result["times"] = {
                "plain": self.compile(source, []).cpu_seconds,
                "tandem": self.compile(source, [self.tools.tandem, "cc"]).cpu_seconds}
            source.save(result)

    def emulate(self, sources: list[Source], count: int, seed: int) -> None:
        """Gives a verdict to each kernel of a sample that has none yet."""
        built = [(source, result) for source in sources if (result := source.load())]
        kernels = [(source.name, kernel.name) for source, result in built
                   for kernel in working_kernels(result)]
        random.Random(seed).shuffle(kernels)

        def emulate_file(item: tuple[Source, Result]) -> None:
            source, result = item
            for file, name in kernels[:count]:
                if file == source.name and name not in result.setdefault("equiv", {}):
                    pair = (source.folder / version / result["log"]["kept"]
                            for version in ("host", "tandem"))
                    [answer] = self.tandem_json("equiv", *pair, f"--kernel={name}")["kernels"]
                    result["equiv"][name] = {key: answer.get(key) for key in ("verdict", "reason")}
                    source.save(result)

        self.tools.map(emulate_file, built)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("checkout", type=Path, metavar="CHECKOUT")
    parser.add_argument("--only", default="", metavar="REGEX",
                        help="compile only the files whose names, without .cu, match")
    parser.add_argument("--timed-every", type=int, default=0, metavar="N",
                        help="also time every Nth file, plain and with the launcher's defaults")
    parser.add_argument("--equiv", type=int, default=0, metavar="COUNT",
                        help="run `tandem equiv` on this many kernels of the built files")
    parser.add_argument("--seed", type=int, default=1, help="of the sample for --equiv")
    parser.add_argument("--report", action="store_true", help="compile nothing")
    parser.add_argument("--work", type=Path, help="for results; default: BUILD/bench/ggml-hip")
    parser.add_argument("--cache", type=Path, help="for downloads; default: BUILD/bench/cache")
    parser.add_argument("--options", default="", help="Tandem's options")
    Toolchain.add_arguments(parser)
    args = parser.parse_args()
    if min(args.timed_every, args.equiv) < 0:
        parser.error("--timed-every and --equiv cannot be negative")
    try:
        only = re.compile(args.only)
    except re.error as error:
        parser.error(f"--only: {error}")
    tools = Toolchain.from_arguments(args)
    work = (args.work or tools.build / "bench/ggml-hip").resolve()
    rocm = install_rocm((args.cache or tools.build / "bench/cache").resolve())
    sources = configure(tools, args.checkout.resolve(), rocm, work)
    builder = Builder(tools, work, args.options)

    if not args.report:
        chosen = [source for source in sources if only.search(source.name)]
        if not chosen:
            raise ToolError(f"no file's name matches {args.only}")
        timed = chosen[::args.timed_every] if args.timed_every else []
        # A run that is stopped early has then built a fair sample of each kind.
        random.Random(0).shuffle(chosen)
        tools.map(lambda source: builder.build(source, source in timed), chosen)
    builder.emulate(sources, args.equiv, args.seed)

    results = [result for source in sources if (result := source.load())]
    print(f"{COMPILER}, {CHIP}, headers of HIP {hip_version(rocm)}")
    for key, files in Counter(result["build"] for result in results).items():
        print(f"{files} files with Tandem's build and settings {key}")
    return 0 if print_report(results, len(sources)) else 1


if __name__ == "__main__":
    run_main(main)
