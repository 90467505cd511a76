#!/usr/bin/env python3
"""Feed damaged files to tandem check, report and diff.

Each kind of input is compiled afresh, then cut short or mutated from a seed. A run must end in
time, with status 0 or 1, or with status 2, an error that names the file and no other output.
Files that break this rule are kept in the work folder. Each run's memory is capped.

--sanitize first builds the command with AddressSanitizer and UndefinedBehaviorSanitizer, in
BUILD/sanitize. LLVM's own library is not instrumented.
"""

import argparse
import os
import random
import re
import resource
import subprocess
import sys
from collections import Counter
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))

from toolchain import ROOT, TRIPLE, Toolchain, run, run_main

SECONDS = 60
MEMORY_MIB = 2048
EDGE_VALUES = [0, 1, 0x7F, 0x80, 0xFF, 0xFFFF, 2**31 - 1, 2**31, 2**32 - 1, 2**63, 2**64 - 1]
SANITIZER_SETTINGS = {
    # LLVM's allocators poison memory in our half of the code and reuse it in theirs.
    "ASAN_OPTIONS": "allow_user_poisoning=0:exitcode=99"
    f":hard_rss_limit_mb={MEMORY_MIB}:max_allocation_size_mb={MEMORY_MIB}",
    "UBSAN_OPTIONS": "print_stacktrace=1:exitcode=99",
}


def build_sanitized(tools: Toolchain) -> Path:
    build = tools.build / "sanitize"
    flags = "-O1 -gline-tables-only -fsanitize=address,undefined -fno-sanitize-recover=all"
    settings = {
        "CMAKE_C_COMPILER": tools.llvm / "clang",
        "CMAKE_CXX_COMPILER": tools.llvm / "clang++",
        "CMAKE_CXX_FLAGS_RELEASE": flags + " -D_GLIBCXX_ASSERTIONS",
        "TANDEM_BUILD_TESTS": "OFF",
        "TANDEM_PRECOMPILE_HEADERS": "ON",
    }
    run(["cmake", "-S", ROOT, "-B", build, "-GNinja", *(f"-D{k}={v}" for k, v in settings.items())])
    run(["ninja", "-C", build, f"-j{tools.jobs}", "tandem"])
    return build / "bin/tandem"


def cap_memory() -> None:
    """For this process and its children. ASan's shadow would not fit; it has its own limits."""
    soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
    if soft == resource.RLIM_INFINITY or soft > MEMORY_MIB << 20:
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_MIB << 20, hard))


def make_samples(tools: Toolchain, work: Path) -> list[Path]:
    clang: list[str | Path] = [tools.llvm / "clang", "-nogpulib", "-O3"]
    opencl = [*clang, "-target", TRIPLE, "-mcpu=gfx1100", ROOT / "examples/nbody.cl"]
    hip = [*clang, "-nogpuinc", "--offload-arch=gfx1151", ROOT / "examples/cmake/orbits.hip"]
    hip.append("-cuid=fixed")
    recipes = {
        "plain.s": [*opencl, "-S"],
        "debug.s": [*opencl, "-S", "-gline-tables-only"],
        "debug.o": [*opencl, "-c", "-g"],
        "linked.hsaco": opencl,
        "bundle.hipfb": [*hip, "--cuda-device-only", "-c"],
        "compressed.hipfb": [*hip, "--cuda-device-only", "-c", "--offload-compress"],
        "host.o": [*hip, "-c"],
    }
    for name, command in recipes.items():
        run([*command, "-o", work / name])
    run([tools.llvm / "llvm-ar", "rcs", work / "host.a", work / "host.o"])
    return [work / name for name in [*recipes, "host.a"]]


def mutate_bytes(data: bytes, rng: random.Random) -> bytes:
    result = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 4, 16])):
        # Most of a file is padding; its fields are at or near bytes that are not zero.
        at = next((i for i in rng.choices(range(len(data)), k=20) if data[i]), 0)
        if rng.random() < 0.5:
            result[at] ^= 1 << rng.randrange(8)
        else:
            width = rng.choice([1, 2, 4, 8])
            at -= at % width
            result[at:at + width] = rng.choice(EDGE_VALUES).to_bytes(8, "little")[:width]
    return bytes(result)


