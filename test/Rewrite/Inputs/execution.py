"""Runs a function on terms, for any lane of a wave.

A value is worked out when it is asked for, in the lane that is asked for. A loop is run for one
trip, in which the phis of its header hold anything. The files *_semantics.py say what each
instruction computes.
"""

from __future__ import annotations

import re
import struct
from dataclasses import dataclass
from typing import Callable, Iterable, TypeVar

from ir import FORMATS, Function, Instruction, Module, Operand, Type, Unsupported
from ir import parse_instruction, parse_operand, split
from smt import FALSE, TRUE, Term, all_of, any_of, constant, select, variable


@dataclass(frozen=True)
class Scalar:
    bits: Term
    poison: Term = FALSE


# One entry for each element.
Value = list[Scalar]
Meaning = Callable[["Operation"], Value]
ScalarMeaning = TypeVar("ScalarMeaning", bound=Callable[..., Term])
MEANINGS: dict[str, Meaning] = {}


def semantics(*names: str) -> Callable[[Meaning], Meaning]:
    """Registers what opcodes compute, or intrinsics, which are named without their types."""

    def register(meaning: Meaning) -> Meaning:
        MEANINGS.update(dict.fromkeys(names, meaning))
        return meaning

    return register


def elementwise(*names: str) -> Callable[[ScalarMeaning], ScalarMeaning]:
    """The same for a function (op, *terms) of one element, which poison in any operand spoils."""

    def register(compute: ScalarMeaning) -> ScalarMeaning:
        @semantics(*names)
        def meaning(op: Operation) -> Value:
            operands, result = op.operands(), []
            for index in range(len(op.type.scalars)):
                scalars = [value[index % len(value)] for value in operands]
                op.poison = any_of(scalar.poison for scalar in scalars)
                bits = compute(op, *(scalar.bits for scalar in scalars))
                result.append(Scalar(bits, op.poison))
            return result

        return compute

    return register


class World:
    """The inputs that both versions of a function get."""

    def __init__(self, function: Function, uses_lemmas: bool = False):
        self.uses_lemmas = uses_lemmas
        is_wide = "+wavefrontsize64" in (function.attribute("target-features") or "")
        self.wave_size = 64 if is_wide else 32
        # The lane whose results are compared. Lanes are terms of 32 bits.
        self.lane = variable("lane", 6 if is_wide else 5).resize(32)
        self.facts: list[Term] = []
        self._unknowns: dict[str, dict[tuple[Term, ...], Term]] = {}

    def unknown(self, name: str, width: int, *keys: Term) -> Term:
        """Any value that depends only on the name and the keys."""
        known = self._unknowns.setdefault(name, {})
        if keys not in known:
            new = variable(f"{name} #{len(known)}" if known else name, width)
            for other_keys, other in known.items():
                self.facts.append(~all_of(map(Term.eq, keys, other_keys)) | new.eq(other))
            known[keys] = new
        return known[keys]

    def anything(self, name: str, kind: Type, *keys: Term) -> Value:
        """An unknown value, of which each element may be poison."""
        return [
            Scalar(
                self.unknown(f"{name}[{n}]", scalar.width, *keys),
                self.unknown(f"{name}[{n}] is poison", 1, *keys),
            )
            for n, scalar in enumerate(kind.scalars)
        ]


def choose(test: Term, then: Value, otherwise: Value) -> Value:
    return [
        Scalar(select(test, a.bits, b.bits), select(test, a.poison, b.poison))
        for a, b in zip(then, otherwise)
    ]


def float_bits(text: str, kind: str) -> int:
    if text[:3] in ("0xH", "0xR"):
        return int(text[3:], 16)
    number = struct.unpack(">d", bytes.fromhex(f"{text[2:]:0>16}"))[0] if "x" in text else text
    if kind.startswith("small"):
        exponent, significand = FORMATS[kind]
        one = (1 << exponent - 1) - 1 << significand - 1
        return {0: 0, 1: one}[abs(float(number))] | (text[0] == "-") << exponent + significand - 1
    return int(struct.pack(">d" if kind == "double" else ">f", float(number)).hex(), 16)


