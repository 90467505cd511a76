"""What the patterns are built from: edge values, guards, loops and places in memory.

A kernel with patterns has two more buffers. `%table` is only read, and each pattern reads a part
of its own, so that a load outside its guard shows. In `%work`, bits 8 to 15 of an offset are the
number of the work-item that owns the byte.
"""

import random
import re
from collections.abc import Iterator, Set
from contextlib import contextmanager
from dataclasses import dataclass

from emitter import F16, F32, GLOBAL, I32, I64
from statements import Body, Position

CONSTANT = "ptr addrspace(4)"
TABLE_ARGUMENT = 5
OWNED_BYTES = 256
# The limits of 8, 16, 24 and 32 bits, as whole words and in each byte or half, and special floats.
EDGES = [
    0, 0, 1, 1, 2, 3, 5, 7, 10, 31, 32, 33, 64, 127, 128, 255, 256, 641, 0x7FFF, 0x8000, 0xFFFF,
    0x10000, 0x10001, 0x7FFFFF, 0x800000, 0xFFFFFF, 0x1000000, 0x1000001, 0x40000000, 0x7FFFFFFE,
    0x7FFFFFFF, 0x7FFFFFFF, 0x80000000, 0x80000000, 0x80000001, 0xC0000000, 0xFF000000, 0xFF7FFFFF,
    0xFF800000, 0xFFFF0000, 0xFFFF8000, 0xFFFFFF80, 0xFFFFFFF9, 0xFFFFFFFE, 0xFFFFFFFF, 0xFFFFFFFF,
    0x01010101, 0x7F7F7F7F, 0x80808080, 0x80808080, 0x88888888, 0x77777777, 0xFF00FF00, 0x00FF00FF,
    0x807F80FF, 0x7F80017F, 0x80008000, 0x7FFF7FFF, 0x7C00FC00, 0x7BFFFBFF, 0x03FF8001, 0x3C00BC00,
    0x7F800000, 0x33800000]
EDGE_TABLE = (f"@edges = internal addrspace(4) constant [{len(EDGES)} x i32] "
              f"[{', '.join(f'i32 {edge}' for edge in EDGES)}]")
FLOAT_BITS = {F16: 16, "bfloat": 16, F32: 32, "double": 64}

Operand = str | int


def shape(kind: str) -> tuple[int, str]:
    """The length and the element type. A scalar has length 1."""
    vector = re.fullmatch(r"<(\d+) x (\w+)>", kind)
    return (int(vector[1]), vector[2]) if vector else (1, kind)


def vector_of(length: int, element: str) -> str:
    return f"<{length} x {element}>" if length > 1 else element


def bits_in(kind: str) -> int:
    length, element = shape(kind)
    return length * (FLOAT_BITS.get(element) or int(element[1:]))


def mangled(kind: str) -> str:
    length, element = shape(kind)
    name = f"{'b' * (element == 'bfloat')}f{FLOAT_BITS[element]}" if is_float(kind) else element
    return f"v{length}{name}" if length > 1 else name


def is_float(kind: str) -> bool:
    return shape(kind)[1] in FLOAT_BITS


def literal(kind: str, value: Operand) -> str:
    """An integer wraps to the element type, and fills a vector."""
    if isinstance(value, str):
        return value
    length, element = shape(kind)
    half = 1 << bits_in(element) - 1
    value = (value + half) % (2 * half) - half
    return f"splat ({element} {value})" if length > 1 else str(value)


@dataclass
class Guard:
    """The blocks from which control reaches the end of an `if`."""

    skipped_from: str
    ran_from: str = ""


