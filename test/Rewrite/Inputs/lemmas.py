"""Stands in for multipliers and dividers, which Z3 cannot compare at full width.

Under LEMMAS, a product is an unknown function of its factors, of which Z3 is told only what this
file states. That can fail to prove a true rewrite, but proves no false one.
"""

from execution import World
from smt import Term, constant, select


def length(number: Term) -> Term:
    """The bits up to the highest one that is set."""
    result = constant(0, 9)
    for position, bit in enumerate(number.split(1)):
        result = select(bit, result.like(position + 1), result)
    return result


def signed_length(number: Term) -> Term:
    """The least n for which -2 ** n <= number < 2 ** n."""
    return length(number ^ number.ashr(number.width - 1))


def product(world: World, a: Term, b: Term) -> Term:
    if not world.uses_lemmas or a.value is not None or b.value is not None:
        return a * b
    result = world.unknown(f"product of {a.width} bits", a.width, a, b)
    if a.width > 32:
        world.facts.append(result.resize(32).eq(product(world, a.resize(32), b.resize(32))))
    world.facts.append(length(result).ule(length(a) + length(b)))
    world.facts.append(signed_length(result).ule(signed_length(a) + signed_length(b) + 1))
    return result


def quotient(world: World, a: Term, b: Term, signed: bool) -> Term:
    """By a positive constant, it is the one number that leaves a proper remainder."""
    divisor = b.value
    if not divisor or divisor >> b.width - 1:
        return a.sdiv(b) if signed else a.udiv(b)
    result = world.unknown(f"quotient of {a.width} bits by {divisor}, {signed=}", a.width, a)
    most, rest = (1 << a.width - signed) // divisor, a - result * b
    if signed:
        size, left = select(a.slt(0), -result, result), select(a.slt(0), -rest, rest)
        world.facts.append(size.ule(most) & left.ult(b) & left.ule(select(a.slt(0), -a, a)))
    else:
        world.facts.append(result.ule(most) & rest.ult(b) & rest.ule(a))
    return result
