"""LLVM's integer and vector instructions."""

from execution import Operation, Scalar, Value, choose, elementwise, semantics
from lemmas import product, quotient
from smt import TRUE, Term, any_of, constant, join, pick, select

SIGNS = {"nuw": False, "nsw": True}


@elementwise("add", "sub", "mul")
def wrapping(op: Operation, a: Term, b: Term) -> Term:
    compute = {"add": Term.__add__, "sub": Term.__sub__, "mul": Term.__mul__}[op.name]
    wide = 2 * a.width if op.name == "mul" else a.width + 1
    for flag, signed in SIGNS.items():
        if flag in op.flags:
            exact = compute(a.resize(wide, signed), b.resize(wide, signed))
            op.poison_if(~exact.fits(a.width, signed))
    return product(op.world, a, b) if op.name == "mul" else compute(a, b)


@elementwise("and", "or", "xor")
def logic(op: Operation, a: Term, b: Term) -> Term:
    if "disjoint" in op.flags:
        op.poison_if((a & b).ne(0))
    return {"and": a & b, "or": a | b, "xor": a ^ b}[op.name]


@elementwise("shl", "lshr", "ashr")
def shift(op: Operation, a: Term, amount: Term) -> Term:
    result = {"shl": a << amount, "lshr": a >> amount, "ashr": a.ashr(amount)}[op.name]
    op.poison_if(amount.uge(a.width))
    undone = {"nuw": result >> amount, "nsw": result.ashr(amount), "exact": result << amount}
    op.poison_if(any_of(undone[flag].ne(a) for flag in op.flags))
    return result


@elementwise("udiv", "urem", "sdiv", "srem")
def divide(op: Operation, a: Term, b: Term) -> Term:
    signed = op.name[0] == "s"
    op.undefined_if(b.eq(0) | any_of(scalar.poison for scalar in op.operand(1)))
    if signed:
        op.undefined_if(b.eq(-1) & (a.eq(1 << a.width - 1) | op.poison))
    whole = quotient(op.world, a, b, signed)
    remainder = a - whole * b if b.value else a.srem(b) if signed else a.urem(b)
    if "exact" in op.flags:
        op.poison_if(remainder.ne(0))
    return whole if op.name.endswith("div") else remainder


@elementwise("icmp")
def compare(op: Operation, a: Term, b: Term) -> Term:
    if "samesign" in op.flags:
        op.poison_if((a ^ b).slt(0))
    result: Term = getattr(a, op.flags[-1])(b)
    return result


@elementwise("zext", "sext", "trunc", "ptrtoint", "inttoptr")
def resize(op: Operation, a: Term) -> Term:
    for flag in op.flags:
        op.poison_if(a.slt(0) if flag == "nneg" else ~a.fits(op.width, SIGNS[flag]))
    return a.resize(op.width, op.name == "sext")


@elementwise("llvm.umin", "llvm.umax", "llvm.smin", "llvm.smax")
def extreme(op: Operation, a: Term, b: Term) -> Term:
    is_less = a.slt(b) if op.name[5] == "s" else a.ult(b)
    return select(is_less, a, b) if op.name.endswith("min") else select(is_less, b, a)


def saturate(exact: Term, width: int, signed: bool) -> Term:
    """`exact` is signed and wider than the result."""
    low = -(1 << width - 1) if signed else 0
    limit = select(exact.slt(0), constant(low, width), low - 1)
    return select(exact.fits(width, signed), exact.resize(width), limit)


@elementwise("llvm.uadd.sat", "llvm.usub.sat", "llvm.sadd.sat", "llvm.ssub.sat")
def saturating(op: Operation, a: Term, b: Term) -> Term:
    signed = op.name[5] == "s"
    a, b = a.resize(op.width + 2, signed), b.resize(op.width + 2, signed)
    return saturate(a + b if "add" in op.name else a - b, op.width, signed)