class PatternBuilder(Body):
    def __init__(self, rng: random.Random, dropped: Set[Position], name: str) -> None:
        super().__init__(rng, dropped)
        self.name = name
        self.group = 0
        # The work-item's number in its group and in the launch.
        self.item = self.index = self.group_id = ""
        self.globals: list[str] = []
        self.allocas: list[str] = []
        self.attributes = ""
        self.lds_bytes = 0

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def one_of(self, *operands: Operand) -> Operand:
        return self.rng.choice(operands)

    def op(self, name: str, a: Operand, b: Operand, kind: str = I32) -> str:
        """A binary operation or, with a name such as "icmp ult", a compare."""
        return self.let(f"{name} {kind} {literal(kind, a)}, {literal(kind, b)}")

    def call(self, name: str, kind: str, *operands: Operand) -> str:
        return self.intrinsic(kind, f"{name}.{mangled(kind)}",
                              *((kind, literal(kind, each)) for each in operands))

    def select(self, test: str, a: Operand, b: Operand, kind: str = I32) -> str:
        return self.let(f"select i1 {test}, {kind} {literal(kind, a)}, {kind} {literal(kind, b)}")

    def cast(self, name: str, value: str, kind: str, to: str) -> str:
        return value if kind == to else self.let(f"{name} {kind} {value} to {to}")

    def resize(self, value: str, kind: str, to: str, signed: bool = False) -> str:
        name = "trunc" if bits_in(to) < bits_in(kind) else "sext" if signed else "zext"
        return self.cast(name, value, kind, to)

    def element(self, kind: str, vector: str, index: Operand) -> str:
        if shape(kind)[0] == 1:
            return vector
        return self.let(f"extractelement {kind} {vector}, i32 {index}")

    def gather_vector(self, element: str, values: list[str]) -> str:
        if len(values) == 1:
            return values[0]
        vector = "poison"
        for index, value in enumerate(values):
            vector = self.let(f"insertelement {vector_of(len(values), element)} {vector}, "
                              f"{element} {value}, i32 {index}")
        return vector

    def seed_uniform_words(self) -> None:
        """The arguments are small, so a word of the input gives all bits a chance."""
        loaded = self.let(f"load i32, {GLOBAL} %in")
        seed = self.op("add", self.op("xor", loaded, "%n"), self.group_id)
        self.uniforms[I32] = [self.op("lshr", self.op("mul", seed, factor), 9)
                              for factor in (0x9E3779B1, 0x85EBCA6B)]
        self.uniforms[F32] = [self.from_bits(F32, word) for word in self.uniforms[I32]]

    def noise(self, uniform: bool = False) -> str:
        """An i32 with random high bits."""
        source = self.rng.choice(self.uniforms[I32]) if uniform else self.variable(I32)
        return self.op("mul", source, self.rng.getrandbits(32) | 0x1000001)

    def below(self, bits: int, uniform: bool = False) -> str:
        return self.op("lshr", self.noise(uniform), 32 - bits)

    def word(self, uniform: bool = False) -> str:
        """An i32 that the compiler knows nothing about, and that is often one of EDGES."""
        if not uniform and self.chance(0.3):
            return self.variable(I32)
        noise = self.noise(uniform)
        place = self.at("@edges", self.op("lshr", noise, 26), I32, I32, CONSTANT)
        edge = self.let(f"load i32, {CONSTANT} {place}")
        is_plain = self.op("icmp eq", self.op("and", noise, 3 << 20), 0)
        return self.select(is_plain, noise, edge)

    def bits(self, kind: str, uniform: bool = False) -> str:
        """A value of any type, made of words."""
        size = bits_in(kind)
        words = [self.word(uniform) for _ in range(-(-size // 32))]
        value, whole = self.gather_vector(I32, words), vector_of(len(words), I32)
        if size % 32:
            value = self.cast("bitcast", value, whole, f"i{32 * len(words)}")
            value, whole = self.resize(value, f"i{32 * len(words)}", f"i{size}"), f"i{size}"
        return self.cast("bitcast", value, whole, kind)

    def fold(self, kind: str, value: str) -> None:
        """Makes every bit of a value reach the output, apart from those of a NaN."""
        size = bits_in(kind)
        if is_float(kind):
            test = self.op("fcmp uno", value, value, kind)
            value = self.let(f"select {vector_of(shape(kind)[0], 'i1')} {test}, "
                             f"{kind} zeroinitializer, {kind} {value}")
        count = -(-size // 32)
        if size % 32:
            value = self.cast("bitcast", value, kind, f"i{size}")
            kind = f"i{32 * count}"
            value = self.resize(value, f"i{size}", kind, self.chance(0.5))
        words = self.cast("bitcast", value, kind, vector_of(count, I32))
        for index in range(count):
            word = self.element(vector_of(count, I32), words, index)
            self.assign(I32, self.call("fshl", I32, word, word, 5 * index) if index else word)

    def at(self, base: str, index: Operand, element: str = "i8", kind: str = I64,
           pointer: str = GLOBAL) -> str:
        flag = "inbounds " * self.chance(0.7)
        return self.let(f"getelementptr {flag}{element}, {pointer} {base}, {kind} {index}")

    def table_part(self) -> str:
        return self.at("%table", self.rng.randrange(1024) << 20)

    def owned_bytes(self) -> str:
        return self.at("%work", self.resize(self.index, I32, I64), f"[{OWNED_BYTES} x i8]")

    def lds_array(self, size: int) -> str | None:
        """None if it would not leave the other statements room."""
        if self.lds_bytes + size > 60000:
            return None
        self.lds_bytes += size
        name = self.fresh(f"@{self.name}.lds")
        self.globals.append(f"{name} = internal addrspace(3) global [{size} x i8] poison, align 16")
        return name

    def barrier(self) -> None:
        self.declarations.add("declare void @llvm.amdgcn.s.barrier()")
        self.do('fence syncscope("workgroup") release')
        self.do("call void @llvm.amdgcn.s.barrier()")
        self.do('fence syncscope("workgroup") acquire')

    @contextmanager
    def when(self, test: str) -> Iterator[Guard]:
        inside, end = self.fresh("guarded"), self.fresh("merge")
        guard, before, diverged = Guard(self.block), dict(self.values), self.diverged
        self.do(f"br i1 {test}, label %{inside}, label %{end}")
        self.start(inside)
        self.diverged = True
        yield guard
        self.do(f"br label %{end}")
        guard.ran_from, self.diverged = self.block, diverged
        self.start(end)
        for variable, old in before.items():
            if self.values[variable] != old:
                self.values[variable] = self.merged(guard, variable[0], self.values[variable], old)

    def merged(self, guard: Guard, kind: str, inside: str, outside: str) -> str:
        """Call this right after `when`."""
        return self.let(f"phi {kind} [{inside}, %{guard.ran_from}], "
                        f"[{outside}, %{guard.skipped_from}]")


class Loop:
    """An open loop, which may change one float and one integer variable."""

    def __init__(self, k: PatternBuilder) -> None:
        self.k, self.entry, self.outer_writable = k, k.block, k.writable
        self.head, self.done = k.fresh("trip"), k.fresh("after")
        k.do(f"br label %{self.head}")
        k.start(self.head)
        self.position = len(k.lines)
        self.phis: dict[str, tuple[str, str]] = {}
        self.following: dict[str, str] = {}
        self.exits: list[tuple[str, list[str]]] = []
        k.writable = [k.rng.choice([v for v in k.writable if v[0] == kind]) for kind in (F32, I32)]
        self.carried = {v: self.carry(v[0], k.values[v]) for v in k.writable}
        k.values.update(self.carried)

    def carry(self, kind: str, first: Operand) -> str:
        """A phi, whose next value goes into `following`."""
        name = self.k.fresh("%c")
        self.phis[name] = kind, literal(kind, first)
        return name

    def branch(self, stays: str, target: str) -> None:
        self.k.do(f"br i1 {stays}, label %{target}, label %{self.done}")
        self.exits.append((self.k.block, [self.k.values[v] for v in self.carried]))

    def leave_unless(self, stays: str) -> None:
        rest = self.k.fresh("rest")
        self.branch(stays, rest)
        self.k.start(rest)

    def close(self, again: str | None, pragma: str = "") -> None:
        k = self.k
        if again:
            self.branch(again, self.head)
        else:
            k.do(f"br label %{self.head}")
        if pragma:
            # Numbers differ between the kernels of a module.
            node = f"!{int(k.name[1:]) % 10000 * 100 + len(k.globals) + 100000}"
            k.globals.append(f'{node} = distinct !{{{node}, !{{!"llvm.loop.{pragma}"}}}}')
            k.lines[-1] += f", !llvm.loop {node}"
        self.following.update({phi: k.values[v] for v, phi in self.carried.items()})
        k.lines[self.position:self.position] = [
            f"  {name} = phi {kind} [{first}, %{self.entry}], [{self.following[name]}, %{k.block}]"
            for name, (kind, first) in self.phis.items()]
        k.start(self.done)
        for index, variable in enumerate(self.carried):
            inputs = ", ".join(f"[{values[index]}, %{block}]" for block, values in self.exits)
            k.values[variable] = k.let(f"phi {variable[0]} {inputs}")
        k.writable = self.outer_writable


@contextmanager
def repeat(k: PatternBuilder, last: Operand, pragma: str = "") -> Iterator[tuple[Loop, str]]:
    """A loop whose counter runs from 0 to `last`."""
    loop = Loop(k)
    counter = loop.carry(I32, 0)
    yield loop, counter
    loop.following[counter] = k.op("add nuw nsw", counter, 1)
    loop.close(k.op("icmp ne", counter, last), pragma)
