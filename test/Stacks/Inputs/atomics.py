"""Compares the atomic instructions of an older llc and of Tandem: atomics.py LLC VERSION

There is one function for each operation, type, scope, address space and mode.
"""

import itertools
import re
import subprocess
import sys

INTEGER = "xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap".split()
FLOAT = "fadd fsub fmin fmax".split()
OPERATIONS = [
    *itertools.product(INTEGER, ["i32", "i64"]),
    *itertools.product(["or", "max"], ["i16"]),
    *itertools.product(FLOAT, ["float", "double"]),
    ("fadd", "<2 x half>"),
    ("cmpxchg", "i64"),
]


def cases():
    for (operation, kind), scope, space, unsafe in itertools.product(
        OPERATIONS, ["", "one-as", "agent", "workgroup-one-as"], [0, 1, 3], ["false", "true"]
    ):
        if (unsafe == "true" and operation not in FLOAT) or (space == 3 and scope != "agent"):
            continue
        operands = f"ptr addrspace({space}) %p, {kind} %v"
        order = f'syncscope("{scope}") monotonic'
        atomic = f"atomicrmw {operation} {operands} {order}"
        if operation == "cmpxchg":
            atomic = f"cmpxchg {operands}, {kind} 0 {order} monotonic"
        yield f'({operands}) "amdgpu-unsafe-fp-atomics"="{unsafe}" {{ {atomic} ret void }}'


def instructions(command, module):
    """For each function, its atomics and its accesses to private memory."""
    output = subprocess.check_output(
        [*command, "-mcpu=gfx1100", "-O1", "-", "-o", "-"], input=module, text=True
    )
    memory = re.compile(r"^\t(\w+_atomic_\w+|ds_(?!load)\w+|scratch)", re.M)
    return [set(memory.findall(code)) for code in re.split(r"^f\d+:", output, flags=re.M)[1:]]


llc, version = sys.argv[1:]
functions = [f"define void @f{number}{case}" for number, case in enumerate(cases())]
module = "\n".join(['target triple = "amdgcn-amd-amdhsa"', *functions])
theirs = instructions([llc], module)
ours = instructions(["tandem", "compile", "--emit=asm", f"--ir-version={version}"], module)
different = 0
for function, old, new in zip(functions, theirs, ours, strict=True):
    if old != new or not old:
        different += 1
        print(function, old, new)
print(f"{len(functions)} functions, {different} different")
