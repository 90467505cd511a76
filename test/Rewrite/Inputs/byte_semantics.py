"""The AMDGPU intrinsics that work on each byte of a word, after the RDNA 3 ISA guide."""

from execution import Operation, elementwise
from smt import Term, join, select


@elementwise("llvm.amdgcn.lerp")
def average(op: Operation, a: Term, b: Term, rounding: Term) -> Term:
    triples = zip(a.split(8), b.split(8), rounding.split(8))
    return join((x.resize(9) + y.resize(9) + (r & 1).resize(9)).field(1, 8) for x, y, r in triples)


@elementwise("llvm.amdgcn.sad.u8")
def sum_of_distances(op: Operation, a: Term, b: Term, start: Term) -> Term:
    differences = (x.resize(32) - y.resize(32) for x, y in zip(a.split(8), b.split(8)))
    return sum((select(d.slt(0), -d, d) for d in differences), start)
