"""Prints seeded OpenCL kernels that move WMMA accumulators through random control flow."""

import argparse
import random
from typing import NamedTuple

MAX_DEPTH = 2


class Kind(NamedTuple):
    name: str
    inputs: str
    element: str
    is_narrow: bool = False


KINDS = (
    Kind("f32_16x16x16_f16", "half16", "float"),
    Kind("i32_16x16x16_iu8", "int4", "int"),
    Kind("f16_16x16x16_f16", "half16", "half", True),
    Kind("f16_16x16x16_f16_tied", "half16", "half", True),
    Kind("bf16_16x16x16_bf16", "short16", "short", True),
    Kind("bf16_16x16x16_bf16_tied", "short16", "short", True),
)


class Kernel:
    def __init__(self, seed: int, wave: int, kinds: list[Kind]) -> None:
        self.seed, self.wave = seed, wave
        self.rng = random.Random(seed)
        self.kind = kinds[seed % len(kinds)]
        self.registers = 256 // wave
        self.stride = 2 if self.kind.is_narrow else 1
        self.type = f"{self.kind.element}{self.registers * self.stride}"
        count = self.rng.choice((2, 4, 11, 14))
        self.halves = [self.rng.randrange(self.stride) for _ in range(count)]
        self.outputs = 0

    def start(self) -> str:
        loaded = f"((global const {self.type} *)In)[lane + {self.rng.randrange(8)}]"
        return self.rng.choice(("0", "0", "1", loaded))

    def fragment(self) -> str:
        return f"((global const {self.kind.inputs} *)In)[lane % 16 + 16 * (F[next++] & 3)]"

    def products(self) -> str:
        text = f"{{ {self.kind.inputs} a = {self.fragment()}, b = {self.fragment()};\n"
        for i, half in enumerate(self.halves):
            if self.rng.random() < 0.3:
                continue
            arguments = f"a, b, c[{i}]" + (f", {half}" if self.kind.is_narrow else "")
            if self.kind.element == "int":
                arguments = f"1, a, 0, b, c[{i}], 0"
            text += f"c[{i}] = tandem_wmma_{self.kind.name}_w{self.wave}({arguments});\n"
        return text + "}"

    def store(self, i: int) -> str:
        self.outputs += 1
        to = f"((global {self.type} *)Out)[{self.outputs * self.wave} + lane]"
        if not self.kind.is_narrow or ("tied" in self.kind.name and self.rng.random() < 0.1):
            return f"{to} = c[{i}];"
        return f"{to}.even = c[{i}].{('even', 'odd')[self.halves[i]]};"

    def statement(self, depth: int, in_loop: bool) -> str:
        i, j = (self.rng.randrange(len(self.halves)) for _ in range(2))
        choice = self.rng.randrange(0 if depth < MAX_DEPTH else 5, 15)
        if choice < 2:
            return (f"for (int n = F[next++] & 3; n; --n) {{\n{self.products()}\n"
                    f"{self.block(depth + 1, True)}}}")
        if choice < 4:
            arms = [self.block(depth + 1, in_loop) for _ in range(2)]
            return f"if (F[next++] & 1) {{\n{arms[0]}}} else {{\n{arms[1]}}}"
        if choice == 4:
            return f"if (F[next++] & 1) {{\n{self.block(depth + 1, in_loop)}}}"
        if choice == 5:
            return f"c[{i}] = {self.start()};"
        if choice == 6 and self.halves[i] == self.halves[j]:
            return f"{{ {self.type} old = c[{i}]; c[{i}] = c[{j}]; c[{j}] = old; }}"
        if choice == 7:
            return f"if (lane % 3) {self.store(i)}"
        if choice == 8:
            return f"if (lane & 4) c[{i}] = {self.start()};"
        if choice == 9 and in_loop:
            return "if (F[next++] & 1) break;"
        return self.products()

    def block(self, depth: int, in_loop: bool) -> str:
        count = self.rng.randint(1, 4 if depth == 0 else 2)
        return "".join(self.statement(depth, in_loop) + "\n" for _ in range(count))

    def source(self) -> str:
        indices = range(len(self.halves))
        return "\n".join([
            f"kernel __attribute__((reqd_work_group_size({self.wave}, 1, 1))) void k{self.seed}(",
            "global const int8 *restrict In, constant int *F, global int8 *restrict Out) {",
            "unsigned lane = __builtin_amdgcn_workitem_id_x(), next = 0;",
            f"{self.type} c[{len(indices)}];",
            *(f"c[{i}] = {self.start()};" for i in indices),
            f"for (int n = 1 + (F[next++] & 1); n; --n) {{\n{self.products()}",
            f"{self.block(0, True)}}}",
            *map(self.store, indices),
            "}",
        ])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("wave", "first", "count"):
        parser.add_argument(name, type=int)
    parser.add_argument("--wide", action="store_true", help="32-bit accumulators only")
    options = parser.parse_args()
    kinds = [kind for kind in KINDS if not (options.wide and kind.is_narrow)]
    print("#include <tandem/wmma.h>")
    for seed in range(options.first, options.first + options.count):
        print(Kernel(seed, options.wave, kinds).source())


if __name__ == "__main__":
    main()
