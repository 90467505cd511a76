"""The AMDGPU intrinsics for arithmetic, after the RDNA 3 ISA guide."""

import re

from execution import Operation, Scalar, Value, elementwise, semantics
from integer_semantics import saturate
from lemmas import product
from smt import Term, constant, join, pick, select


@elementwise("llvm.amdgcn.perm")
def permute(op: Operation, high: Term, low: Term, selectors: Term) -> Term:
    data = low.split(8) + high.split(8)
    choices = data + [byte.ashr(7) for byte in data[1::2]] + [constant(0, 8), constant(255, 8)]
    return join(pick(selector, choices) for selector in selectors.split(8))


def dot(width: int, a_signed: Term, a: Term, b_signed: Term, b: Term, start: Term) -> Term:
    """The exact sum, in the width of `start`."""

    def widen(field: Term, signed: Term) -> Term:
        return select(signed, field.resize(start.width, True), field.resize(start.width))

    pairs = zip(a.split(width), b.split(width))
    return sum((widen(x, a_signed) * widen(y, b_signed) for x, y in pairs), start)


@elementwise(*(f"llvm.amdgcn.{sign}dot{n}" for sign in ("s", "u", "su") for n in (4, 8)))
def dot_product(op: Operation, *operands: Term) -> Term:
    *factors, start, clamp = operands
    signed = ".udot" not in op.name
    if len(factors) == 2:
        factors = [constant(signed, 1), factors[0], constant(signed, 1), factors[1]]
    a_signed, a, b_signed, b = factors
    start = start.resize(34 if clamp.value else 32, signed)
    total = dot(32 // int(op.name[-1]), a_signed, a, b_signed, b, start)
    return saturate(total, 32, signed) if clamp.value else total


@semantics("llvm.amdgcn.wmma.i32.16x16x16.iu8", "llvm.amdgcn.wmma.i32.16x16x16.iu4")
def matrix_product(op: Operation) -> Value:
    """Rows and columns are unknown, which is enough for ranges. So is a sum that saturates."""
    (a_signed,), _, (b_signed,), _, starts, (clamp,) = op.operands()
    width, result = int(op.name[-1]), []
    for n, start in enumerate(starts):
        name = f"{op.instruction.name}[{n}]"
        row, column = (op.world.unknown(f"{side} of {name}", 16 * width) for side in "AB")
        total = dot(width, a_signed.bits, row, b_signed.bits, column, start.bits)
        may_saturate = clamp.bits & ~start.bits.fits(31, signed=True)
        result.append(Scalar(select(may_saturate, op.world.unknown(name, 32), total), start.poison))
    return result


@elementwise(*(f"llvm.amdgcn.{kind}.{sign}24" for kind in ("mul", "mulhi") for sign in "iu"))
def multiply24(op: Operation, a: Term, b: Term) -> Term:
    signed, is_high = op.name.endswith("i24"), "mulhi" in op.name
    a, b = (x.resize(24).resize(64 if is_high else op.width, signed) for x in (a, b))
    return product(op.world, a, b).field(32 * is_high, op.width)


@elementwise("llvm.amdgcn.ubfe", "llvm.amdgcn.sbfe")
def bit_field(op: Operation, a: Term, offset: Term, width: Term) -> Term:
    shift_right = Term.ashr if "sbfe" in op.name else Term.__rshift__
    offset, width = (x.resize(a.width) & a.width - 1 for x in (offset, width))
    above = a.like(a.width) - width
    return shift_right(shift_right(a, offset) << above, above)


@elementwise("llvm.amdgcn.alignbyte")
def align_byte(op: Operation, high: Term, low: Term, count: Term) -> Term:
    return (join([low, high]) >> ((count & 3) << 3).resize(64)).resize(32)


@elementwise(*(f"llvm.amdgcn.workitem.id.{axis}" for axis in "xyz"))
def work_item_id(op: Operation) -> Term:
    limit = int((op.function.attribute("amdgpu-flat-work-group-size") or "1,1024").split(",")[1])
    result = op.world.unknown(op.name, 10, op.lane).resize(32)
    if found := re.search(r"!reqd_work_group_size !{(.*?)}", op.function.header):
        sizes = [int(size.split()[1]) for size in found[1].split(",")]
        limit = sizes["xyz".index(op.name[-1])]
        is_whole = op.function.attribute("uniform-work-group-size") == "true"
        if op.name.endswith("x") and (is_whole or sizes[1:] == [1, 1]):
            # Work-items fill the waves in order.
            flat = op.world.unknown("wave", 5).resize(32) * op.world.wave_size + op.lane
            result = flat if sizes[1:] == [1, 1] else flat.resize(11).urem(limit).resize(32)
    op.world.facts.append(result.ult(limit))
    return result


@elementwise(*(f"llvm.amdgcn.workgroup.id.{axis}" for axis in "xyz"))
def work_group_id(op: Operation) -> Term:
    return op.world.unknown(op.name, 32)
