"""Writes random OpenCL kernels that compute on bytes: byte_kernels.py SEED COUNT.

Each is a loop over k that does the same to each byte, as real kernels have it. Clang turns those
into many mixtures of vectors, shifts and masks.
"""

import random
import sys

TABLES = {"T4": 4, "T8": 8, "T16": 16, "T32": 32}
EDGES = [0, 1, 2, 8, 15, 16, 32, 63, 64, 127, 128, 129, 243, 244, 255, -1, -8, -32, -127, -128]


def field() -> str:
    word = random.choice(["a.x", "a.y", "b.x", "b.y"])
    mask = random.choice([1, 3, 7, 15, 63, 127, 0xF0])
    return random.choice([
        f"(int)as_uchar4({word})[k]",
        f"(int)as_char4({word})[k]",
        f"(int)({word} >> 8 * k & 255)",
        f"(int)(char)({word} >> 8 * (3 - k))",
        f"(int)({word} >> (8 * k + {random.choice([0, 1, 4])}) & {mask})",
        f"(int)({word} >> {random.choice([1, 2, 4])} * k & {mask})",
        f"((int)({word} << (28 - {random.choice([4, 8])} * k)) >> 28)",
        f"(int)(({random.choice(['char', 'uchar'])})bytes[k + {random.randrange(5)}])",
    ])


def look_up(index: str) -> str:
    name, size = random.choice(list(TABLES.items()))
    return random.choice([
        f"(int){name}[{index} & {size - 1}]",
        f"(int)(char){name}[{index} & {size - 1}]",
        f"(int)bytes[{index} & 15]",
        f"(int)(as_ulong(b) >> 8 * ({index} & 7) & 255)",
        f"(int)(0x9d3c7a51u >> 4 * ({index} & 7) & 15)",
    ])


def expression(depth: int) -> str:
    if depth == 0:
        return field()
    x = expression(depth - 1)
    y = str(random.choice(EDGES)) if random.random() < 0.35 else expression(random.randrange(depth))
    low, high = random.choice([(0, 255), (-128, 127), (-128, 127), (0, 254), (-127, 127)])
    relation = random.choice(["==", "!=", "<", "<=", ">", ">="])
    narrow = random.choice(["char", "uchar"])
    return random.choice([
        f"({x} {random.choice('+-+-*&|^')} {y})",
        f"(int)({narrow})({x} {random.choice('+-')} {y})",
        f"MIN(MAX({x} {random.choice('+-')} {y}, {low}), {high})",
        f"{random.choice(['MIN', 'MAX'])}({x}, {y})",
        f"(({x} + {y} + {random.randrange(2)}) >> 1)",
        f"__builtin_elementwise_abs({x} - {y})",
        f"({x} {relation} {y} ? {random.choice(['-1 : 0', '1 : 0', f'{field()} : {field()}'])})",
        look_up(x),
    ])


def kernel(number: int) -> str:
    x, y = expression(random.randrange(3)), expression(random.randrange(2))
    wide = random.choice(["int", "int", "short", "ushort", "long"])
    kind, step = random.choice([
        ("uchar4", f"r[k] = {x}"),
        ("uint", f"r |= (uint)({x} & 255) << 8 * k"),
        ("half4", f"r[k] = {x}"),
        ("half4", f"r[k] = ((half){x} - {random.choice([1, 8, 128, 600])}) * as_half2(b.x).x"),
        ("uchar", f"out[4 * t + k] = {x}"),
        ("half", f"out[4 * t + k] = (half)(float){x} * as_half2(b.x).x"),
        ("float4", f"r[k] = {look_up(field())}"),
        (wide, f"r {random.choice('++-')}= {x} * {y}"),
        (wide, f"r {random.choice('+-')}= {x} * (k * {random.choice([0, 1, 60])} + 1)"),
    ])
    return f"""
__kernel __attribute__((reqd_work_group_size(64, 1, 1)))
void k{number}(__global const uint4 *restrict in, __global {kind} *restrict out) {{
  uint t = __builtin_amdgcn_workitem_id_x();
  uint2 a = in[t].xy, b = in[t].zw;
  __global const uchar *bytes = (__global const uchar *)&in[t + 64];
  {kind} r = 0;
#pragma unroll
  for (int k = 0; k < 4; ++k) {step};
  {"" if step.startswith("out") else "out[t] = r;"}
}}"""


random.seed(int(sys.argv[1]))
print("#pragma OPENCL EXTENSION cl_khr_fp16 : enable")
print("#define MIN __builtin_elementwise_min\n#define MAX __builtin_elementwise_max")
for name, size in TABLES.items():
    entries = ", ".join(str(random.randrange(256)) for _ in range(size))
    print(f"static __constant uchar {name}[] = {{{entries}}};")
for number in range(int(sys.argv[2])):
    print(kernel(number))
