"""Addresses, loads and control flow."""

import re

from execution import Operation, Scalar, Value, choose, semantics
from integer_semantics import regroup
from ir import Unsupported
from smt import FALSE, Term, any_of, constant, pick


@semantics("getelementptr")
def address(op: Operation) -> Value:
    """`inbounds` counts as `nusw`: the prover knows no objects but constant tables."""
    (base,), *indices = op.operands()
    signs = [True] * bool({"inbounds", "nusw"} & set(op.flags)) + [False] * ("nuw" in op.flags)
    pointer, poison, width = base.bits, base.poison, op.width
    indexed = op.instruction.pointee
    for position, (index,) in enumerate(indices):
        count = index.bits.resize(width, signed=True)
        if position and indexed.kind == "struct":
            member = index.bits.value or 0
            count, stride = constant(indexed.offset(member), width), 1
            indexed = indexed.members[member]
        else:
            indexed = indexed.members[0] if position else indexed
            stride = indexed.size
        poison |= index.poison
        wide = width + stride.bit_length() + 1
        for signed in signs:
            offset = count.resize(wide, signed) * stride
            moved = pointer.resize(wide) + offset
            poison |= ~offset.fits(width, signed) | ~moved.fits(width, False)
        pointer += count * stride
    return [Scalar(pointer, poison)]


def table_of(op: Operation) -> str | None:
    """The constant that a load reads, if its address comes straight from one."""
    pointer = op.instruction.operands[0].text
    while (step := op.function.instructions.get(pointer)) and step.opcode == "getelementptr":
        pointer = step.operands[0].text
    found = re.search(r"@[^\s,)]+", pointer)
    return found[0] if found and found[0] in op.execution.module.tables else None


def table_bytes(op: Operation, table: str, pointer: Term, size: int) -> list[Term]:
    contents = op.execution.module.tables[table]
    data = [byte.bits for byte in regroup(op.execution.value(contents, op.lane), 8)]
    if len(data) != contents.type.size:
        raise Unsupported(f"the padding in {table}")
    offset = pointer - op.execution.address_of(table)
    op.undefined_if(offset.ugt(len(data) - size))
    return [pick(offset.resize(len(data).bit_length()), data[n:]) for n in range(size)]


@semantics("load")
def load(op: Operation) -> Value:
    (pointer,) = op.operand(0)
    op.undefined_if(pointer.poison | (pointer.bits & int(op.instruction.extras["align"]) - 1).ne(0))
    size = op.width * len(op.type.scalars) // 8
    if table := table_of(op):
        data = table_bytes(op, table, pointer.bits, size)
    else:
        # Each store may change all of memory.
        order = list(op.function.instructions.values())
        stores = sum(i.opcode == "store" for i in order[: order.index(op.instruction)])
        name = f"byte at a {pointer.bits.width}-bit address after {stores} stores"
        data = [op.world.unknown(name, 8, pointer.bits + n) for n in range(size)]
    return regroup([Scalar(byte) for byte in data], op.width)


@semantics("store", "ret")
def effect(op: Operation) -> Value:
    """The proof compares their operands."""
    return []


@semantics("br")
def branch(op: Operation) -> Value:
    op.undefined_if(op.operand(0)[0].poison if op.instruction.operands else FALSE)
    return []


@semantics("llvm.assume")
def assume(op: Operation) -> Value:
    op.undefined_if(any_of(test.poison | ~test.bits for test in op.operand(0)))
    return []


@semantics("phi")
def phi(op: Operation) -> Value:
    block, sources = op.instruction.block, op.instruction.labels
    if any(op.execution.is_back_edge(source, block) for source in sources):
        return op.world.anything(op.instruction.name, op.type, op.lane)
    result = op.operand(0)
    for index, source in list(enumerate(sources))[1:]:
        result = choose(op.execution.takes(source, block, op.lane), op.operand(index), result)
    return result
