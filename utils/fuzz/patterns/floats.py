"""Float operations that LLVM fuses or not, by the blocks that they are in."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager

from emitter import F16, F32, F64, I32, constant
from pattern_builder import PatternBuilder, bits_in, is_float, repeat, shape, vector_of


def to_float(k: PatternBuilder, kind: str, value: str) -> str:
    """A float of moderate size that depends on all of a loaded value."""
    length, element = shape(kind)
    result = ""
    for index in range(length):
        part = k.element(kind, value, index)
        if is_float(element):
            part = k.cast("fpext", part, element, F32)
        else:
            part = k.cast(k.rng.choice(["sitofp", "uitofp"]), part, element, F32)
            part = k.float_op("fmul", F32, part, f"0x{1023 - bits_in(element):03X}0000000000000")
        result = k.float_op("fsub", F32, part, result) if result else part
    return result


def product(k: PatternBuilder, factor: str | None = None) -> str:
    """A rounded result that an addition of the same block might take in unrounded."""
    # In a loop, only the writable variables change from trip to trip.
    a = factor or k.values[k.rng.choice([v for v in k.writable if v[0] == F32])]
    b = k.rng.choice(3 * k.uniforms[F32] + [constant(k.rng, F32)])
    if k.chance(0.1):
        halves = [k.cast("fptrunc", each, F32, F16) for each in (a, b)]
        return k.cast("fpext", k.float_op("fmul", F16, *halves), F16, F32)
    # Under arcp, two divisions of one block share a reciprocal.
    divides = k.chance(0.4 if "arcp" in k.math_flags else 0.1)
    result = k.float_op("fdiv" if divides else "fmul", F32, a, b)
    return k.let(f"fneg float {result}") if k.chance(0.1) else result


def accumulate(k: PatternBuilder, kind: str, value: str) -> None:
    """Uses a loaded value as a kernel might."""
    if not is_float(kind) and k.chance(0.7):
        return k.fold(kind, value)
    value = to_float(k, kind, value)
    k.assign(F32, product(k, value) if k.chance(0.6) else value)


@contextmanager
def between_product_and_sum(k: PatternBuilder) -> Iterator[None]:
    """Shows if the code inside gains or loses a branch. A first use keeps the product in place."""
    early = product(k) if k.math_flags and k.chance(0.4) else None
    if early and k.chance(0.7):
        k.rng.choice([k.fold, k.assign])(F32, early)
    yield
    if early:
        k.assign(F32, early)


def split_products(k: PatternBuilder) -> None:
    """A product and its sums, parted by a guard or by a trip of a loop."""
    early = product(k)
    if k.chance(0.4):
        k.assign(F32, early)
    if k.chance(0.5):
        with k.when(k.condition(k.chance(0.3))) as guard:
            k.assign(F32, early)
            late = product(k)
        k.assign(F32, k.merged(guard, F32, late, k.rng.choice([early, "0.0"])))
        return
    with repeat(k, k.below(2, k.chance(0.6))) as (loop, _):
        previous = loop.carry(F32, early)
        k.assign(F32, previous)
        loop.following[previous] = product(k)
    k.assign(F32, loop.following[previous])


def mixed_precision(k: PatternBuilder) -> None:
    """Halves that are widened for one operation. They may be zeros, denormals or infinite."""
    narrow = vector_of(k.rng.choice([1, 2, 2, 4]), k.rng.choice([F16] * 7 + ["bfloat"]))
    length, element = shape(narrow)
    halves, total = k.bits(narrow, k.chance(0.1)), k.bits(F32) if k.chance(0.4) else k.variable(F32)
    widened = k.cast("fpext", halves, narrow, vector_of(length, F32)) if k.chance(0.3) else None

    def widen(index: int) -> str:
        if widened:
            return k.modified(F32, k.element(vector_of(length, F32), widened, index))
        half = k.element(narrow, halves, index)
        half = k.modified(F16, half) if element == F16 else half
        return k.modified(F32, k.cast("fpext", half, element, F32))

    for index in range(length):
        operands = [widen(index), widen(k.rng.randrange(length)) if k.chance(0.2) else total]
        k.rng.shuffle(operands)
        name = k.rng.choice(["fadd", "fadd", "fsub", "fmul"])
        # Without signed zeros, the sign of a zero would be the compiler's choice.
        flags = "contract " * (bool(k.math_flags) and k.chance(0.8))
        total = k.op(f"{name} {flags}".strip(), operands[0], operands[1], F32)
        if k.chance(0.2):
            k.fold(F16, k.cast("fptrunc", total, F32, F16))
    k.fold(F32, total)


def number(value: float) -> str:
    """The nearest f32, as a constant."""
    rounded, = struct.unpack("f", struct.pack("f", value))
    return "0x" + struct.pack(">d", rounded).hex().upper()


def powers(k: PatternBuilder) -> None:
    """log2 and exp2, of operands that a test or a limit may keep from denormals."""
    name = k.rng.choice(["log2", "exp2"])
    if name == "log2":
        x, limits = k.bits(F32), [0.0, 1e-39, 2.0 ** -126, 0.008, -1.0]
    else:
        x = k.op("fmul", k.cast("sitofp", k.op("ashr", k.noise(), 20), I32, F32), "0.125", F32)
        limits = [-125.0, -126.0, -126.5, -140.0, 0.0]
    limit, way = number(k.rng.choice(limits)), k.rng.randrange(6)
    test = k.op("fcmp " + k.rng.choice(["ogt", "oge", "ugt", "olt", "ule"]), x, limit, F32)
    if way == 0:
        x = k.call(k.rng.choice(["maxnum", "maxnum", "minnum"]), F32, x, limit)
    elif way == 1:
        x = k.float_op("fadd", F32, k.call("fabs", F32, x), limit)
    if way == 2:
        with k.when(test):
            k.fold(F32, k.call(name, F32, x))
        return
    result = k.call(name, F32, x)
    if k.chance(0.5):
        other = k.rng.choice(["1.0", number(1e-38), number(2.0 ** -100), product(k)])
        result = k.float_op(k.rng.choice(["fadd", "fadd", "fmul"]), F32, result, other)
    if way in (3, 4):
        a, b = k.rng.sample([result, "0.5"], 2)
        result = k.select(test, a, b, F32)
    # Relaxed operations may give a zero either sign.
    k.fold(F32, k.op("fadd", result, "0.0", F32))


def needless_double(k: PatternBuilder) -> None:
    if k.chance(0.5):
        wide = k.cast("fpext", k.bits(F32), F32, F64)
        return k.assign(I32, k.intrinsic(I32, "amdgcn.frexp.exp.i32.f64", (F64, wide)))
    signed = k.chance(0.5)
    x = k.cast("sitofp" if signed else "uitofp", k.word(), I32, F32)
    wide = k.cast("fpext", k.op("fmul", x, "0.75", F32), F32, F64)
    k.assign(I32, k.cast("fptosi" if signed else "fptoui", wide, F64, I32))
