"""Compiles one stack's suite, in that stack's Python. check_stacks.py runs this.

    compile_suite.py STACK SOURCE CHIP OUT COMGR_LIBRARIES

Writes OUT/NAME.o for each job, and prints the CPU seconds that each took as a JSON object.
"""

import json
import resource
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent))

import clblast_suite
import tinygrad_suite
import triton_suite


def cpu_seconds() -> float:
    usages = map(resource.getrusage, [resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN])
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def jobs(
    stack: str, source: Path, chip: str, libraries: Path, scratch: Path
) -> Iterator[tuple[str, Callable[[], bytes]]]:
    if stack == "triton":
        return triton_suite.jobs(source, chip, scratch)
    if stack.startswith("tinygrad"):
        return tinygrad_suite.jobs(source, chip, "HIP" if stack == "tinygrad-hip" else "AMDLLVM")
    return clblast_suite.jobs(stack, libraries, chip, source, scratch)


def main(stack: str, source: str, chip: str, out: str, libraries: str) -> None:
    seconds = {}
    with tempfile.TemporaryDirectory() as scratch:
        for name, job in jobs(stack, Path(source), chip, Path(libraries), Path(scratch)):
            start = cpu_seconds()
            code = job()
            seconds[name] = cpu_seconds() - start
            Path(out, f"{name}.o").write_bytes(code)
    print(json.dumps(seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
