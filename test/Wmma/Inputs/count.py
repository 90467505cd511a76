"""Prints, for the first function of some assembly, the counts that the WMMA tests check."""

import re
import sys

BANKS = 4


def first_registers(line: str) -> list[int]:
    """Where D, A, B and, unless it is a constant, C start."""
    return [int(first) for first in re.findall(r"v\[(\d+):\d+\]", line)]


def registers(line: str) -> set[int]:
    first, last = re.findall(r"v\[(\d+):(\d+)\]", line)[0]
    return set(range(int(first), int(last) + 1))


def clashes(wmma: str) -> bool:
    banks = [first % BANKS for first in first_registers(wmma)[1:]]
    return len(set(banks)) < len(banks)


def valu_delays_on_wmmas(code: list[str]) -> int:
    """Counts VALU delays whose target is a WMMA that comes right after another."""
    count = 0
    for index, line in enumerate(code):
        if not line.startswith("s_delay_alu"):
            continue
        before = [text for text in code[:index] if text.startswith("v_")]
        skip = re.search(r"instskip\((?:NEXT|SKIP_(\d))\)", line)
        distance = {"0": 0, "1": 1 + int(skip[1] or 0) if skip else 0}
        for slot in re.findall(r"instid(\d)\(VALU_DEP", line):
            *between, target = code[index + 1:index + 2 + distance[slot]]
            earlier = before + [text for text in between if text.startswith("v_")]
            count += target.startswith("v_wmma") and earlier[-1].startswith("v_wmma")
    return count


def main() -> None:
    text = sys.stdin.read()
    code, moves_in_loops, in_loop = [], [], False
    for line in text.split(".Lfunc_end")[0].splitlines():
        if re.match(r"\.LBB|; %bb", line):
            in_loop = False
        in_loop |= bool(re.search(r";.*Loop", line))
        if re.match(r"\t[a-z]", line):
            code.append(line.strip())
            if in_loop:
                moves_in_loops += re.findall(r"v_(?:dual_)?mov_b32\w* v(\d+), v(\d+)", line)
    wmmas = [line for line in code if line.startswith("v_wmma")]
    sums = set[int]().union(*map(registers, wmmas))

    print("wmmas", len(wmmas))
    print("bank clashes", sum(map(clashes, wmmas)))
    print("inline accumulators", sum(len(first_registers(line)) == 3 for line in wmmas))
    print("copies in loops", sum(int(to) in sums or int(source) in sums
                                 for to, source in moves_in_loops))
    print("delays in runs", valu_delays_on_wmmas(code))
    for name in ("NumVgprs", "Occupancy"):
        print(name, re.findall(rf"; {name}: (\d+)", text)[0])


if __name__ == "__main__":
    main()
