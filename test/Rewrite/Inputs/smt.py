"""Bit-vector terms, and the Z3 process that decides them. A condition is a term of one bit."""

from __future__ import annotations

import functools
import re
import subprocess
from dataclasses import dataclass
from typing import Callable, Iterable

# In Z3's own steps and not in seconds, so that a busy machine gives the same verdict.
RESOURCE_LIMIT = 20_000_000


class Undecided(Exception):
    """Z3 gave neither a proof nor a counterexample."""


def _binary(name: str) -> Callable[[Term, Term | int], Term]:
    return lambda a, b: apply(f"({name} {{}} {{}})", a.width, a, a.like(b))


def _comparison(name: str) -> Callable[[Term, Term | int], Term]:
    return lambda a, b: condition(f"({name} {{}} {{}})", a, a.like(b))


@dataclass(frozen=True, eq=False)
class Term:
    """Equal terms are one object. `text` has a {} for each operand."""

    text: str
    width: int
    operands: tuple[Term, ...] = ()

    @property
    def value(self) -> int | None:
        """The unsigned number, if this is a constant."""
        return int(self.text[2:], 2) if self.text.startswith("#b") else None

    def like(self, other: Term | int) -> Term:
        return other if isinstance(other, Term) else constant(other, self.width)

    __add__, __sub__, __mul__ = _binary("bvadd"), _binary("bvsub"), _binary("bvmul")
    __xor__, __lshift__, __rshift__ = _binary("bvxor"), _binary("bvshl"), _binary("bvlshr")
    ashr, udiv, urem = _binary("bvashr"), _binary("bvudiv"), _binary("bvurem")
    sdiv, srem = _binary("bvsdiv"), _binary("bvsrem")
    eq, ne = _comparison("="), _comparison("distinct")
    ult, ule, ugt, uge = map(_comparison, ["bvult", "bvule", "bvugt", "bvuge"])
    slt, sle, sgt, sge = map(_comparison, ["bvslt", "bvsle", "bvsgt", "bvsge"])

    def __and__(self, other: Term | int) -> Term:
        a, b = self, self.like(other)
        if a is FALSE or b is TRUE:
            return a
        return b if a is TRUE or b is FALSE else _binary("bvand")(a, b)

    def __or__(self, other: Term | int) -> Term:
        a, b = self, self.like(other)
        if a is TRUE or b is FALSE or a is b:
            return a
        return b if a is FALSE or b is TRUE else _binary("bvor")(a, b)

    def __invert__(self) -> Term:
        if self.value is not None:
            return constant(~self.value, self.width)
        return apply("(bvnot {})", self.width, self)

    def __neg__(self) -> Term:
        return apply("(bvneg {})", self.width, self)

    def __bool__(self) -> bool:
        raise TypeError("a term has no truth value; use select()")

    def field(self, offset: int, width: int) -> Term:
        if width == self.width:
            return self
        return apply(f"((_ extract {offset + width - 1} {offset}) {{}})", width, self)

    def resize(self, width: int, signed: bool = False) -> Term:
        if self.value is not None:
            is_negative = signed and self.value >> self.width - 1
            return constant(self.value - (is_negative << self.width), width)
        if width <= self.width:
            return self.field(0, width)
        kind = "sign" if signed else "zero"
        return apply(f"((_ {kind}_extend {width - self.width}) {{}})", width, self)

    def split(self, width: int) -> list[Term]:
        """The fields of this width, lowest first."""
        return [self.field(offset, width) for offset in range(0, self.width, width)]

    def fits(self, width: int, signed: bool) -> Term:
        return self.eq(self.resize(width).resize(self.width, signed))


@functools.cache
def apply(text: str, width: int, *operands: Term) -> Term:
    return Term(text, width, operands)


def constant(value: int, width: int) -> Term:
    return apply(f"#b{value % (1 << width):0{width}b}", width)


def variable(name: str, width: int) -> Term:
    return apply(f"|{name}|", width)


FALSE, TRUE = constant(0, 1), constant(1, 1)


def condition(boolean: str, *operands: Term) -> Term:
    return apply(f"(ite {boolean} #b1 #b0)", 1, *operands)


def select(test: Term, then: Term, otherwise: Term | int) -> Term:
    otherwise = then.like(otherwise)
    if test is TRUE or then is otherwise:
        return then
    if test is FALSE:
        return otherwise
    return apply("(ite (= {} #b1) {} {})", then.width, test, then, otherwise)


def pick(index: Term, choices: list[Term]) -> Term:
    """choices[index], or the last one if there is no such choice."""
    result = choices[-1]
    for number, choice in enumerate(choices[:-1][: 1 << index.width]):
        result = select(index.eq(number), choice, result)
    return result


def join(fields: Iterable[Term]) -> Term:
    """Concatenates fields that are given lowest first."""
    return functools.reduce(
        lambda low, high: apply("(concat {} {})", low.width + high.width, high, low), fields
    )


def any_of(conditions: Iterable[Term]) -> Term:
    return functools.reduce(Term.__or__, conditions, FALSE)


def all_of(conditions: Iterable[Term]) -> Term:
    return functools.reduce(Term.__and__, conditions, TRUE)


def solve(goal: Term) -> dict[str, int] | None:
    """Values of the variables that make `goal` true, or None if there are none."""
    names: dict[Term, str] = {}
    variables: list[Term] = []
    lets: list[str] = []

    def name_of(term: Term) -> str:
        if term not in names:
            if term.operands:
                text = term.text.format(*map(name_of, term.operands))
                names[term] = f"t{len(lets)}"
                lets.append(f"(let (({names[term]} {text}))")
            else:
                names[term] = term.text
                variables.extend([term] * (term.value is None))
        return names[term]

    root = name_of(goal)
    script = [f"(declare-const {v.text} (_ BitVec {v.width}))" for v in variables]
    script += ["(assert", *lets, f"(= {root} #b1)", ")" * (len(lets) + 1), "(check-sat)"]
    script += [f"(get-value ({v.text}))" for v in variables]
    command = ["z3", "-in", f"rlimit={RESOURCE_LIMIT}"]
    answer = subprocess.run(command, input="\n".join(script), capture_output=True, text=True).stdout
    verdict = answer.partition("\n")[0]
    if verdict not in ("sat", "unsat"):
        raise Undecided(f"Z3 says: {verdict}")
    if verdict == "unsat":
        return None
    found = re.findall(r"\(\(\|?(.*?)\|?\s+#(\w+)\)\)", answer)
    return {name: int("0" + digits, 0) for name, digits in found}
