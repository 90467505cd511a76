"""LLVM's float instructions. They round to nearest, and flush denormals as the function says."""

from execution import Operation, Scalar, Value, elementwise, semantics
from ir import FORMATS, Unsupported
from smt import Term, any_of, apply, condition, constant, select

OPERATIONS = {"fadd": "add", "fsub": "sub", "fmul": "mul", "fdiv": "div", "llvm.fma": "fma"}


def conversion(kind: str) -> str:
    return "(_ to_fp {} {})".format(*FORMATS[kind])


def infinity(kind: str) -> int:
    exponent, significand = FORMATS[kind]
    return (1 << exponent) - 1 << significand - 1


def magnitude(bits: Term) -> Term:
    return bits & (1 << bits.width - 1) - 1


def is_nan(bits: Term, kind: str) -> Term:
    return magnitude(bits).ugt(infinity(kind))


def flushed(op: Operation, bits: Term, kind: str) -> Term:
    is_single = kind in ("float", "small_float")
    mode = op.function.attribute("denormal-fp-math-f32") if is_single else None
    mode = mode or op.function.attribute("denormal-fp-math") or "ieee"
    if mode.startswith("ieee"):
        return bits
    if set(mode.split(",")) != {"preserve-sign"}:
        raise Unsupported(f"the denormal mode {mode}")
    return select((bits & infinity(kind)).eq(0), bits ^ magnitude(bits), bits)


def checked(op: Operation, bits: Term, kind: str) -> Term:
    """What an operation reads or writes, under its fast-math flags and the denormal mode."""
    if {"nnan", "fast"} & set(op.flags):
        op.poison_if(is_nan(bits, kind))
    if {"ninf", "fast"} & set(op.flags):
        op.poison_if(magnitude(bits).eq(infinity(kind)))
    return flushed(op, bits, kind)


def sources(op: Operation, *operands: Term) -> tuple[str, list[Term]]:
    """Z3's text for the operands as floats, and the terms that go into it."""
    kind = op.instruction.operands[0].type.scalars[0].kind
    text = " ".join([f"({conversion(kind)} {{}})"] * len(operands))
    return text, [checked(op, bits, kind) for bits in operands]


def result(op: Operation, expression: str, *operands: Term) -> Term:
    kind = op.type.scalars[0].kind
    nan = constant(infinity(kind) | infinity(kind) >> 1, op.width).text
    text = f"(let ((r {expression})) (ite (fp.isNaN r) {nan} (fp.to_ieee_bv r)))"
    return checked(op, apply(text, op.width, *operands), kind)


@elementwise(*OPERATIONS)
def arithmetic(op: Operation, *operands: Term) -> Term:
    text, terms = sources(op, *operands)
    return result(op, f"(fp.{OPERATIONS[op.name]} RNE {text})", *terms)


@elementwise("fpext", "fptrunc")
def convert(op: Operation, a: Term) -> Term:
    text, terms = sources(op, a)
    return result(op, f"({conversion(op.type.scalars[0].kind)} RNE {text})", *terms)


@elementwise("sitofp", "uitofp")
def from_integer(op: Operation, a: Term) -> Term:
    if "nneg" in op.flags:
        op.poison_if(a.slt(0))
    signed = a.resize(a.width + 1, op.name == "sitofp")
    return result(op, f"({conversion(op.type.scalars[0].kind)} RNE {{}})", signed)


@elementwise("fneg")
def negate(op: Operation, a: Term) -> Term:
    return a ^ 1 << a.width - 1


@elementwise("llvm.fabs")
def absolute(op: Operation, a: Term) -> Term:
    return magnitude(a)


@elementwise("llvm.copysign")
def copy_sign(op: Operation, a: Term, sign: Term) -> Term:
    return magnitude(a) | sign ^ magnitude(sign)


@elementwise("fcmp")
def compare(op: Operation, a: Term, b: Term) -> Term:
    text, terms = sources(op, a, b)
    less, equal, greater = (condition(f"(fp.{name} {text})", *terms) for name in ("lt", "eq", "gt"))
    cases = {"lt": [less], "le": [less, equal], "eq": [equal], "ne": [less, greater]}
    cases |= {"gt": [greater], "ge": [greater, equal], "rd": [less, equal, greater], "no": []}
    predicate = op.flags[-1]
    holds = any_of(cases[predicate[1:]])
    return holds | ~(less | equal | greater) if predicate[0] == "u" else holds


@elementwise("llvm.canonicalize")
def canonicalize(op: Operation, a: Term) -> Term:
    return checked(op, a, op.type.scalars[0].kind)