@elementwise("llvm.abs")
def absolute(op: Operation, a: Term, least_is_poison: Term) -> Term:
    op.poison_if(least_is_poison & a.eq(1 << a.width - 1))
    return select(a.slt(0), -a, a)


@elementwise("llvm.fshl", "llvm.fshr")
def funnel_shift(op: Operation, high: Term, low: Term, amount: Term) -> Term:
    both, amount = join([low, high]), amount.urem(op.width).resize(2 * op.width)
    if op.name == "llvm.fshl":
        return (both << amount).field(op.width, op.width)
    return (both >> amount).resize(op.width)


@elementwise("llvm.bswap", "llvm.bitreverse")
def reverse(op: Operation, a: Term) -> Term:
    return join(a.split(8 if op.name == "llvm.bswap" else 1)[::-1])


@elementwise("llvm.ctpop")
def count_ones(op: Operation, a: Term) -> Term:
    return sum((bit.resize(a.width) for bit in a.split(1)), a.like(0))


@elementwise("llvm.ctlz", "llvm.cttz")
def count_zeros(op: Operation, a: Term, zero_is_poison: Term) -> Term:
    op.poison_if(zero_is_poison & a.eq(0))
    result = a.like(a.width)
    for number, bit in enumerate(a.split(1)[:: 1 if op.name == "llvm.ctlz" else -1]):
        result = select(bit, a.like(a.width - 1 - number), result)
    return result


@semantics("llvm.vector.reduce.add")
def reduce_add(op: Operation) -> Value:
    value = op.operand(0)
    total = sum((scalar.bits for scalar in value[1:]), value[0].bits)
    return [Scalar(total, any_of(scalar.poison for scalar in value))]


@semantics("select")
def conditional(op: Operation) -> Value:
    tests, then, otherwise = op.operands()
    result = []
    for test, a, b in zip(tests * len(then), then, otherwise):
        (chosen,) = choose(test.bits, [a], [b])
        result.append(Scalar(chosen.bits, chosen.poison | test.poison))
    return result


@semantics("freeze")
def freeze(op: Operation) -> Value:
    # The source may choose any value, so it chooses that of the freeze with its name in the result.
    chosen = op.world.anything(op.instruction.name, op.type, op.lane)
    return [Scalar(select(a.poison, b.bits, a.bits)) for a, b in zip(op.operand(0), chosen)]


def regroup(value: Value, width: int) -> Value:
    """The same bits in elements of another width. Poison spreads to each that it touches."""
    poison = [scalar.poison for scalar in value for _ in range(scalar.bits.width)]
    return [
        Scalar(bits, any_of(dict.fromkeys(poison[number * width:(number + 1) * width])))
        for number, bits in enumerate(join(scalar.bits for scalar in value).split(width))
    ]


@semantics("bitcast", "llvm.arithmetic.fence")
def same_bits(op: Operation) -> Value:
    return regroup(op.operand(0), op.width)


@semantics("extractelement")
def extract_element(op: Operation) -> Value:
    vector, (index,) = op.operands()
    if index.bits.value is not None and index.bits.value < len(vector):
        element = vector[index.bits.value]
        return [Scalar(element.bits, element.poison | index.poison)]
    poison = pick(index.bits, [scalar.poison for scalar in vector] + [TRUE])
    return [Scalar(pick(index.bits, [scalar.bits for scalar in vector]), poison | index.poison)]


@semantics("insertelement")
def insert_element(op: Operation) -> Value:
    vector, new, (index,) = op.operands()
    at = index.bits.resize(64)
    spoilt = index.poison | at.uge(len(vector))
    result = [choose(at.eq(number), new, [old])[0] for number, old in enumerate(vector)]
    return [Scalar(scalar.bits, scalar.poison | spoilt) for scalar in result]


@semantics("shufflevector")
def shuffle_vector(op: Operation) -> Value:
    first, second, mask = op.operands()
    chosen = [(first + second)[index.bits.value or 0] for index in mask]
    return [Scalar(s.bits, s.poison | index.poison) for s, index in zip(chosen, mask)]
