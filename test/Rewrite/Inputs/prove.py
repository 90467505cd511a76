"""Proves with Z3 that tandem-rewrite keeps the meaning of each function in a file.

The file goes through opt, and what comes out must refine what went in: wherever the source is
defined and not poison, the result is too, with the same bits or with a NaN for a NaN.
Comments before a function say what to expect:

  ; RULE: NAME...       these rules fire
  ; WRONG: OLD => NEW   with the first OLD in the result replaced, there is a counterexample;
                        {{...}} in OLD is a regular expression
  ; STAYS               no rule fires
  ; LEMMAS              the proof knows products only by the facts in lemmas.py
  ; NARROW: BITS        both versions are scaled down, with BITS in place of 32

Each function needs RULE or STAYS, and each rule of a file needs a WRONG.
"""

import argparse
import importlib
import re
import subprocess
import sys
from pathlib import Path
from typing import Iterator

from execution import Execution, World
from float_semantics import is_nan
from ir import FORMATS, Module, Operand, Unsupported, parse_function
from narrowing import narrowed
from smt import Term, Undecided, all_of, any_of, solve


class Failure(Exception):
    """A function is not as its comments say."""


def effects(run: Execution) -> Iterator[tuple[str, Term, Operand]]:
    """What leaves one trip through the function: where, under which condition, and the value."""
    lane = run.world.lane
    for instruction in run.function.instructions.values():
        run.run(instruction, lane)
        block = instruction.block
        if instruction.opcode in ("ret", "store", "br"):
            for operand in instruction.operands:
                yield f"{instruction.opcode} in {block}", run.reaches(block, lane), operand
        elif instruction.opcode == "phi":
            if any(run.is_back_edge(source, block) for source in instruction.labels):
                for source, operand in zip(instruction.labels, instruction.operands):
                    taken = run.takes(source, block, lane)
                    yield f"{instruction.name} from {source}", taken, operand


def counterexample(
    source: Module, result: Module, name: str, body: str, word: int = 0, lemmas: bool = False
) -> dict[str, int] | None:
    """Inputs for which `body` does not refine the function of that name in `source`."""
    texts = [narrowed(text, word) if word else text for text in (source.bodies[name], body)]
    world = World(parse_function(texts[0]), lemmas)
    old = Execution(source, parse_function(texts[0]), world, is_source=True)
    new = Execution(result, parse_function(texts[1]), world, is_source=False)
    old_effects, new_effects = list(effects(old)), list(effects(new))
    old_shape, new_shape = (
        [(place, operand.type) for place, _, operand in found]
        + [(block, branch.labels) for block, branch in run.branches.items()]
        for run, found in [(old, old_effects), (new, new_effects)]
    )
    if old_shape != new_shape:
        raise Unsupported("a change of the stores, loops or branches")

    differences = []
    for (_, happens, before), (_, _, after) in zip(old_effects, new_effects):
        values = old.value(before, world.lane), new.value(after, world.lane)
        for scalar, a, b in zip(before.type.scalars, *values):
            same = a.bits.eq(b.bits)
            if scalar.kind in FORMATS:
                same |= is_nan(a.bits, scalar.kind) & is_nan(b.bits, scalar.kind)
            differences.append(happens & ~a.poison & (b.poison | ~same))
    is_defined = ~any_of(old.undefined)
    return solve(all_of(world.facts) & is_defined & any_of(differences + new.undefined))


def spoil(body: str, change: str) -> str:
    old, new = (side.strip() for side in change.split("=>"))
    pieces = re.split(r"{{(.*?)}}", old)
    pattern = "".join(piece if n % 2 else re.escape(piece) for n, piece in enumerate(pieces))
    header, rest = body.split("\n", 1)
    rest, count = re.subn(pattern, new, rest, count=1)
    if not count:
        raise Failure(f"the result has no '{old}'")
    return f"{header}\n{rest}"


def check(source: Module, result: Module, name: str, comments: str, fired: set[str]) -> None:
    body = result.bodies[name]
    if re.search(r"^; STAYS", comments, re.M):
        if body.partition("\n")[2] != source.bodies[name].partition("\n")[2]:
            raise Failure("it must stay, but has changed")
        return
    if not (rules := rules_in(comments)):
        raise Failure("it has neither RULE nor STAYS")
    if rules - fired:
        raise Failure(f"{', '.join(sorted(rules - fired))} did not fire")
    word = int(found[1]) if (found := re.search(r"^; NARROW: (\d+)", comments, re.M)) else 0
    inputs = counterexample(source, result, name, body, word, "; LEMMAS" in comments)
    if inputs is not None:
        shown = "".join(f"\n  {key} = {value:#x}" for key, value in inputs.items())
        raise Failure(f"the result is wrong for{shown}")
    for change in re.findall(r"^; WRONG: (.*)", comments, re.M):
        if counterexample(source, result, name, spoil(body, change), word) is None:
            raise Failure(f"the wrong variant '{change}' was proved too")


def rules_in(comments: str) -> set[str]:
    return set(" ".join(re.findall(r"^; RULE: (.*)", comments, re.M)).split())


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__, allow_abbrev=False)
    parser.add_argument("--plugin", required=True)
    parser.add_argument("--passes", default="tandem-rewrite", help="or tandem-rewrite-late")
    parser.add_argument("--only", default="", help="a regular expression for function names")
    parser.add_argument("--print", action="store_true", help="print the rewritten IR")
    parser.add_argument("file", type=Path)
    args, flags = parser.parse_known_args()
    for path in sorted(Path(__file__).parent.glob("*_semantics.py")):
        importlib.import_module(path.stem)
    sys.setrecursionlimit(20000)

    def opt(text: str, *passes: str) -> subprocess.CompletedProcess[str]:
        command = ["opt", f"-load-pass-plugin={args.plugin}", "-S", "-mtriple=amdgcn-amd-amdhsa"]
        command += ["-mcpu=gfx1100"] * all("-mcpu" not in flag for flag in flags)
        command += [*flags, *passes]
        run = subprocess.run(command, input=text, capture_output=True, text=True)
        if run.returncode:
            sys.exit(run.stderr)
        return run

    text = args.file.read_text()
    before = opt(text, "-passes=instnamer").stdout
    after = opt(before, f"-passes={args.passes}", "-pass-remarks=tandem-rewrite")
    if args.print:
        print(after.stdout)
    source, result = Module(before), Module(after.stdout)

    errors, unrefuted = [], rules_in(text)
    for comments, name in re.findall(r"(.*?)^define [^@]*@([^(]*)\(", text, re.M | re.S):
        if "; WRONG: " in comments:
            unrefuted -= rules_in(comments)
        fired = set(re.findall(rf"in '{re.escape(name)}', .*\((\S+)\)$", after.stderr, re.M))
        try:
            if re.search(args.only, name):
                check(source, result, name, comments, fired)
        except (Failure, Undecided, Unsupported) as error:
            reason = f"cannot read {error}" if isinstance(error, Unsupported) else error
            errors.append(f"{name}: {reason}\n{result.bodies[name]}")
    errors += [f"{rule} has no WRONG variant" for rule in sorted(unrefuted)]
    for message in errors:
        print("error:", message, file=sys.stderr)
    return 1 if errors or not source.bodies else 0


if __name__ == "__main__":
    sys.exit(main())
