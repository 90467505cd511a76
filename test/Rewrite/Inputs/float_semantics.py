"""LLVM's float instructions. They round to nearest, and flush denormals as the function says."""

from execution import Operation, elementwise
from ir import Unsupported
from smt import Term, any_of, apply, condition, constant, select

# The bits of the exponent, and of the significand with its leading one.
FORMATS = {"half": (5, 11), "bfloat": (8, 8), "float": (8, 24), "double": (11, 53)}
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
    mode = op.function.attribute("denormal-fp-math-f32") if kind == "float" else None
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
