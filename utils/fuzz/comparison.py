"""Compiles one module of random kernels with and without Tandem, and compares the builds."""

import json
import re
import shlex
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any

from configurations import Configuration
from kernel_generator import Kernel, module_text
from pattern_builder import TABLE_ARGUMENT
from toolchain import TRIPLE, Command, Toolchain, ToolError, run

# The reference avoids the steps in which LLVM miscompiles such kernels. Tandem has to repair them.
SOUND_STOCK_FLAGS = ["-disable-machine-sink", "-amdgpu-codegenprepare-mul24=0"]
SECONDS_PER_COMMAND = 600
FAILURES = ("different", "failed")


@dataclass
class Outcome:
    """Counts by figure, and by the name of each step, rule and repair the kernels it changed."""

    counts: Counter[str] = field(default_factory=Counter)
    detail: str = ""
    different: list[str] = field(default_factory=list)

    @property
    def failure(self) -> str | None:
        return next((kind for kind in FAILURES if self.counts[kind]), None)


def run_bounded(command: Command, options: str = "", accept: Sequence[int] = (0,)) -> str:
    return run(["timeout", "--foreground", str(SECONDS_PER_COMMAND), *command], options,
               accept).stdout


def digest(*parts: object) -> str:
    return sha256(repr(parts).encode()).hexdigest()[:24]


def write_module(kernels: Sequence[Kernel], path: Path) -> Path:
    path.write_text(module_text(kernels))
    return path


def different(verdicts: dict[str, Any]) -> list[str]:
    return [name for name, kernel in verdicts.items() if kernel["verdict"] == "different"]


def count_remarks(records: str) -> Counter[str]:
    """Reads LLVM's YAML. A rule's remark ends with its name."""
    fired = set()
    for record in re.findall(r"^--- !Passed\n(.*?)^\.\.\.$", records, re.M | re.S):
        fields = dict(re.findall(r"^(Pass|Name|Function): +(\S+)", record, re.M))
        rule = re.search(r"\(([a-z0-9-]+)\)'\n\Z", record)
        if rule and fields["Pass"].startswith("tandem-rewrite"):
            name = f"tandem-rewrite-{rule[1]}"
            fired.add((name, fields["Function"]))
        elif fields["Pass"] == "tandem-pair":
            fired.add((f"tandem-pair ({fields['Name']})", fields["Function"]))
        fired.add((fields["Pass"], fields["Function"]))
    return Counter(name for name, _ in fired)


