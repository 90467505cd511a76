"""Shows that `tandem equiv` can fail: breaks one executed instruction at a time, and compares.

Suites and kinds of fault take turns, and the kernel and the instruction are drawn at random, no
fault twice. Only the verdict "different" counts as caught.

A fault that is missed gets a second test: its instruction's result is replaced by garbage. If that
changes nothing either, the result is not used on these inputs, and another fault is drawn. The
share is printed both ways. Faults that cannot change a result, such as a swap before squaring or a
redundant wait, stay in as misses.
"""

import random
import re
import tempfile
from collections import Counter, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from equiv_report import Compared, compare
from toolchain import Toolchain, ToolError

MIN_CAUGHT = 0.9

# A whole VGPR that is not the first operand of an instruction or of half a pair.
SOURCE = re.compile(r"(?<=, )v(\d+)\b(?!\.)")
# A subtraction of two different operands. The second must be a VGPR in the short encodings.
SUBTRACTION = re.compile(
    r"(v_(?:dual_)?sub(?:rev)?_(?:nc_)?[fiu]\d+\w* \S+, )([^\s,]+), (?!\2\b)([^\s,]+)")


def wrong_register(line: str, vgprs: int, dice: random.Random) -> str | None:
    """Keeps the bank, so that a pair stays legal, and the range of the 16-bit encodings."""
    sources = list(SOURCE.finditer(line)) if line.lstrip().startswith("v_") else []
    if not sources:
        return None
    source = dice.choice(sources)
    old = int(source[1])
    others = [new for new in range(old % 4, min(vgprs, 128), 4) if new != old]
    return f"{line[:source.start()]}v{dice.choice(others)}{line[source.end():]}" if others else None


def swapped_operands(line: str, vgprs: int, dice: random.Random) -> str | None:
    """Exchanging sub and subrev swaps the operands' roles, and always has an encoding."""
    found = SUBTRACTION.search(line)
    if not found or not re.search(r"_(f16|f32|u32)", found[1]):
        return None
    flipped = re.sub(r"sub(rev)?", lambda name: "sub" if name[1] else "subrev", found[1], count=1)
    return line.replace(found[1], flipped, 1)


def dropped_wait(line: str, vgprs: int, dice: random.Random) -> str | None:
    return "\ts_nop 0" if re.match(r"\s*s_waitcnt .*(vm|lgkm)cnt", line) else None


KINDS: dict[str, Callable[[str, int, random.Random], str | None]] = {
    "wrong register": wrong_register,
    "swapped operands": swapped_operands,
    "dropped wait": dropped_wait,
}


@dataclass(frozen=True)
class Fault:
    kind: str
    kernel: Compared
    # From 1.
    line: int
    original: str
    text: str


def draw_fault(
    kind: str, kernels: list[Compared], dice: random.Random, taken: set[tuple[str, Path, int]]
) -> Fault | None:
    for kernel in dice.sample(kernels, len(kernels)):
        lines = kernel.second.read_text().split("\n")
        numbers = [each["line"] for each in kernel.report["b"]["executed"] if each["line"]]
        named = (int(reg) for n in numbers for reg in re.findall(r"\bv(\d+)", lines[n - 1]))
        vgprs = max(named, default=0) + 1
        for number in dice.sample(numbers, len(numbers)):
            key = kind, kernel.second, number
            if key not in taken and (text := KINDS[kind](lines[number - 1], vgprs, dice)):
                taken.add(key)
                return Fault(kind, kernel, number, lines[number - 1], text)
    return None


def draw_faults(suites: list[list[Compared]], seed: int) -> Iterator[Fault]:
    dice = random.Random(seed)
    conclusive = [[kernel for kernel in suite if kernel.verdict == "same"] for suite in suites]
    taken: set[tuple[str, Path, int]] = set()
    turns = deque((kind, suite) for suite in conclusive for kind in KINDS)
    while turns:
        kind, suite = turns.popleft()
        if fault := draw_fault(kind, suite, dice, taken):
            turns.append((kind, suite))
            yield fault
    raise ToolError(f"the executed instructions can take only {len(taken)} faults")


def with_garbage_result(fault: Fault) -> str | None:
    """The right instruction, and then a change to its result. None if that is no single VGPR."""
    halves = zip(fault.original.split("::"), fault.text.split("::"))
    changed = next(right for right, wrong in halves if right != wrong)
    result = re.match(r"\s*v_(?!cmp|\w*_co_|div_scale)\w+ (v\d+),", changed)
    if not result:
        return None
    return f"{fault.original}\n\tv_xor_b32 {result[1]}, 0x9a5a5a5b, {result[1]}"


def verdict_with(tools: Toolchain, fault: Fault, text: str, flags: list[str]) -> str:
    kernel = fault.kernel
    lines = kernel.second.read_text().split("\n")
    lines[fault.line - 1] = text
    with tempfile.TemporaryDirectory() as folder:
        broken = Path(folder, kernel.second.name)
        broken.write_text("\n".join(lines))
        [result] = compare(tools, kernel.first, broken, f"--kernel={kernel.report['name']}", *flags)
    return result.verdict


def outcome_of(tools: Toolchain, fault: Fault, flags: list[str]) -> str:
    verdict = verdict_with(tools, fault, fault.text, flags)
    if verdict == "different":
        return "caught"
    garbage = with_garbage_result(fault)
    is_unused = garbage and verdict_with(tools, fault, garbage, flags) == "same"
    outcome = "unused" if is_unused else "missed"
    print(f"{outcome} ({verdict}): {fault.kernel.label}, line {fault.line}: "
          f"`{fault.original.strip()}` became `{fault.text.strip()}`", flush=True)
    return outcome


def seed_faults(
    tools: Toolchain, suites: list[list[Compared]], count: int, seed: int, flags: list[str]
) -> bool:
    """Takes kernels that were compared with --executed. True if enough faults are caught."""
    source = draw_faults(suites, seed)
    total: Counter[str] = Counter()
    by_kind = {kind: Counter[str]() for kind in KINDS}
    # Without this bound, a comparison that never fails would make every result seem unused.
    while (wanted := count - total["caught"] - total["missed"]) and total["unused"] < count:
        faults = list(islice(source, wanted))
        outcomes = tools.map(lambda fault: outcome_of(tools, fault, flags), faults)
        total.update(outcomes)
        for fault, outcome in zip(faults, outcomes):
            by_kind[fault.kind][outcome] += 1
    for kind, counts in by_kind.items():
        print(f"faults: {kind}: {counts['caught']} caught, {counts['missed']} missed, "
              f"{counts['unused']} unused")
    caught = total["caught"]
    print(f"faults: {caught} of {count} caught ({caught / count:.1%}); with those in unused "
          f"results, {caught} of {total.total()} ({caught / total.total():.1%})")
    return caught >= MIN_CAUGHT * count
