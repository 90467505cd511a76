"""What the scripts share: finding the tools and running them."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import NoReturn, TypeVar

ROOT = Path(__file__).resolve().parent.parent
TRIPLE = "amdgcn-amd-amdhsa"

Command = Sequence[str | Path]
Item = TypeVar("Item")
Result = TypeVar("Result")


class ToolError(Exception):
    """A tool is missing or has failed. The message is for the user."""


@dataclass(frozen=True)
class Run:
    """What a finished process printed and cost."""

    status: int
    stdout: str
    stderr: str
    cpu_seconds: float
    # Linux counts the starting process's size too, so measure while that is still small.
    peak_kib: int


def run(command: Command, options: str = "", accept: Sequence[int] = (0,)) -> Run:
    """Runs a command with TANDEM_OPTIONS set to `options`, whatever the caller's is.

    A failed proof is an error here, so that no figure comes from the fallback code.
    """
    environment = {**os.environ, "TANDEM_OPTIONS": options, "TANDEM_STRICT": "1"}
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        try:
            process = subprocess.Popen(command, stdout=out, stderr=err, env=environment)
        except OSError as error:
            raise ToolError(f"cannot run {command[0]}: {error.strerror}") from error
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        stdout, stderr = (stream.read().decode(errors="replace") for stream in (out, err))
    if process.returncode not in accept:
        words = " ".join(map(str, command))
        raise ToolError(f"exit status {process.returncode} from {words}\n{stderr[-2000:]}")
    return Run(process.returncode, stdout, stderr, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)


def find_llvm() -> Path:
    """The folder of LLVM 22's programs."""
    if not shutil.which("llvm-config-22"):
        raise ToolError("llvm-config-22 is not on the PATH: run utils/setup.sh, or pass --llvm")
    return Path(run(["llvm-config-22", "--bindir"]).stdout.strip())


@dataclass(frozen=True)
class Toolchain:
    llvm: Path
    build: Path
    jobs: int = 1

    @staticmethod
    def add_arguments(parser: argparse.ArgumentParser) -> None:
        parser.add_argument("--build", type=Path, default=ROOT / "build", help="Tandem's build")
        parser.add_argument("--llvm", type=Path, help="default: llvm-config-22 --bindir")
        parser.add_argument("-j", "--jobs", type=int, default=os.cpu_count() or 1)

    @staticmethod
    def from_arguments(args: argparse.Namespace) -> "Toolchain":
        return Toolchain(args.llvm or find_llvm(), args.build.resolve(), max(args.jobs, 1))

    def _built(self, name: str) -> Path:
        if not (self.build / name).exists():
            raise ToolError(f"{self.build / name} is missing: build Tandem, or pass --build")
        return self.build / name

    @property
    def plugin(self) -> Path:
        return self._built("lib/libTandem.so")

    @property
    def tandem(self) -> Path:
        return self._built("bin/tandem")

    def llc(self, mcpu: str, *flags: str, plugin: bool = False) -> list[str | Path]:
        """An llc -O3 command that lacks only its input and output."""
        load = [f"-load-pass-plugin={self.plugin}"] if plugin else []
        return [self.llvm / "llc", "-O3", f"-mcpu={mcpu}", *load, *flags]

    def assemble(self, source: Path, output: Path, mcpu: str, *flags: str) -> None:
        target = [f"-triple={TRIPLE}", f"-mcpu={mcpu}", "-filetype=obj"]
        run([self.llvm / "llvm-mc", *target, *flags, source, "-o", output])

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """Applies a function that mostly waits for processes, `jobs` items at a time."""
        with ThreadPoolExecutor(self.jobs) as pool:
            return list(pool.map(function, items))


def clear(folder: Path, suffix: str) -> None:
    """Makes sure that a folder exists and holds no output of an earlier run."""
    folder.mkdir(parents=True, exist_ok=True)
    for stale in folder.glob(f"*{suffix}"):
        stale.unlink()


def bitcode_files(suite: Path) -> list[Path]:
    if sources := sorted(suite.glob("*.bc")):
        return sources
    raise ToolError(f"{suite} holds no bitcode: build it with utils/bench/make_corpus.py")


def run_main(main: Callable[[], int]) -> NoReturn:
    """Exits with main's status, or with 2 and a message if a tool failed."""
    try:
        sys.exit(main())
    except ToolError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