@dataclass
class Comparer:
    tools: Toolchain
    work: Path
    clang: str
    # For Tandem's side alone.
    llc_flags: list[str]
    equiv_flags: list[str]
    keeps_stock: bool

    def __post_init__(self) -> None:
        self.plugin_flag = f"-load-pass-plugin={self.tools.plugin}"
        self.version = run([self.tools.llvm / "llc", "--version"]).stdout
        self.steps = self.find_steps()
        (self.work / "stock").mkdir(parents=True, exist_ok=True)

    def find_steps(self) -> list[str]:
        """Each optimisation of the plugin names itself to the bisector."""
        with tempfile.NamedTemporaryFile("w", suffix=".ll") as source:
            source.write("define amdgpu_kernel void @k() {\n  ret void\n}\n")
            source.flush()
            log = run([*self.tools.llc("gfx1100", plugin=True), f"-mtriple={TRIPLE}",
                       "-opt-bisect-limit=100000", source.name, "-o", "-"]).stderr
        # To record why a kernel keeps its wave size, the plugin would compile it again.
        return sorted(set(re.findall(r"\) (tandem-\S+) on", log)) - {"tandem-wave-select"})

    def llc(self, how: Configuration) -> list[str]:
        # tandem cc gives the IR of clang 19 to 21 whole registers for 16-bit values.
        old_ir = ["-mattr=-real-true16"] * (how.route == "cc")
        return [str(self.tools.llvm / "llc"), f"-mcpu={how.mcpu}", f"-O{how.level}",
                "-filetype=obj", *how.flags, *old_ir]

    def clang_command(self, how: Configuration) -> list[str]:
        return [self.clang, "-target", TRIPLE, f"-mcpu={how.mcpu}", "-nogpulib", f"-O{how.level}",
                "-c"]

    def optimiser(self, how: Configuration) -> list[str]:
        if how.route == "cc":
            return [*self.clang_command(how), "-emit-llvm"]
        features = [flag for flag in how.flags if flag.startswith("-mattr")]
        return [str(self.tools.llvm / "opt"), f"-mcpu={how.mcpu}", f"-O{how.level}", *features]

    def ours(self, how: Configuration, *flags: str) -> list[str]:
        if how.route == "cc":
            return [str(self.tools.tandem), "cc", "--strict", f"--options={how.options}", *flags,
                    *self.clang_command(how)]
        return [*self.llc(how), self.plugin_flag, f"-tandem={how.options}", *self.llc_flags, *flags]

    def recipe(self, how: Configuration, name: str) -> list[str]:
        """Shell commands that repeat the comparison of a file."""
        ir = name if how.route == "llc" else "optimised.bc"
        commands = [[*self.optimiser(how), name, "-o", ir]] * (how.route != "llc") + [
            [*self.llc(how), *SOUND_STOCK_FLAGS, ir, "-o", "stock.o"],
            [*self.ours(how), name if how.route == "cc" else ir, "-o", "tandem.o"],
            self.equiv(how, "stock.o", "tandem.o")]
        return [shlex.join(command) for command in commands]

    def equiv(self, how: Configuration, first: Path | str, second: Path | str) -> list[str]:
        return [str(self.tools.tandem), "equiv", f"--seed={how.input_seed}", *self.equiv_flags,
                str(first), str(second)]

    def optimise(self, how: Configuration, source: Path) -> Path:
        if how.route == "llc":
            return source
        run_bounded([*self.optimiser(how), source, "-o", source.with_suffix(".bc")])
        return source.with_suffix(".bc")

    def build_stock(self, how: Configuration, source: Path, ir: Path) -> Path:
        command, fresh = [*self.llc(how), *SOUND_STOCK_FLAGS], source.with_suffix(".stock.o")
        key = digest(self.version, command, how.route, self.clang, source.read_text())
        cached = self.work / "stock" / f"{key}.o"
        if cached.exists():
            return cached
        run_bounded([*command, ir, "-o", fresh])
        return fresh.replace(cached) if self.keeps_stock else fresh

    def build_ours(self, how: Configuration, source: Path, ir: Path,
                   output: Path) -> Counter[str] | None:
        """What fired, or None if the launcher kept clang's code."""
        log = output.with_suffix(".log")
        if how.route == "cc":
            run_bounded([*self.ours(how, f"--log={log}"), source, "-o", output])
            return Counter() if json.loads(log.read_text())["used"] == "tandem" else None
        passes = "|".join([*self.steps, "tandem-search", "tandem-lower-wmma", "tandem-repair-.*"])
        run_bounded([*self.ours(how, f"-pass-remarks-output={log}",
                                f"-pass-remarks-filter=^({passes})$"), ir, "-o", output])
        return count_remarks(log.read_text())

    def verdicts(self, how: Configuration, first: Path, second: Path,
                 names: Sequence[str] = ()) -> dict[str, Any]:
        report = run_bounded([*self.equiv(how, first, second), "--json",
                              *(f"--kernel={name}" for name in names)], accept=(0, 1))
        kernels = json.loads(report)["kernels"]
        for kernel in kernels:
            for reads in kernel["extra_reads"]:
                if reads["argument"] == TABLE_ARGUMENT and kernel["verdict"] == "same":
                    kernel["verdict"], kernel["only_reads_more"] = "different", True
                    kernel["reason"] = f"only Tandem's code reads %table + {reads['offset']}"
        return {kernel["name"]: kernel for kernel in kernels}

    def with_whole_loads(self, how: Configuration, ir: Path) -> Path:
        """A stock build that may not narrow or drop a load of the IR."""
        whole = ir.with_name("whole-loads.ll")
        text = run_bounded([self.tools.llvm / "opt", "-S", ir])
        whole.write_text(re.sub(r"= load (?!volatile|atomic)", "= load volatile ", text))
        return self.build_stock(how, whole, whole)

    def with_clang(self, how: Configuration, source: Path) -> Path:
        """Clang's own code. Like the launcher, it keeps atomics that llc would make loops of."""
        run_bounded([*self.clang_command(how), source, "-o", source.with_name("clang.o")])
        return source.with_name("clang.o")

    def agreeing(self, how: Configuration, reference: Path, ours: Path,
                 names: list[str]) -> dict[str, Any]:
        results = self.verdicts(how, reference, ours, names)
        return {name: kernel for name, kernel in results.items() if kernel["verdict"] == "same"}

    def explained_by_repairs(self, how: Configuration, names: list[str], whole: Path, stock: Path,
                             ours: Path) -> list[str]:
        """Kernels that agree with repaired stock code, which differs by its repairs alone."""
        ir, safe = ours.with_name("different.bc"), ours.with_name("safe.o")
        # llvm-extract refuses a pattern that matches nothing.
        variables = ["--rglob=.*"] * ("\n@" in run_bounded([self.tools.llvm / "opt", "-S", whole]))
        run_bounded([self.tools.llvm / "llvm-extract", "--recursive", *variables, whole, "-o", ir,
                     *(f"--func={name}" for name in names)])
        unrepaired = [*SOUND_STOCK_FLAGS, "-tandem-disable-repair=all"]
        checks: list[tuple[list[str], Path, Path]] = [([], safe, ours), (unrepaired, stock, safe)]
        for flags, first, second in checks:
            if names:
                run_bounded([*self.llc(how), self.plugin_flag, *flags, ir, "-o", safe], "pair=safe")
                results = self.verdicts(how, first, second, names)
                names = [name for name in names if results[name]["verdict"] == "same"]
        return names

    def compare(self, kernels: Sequence[Kernel], how: Configuration) -> Outcome:
        with tempfile.TemporaryDirectory(dir=self.work) as folder:
            source = write_module(kernels, Path(folder, "kernels.ll"))
            ours = source.with_name("tandem.o")
            try:
                ir = self.optimise(how, source)
                stock = self.build_stock(how, source, ir)
            except ToolError as error:
                return Outcome(Counter(refused_by_stock=len(kernels)),
                               f"{kernels[0].name}, {how}: stock refuses it: {error}"[:600])
            try:
                counts = self.build_ours(how, source, ir, ours)
                if counts is None:
                    return Outcome(Counter(left_to_clang=len(kernels)))
                results = self.verdicts(how, stock, ours)
                if wider := [name for name, k in results.items() if k.get("only_reads_more")]:
                    results |= self.agreeing(how, self.with_whole_loads(how, ir), ours, wider)
                if suspects := different(results):
                    for name in self.explained_by_repairs(how, suspects, ir, stock, ours):
                        results[name]["verdict"] = "repaired"
                if (left := different(results)) and how.route == "cc":
                    results |= self.agreeing(how, self.with_clang(how, source), ours, left)
            except ToolError as error:
                return Outcome(Counter(failed=len(kernels)), str(error))
        for kernel in results.values():
            counts[kernel["verdict"]] += 1
            counts["wave64"] += kernel["b"]["wave_size"] == 64
            counts.update(kernel["b"]["coverage"])
        return Outcome(counts, "\n".join(f"{name}, {how}: {k['verdict']}: {k['reason']}"
                                         for name, k in results.items() if k["verdict"] != "same"),
                       different(results))
