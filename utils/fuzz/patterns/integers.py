"""Arithmetic on integers whose ranges just fit a narrower operation, or just miss it."""

from collections.abc import Callable
from contextlib import ExitStack

from emitter import I32, I64
from pattern_builder import Operand, PatternBuilder, bits_in, repeat, shape
from patterns.floats import between_product_and_sum

SIZES = [4, 8, 8, 12, 15, 16, 16, 17, 22, 23, 23, 24, 24, 24, 25, 25, 31, 32]
FACTORS = [3, 5, 9, 12, 18, 34, 36, 144, 255, 257, 4100, 0xFFFF, 0x7FFFFF, 0x800000, 0xFFFFFF,
           0x1000000, 0x1000001, -1, -3, -32, -0x800000, -0x800001]


def ranged(k: PatternBuilder, size: int, signed: bool, uniform: bool = False) -> str:
    """An i32 that needs all of `size` bits, by a reason that a compiler could find."""
    word, top = k.word(uniform), (1 << size - signed) - 1
    if size == 32:
        return word
    ways: list[Callable[[], str]]
    if signed:
        ways = [
            lambda: k.op("ashr", word, 32 - size),
            lambda: k.resize(k.resize(word, I32, f"i{size}"), f"i{size}", I32, True),
            lambda: k.call("smin", I32, k.call("smax", I32, word, -top - 1), top),
            lambda: k.op("sub", k.op("and", word, 2 * top + 1), top + 1),
            lambda: k.op("sub", k.op("and", word, top), k.op("and", k.word(), top)),
            lambda: k.op("srem", word, top + 1),
        ]
    else:
        ways = [
            lambda: k.op("and", word, top),
            lambda: k.op("and", word, top),
            lambda: k.op("lshr", word, 32 - size),
            lambda: k.call("umin", I32, word, k.rng.choice([top, top // 2 + 1])),
            lambda: k.op("add", k.op("and", word, top // 2), k.op("lshr", k.word(), 32 - size + 1)),
            lambda: k.select(k.op("icmp ule", word, top), word, 1),
        ]
    return k.rng.choice(ways)()


def dot(k: PatternBuilder) -> str:
    """A dot product of bytes or nibbles, whose accumulator may widen its range."""
    a, b = (I32, k.word()), (I32, k.word())
    total = k.rng.choice(["0", "0", ranged(k, k.rng.choice([16, 23, 24]), k.chance(0.5))])
    rest = [(I32, total), ("i1", "true" if k.chance(0.2) else "false")]
    length = k.rng.choice([4, 4, 8])
    if k.chance(0.3):
        return k.intrinsic(I32, f"amdgcn.udot{length}", a, b, *rest)
    signs = [("i1", k.rng.choice(["true", "true", "false"])) for _ in range(2)]
    return k.intrinsic(I32, f"amdgcn.sudot{length}", signs[0], a, signs[1], b, *rest)


def growing_sum(k: PatternBuilder) -> str:
    """A value that a loop takes out of the range of its first trip."""
    addend = ranged(k, k.rng.choice([20, 22, 23]), k.chance(0.4))
    with repeat(k, k.one_of(1, 3, k.below(3, k.chance(0.5)))) as (loop, _):
        total = loop.carry(I32, 0)
        loop.following[total] = k.op("add", total, addend)
        k.assign(I32, k.op("mul", total, k.rng.choice(FACTORS)))
    return loop.following[total]


def operand(k: PatternBuilder) -> str:
    draw = k.rng.random()
    if draw < 0.25:
        return dot(k) if draw < 0.12 else k.item if draw < 0.21 else growing_sum(k)
    return ranged(k, k.rng.choice(SIZES), k.chance(0.4), uniform=k.chance(0.15))


def combine(k: PatternBuilder, a: str, b: str) -> None:
    if k.chance(0.45):
        result = k.op("mul", a, b)
        if k.chance(0.3):
            result = k.op("mul", result, k.rng.choice(FACTORS))
        if k.chance(0.2):
            result = k.op(*k.rng.choice([("and", result, 0xFFFFFF), ("lshr", result, 8)]))
        return k.assign(I32, result)
    signed = k.chance(0.4)
    x, y = (k.resize(each, I32, I64, signed != k.chance(0.1)) for each in (a, b))
    name = k.rng.choice(["mul", "mul", "mul", "add", "sub", "shl", "udiv", "srem", "icmp"])
    if name == "icmp":
        test = k.rng.choice(["slt", "ult", "sge", "eq"])
        return k.assign(I32, k.resize(k.op(f"icmp {test}", x, y, I64), "i1", I32))
    right: Operand = (k.rng.choice([1, 2, 7, 8, 9, 16]) if name == "shl"
                      else abs(k.rng.choice(FACTORS)) if name in ("udiv", "srem") else y)
    result = k.op(name, x, right, I64)
    if k.chance(0.3):
        result = k.op("add", result, k.bits(I64, k.chance(0.5)), I64)
    if k.chance(0.3):
        result = k.op(k.rng.choice(["lshr", "ashr"]), result, k.rng.choice([3, 16, 32]), I64)
    k.fold(I64, result)


def ranged_arithmetic(k: PatternBuilder) -> None:
    a, b = operand(k), str(k.rng.choice(FACTORS)) if k.chance(0.3) else operand(k)
    if k.chance(0.2):
        # Only the guard bounds the value, so its range holds inside and not after.
        a, test = k.word(), k.rng.choice(["icmp ult", "icmp ult", "icmp ule", "icmp slt"])
        with k.when(k.op(test, a, 1 << k.rng.choice([16, 23, 24]))):
            combine(k, a, b)
    combine(k, *k.rng.sample([a, b], 2))


def constant_division(k: PatternBuilder) -> None:
    signed = k.chance(0.4)
    dividend = ranged(k, k.rng.choice(SIZES), signed != k.chance(0.1))
    divisor = k.rng.choice([*FACTORS, 7, 10, 641, k.rng.randrange(3, 1 << k.rng.randint(3, 23))])
    divisor = 7 if divisor == -1 else divisor
    quotient = k.op("us"[signed] + "div", dividend, divisor)
    for use in k.rng.sample(["quotient", "remainder", "difference"], k.rng.randint(1, 2)):
        k.assign(I32, quotient if use == "quotient"
                 else k.op("us"[signed] + "rem", dividend, divisor) if use == "remainder"
                 else k.op("sub", dividend, k.op("mul", quotient, divisor)))


def divisions(k: PatternBuilder) -> None:
    """A loop that divides by one value, which is mostly uniform."""
    element, signed = k.rng.choice([I32] * 6 + [I64, I64, "i16"]), k.chance(0.4)
    kind = k.rng.choice([element] * 4 + ["<2 x i32>"] * (element == I32))
    divisor = k.bits(element, uniform=k.chance(0.9))
    narrowing = k.rng.choice([0, 0, 0, 8, bits_in(element) // 2 - 1, bits_in(element) // 2])
    if narrowing:
        divisor = k.op("ashr" if signed else "lshr", divisor, narrowing, element)
    is_usable = k.op("icmp ne", divisor, 0, element)
    # Zero is replaced, or skips the loop, or only the division.
    protection = k.rng.choice(["select", "loop", "division"])
    if protection == "select":
        divisor = k.select(is_usable, divisor, 1, element)
    divisors = k.gather_vector(element, [divisor] * shape(kind)[0])
    with ExitStack() as stack:
        if protection == "loop":
            stack.enter_context(k.when(is_usable))
        stack.enter_context(repeat(k, k.below(3, k.chance(0.7))))
        if protection == "division":
            stack.enter_context(k.when(is_usable))
        stack.enter_context(between_product_and_sum(k))
        for _ in range(1 if element == I64 else k.rng.randint(1, 3)):
            dividend = k.bits(kind)
            if narrowing:
                dividend = k.op("ashr" if signed else "lshr", dividend, narrowing, kind)
            if k.chance(0.3):
                # At a multiple of the divisor, or just below it.
                multiple = k.op("mul", k.op("and", dividend, 7, kind), divisors, kind)
                dividend = k.op("sub", multiple, k.rng.randrange(2), kind)
            if signed:
                # The lowest value over -1 would overflow.
                is_minus_one = k.op("icmp eq", divisor, -1, element)
                dividend = k.select(is_minus_one, k.op("or", dividend, 1, kind), dividend, kind)
            for name in k.rng.choice([["div"], ["div"], ["rem"], ["div", "rem"]]):
                k.fold(kind, k.op("us"[signed] + name, dividend, divisors, kind))
