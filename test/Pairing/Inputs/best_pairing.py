"""Compares the pairing pass with an exhaustive search, on seeded random blocks.

The search shares no code with the pass. It tries every set of pairs that some order allows, with
both operand orders and every choice of odd and even registers. The arguments are an llc command
that pairs the MIR on its standard input.
"""

import random
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, reduce
from itertools import product
from operator import and_

BLOCKS, INPUTS, FEWEST, MOST = 300, 5, 4, 12
MUST_BE_BEST = 0.95

# Values go by number, inputs first. A string is a scalar operand.
Source = int | str
LITERALS = ["1050253722", "1060320051"]
CONSTANTS = ["4", *LITERALS]
SCALARS = ["$sgpr4", "$sgpr5", *CONSTANTS]
Y_ONLY = ["ADD_U32_e32", "AND_B32_e32", "LSHLREV_B32_e32"]
FMAC, FMAAK, FMAMK = "FMAC_F32_e32", "FMAAK_F32", "FMAMK_F32"
OPCODES = [FMAC, FMAC, FMAAK, *Y_ONLY]
OPCODES += [f"{name}_F32_e32" for name in ("MUL", "MUL", "ADD", "ADD", "SUB", "MAX")]


@dataclass(frozen=True)
class Op:
    opcode: str
    result: int
    sources: tuple[Source, ...]

    def forms(self) -> Iterator["Op"]:
        yield self
        if self.opcode == FMAC and self.sources[0] in CONSTANTS:
            constant, factor, addend = self.sources
            yield Op(FMAMK, self.result, (factor, constant, addend))

    def ports(self) -> Iterator[tuple[Source, ...]]:
        yield self.sources
        a, b, *addend = self.sources
        if isinstance(a, int) and isinstance(b, int) and "LSHL" not in self.opcode:
            yield b, a, *addend

    def literals(self) -> set[Source]:
        return {self.sources[1]} if self.opcode == FMAMK else set(self.sources) & set(LITERALS)


def random_block(rng: random.Random) -> list[Op]:
    live, block = list(range(INPUTS)), []
    for result in range(INPUTS, INPUTS + rng.randint(FEWEST, MOST)):
        opcode = rng.choice(OPCODES)
        sources: list[Source] = [rng.choice(live), rng.choice(live)]
        if opcode == FMAAK:
            sources.append(rng.choice(LITERALS))
        elif rng.random() < 0.25:
            sources[0] = rng.choice(SCALARS)
        if opcode == FMAC:
            sources.append(live.pop(rng.randrange(len(live))))
        block.append(Op(opcode, result, tuple(sources)))
        live.append(result)
    return block


def to_mir(name: str, block: list[Op], rng: random.Random) -> str:
    """Loads the inputs into arbitrary registers, and stores each result that nothing reads."""
    free = [f"$vgpr{number}" for number in rng.sample(range(1, 24), 23)]
    place: dict[Source, str] = {value: free.pop() for value in range(INPUTS)}
    lines = [
        f"{place[value]} = GLOBAL_LOAD_DWORD_SADDR $sgpr0_sgpr1, $vgpr0, {4 * value}, 0"
        for value in range(INPUTS)
    ]
    for op in block:
        place[op.result] = place[op.sources[2]] if op.opcode == FMAC else free.pop()
        operands = [place.get(source, str(source)) for source in op.sources]
        mode = ["implicit $mode"] * ("F32" in op.opcode)
        lines.append(f"{place[op.result]} = V_{op.opcode} {', '.join(operands + mode)}")
    lines += [
        f"GLOBAL_STORE_DWORD_SADDR $vgpr0, {place[op.result]}, $sgpr2_sgpr3, {4 * op.result}, 0"
        for op in block
        if not any(op.result in other.sources for other in block)
    ]
    body = "".join(f"    {line}, implicit $exec\n" for line in lines)
    return f"""---
name: {name}
tracksRegLiveness: true
machineFunctionInfo: {{isEntryFunction: true}}
body: |
  bb.0:
    liveins: $vgpr0, $sgpr0_sgpr1, $sgpr2_sgpr3, $sgpr4, $sgpr5
{body}    S_ENDPGM 0
...
"""


