"""Runs WMMA kernels in the emulator, and compares them with a plain matrix product."""

import argparse
import itertools
import math
import random
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

SIDE = 16
SLOT = 32
TILE = list(itertools.product(range(SIDE), repeat=2))
FORMS = ("native", "dot", "gfx1030")
Matrix = list[list[float]]

# The error of one WMMA, as a share of |C| + |A| x |B|. See docs/wmma.md.
F32_BOUND = 2.0**-18
NATIVE_ROUNDING = {"f32": 0.0, "f16": 8 * 2.0**-11, "bf16": 8 * 2.0**-7}
EXPANDED_ROUNDING = {"f32": 0.0, "f16": 2.0**-11, "bf16": 2.0**-8}
MIN_EXPONENT = {"f32": -126, "f16": -14, "bf16": -126}


class Variant(NamedTuple):
    inputs: str
    result: str
    half: int = 0
    tied: bool = False
    signed_a: bool = False
    signed_b: bool = False
    clamp: bool = False


FLAGS = (False, True)
VARIANTS = (
    [Variant(kind, "f32") for kind in ("f16", "bf16")]
    + [Variant(kind, kind, half, tied) for kind in ("f16", "bf16") for tied in FLAGS
       for half in (0, 1)]
    + [Variant(kind, "i32", 0, False, a, b, clamp) for kind in ("i8", "i4") for a in FLAGS
       for b in FLAGS for clamp in FLAGS]
)


def encode(kind: str, values: list[float]) -> bytes:
    if kind == "bf16":
        return b"".join(struct.pack("<f", value)[2:] for value in values)
    if kind == "i8":
        return bytes(int(value) & 255 for value in values)
    if kind == "i4":
        return bytes(int(low) & 15 | (int(high) & 15) << 4
                     for low, high in zip(values[::2], values[1::2]))
    return struct.pack(f"<{len(values)}{dict(f16='e', f32='f', i32='i')[kind]}", *values)


def decode(kind: str, data: bytes, offset: int) -> float:
    if kind == "bf16":
        return decode("f32", b"\0\0" + data[offset:offset + 2], 0)
    value: float = struct.unpack_from(dict(f16="<e", f32="<f", i32="<i")[kind], data, offset)[0]
    return value


def random_value(rng: random.Random, kind: str, signed: bool) -> float:
    if kind == "i32":
        # Two in three are close enough to a limit to overflow.
        room = rng.randrange(1 << rng.randrange(4, 19))
        return rng.choice([2**31 - 1 - room, room - 2**31, room - 1000])
    if kind in ("i8", "i4"):
        count = 1 << int(kind[1])
        return rng.randrange(count) - signed * count // 2
    return decode(kind, encode(kind, [rng.uniform(-1, 2)]), 0)


def random_matrix(rng: random.Random, kind: str, rows: int, columns: int,
                  signed: bool = True) -> Matrix:
    return [[random_value(rng, kind, signed) for _ in range(columns)] for _ in range(rows)]


def run(file: str, grid: str, arguments: list[bytes | int], output: int) -> bytes:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        command = ["tandem", "run", file, f"--grid={grid}", "--no-cycles",
                   f"--out={output}={folder / 'out.bin'}"]
        for index, argument in enumerate(arguments):
            if isinstance(argument, bytes):
                (folder / f"{index}.bin").write_bytes(argument)
                command.append(f"--arg=@{folder / f'{index}.bin'}")
            else:
                command.append(f"--arg=i32:{argument}")
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return (folder / "out.bin").read_bytes()


def integer_sum(variant: Variant, start: float, products: list[float]) -> float:
    if not variant.clamp:
        return (start + sum(products) + 2**31) % 2**32 - 2**31
    step = 2 if variant.inputs == "i8" else 4
    for k in range(0, SIDE, step):
        start = max(-2**31, min(2**31 - 1, start + sum(products[k:k + step])))
    return start


def exponent(kind: str, value: float) -> int:
    return max(math.frexp(value)[1] - 1, MIN_EXPONENT[kind]) if value else MIN_EXPONENT[kind]