def mutate_lines(data: bytes, rng: random.Random) -> bytes:
    lines = data.split(b"\n")
    for _ in range(rng.choice([1, 1, 2, 4])):
        at, other = rng.randrange(len(lines)), rng.choice(lines)
        number = str(rng.choice([*EDGE_VALUES, -1, rng.randrange(300)])).encode()
        words = lines[at].split()
        rng.shuffle(words)
        lines[at] = rng.choice([
            b"",
            other,
            lines[at] + b"\n" + lines[at],
            lines[at][: rng.randrange(len(lines[at]) + 1)],
            b" ".join(words),
            re.sub(rb"\d+", lambda old: rng.choice([old[0], number]), lines[at]),
            re.sub(rb"\d+(?=\D*$)", number, lines[at]),
        ])
    return b"\n".join(lines)


def mutate(sample: Path, rng: random.Random) -> bytes:
    data = sample.read_bytes()
    choice = rng.random()
    if choice < 0.15:
        return data[: rng.randrange(len(data))]
    return (mutate_lines if sample.suffix == ".s" and choice < 0.85 else mutate_bytes)(data, rng)


def outcome(command: list[str | Path], mutant: Path) -> str:
    """Either "read" or "refused", or else what went wrong."""
    environment = {**os.environ, **SANITIZER_SETTINGS}
    try:
        done = subprocess.run(command, capture_output=True, timeout=SECONDS, env=environment)
    except subprocess.TimeoutExpired:
        return f"no answer in {SECONDS} s"
    errors = done.stderr.decode(errors="replace")
    # The assembler runs in a child process, whose crash the command reports as a refusal.
    if re.search(r"runtime error:|ERROR: \w+Sanitizer: (?!out of memory|requested alloc)", errors):
        return errors[:3000]
    if done.returncode in (0, 1) and done.stdout:
        return "read"
    # LLVM's YAML parser prints details of its own first. To run into the cap is no refusal.
    is_named = re.search(f"^tandem: error: .*{mutant.name}", errors, re.M)
    if done.returncode == 2 and not done.stdout and is_named and "Allocation failed" not in errors:
        return "refused"
    return f"status {done.returncode}\n{errors[:3000]}"


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    Toolchain.add_arguments(parser)
    parser.add_argument("--count", type=int, default=2000, help="the number of damaged files")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--sanitize", action="store_true")
    parser.add_argument("--work", type=Path, help="default: BUILD/mutants")
    args = parser.parse_args()
    tools = Toolchain.from_arguments(args)
    tandem = build_sanitized(tools) if args.sanitize else tools.tandem
    work = args.work or tools.build / "mutants"
    work.mkdir(parents=True, exist_ok=True)
    samples = make_samples(tools, work)
    if not args.sanitize:
        cap_memory()

    def attempt(index: int) -> str:
        rng = random.Random(f"{args.seed}:{index}")
        sample = samples[index % len(samples)]
        mutant = work / f"{args.seed}-{index}-{sample.name}"
        mutant.write_bytes(mutate(sample, rng))
        jobs: list[list[str | Path]] = [
            ["check"], ["report"], ["report", "--json"], ["report", "--html=-"], ["diff", sample]
        ]
        job = rng.choice(jobs)
        result = outcome([tandem, *job, mutant], mutant)
        if result in ("read", "refused"):
            mutant.unlink()
            return result
        print("tandem", *job, f"{mutant}: {result}", flush=True)
        return "failed"

    counts = Counter(tools.map(attempt, range(args.count)))
    print(", ".join(f"{counts[name]} {name}" for name in ("read", "refused", "failed")))
    return int(counts["failed"] > 0)


if __name__ == "__main__":
    run_main(main)
