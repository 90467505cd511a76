"""Writes the LLVM IR of one function, and tracks the values of its variables."""

import random
import struct

F32, I32, F16, F64, I64 = "float", "i32", "half", "double", "i64"
V2F16, V4F32 = "<2 x half>", "<4 x float>"
SUFFIX = {F32: "f32", I32: "i32", F16: "f16", F64: "f64", I64: "i64", V2F16: "v2f16",
          V4F32: "v4f32"}
ELEMENT = {V2F16: F16, V4F32: F32}
# Inline constants, then literals. All are exact in half precision.
FLOATS = [0.5, -0.5, 1.0, -1.0, 2.0, 0.25, 0.75, -0.375, 0.8125, 1.125, -0.625, 0.09375]
INTEGERS = [1, 3, 7, 16, 64, -1, -16, 255, 1000, 0xFFFF, 0x3F800000, -0x61C88647]
GLOBAL, LOCAL, PRIVATE = "ptr addrspace(1)", "ptr addrspace(3)", "ptr addrspace(5)"

Variable = tuple[str, int]


def constant(rng: random.Random, kind: str) -> str:
    if kind in (I32, I64):
        return str(rng.choice(INTEGERS))
    if kind in ELEMENT:
        return f"splat ({ELEMENT[kind]} {constant(rng, ELEMENT[kind])})"
    return "0x" + struct.pack(">d", rng.choice(FLOATS)).hex().upper()


class Emitter:
    """Instructions, blocks and the current value of each variable."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.lines = ["entry:"]
        self.block = "entry"
        self.names = 0
        self.declarations: set[str] = set()
        self.values: dict[Variable, str] = {}
        self.uniforms: dict[str, list[str]] = {}
        self.math_flags = ""
        self.wave_size = 32

    def fresh(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def do(self, text: str) -> None:
        self.lines.append("  " + text)

    def let(self, text: str) -> str:
        name = self.fresh("%v")
        self.do(f"{name} = {text}")
        return name

    def start(self, block: str) -> None:
        self.lines.append(block + ":")
        self.block = block

    def intrinsic(self, result: str, name: str, *arguments: tuple[str, str]) -> str:
        kinds = ", ".join(kind for kind, _ in arguments)
        self.declarations.add(f"declare {result} @llvm.{name}({kinds})")
        return self.let(f"call {result} @llvm.{name}({', '.join(map(' '.join, arguments))})")

    def overloaded(self, kind: str, name: str, *operands: str) -> str:
        return self.intrinsic(kind, f"{name}.{SUFFIX[kind]}", *((kind, x) for x in operands))

    def float_op(self, name: str, kind: str, a: str, b: str) -> str:
        """Most operations of a function have its fast-math flags."""
        flags = self.math_flags + " " if self.math_flags and self.rng.random() < 0.9 else ""
        return self.let(f"{name} {flags}{kind} {a}, {b}")

    def variable(self, kind: str) -> str:
        return self.rng.choice([value for (k, _), value in self.values.items() if k == kind])

    def operand(self, kind: str) -> str:
        draw = self.rng.random()
        if draw < 0.18:
            return constant(self.rng, kind)
        if draw < 0.3 and kind in self.uniforms:
            return self.rng.choice(self.uniforms[kind])
        return self.modified(kind, self.variable(kind))

    def modified(self, kind: str, value: str) -> str:
        if kind not in (I32, I64) and self.rng.random() < 0.04:
            value = self.overloaded(kind, "fabs", value)
        if kind not in (I32, I64) and self.rng.random() < 0.07:
            value = self.let(f"fneg {kind} {value}")
        return value

    def with_others(self, kind: str, old: str, count: int) -> list[str]:
        operands = [self.modified(kind, old), *(self.operand(kind) for _ in range(count))]
        self.rng.shuffle(operands)
        return operands

    def condition(self, uniform: bool = False) -> str:
        if uniform:
            bit = self.let(f"and i32 {self.rng.choice(self.uniforms[I32])}, "
                           f"{1 << self.rng.randrange(8)}")
            return self.let(f"icmp eq i32 {bit}, 0")
        if self.rng.random() < 0.6:
            test = self.rng.choice(["olt", "oge", "ugt", "ole"])
            return self.let(f"fcmp {test} float {self.variable(F32)}, {self.operand(F32)}")
        test = self.rng.choice(["slt", "ult", "sge", "ugt"])
        return self.let(f"icmp {test} i32 {self.variable(I32)}, {self.operand(I32)}")

    def from_bits(self, kind: str, bits: str) -> str:
        """A value near 1 for floats, so that long chains stay finite."""
        if kind == I32:
            return bits
        if kind == I64:
            return self.let(f"mul i64 {self.let(f'sext i32 {bits} to i64')}, 4294967311")
        keep, exponent = (0x83FF83FF, 0x38003800) if kind == V2F16 else (0x807FFFFF, 0x3F000000)
        bits = self.let(f"or i32 {self.let(f'and i32 {bits}, {keep - (1 << 32)}')}, {exponent}")
        if kind == V2F16:
            return self.let(f"bitcast i32 {bits} to {V2F16}")
        return self.from_float(kind, self.let(f"bitcast i32 {bits} to float"))

    def from_float(self, kind: str, value: str) -> str:
        if kind == V4F32:
            return self.let(f"insertelement {kind} {constant(self.rng, kind)}, float {value}, "
                            f"i32 {self.rng.randrange(4)}")
        cast = {F16: "fptrunc", F64: "fpext"}.get(kind)
        return self.let(f"{cast} float {value} to {kind}") if cast else value