@elementwise("llvm.minnum", "llvm.maxnum")
def extreme(op: Operation, a: Term, b: Term) -> Term:
    text, (a, b) = sources(op, a, b)
    is_first = condition(f"(fp.{'lt' if 'min' in op.name else 'gt'} {text})", a, b)
    return select(is_first | is_nan(b, op.type.scalars[0].kind), a, b)


@elementwise("fptosi", "fptoui")
def to_integer(op: Operation, a: Term) -> Term:
    text, terms = sources(op, a)
    kind, wide = op.instruction.operands[0].type.scalars[0].kind, op.width + 2
    limit = constant(1 << op.width, wide)
    is_small = condition(f"(fp.lt (fp.abs {text}) ({conversion(kind)} RNE {{}}))", *terms, limit)
    whole = apply(f"((_ fp.to_sbv {wide}) RTZ {text})", wide, *terms)
    op.poison_if(~is_small | ~whole.fits(op.width, op.name == "fptosi"))
    return whole.resize(op.width)


@elementwise("llvm.amdgcn.frexp.exp")
def exponent_of(op: Operation, a: Term) -> Term:
    """It is 0 for an infinity or a NaN. Whether denormals are flushed is left open."""
    kind = op.instruction.operands[0].type.scalars[0].kind
    exponent, significand = FORMATS[kind]
    field, bias = a.field(significand - 1, exponent).resize(32), (1 << exponent - 1) - 2
    small = constant(0, 32)
    for position, bit in enumerate(a.split(1)[:significand - 1]):
        small = select(bit, small.like(position + 2 - significand - bias), small)
    small = select(flushed(op, a, kind).eq(a), small, op.world.unknown("flushed exponent", 32))
    is_finite = magnitude(a).ult(infinity(kind))
    return select(is_finite, select(field.eq(0), small, field - bias), 0)


@semantics("llvm.frexp")
def split_float(op: Operation) -> Value:
    """Only the exponents have a meaning here."""
    value = op.operand(0)
    fractions = [op.world.unknown(f"fraction {op.width}", op.width, s.bits) for s in value]
    exponents = [exponent_of(op, s.bits) for s in value]
    return [Scalar(bits, s.poison) for bits, s in zip(fractions + exponents, value * 2)]


@semantics("extractvalue")
def extract_value(op: Operation) -> Value:
    aggregate, index = op.instruction.operands
    start = sum(len(member.scalars) for member in aggregate.type.members[:int(index.text)])
    return op.operand(0)[start:start + len(op.type.scalars)]


SINGLE = "((_ to_fp 8 24) {})"
LEAST_NORMAL, MINUS_126, SINGLE_INFINITY = 0x00800000, 0xC2FC0000, 0x7F800000


def is_below(a: Term, b: Term | int) -> Term:
    return condition(f"(fp.lt {SINGLE} {SINGLE})", a, a.like(b))


@elementwise("llvm.amdgcn.log", "llvm.log2")
def logarithm(op: Operation, a: Term) -> Term:
    """LLVM scales what is below the normal numbers. Of v_log_f32, only rough bounds are known."""
    plain = op.world.unknown("v_log_f32", 32, a)
    exponent = a.field(23, 8).resize(10) - 127
    low, high = (result(op, "((_ to_fp 8 24) RNE {})", exponent + step) for step in (-1, 2))
    is_normal = a.uge(LEAST_NORMAL) & a.ule(SINGLE_INFINITY)
    is_near = ~is_below(plain, low) & (a.eq(SINGLE_INFINITY) | ~is_below(high, plain))
    op.world.facts += [~is_normal | is_near, ~is_nan(a, "float") | is_nan(plain, "float")]
    if op.name == "llvm.log2":
        return select(is_below(a, LEAST_NORMAL), op.world.unknown("scaled log", 32, a), plain)
    return plain


@elementwise("llvm.amdgcn.exp2", "llvm.exp2")
def exponential(op: Operation, a: Term) -> Term:
    """LLVM scales what is below -126. With or without that, the result is then tiny."""
    plain, scaled = (op.world.unknown(name, 32, a) for name in ("v_exp_f32", "scaled exp"))
    is_low = is_below(a, MINUS_126)
    op.world.facts += [~is_below(plain, 0), scaled.ule(LEAST_NORMAL)]
    op.world.facts.append(~is_low | plain.ule(LEAST_NORMAL))
    return select(is_low, scaled, plain) if op.name == "llvm.exp2" else plain