class Execution:
    def __init__(self, module: Module, function: Function, world: World, is_source: bool):
        self.module, self.function, self.world, self.is_source = module, function, world, is_source
        # Conditions under which the behaviour is undefined.
        self.undefined: list[Term] = []
        self.branches = {i.block: i for i in function.instructions.values()}
        self._values: dict[tuple[str, Term], Value] = {}
        self._reached: dict[tuple[str, Term], Term] = {}

    def is_back_edge(self, source: str, target: str) -> bool:
        order = list(self.branches)
        return order.index(source) >= order.index(target)

    def takes(self, source: str, target: str, lane: Term) -> Term:
        branch = self.branches[source]
        taken = self.reaches(source, lane)
        if len(set(branch.labels)) == 1:
            return taken
        test = self.value(branch.operands[0], lane)[0].bits
        return taken & (test if target == branch.labels[0] else ~test)

    def reaches(self, block: str, lane: Term) -> Term:
        if block == next(iter(self.branches)):
            return TRUE if lane is self.world.lane else self._starts_active(lane)
        if (block, lane) not in self._reached:
            self._reached[block, lane] = any_of(
                self.takes(source, block, lane)
                for source, branch in self.branches.items()
                if block in branch.labels and not self.is_back_edge(source, block)
            )
        return self._reached[block, lane]

    def _starts_active(self, lane: Term) -> Term:
        mask = self.world.unknown("exec", self.world.wave_size)
        bit = (mask >> lane.resize(mask.width)).resize(1)
        own = (mask >> self.world.lane.resize(mask.width)).resize(1)
        self.world.facts.append(own)
        return bit

    def value(self, operand: Operand, lane: Term) -> Value:
        name = operand.text
        if not name.startswith("%"):
            return self._constant(operand)
        if (name, lane) not in self._values:
            if argument := self.function.arguments.get(name):
                self._values[name, lane] = self._argument(argument, lane)
            elif name in self.function.instructions:
                self.run(self.function.instructions[name], lane)
            else:
                raise Unsupported(f"{name}, which is not defined")
        return self._values[name, lane]

    def run(self, instruction: Instruction, lane: Term) -> Value:
        if (instruction.name, lane) not in self._values:
            op = Operation(self, instruction, lane)
            value = within_ranges(MEANINGS[op.name](op), instruction.flags, instruction.extras)
            if "noundef" in instruction.flags or "!noundef" in instruction.extras:
                op.undefined_if(any_of(scalar.poison for scalar in value))
            self._values[instruction.name, lane] = value
        return self._values[instruction.name, lane]

    def _argument(self, argument: Operand, lane: Term) -> Value:
        is_uniform = "inreg" in argument.attributes or "amdgpu_kernel" in self.function.header
        value = self.world.anything(argument.text, argument.type, *[lane] * (not is_uniform))
        if "noundef" in argument.attributes:
            value = [Scalar(scalar.bits) for scalar in value]
        value = within_ranges(value, argument.attributes, {})
        if "noundef" not in argument.attributes:
            return value
        self.world.facts += [~scalar.poison for scalar in value]
        return [Scalar(scalar.bits) for scalar in value]

    def _constant(self, operand: Operand) -> Value:
        text, kind = operand.text, operand.type
        if text == "undef" and not self.is_source:
            return [Scalar(s.bits) for s in self.world.anything(f"undef {id(operand)}", kind)]
        if text in ("zeroinitializer", "null", "false", "undef", "poison"):
            poison = TRUE if text == "poison" else FALSE
            return [Scalar(constant(0, scalar.width), poison) for scalar in kind.scalars]
        if found := re.fullmatch(r"splat \((.*)\)", text):
            return self._constant(parse_operand(found[1])) * len(kind.members)
        if found := re.fullmatch(r"(getelementptr[^(]*)\((.*)\)", text):
            entry = next(iter(self.branches))
            return self.run(parse_instruction(text, entry, found[1] + found[2]), self.world.lane)
        if text.startswith('c"'):
            letters = re.findall(r"\\\\|\\..|.", text[2:-1])
            codes = [int(c[1:], 16) if len(c) == 3 else ord(c[0]) for c in letters]
            return [Scalar(constant(code, 8)) for code in codes]
        if kind.members:
            members = map(parse_operand, split(text[1:-1], ","))
            return [scalar for member in members for scalar in self._constant(member)]
        if text.startswith("@"):
            return [Scalar(constant(self.address_of(text), kind.width))]
        if kind.kind == "int":
            return [Scalar(constant(int(text.replace("true", "1")), kind.width))]
        return [Scalar(constant(float_bits(text, kind.kind), kind.width))]

    def address_of(self, name: str) -> int:
        return self.module.globals.index(name) + 1 << 20


def within_ranges(value: Value, attributes: Iterable[str], metadata: dict[str, str]) -> Value:
    """Makes poison of what a range attribute or !range rules out."""
    texts = [text for text in attributes if text.startswith("range(")]
    for text in texts + [metadata[key] for key in metadata.keys() & {"!range"}]:
        ends = [int(number) for number in re.findall(r"(?<= )-?\d+", text)]
        pairs = list(zip(ends[::2], ends[1::2]))
        value = [
            Scalar(s.bits, s.poison | all_of((s.bits - low).uge(end - low) for low, end in pairs))
            for s in value
        ]
    return value


class Operation:
    """One instruction in one lane, as a function of semantics sees it."""

    def __init__(self, execution: Execution, instruction: Instruction, lane: Term):
        self.execution, self.instruction, self.lane = execution, instruction, lane
        self.world, self.function = execution.world, execution.function
        self.type, self.flags = instruction.type, instruction.flags
        self.poison = FALSE
        self.name = instruction.opcode
        while self.name not in MEANINGS:
            self.name, _, suffix = self.name.rpartition(".")
            if not re.fullmatch(r"(v\d+)?(i|f|bf|p)\d+", suffix):
                raise Unsupported(f"{instruction.opcode}, which has no semantics")

    @property
    def width(self) -> int:
        """Of one element of the result."""
        return self.type.scalars[0].width

    def operand(self, index: int, lane: Term | None = None) -> Value:
        operand = self.instruction.operands[index]
        return self.execution.value(operand, self.lane if lane is None else lane)

    def operands(self) -> list[Value]:
        return [self.operand(index) for index in range(len(self.instruction.operands))]

    def is_active(self, lane: Term) -> Term:
        """Whether that lane runs this instruction."""
        return self.execution.reaches(self.instruction.block, lane)

    def poison_if(self, test: Term) -> None:
        """Only under @elementwise."""
        self.poison |= test

    def undefined_if(self, test: Term) -> None:
        self.execution.undefined.append(self.is_active(self.lane) & test)