# A set of parity choices is an integer. Bit n is the choice in which value v is odd if n has bit v.
ALL_CHOICES = (1 << (1 << INPUTS + MOST)) - 1


@cache
def odd(value: int) -> int:
    run = 1 << value
    return int(("1" * run + "0" * run) * (ALL_CHOICES.bit_length() // (2 * run)), 2)


def differ(a: Source, b: Source) -> int:
    return odd(a) ^ odd(b) if isinstance(a, int) and isinstance(b, int) else ALL_CHOICES


def choices_that_allow(x: Op, y: Op) -> int:
    both_need_y = x.opcode in Y_ONLY and y.opcode in Y_ONLY
    if both_need_y or len(x.literals() | y.literals()) > 1:
        return 0
    allowed = 0
    for ports in product(x.ports(), y.ports()):
        allowed |= reduce(and_, map(differ, *ports))
    for op in x, y:
        if op.opcode == FMAC:
            allowed &= ~differ(op.result, op.sources[2])
    return allowed & differ(x.result, y.result)


def can_be_ordered(block: list[Op], pairs: list[tuple[Op, Op]]) -> bool:
    """Alone, an FMA may write any register. In a pair, FMAC overwrites its addend."""
    paired = {op.result for pair in pairs for op in pair}
    left = [*pairs, *((op,) for op in block if op.result not in paired)]
    while left:
        unwritten = {op.result for slot in left for op in slot}

        def is_ready(slot: tuple[Op, ...]) -> bool:
            lost = {op.sources[2] for op in slot if op.opcode == FMAC and op.result in paired}
            return not any(unwritten.intersection(op.sources) for op in slot) and not any(
                lost.intersection(op.sources) for other in left if other is not slot for op in other
            )

        rest = [slot for slot in left if not is_ready(slot)]
        if len(rest) == len(left):
            return False
        left = rest
    return True


def most_pairs(block: list[Op]) -> int:
    best = 0

    def search(left: list[Op], pairs: list[tuple[Op, Op]], choices: int) -> None:
        nonlocal best
        best = max(best, len(pairs))
        if len(pairs) + len(left) // 2 <= best:
            return
        first, *others = left
        for partner in others:
            for x, y in product(first.forms(), partner.forms()):
                allowed, more = choices & choices_that_allow(x, y), [*pairs, (x, y)]
                if allowed and can_be_ordered(block, more):
                    search([op for op in others if op is not partner], more, allowed)
        search(others, pairs, choices)

    search(block, [], ALL_CHOICES)
    return best


def main() -> None:
    rng = random.Random(1)
    blocks = [random_block(rng) for _ in range(BLOCKS)]
    texts = [to_mir(f"block{index}", block, rng) for index, block in enumerate(blocks)]
    output = subprocess.check_output(sys.argv[1:], input="".join(texts), text=True)
    functions = re.split(r"^name: +block\d+$", output, flags=re.M)[1:]

    optimal = 0
    for block, text, function in zip(blocks, texts, functions, strict=True):
        # By slots, so that a pair bought with a copy is no gain.
        saved, best = len(block) - len(re.findall(r"= .*\bV_", function)), most_pairs(block)
        if saved > best:
            sys.exit(f"the search lacks a rewrite: it saves {best} slots, the pass {saved}\n{text}")
        if saved < best:
            print(f"{saved} slots saved where {best} can be:\n{text}", file=sys.stderr)
        optimal += saved == best
    print(f"optimal in {optimal} of {BLOCKS} blocks of {FEWEST} to {MOST} operations")
    sys.exit(optimal < MUST_BE_BEST * BLOCKS)


if __name__ == "__main__":
    main()
