"""The AMDGPU intrinsics that work across lanes, after the RDNA 3 ISA guide."""

from execution import Operation, Scalar, Value, choose, elementwise, semantics
from ir import Unsupported
from smt import TRUE, Term, constant, join, select


def immediate(op: Operation, index: int) -> int:
    value = op.operand(index)[0].bits.value
    if value is None:
        raise Unsupported(f"{op.name} with a variable operand {index}")
    return value


def zero(op: Operation) -> Value:
    return [Scalar(constant(0, op.width))]


def fetch(op: Operation, index: int, lane: Term, if_inactive: Value) -> Value:
    return choose(op.is_active(lane), op.operand(index, lane), if_inactive)


def in_own_half(op: Operation, lane: Term) -> Term:
    return op.lane & 32 | lane & 31


def selected(selectors: int, bits: int, lane: Term) -> Term:
    """The lane of its group that `lane` reads, if each has a selector of that many bits."""
    mask = (1 << bits) - 1
    field = constant(selectors, 64) >> ((lane & mask) * bits).resize(64)
    return lane & ~mask | field.resize(32) & mask


@elementwise("llvm.amdgcn.mbcnt.lo", "llvm.amdgcn.mbcnt.hi")
def count_lanes_below(op: Operation, mask: Term, start: Term) -> Term:
    first = 32 * op.name.endswith("hi")
    if mask.value == 0xFFFFFFFF:
        below = op.lane - first
        return start + select(below.slt(0), below.like(0), select(below.ult(32), below, 32))
    counted = (bit & op.lane.ugt(first + n) for n, bit in enumerate(mask.split(1)))
    return sum((bit.resize(32) for bit in counted), start)


@semantics("llvm.amdgcn.ds.bpermute")
def backward_permute(op: Operation) -> Value:
    (address,) = op.operand(0)
    (result,) = fetch(op, 1, in_own_half(op, address.bits >> 2), zero(op))
    return [Scalar(result.bits, result.poison | address.poison)]


@semantics("llvm.amdgcn.ds.swizzle")
def swizzle(op: Operation) -> Value:
    pattern = immediate(op, 1)
    low, middle, high = pattern & 31, pattern >> 5 & 31, pattern >> 10
    if pattern < 0x8000:
        source = (op.lane & low | middle) ^ high
    elif pattern < 0xC000:
        source = selected(pattern & 0xFF, 2, op.lane)
    elif pattern < 0xE000 and not low:
        source = op.lane + (-middle if high & 1 else middle)
    else:
        raise Unsupported(f"the swizzle {pattern:#x}")
    return fetch(op, 0, in_own_half(op, source), zero(op))


@semantics("llvm.amdgcn.update.dpp")
def dpp(op: Operation) -> Value:
    control, rows, banks, bound_control = (immediate(op, index) for index in range(2, 6))
    row, column, amount = op.lane & ~15, op.lane & 15, control & 15
    columns = {
        0x100: column + amount,
        0x110: column - amount,
        0x120: column - amount & 15,
        0x150: column.like(amount),
        0x160: column ^ amount,
    }
    if control >= 0x100 and control - amount not in columns:
        raise Unsupported(f"the DPP control {control:#x}")
    source = selected(control, 2, column) if control < 0x100 else columns[control - amount]
    old = op.operand(0)
    if_invalid = zero(op) if bound_control else old
    read = choose(source.ult(16), fetch(op, 1, row | source & 15, if_invalid), if_invalid)
    is_written = (row.like(rows) >> (row >> 4)) & (row.like(banks) >> (column >> 2))
    return choose(is_written.resize(1), read, old)


@semantics("llvm.amdgcn.mov.dpp8")
def dpp8(op: Operation) -> Value:
    return fetch(op, 0, selected(immediate(op, 1), 3, op.lane), zero(op))


@semantics("llvm.amdgcn.permlane16", "llvm.amdgcn.permlanex16")
def permute_row(op: Operation) -> Value:
    low, high, fetches_inactive, bound_control = (immediate(op, index) for index in range(2, 6))
    source = selected(high << 32 | low, 4, op.lane) ^ 16 * ("x16" in op.name)
    if fetches_inactive:
        return fetch(op, 1, source, [Scalar(constant(0, op.width), TRUE)])
    return fetch(op, 1, source, zero(op) if bound_control else op.operand(0))


@semantics("llvm.amdgcn.readlane")
def read_lane(op: Operation) -> Value:
    return fetch(op, 0, op.operand(1)[0].bits, [Scalar(constant(0, op.width), TRUE)])


@semantics("llvm.amdgcn.ballot")
def ballot(op: Operation) -> Value:
    lanes = (constant(lane, 32) for lane in range(op.world.wave_size))
    votes = join(op.is_active(lane) & op.operand(0, lane)[0].bits for lane in lanes)
    return [Scalar(votes.resize(op.width))]


@elementwise("llvm.amdgcn.inverse.ballot")
def inverse_ballot(op: Operation, mask: Term) -> Term:
    return (mask >> op.lane.resize(mask.width)).resize(1)