def native_sum(variant: Variant, total: float, row: list[float], column: list[float]) -> float:
    """The hardware's eight dot2 steps, for sums that neither overflow nor underflow."""
    for k in range(0, SIDE, 2):
        pairs = list(zip(row[k:k + 2], column[k:k + 2]))
        top = max([exponent(variant.result, total) - 2]
                  + [exponent(variant.inputs, x) + exponent(variant.inputs, y)
                     for x, y in pairs if x * y])
        unit = 2.0**(top - 24)
        units = int(total / unit) + 2 * (math.copysign(1, total) < 0)
        units += sum(int(x * y / unit) - (math.copysign(1, x * y) < 0) for x, y in pairs)
        total = decode(variant.result, encode(variant.result, [units * unit]), 0)
    return total


def check(where: str, found: float, expected: float, bound: float) -> None:
    if not abs(found - expected) <= bound:
        sys.exit(f"{where} is {found}, not {expected}")


def check_sum(where: str, found: float, terms: list[float], rounding: float = 0) -> None:
    wmmas = len(terms) // SIDE
    share = wmmas * (F32_BOUND + rounding)
    check(where, found, sum(terms), share * sum(map(abs, terms)))


def multiply(row: list[float], column: list[float]) -> list[float]:
    return [x * y for x, y in zip(row, column, strict=True)]


