"""What check_targets.py and make_results.py share: the corpus, and builds of it side by side."""

import argparse
import hashlib
import json
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from toolchain import ROOT, TRIPLE, Command, Toolchain, ToolError, bitcode_files, clear, run

MAIN_CHIP = "gfx1100"
KEEP = "wave=keep"
KERNEL_SUITES = ["clblast", "darktable", "mandelbulber", "cycles", "hashcat"]
# These are read from a checkout, so each is in the corpus only once its command has run.
CHECKOUT_SUITES = {
    "ggml": "check_ggml.py CHECKOUT --corpus {corpus}",
    "triton": "check_stacks.py triton --triton CHECKOUT --corpus {corpus}/triton",
}
ALL_SUITES = [*CHECKOUT_SUITES, *KERNEL_SUITES]
# A kernel is slower than stock above this ratio of modelled cycles.
SLOWER = 1.02

# By "file:kernel".
Ratios = dict[str, float]


@dataclass(frozen=True)
class Compiler:
    """A command that turns bitcode into assembly, and the options that Tandem is given."""

    name: str
    command: Command
    options: str = ""
    # What it loads, beyond the program.
    libraries: Sequence[Path] = ()


class Cost(NamedTuple):
    """Of compiling a suite: the sum of CPU time, and the largest process."""

    cpu_seconds: float
    peak_kib: int


class Costs(NamedTuple):
    own: Cost
    stock: Cost

    @property
    def time_ratio(self) -> float:
        return self.own.cpu_seconds / self.stock.cpu_seconds

    @property
    def memory_ratio(self) -> float:
        return self.own.peak_kib / self.stock.peak_kib


@dataclass(frozen=True)
class Bench:
    tools: Toolchain
    work: Path
    corpus: Path
    cache: Path

    @staticmethod
    def add_arguments(parser: argparse.ArgumentParser) -> None:
        Toolchain.add_arguments(parser)
        parser.add_argument("--work", type=Path, help="for builds, kept; default: BUILD/bench")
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

    def available_suites(self) -> list[str]:
        return [name for name in CHECKOUT_SUITES if (self.corpus / name).exists()] + KERNEL_SUITES

    def suite(self, name: str, chip: str = MAIN_CHIP) -> Path:
        """A suite's bitcode, built on first use. Bitcode names its chip, so each has its own."""
        root = self.corpus if chip == MAIN_CHIP else self.work / f"corpus-{chip}"
        if not (root / name).exists():
            if name in CHECKOUT_SUITES:
                command = CHECKOUT_SUITES[name].format(corpus=root)
                raise ToolError(f"{name} needs a checkout; first run {command}")
            progress(f"building {name} for {chip}")
            # An interrupted build must not pass for a whole suite next time.
            staging = root / ".partial"
            flags = ["--out", staging, "--cache", self.cache, "--llvm", self.tools.llvm]
            maker = ROOT / "utils/bench/make_corpus.py"
            script = [sys.executable, maker, name, "--mcpu", chip, *flags]
            if subprocess.run([str(word) for word in script], stdout=sys.stderr).returncode:
                raise ToolError(f"cannot build {name} for {chip}")
            (staging / name).rename(root / name)
            staging.rmdir()
        return root / name

    def stock(self) -> Compiler:
        return Compiler("stock", self.tools.llc(MAIN_CHIP))

    def keep(self) -> Compiler:
        return self.tandem("keep", KEEP)

    def full(self) -> Compiler:
        return self.tandem("full", f"{KEEP},search=full")

    def safe(self) -> Compiler:
        return self.tandem("safe", f"{KEEP},pair=safe")

    def tandem(self, name: str, options: str, *flags: str, chip: str = MAIN_CHIP) -> Compiler:
        libraries = sorted(self.tools.plugin.parent.glob("libTandem*.so"))
        return Compiler(name, self.tools.llc(chip, *flags, plugin=True), options, libraries)

    def output(self, compiler: Compiler, suite: str) -> Path:
        return self.work / compiler.name / suite

    def compile(self, compiler: Compiler, suite: str) -> Path:
        """The folder of the compiler's assembly, brought up to date."""
        self.measure([compiler], suite)
        return self.output(compiler, suite)

    def cached_stock(self, suite: str) -> Path:
        return self.compile(self.stock(), suite)

    def assemble(self, compiler: Compiler, suite: str, assembler: Command = ()) -> Path:
        """A folder of objects made from the compiler's assembly, by default with llvm-mc."""
        out = self.work / "objects" / compiler.name / suite
        # Other scripts leave linked files here, which `tandem diff` would read too.
        clear(out, "")
        command = assembler or [
            self.tools.llvm / "llvm-mc", f"-triple={TRIPLE}", f"-mcpu={MAIN_CHIP}", "-filetype=obj",
            "-mattr=+wavefrontsize32,+wavefrontsize64",
        ]
        sources = self.output(compiler, suite).glob("*.s")
        self.tools.map(lambda file: run([*command, file, "-o", out / f"{file.stem}.o"]), sources)
        return out

    def modelled_ratios(self, before: Path, after: Path) -> Ratios:
        """Each kernel's cycles in one folder over those in another."""
        diff = run([self.tools.tandem, "diff", "--json", before, after], accept=(0, 1))
        kernels = json.loads(diff.stdout)["kernels"]
        if lost := [kernel["name"] for kernel in kernels if kernel["ratio"] is None]:
            raise ToolError(f"{lost[0]} is in only one of {before} and {after}")
        return {f"{Path(k['file']).stem}:{k['name']}": k["ratio"] for k in kernels}

    def measure(self, compilers: Sequence[Compiler], suite: str) -> list[Costs]:
        """Brings each compiler's output up to date, and says what it cost beside stock.

        A build is kept until its compiler or the bitcode changes. Its costs are kept together
        with those that stock had in the same race, so a ratio never mixes two runs.
        """
        stock = self.stock()
        digests = {each.name: self._digest(each, suite) for each in (stock, *compilers)}

        def recorded(compiler: Compiler) -> Costs | None:
            path = self._record(compiler, suite)
            record = json.loads(path.read_text()) if path.exists() else {}
            if record.get("digest") != digests[compiler.name]:
                return None
            return Costs(Cost(*record["own"]), Cost(*record["stock"]))

        if stale := [each for each in (stock, *compilers) if not recorded(each)]:
            racers = [stock, *(each for each in stale if each != stock)]
            progress(f"compiling {suite}: {', '.join(each.name for each in racers)}")
            costs = self.race(racers, suite)
            for racer, cost in zip(racers, costs):
                record = {"digest": digests[racer.name], "own": cost, "stock": costs[0]}
                self._record(racer, suite).write_text(json.dumps(record))
        return [costs for costs in map(recorded, compilers) if costs]

    def _record(self, compiler: Compiler, suite: str) -> Path:
        return self.output(compiler, suite) / "costs.json"

    def _digest(self, compiler: Compiler, suite: str) -> str:
        version = run([compiler.command[0], "--version"]).stdout
        digest = hashlib.sha256(repr((compiler, version)).encode())
        for path in *compiler.libraries, *bitcode_files(self.suite(suite)):
            with path.open("rb") as file:
                digest.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()

    def race(self, compilers: Sequence[Compiler], suite: str) -> list[Cost]:
        """Compiles each file with each compiler in turn, so all meet the same machine load."""
        sources = bitcode_files(self.suite(suite))
        for compiler in compilers:
            self._record(compiler, suite).unlink(missing_ok=True)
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
