"""What check_targets.py and make_results.py share: the corpus, and builds of it side by side."""

import argparse
import hashlib
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from toolchain import ROOT, Command, Toolchain, ToolError, bitcode_files, clear, run

MAIN_CHIP = "gfx1100"
KERNEL_SUITES = ["clblast", "darktable", "mandelbulber", "cycles", "hashcat"]


@dataclass(frozen=True)
class Compiler:
    """A command that turns bitcode into assembly, and the options that Tandem is given."""

    name: str
    command: Command
    options: str = ""


@dataclass
class Cost:
    """Of compiling a suite: the sum of CPU time, and the largest process."""

    cpu_seconds: float = 0
    peak_kib: int = 0


@dataclass(frozen=True)
class Bench:
    tools: Toolchain
    work: Path
    corpus: Path
    cache: Path

    @staticmethod
    def add_arguments(parser: argparse.ArgumentParser) -> None:
        Toolchain.add_arguments(parser)
        parser.add_argument("--work", type=Path, help="for outputs; default: BUILD/bench")
        parser.add_argument(
            "--corpus", type=Path, help=f"{MAIN_CHIP} suites, built if absent; default: WORK/corpus"
        )
        parser.add_argument("--cache", type=Path, help="for downloads; default: WORK/cache")

    @staticmethod
    def from_arguments(args: argparse.Namespace) -> "Bench":
        tools = Toolchain.from_arguments(args)
        work = (args.work or tools.build / "bench").resolve()
        cache = (args.cache or work / "cache").resolve()
        return Bench(tools, work, args.corpus or work / "corpus", cache)

    def suite(self, name: str, chip: str = MAIN_CHIP) -> Path:
        """A suite's bitcode, built on first use. Bitcode names its chip, so each has its own."""
        root = self.corpus if chip == MAIN_CHIP else self.work / f"corpus-{chip}"
        if not (root / name).exists():
            progress(f"building {name} for {chip}")
            # An interrupted build must not pass for a whole suite next time.
            staging = root / ".partial"
            flags = ["--out", staging, "--cache", self.cache, "--llvm", self.tools.llvm]
            script = [sys.executable, ROOT / "utils/make_corpus.py", name, "--mcpu", chip, *flags]
            if subprocess.run([str(word) for word in script], stdout=sys.stderr).returncode:
                raise ToolError(f"cannot build {name} for {chip}")
            (staging / name).rename(root / name)
            staging.rmdir()
        return root / name

    def stock(self, chip: str = MAIN_CHIP) -> Compiler:
        return Compiler("stock", self.tools.llc(chip))

    def tandem(self, name: str, options: str, *flags: str, chip: str = MAIN_CHIP) -> Compiler:
        return Compiler(name, self.tools.llc(chip, *flags, plugin=True), options)

    def output(self, compiler: Compiler, suite: str) -> Path:
        return self.work / compiler.name / suite

    def compile(self, compiler: Compiler, suite: str, chip: str = MAIN_CHIP) -> Path:
        out = self.output(compiler, suite)
        self.tools.compile_suite(compiler.command, self.suite(suite, chip), out, compiler.options)
        return out

    def cached_stock(self, suite: str) -> Path:
        """Stock's assembly, kept until llc or the bitcode changes."""
        compiler = Compiler("stock-cached", self.stock().command)
        digest = hashlib.sha256(run([self.tools.llvm / "llc", "--version"]).stdout.encode())
        for source in bitcode_files(self.suite(suite)):
            digest.update(source.name.encode() + source.read_bytes())
        stamp = self.output(compiler, suite) / "stamp"
        if not stamp.exists() or stamp.read_text() != digest.hexdigest():
            stamp.unlink(missing_ok=True)
            self.compile(compiler, suite)
            stamp.write_text(digest.hexdigest())
        return stamp.parent

    def race(self, compilers: Sequence[Compiler], suite: str) -> list[Cost]:
        """Compiles each file with each compiler in turn, so all meet the same machine load."""
        sources = bitcode_files(self.suite(suite))
        for compiler in compilers:
            clear(self.output(compiler, suite), ".s")

        def compile_file(source: Path) -> list[Cost]:
            name = f"{source.stem}.s"
            runs = (
                run([*c.command, source, "-o", self.output(c, suite) / name], c.options)
                for c in compilers
            )
            return [Cost(each.cpu_seconds, each.peak_kib) for each in runs]

        return [
            Cost(sum(cost.cpu_seconds for cost in costs), max(cost.peak_kib for cost in costs))
            for costs in zip(*self.tools.map(compile_file, sources))
        ]


def progress(message: str) -> None:
    print(f"... {message}", file=sys.stderr, flush=True)
