"""Shows that `tandem equiv` can fail: breaks one executed instruction at a time, and compares.

Suites and kinds of fault take turns. The kernel and the instruction are drawn at random, with no
test of whether the fault can change a result, and only the verdict "different" counts as caught.
"""

import random
import re
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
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
    text: str


def draw_fault(kind: str, kernels: list[Compared], dice: random.Random) -> Fault | None:
    for kernel in dice.sample(kernels, len(kernels)):
        lines = kernel.second.read_text().split("\n")
        numbers = [each["line"] for each in kernel.report["b"]["executed"] if each["line"]]
        named = (int(reg) for n in numbers for reg in re.findall(r"\bv(\d+)", lines[n - 1]))
        vgprs = max(named, default=0) + 1
        for number in dice.sample(numbers, len(numbers)):
            if text := KINDS[kind](lines[number - 1], vgprs, dice):
                return Fault(kind, kernel, number, text)
    return None


def draw_faults(suites: list[list[Compared]], count: int, seed: int) -> list[Fault]:
    dice = random.Random(seed)
    conclusive = [[kernel for kernel in suite if kernel.verdict == "same"] for suite in suites]
    faults: list[Fault] = []
    while len(faults) < count:
        drawn = [draw_fault(kind, suite, dice) for suite in conclusive for kind in KINDS]
        if not any(drawn):
            raise ToolError("no executed instruction can take a fault")
        faults += filter(None, drawn)
    return faults[:count]


def is_caught(tools: Toolchain, fault: Fault, flags: list[str]) -> bool:
    kernel = fault.kernel
    lines = kernel.second.read_text().split("\n")
    original, lines[fault.line - 1] = lines[fault.line - 1], fault.text
    with tempfile.TemporaryDirectory() as folder:
        broken = Path(folder, kernel.second.name)
        broken.write_text("\n".join(lines))
        [result] = compare(tools, kernel.first, broken, f"--kernel={kernel.report['name']}", *flags)
    if result.verdict != "different":
        print(f"missed ({result.verdict}): {kernel.label}, line {fault.line}: "
              f"`{original.strip()}` became `{fault.text.strip()}`", flush=True)
    return result.verdict == "different"


def seed_faults(
    tools: Toolchain, suites: list[list[Compared]], count: int, seed: int, flags: list[str]
) -> bool:
    """Takes kernels that were compared with --executed. True if enough faults are caught."""
    faults = draw_faults(suites, count, seed)
    results = tools.map(lambda fault: is_caught(tools, fault, flags), faults)
    caught = Counter(fault.kind for fault, result in zip(faults, results) if result)
    for kind, seeded in Counter(fault.kind for fault in faults).items():
        print(f"faults: {kind}: {caught[kind]} of {seeded} caught")
    print(f"faults: {sum(results)} of {count} caught ({sum(results) / count:.1%})")
    return sum(results) >= MIN_CAUGHT * count