def place(wave: int, i: int, j: int) -> tuple[int, int]:
    """The lane and the register that hold element [i][j] of C and of D."""
    register, lane_row = divmod(i, wave // SIDE)
    return SIDE * lane_row + j, register


def check_variants(wave: int, files: dict[str, str], divergent: bool) -> None:
    rng = random.Random(wave)
    problems = [(random_matrix(rng, v.inputs, SIDE, SIDE, v.signed_a),
                 random_matrix(rng, v.inputs, SIDE, SIDE, v.signed_b),
                 random_matrix(rng, v.result, SIDE, SIDE)) for v in VARIANTS]
    a, b = (b"".join(encode(variant.inputs, line).ljust(SLOT, b"\0")
                     for variant, problem in zip(VARIANTS, problems) for line in problem[side])
            for side in (0, 1))
    c = bytearray(rng.randbytes(len(VARIANTS) * wave * SLOT))
    elements = []
    for (n, variant), (i, j) in itertools.product(enumerate(VARIANTS), TILE):
        lane, register = place(wave, i, j)
        offset = (n * wave + lane) * SLOT + 4 * register + 2 * variant.half
        rows, columns, starts = problems[n]
        value = encode(variant.result, [starts[i][j]])
        c[offset:offset + len(value)] = value
        if not divergent or (lane + n) % 3 == 0:
            elements.append((variant, offset, starts[i][j], rows[i], columns[j]))

    results = {form: run(file, str(wave), [a, b, bytes(c), bytes(len(c))], 3)
               for form, file in files.items()}
    for (form, d), element in itertools.product(results.items(), elements):
        variant, offset, start, row, column = element
        products = multiply(row, column)
        where = f"{form}: {variant} at byte {offset}"
        found = decode(variant.result, d, offset)
        if variant.result == "i32":
            check(where, found, integer_sum(variant, start, products), 0)
            continue
        rounding = NATIVE_ROUNDING if form == "native" else EXPANDED_ROUNDING
        check_sum(where, found, [start, *products], rounding[variant.result])
        if form == "native":
            check(where, found, native_sum(variant, start, row, column), 0)
        word, other_half = slice(offset, offset + 4), slice(offset ^ 2, (offset ^ 2) + 2)
        if variant.tied and d[other_half] != c[other_half]:
            sys.exit(f"{where} changes the other half")
        if form == "dot" and variant.result == "f32" and d[word] != results["native"][word]:
            sys.exit(f"{where} has other bits than the native result")
    print(f"{len(VARIANTS)} variants match:", *files)


def panels(kind: str, matrix: Matrix, width: int) -> bytes:
    return b"".join(encode(kind, line[k:k + width])
                    for k in range(0, len(matrix[0]), width) for line in matrix)


def check_gemm(file: str, m: int, n: int, k: int, result: str = "f32", panel: int = SIDE,
               grid: str = "32", scalars: tuple[int, ...] = ()) -> None:
    """C = A x B, where C is row-major."""
    rng = random.Random(1)
    rows, columns = random_matrix(rng, "f16", m, k), random_matrix(rng, "f16", n, k)
    size = len(encode(result, [0]))
    c = run(file, grid, [panels("f16", rows, panel), panels("f16", columns, panel),
                         bytes(m * n * size), *scalars], 2)
    for i, j in itertools.product(range(m), range(n)):
        check_sum(f"C[{i}][{j}]", decode(result, c, (i * n + j) * size),
                  multiply(rows[i], columns[j]), NATIVE_ROUNDING[result])


def check_in_place(file: str, wave: int, times: int, scalars: tuple[int, ...] = ()) -> None:
    """C += times x A x B, where C is stored lane by lane."""
    rng = random.Random(2)
    rows, columns = (random_matrix(rng, "f16", SIDE, SIDE) for _ in range(2))
    starts = random_matrix(rng, "f32", wave, len(TILE) // wave)
    c = run(file, str(wave), [panels("f16", rows, SIDE), panels("f16", columns, SIDE),
                              panels("f32", starts, SIDE), *scalars], 2)
    for i, j in TILE:
        lane, register = place(wave, i, j)
        check_sum(f"C[{i}][{j}]", decode("f32", c, 4 * (lane * len(starts[0]) + register)),
                  [starts[lane][register], *multiply(rows[i], columns[j]) * times])


def check_scaled(file: str) -> None:
    """Two blocks of depth 32, each with a scale for every column of two tiles."""
    rng = random.Random(3)
    blocks = [(random_matrix(rng, "i8", SIDE, 32), random_matrix(rng, "i8", 32, 32),
               random_matrix(rng, "f32", 1, 32)[0]) for _ in range(2)]
    a = b"".join(panels("i8", rows, SIDE) for rows, _, _ in blocks)
    b = b"".join(panels("i8", columns[j:j + SIDE], SIDE)
                 for _, columns, _ in blocks for j in (0, SIDE))
    scales = b"".join(encode("f32", scale) for _, _, scale in blocks)
    c = run(file, "32", [a, b, scales, bytes(64 * SLOT), len(blocks)], 3)
    for i, j in itertools.product(range(SIDE), range(32)):
        lane, register = place(32, i, j % SIDE)
        terms = [sum(multiply(rows[i], columns[j])) * scale[j] for rows, columns, scale in blocks]
        check(f"C[{i}][{j}]", decode("f32", c, (j // SIDE * 32 + lane) * SLOT + 4 * register),
              sum(terms), 2.0**-23 * sum(map(abs, terms)))


KERNELS: dict[str, Callable[[str], None]] = {
    "chain_delay": partial(check_in_place, wave=32, times=16, scalars=(2,)),
    "wrong_shape": partial(check_in_place, wave=64, times=1),
    "portable": partial(check_gemm, m=16, n=16, k=16),
    "gemm_2x2": partial(check_gemm, m=32, n=32, k=32, scalars=(2,)),
    "f16_opsel": partial(check_gemm, m=64, n=64, k=32, result="f16", scalars=(2,)),
    "scaled_i8": check_scaled,
    "example": partial(check_gemm, m=256, n=256, k=64, panel=64, grid="256,2", scalars=(256, 64)),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    modes = parser.add_subparsers(dest="mode", required=True)
    variants = modes.add_parser("variants", help="check three builds of variants.cl")
    variants.add_argument("wave", type=int)
    for form in FORMS:
        variants.add_argument(form)
    variants.add_argument("--divergent", action="store_true", help="a third of the lanes is on")
    for name in KERNELS:
        modes.add_parser(name).add_argument("file")
    options = parser.parse_args()
    if options.mode == "variants":
        files = {form: getattr(options, form) for form in FORMS}
        check_variants(options.wave, files, options.divergent)
    else:
        KERNELS[options.mode](options.file)


if __name__ == "__main__":
    main()
