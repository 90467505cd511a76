"""Seeded random gfx11 kernels as LLVM IR, free of races and undefined behaviour.

A function is a set of typed variables and a tree of statements that update them. Each update
reads the old value and every variable is stored at the end, so all work reaches the output.
Each statement has a seed of its own: dropping one leaves the others as they were.
"""

import random
import struct
from collections.abc import Callable, Iterable, Set
from dataclasses import dataclass

F32, I32, F16, F64, I64 = "float", "i32", "half", "double", "i64"
V2F16, V4F32 = "<2 x half>", "<4 x float>"
SUFFIX = {F32: "f32", I32: "i32", F16: "f16", F64: "f64", I64: "i64", V2F16: "v2f16",
          V4F32: "v4f32"}
ELEMENT = {V2F16: F16, V4F32: F32}
# Inline constants, then literals. All are exact in half precision.
FLOATS = [0.5, -0.5, 1.0, -1.0, 2.0, 0.25, 0.75, -0.375, 0.8125, 1.125, -0.625, 0.09375]
INTEGERS = [1, 3, 7, 16, 64, -1, -16, 255, 1000, 0xFFFF, 0x3F800000, -0x61C88647]
GLOBAL, LOCAL, PRIVATE = "ptr addrspace(1)", "ptr addrspace(3)", "ptr addrspace(5)"
MAX_DEPTH = 3

Variable = tuple[str, int]
Position = tuple[int, ...]


@dataclass(frozen=True)
class Helper:
    """A function that kernels with nearby numbers share."""

    number: int
    crosses_lanes: bool

    @property
    def name(self) -> str:
        return f"helper{self.number}{'x' * self.crosses_lanes}"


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


class Arithmetic(Emitter):
    """Each method returns the new value of a variable."""

    def update(self, kind: str, old: str) -> str:
        draw = self.rng.random()
        if draw < 0.08:
            changed = self.update(kind, old)
            test = self.condition(uniform=I32 in self.uniforms and draw < 0.01)
            return self.let(f"select i1 {test}, {kind} {changed}, {kind} {self.operand(kind)}")
        if kind in (I32, I64):
            return self.special_integer(old) if kind == I32 and draw < 0.2 else self.integer(
                kind, old)
        if kind == F32 and draw < 0.22:
            return self.special_float(old)
        if kind == V4F32 and draw < 0.3:
            lanes = ", ".join(f"i32 {i}" for i in self.rng.sample(range(8), 4))
            mixed = self.let(f"shufflevector {kind} {old}, {kind} {self.variable(kind)}, "
                             f"<4 x i32> <{lanes}>")
            return self.let(f"fsub {kind} {mixed}, {old}")
        return self.floating(kind, old)

    def floating(self, kind: str, old: str) -> str:
        name = self.rng.choices(["fma", "fmuladd", "fmul", "fadd", "fsub", "minnum", "maxnum"],
                                [8, 2, 5, 4, 4, 1, 1])[0]
        if name in ("fma", "fmuladd"):
            return self.overloaded(kind, name, *self.with_others(kind, old, 2))
        a, b = self.with_others(kind, old, 1)
        if name in ("minnum", "maxnum"):
            return self.overloaded(kind, name, a, b)
        return self.let(f"{name} {kind} {a}, {b}")

    def integer(self, kind: str, old: str) -> str:
        name = self.rng.choices(["add", "sub", "xor", "mul", "and", "shl", "lshr"],
                                [8, 2, 2, 1, 4, 4, 1])[0]
        a, b = self.with_others(kind, old, 1)
        if name in ("shl", "lshr"):
            fixed = self.rng.random() < 0.7
            b = str(self.rng.randrange(1, 12)) if fixed else self.let(f"and {kind} {b}, 15")
        result = self.let(f"{name} {kind} {a}, {b}")
        # These lose bits; folding the old value back in keeps the variable from dying out.
        loses_bits = name in ("mul", "and", "shl", "lshr")
        return self.let(f"xor {kind} {result}, {old}") if loses_bits else result

    def special_integer(self, old: str) -> str:
        other, number = self.variable(I32), self.variable(F32)
        choices: list[Callable[[], str]] = [
            lambda: self.let(f"bitcast float {number} to i32"),
            lambda: self.intrinsic(I32, "fptosi.sat.i32.f32", (F32, number)),
            lambda: self.overloaded(I32, "fshl", other, other, str(self.rng.randrange(32))),
            lambda: self.overloaded(I32, "umin", other, self.operand(I32)),
            lambda: self.overloaded(I32, "ctpop", other),
            lambda: self.let(f"zext i1 {self.condition()} to i32"),
            lambda: self.let(f"urem i32 {other}, {self.rng.choice([3, 10, 1000])}"),
        ]
        return self.let(f"add i32 {old}, {self.rng.choice(choices)()}")

    def special_float(self, old: str) -> str:
        if any(kind == V2F16 for kind, _ in self.values) and self.rng.random() < 0.6:
            return self.dot2(old)
        other = self.variable(F32)

        def above_one() -> str:
            return self.overloaded(F32, "fma", other, other, "1.0")

        def narrowed() -> str:
            kind = self.rng.choice([k for k, _ in self.values if k in (F32, F16, F64, V4F32)])
            value = self.variable(kind)
            if kind == V4F32:
                return self.let(f"extractelement {kind} {value}, i32 {self.rng.randrange(4)}")
            cast = {F16: "fpext", F64: "fptrunc"}.get(kind)
            return self.let(f"{cast} {kind} {value} to float") if cast else value

        choices: list[Callable[[], str]] = [
            narrowed,
            narrowed,
            lambda: self.overloaded(F32, "amdgcn.rsq", above_one()),
            lambda: self.overloaded(F32, "amdgcn.rcp", above_one()),
            lambda: self.overloaded(F32, "amdgcn.fract", other),
            lambda: self.overloaded(F32, "amdgcn.fmed3", other, "-1.0", "2.0"),
            lambda: self.let(f"fdiv float {self.operand(F32)}, {above_one()}"),
            lambda: self.intrinsic(F32, "amdgcn.fmul.legacy", (F32, other),
                                   (F32, self.operand(F32))),
            lambda: self.from_bits(F32, self.variable(I32)),
        ]
        return self.let(f"fsub float {self.rng.choice(choices)()}, {old}")

    def dot2(self, old: str) -> str:
        a, b = self.variable(V2F16), self.operand(V2F16)
        clamp = ("i1", "true" if self.rng.random() < 0.05 else "false")
        if self.rng.random() < 0.6:
            return self.intrinsic(F32, "amdgcn.fdot2", (V2F16, a), (V2F16, b), (F32, old), clamp)
        kind = "<2 x bfloat>"
        a = self.let(f"bitcast {V2F16} {a} to {kind}")
        if b.startswith("splat"):
            b = self.rng.choice(["splat (bfloat 1.0)", "<bfloat 0.5, bfloat 0.0>",
                                 "<bfloat 0.75, bfloat -2.0>"])
        else:
            b = self.let(f"bitcast {V2F16} {b} to {kind}")
        return self.intrinsic(F32, "amdgcn.fdot2.f32.bf16", (kind, a), (kind, b), (F32, old), clamp)

    def cross_lane(self, all_lanes: bool) -> str:
        """An i32. Lanes that may be switched off are never read."""
        value, rng = (I32, self.variable(I32)), self.rng
        no, zero = ("i1", "false"), (I32, "0")

        def dpp(source: tuple[str, str]) -> str:
            control = rng.choice([0xB1, 0x1B, 0x101, 0x111, 0x114, 0x123, 0x140, 0x153, 0x161])
            return self.intrinsic(I32, "amdgcn.update.dpp.i32", (I32, self.operand(I32)), source,
                                  (I32, str(control)), (I32, "15"), (I32, "15"),
                                  ("i1", rng.choice(["true", "false"])))

        def whole_wave() -> str:
            filled = self.overloaded(I32, "amdgcn.set.inactive", value[1], "0")
            moved = self.intrinsic(I32, "amdgcn.update.dpp.i32", zero, (I32, filled),
                                   (I32, "273"), (I32, "15"), (I32, "15"), no)
            return self.overloaded(I32, "amdgcn.strict.wwm", self.let(f"add i32 {filled}, {moved}"))

        choices: list[Callable[[], str]] = [
            lambda: self.intrinsic(I32, "amdgcn.ballot.i32", ("i1", self.condition())),
            lambda: self.intrinsic(I32, "amdgcn.readfirstlane.i32", value),
            lambda: self.intrinsic(I32, "amdgcn.mbcnt.lo", value, zero),
            lambda: dpp(value),
            lambda: dpp(value),
            whole_wave,
        ]
        if all_lanes:
            choices += [
                lambda: self.intrinsic(I32, "amdgcn.readlane.i32", value,
                                       (I32, str(rng.randrange(32)))),
                lambda: self.intrinsic(I32, "amdgcn.ds.bpermute",
                                       (I32, self.let(f"and i32 {value[1]}, 124")), value),
                lambda: self.intrinsic(I32, "amdgcn.permlanex16.i32", value, value,
                                       (I32, "1985229328"), (I32, "-19088744"), no, no),
            ]
        return rng.choice(choices)()


class Body(Arithmetic):
    """The statement tree of a kernel or helper."""

    def __init__(self, rng: random.Random, dropped: Set[Position]) -> None:
        super().__init__(rng)
        self.dropped = dropped
        self.paths: list[Position] = []
        self.writable: list[Variable] = []
        self.diverged = False
        self.all_lanes = False
        self.extras: list[Callable[[], None]] = []

    def assign(self, kind: str, value: str) -> None:
        """Folds a value into some variable of its type."""
        target = self.rng.choice([v for v in self.writable if v[0] == kind])
        name = "add" if kind == I32 else "fsub"
        self.values[target] = self.let(f"{name} {kind} {value}, {self.values[target]}")

    def statements(self, count: int, parent: Position) -> None:
        outer = self.rng
        for index in range(count):
            path = (*parent, index)
            self.rng = random.Random(outer.getrandbits(32))
            if path not in self.dropped:
                self.paths.append(path)
                self.statement(path)
        self.rng = outer

    def statement(self, path: Position) -> None:
        depth = len(path) // 2
        draw = self.rng.random() * (1 + depth)
        if draw < 0.06 and depth < MAX_DEPTH:
            self.nested(self.branch if draw < 0.03 else self.loop, path)
        elif self.extras and self.rng.random() < 0.1:
            self.rng.choice(self.extras)()
        else:
            target = self.rng.choice(self.writable)
            self.values[target] = self.update(target[0], self.values[target])

    def nested(self, construct: Callable[[Position, bool], None], path: Position) -> None:
        saved = self.writable, self.diverged
        uniform = I32 in self.uniforms and self.rng.random() < 0.45
        chosen = self.rng.sample(self.writable, min(len(self.writable), self.rng.randint(2, 8)))
        self.writable = sorted({(F32, 0), (I32, 0), *chosen})
        self.diverged |= not uniform
        construct(path, uniform)
        self.writable, self.diverged = saved

    def branch(self, path: Position, uniform: bool) -> None:
        sides, join = [self.fresh("then"), self.fresh("else")], self.fresh("join")
        self.do(f"br i1 {self.condition(uniform)}, label %{sides[0]}, label %{sides[1]}")
        before, ends = self.values, []
        for side, count in enumerate([self.rng.randint(2, 9), self.rng.choice([0, 0, 3, 7])]):
            self.values = dict(before)
            self.start(sides[side])
            self.statements(count, (*path, side))
            self.do(f"br label %{join}")
            ends.append((self.block, self.values))
        self.start(join)
        self.values = dict(before)
        for variable in self.writable:
            if any(values[variable] != before[variable] for _, values in ends):
                inputs = ", ".join(f"[{values[variable]}, %{block}]" for block, values in ends)
                self.values[variable] = self.let(f"phi {variable[0]} {inputs}")

    def loop(self, path: Position, uniform: bool) -> None:
        source = self.rng.choice(self.uniforms[I32]) if uniform else self.variable(I32)
        last = self.let(f"and i32 {source}, 3")
        head, done, counter = self.fresh("loop"), self.fresh("done"), self.fresh("%i")
        self.do(f"br label %{head}")
        before, entry = dict(self.values), self.block
        self.start(head)
        position = len(self.lines)
        phis = {variable: self.fresh("%p") for variable in self.writable}
        self.values.update(phis)
        self.statements(self.rng.randint(4, 20), (*path, 0))
        following = self.let(f"add i32 {counter}, 1")
        again = self.let(f"icmp ult i32 {counter}, {last}")
        self.do(f"br i1 {again}, label %{head}, label %{done}")
        self.lines[position:position] = [
            f"  {counter} = phi i32 [0, %{entry}], [{following}, %{self.block}]",
            *(f"  {name} = phi {v[0]} [{before[v]}, %{entry}], [{self.values[v]}, %{self.block}]"
              for v, name in phis.items()),
        ]
        self.start(done)

    def exchange_lanes(self) -> None:
        moved = self.cross_lane(self.all_lanes and not self.diverged)
        kind = self.rng.choice([I32, F32])
        self.assign(kind, self.from_bits(kind, moved))


class HelperBody(Body):
    def __init__(self, seed: int, helper: Helper) -> None:
        super().__init__(random.Random(f"{seed} {helper.name}"), frozenset())
        self.values = {(F32, 0): "%a", (F32, 1): "%b", (F32, 2): "%c", (I32, 0): "%k"}
        self.writable = list(self.values)
        if helper.crosses_lanes:
            self.exchange_lanes()
        self.statements(self.rng.randint(4, 24), ())
        result = self.from_bits(F32, self.values[I32, 0])
        for index in range(3):
            result = self.let(f"fadd float {result}, {self.values[F32, index]}")
        self.do(f"ret float {self.overloaded(F32, 'amdgcn.fract', result)}")
        linkage = self.rng.choice(["internal", "internal fastcc", "hidden"])
        self.convention = "fastcc " * linkage.endswith("fastcc")
        self.text = "\n".join([
            f"define {linkage} float @{helper.name}(float %a, float %b, float %c, i32 %k) "
            "noinline convergent nounwind norecurse {", *self.lines, "}"])


class Kernel(Body):
    def __init__(self, seed: int, number: int, dropped: Set[Position] = frozenset()) -> None:
        super().__init__(random.Random(f"{seed} {number}"), dropped)
        self.seed, self.number, self.name = seed, number, f"k{number}"
        self.helpers: dict[Helper, HelperBody] = {}
        self.group = self.rng.choice([32, 48, 64, 64, 64, 64, 96, 128])
        self.all_lanes = self.group % 32 == 0
        self.crosses_lanes = self.rng.random() < 0.2
        self.flushes = self.rng.random() < 0.3
        self.choose_extras()
        self.load_variables()
        self.chain_vectors(1)
        self.statements(self.rng.randint(8, 36) + len(self.values) // 2, ())
        self.chain_vectors(-1)
        self.store_variables()

    def choose_extras(self) -> None:
        chances: list[tuple[Callable[[], None], float]] = [
            (self.exchange_lanes, self.crosses_lanes), (self.inline_asm, self.crosses_lanes * 0.3),
            (self.share_through_lds, 0.25), (self.call_helper, 0.15), (self.gather, 0.4),
            (self.use_own_cell, 0.25), (self.index_private_array, 0.08), (self.count, 0.05)]
        self.extras = [extra for extra, chance in chances if self.rng.random() < chance]
        if self.index_private_array in self.extras:
            self.do("%array = alloca [8 x float], align 4, addrspace(5)")
            self.do(f"store [8 x float] zeroinitializer, {PRIVATE} %array")

    def choose_variables(self) -> dict[str, int]:
        counts = {F32: self.rng.randint(3, 12), I32: self.rng.randint(1, 4)}
        for kind, chance in (F16, 0.15), (V2F16, 0.25), (F64, 0.12), (I64, 0.1), (V4F32, 0.25):
            if self.rng.random() < chance:
                counts[kind] = self.rng.randint(1, 3)
        # Around the occupancy steps, and now and then past the last register.
        if self.rng.random() < 0.03:
            counts[V4F32] = self.rng.choice([10, 12, 14, 20, 22, 28, 60, 66])
        return counts

    def address(self, base: str, row: int) -> str:
        """Each work-item owns 2 KiB of a buffer, in rows of 16 bytes."""
        return self.let(f"getelementptr i32, {GLOBAL} {base}, i32 {row * 4}")

    def load_variables(self) -> None:
        self.item = self.intrinsic(I32, "amdgcn.workitem.id.x")
        first = self.let(f"mul i32 {self.intrinsic(I32, 'amdgcn.workgroup.id.x')}, {self.group}")
        index = self.let(f"add i32 {first}, {self.item}")
        source = self.let(f"getelementptr [512 x i32], {GLOBAL} %in, i32 {index}")
        self.out = self.let(f"getelementptr [512 x i32], {GLOBAL} %out, i32 {index}")
        # Inputs may be small or equal numbers; this spreads them over all bits and lanes.
        salt = self.let(f"mul i32 {self.let(f'add i32 {index}, %m')}, -1640531535")
        self.uniforms = {I32: ["%m", "%n"], F32: [self.from_bits(F32, x) for x in ("%m", "%n")]}
        for kind, count in self.choose_variables().items():
            for slot in range(count):
                place = self.address(source, len(self.values))
                if kind == V4F32:
                    value = self.load_vector(place)
                else:
                    bits = self.let(f"load i32, {GLOBAL} {place}, align 16")
                    value = self.from_bits(kind, self.let(f"add i32 {bits}, {salt}"))
                self.values[kind, slot] = value
        self.writable = list(self.values)

    def load_vector(self, place: str) -> str:
        bits = self.let(f"load <4 x i32>, {GLOBAL} {place}, align 16")
        bits = self.let(f"and <4 x i32> {bits}, splat (i32 -2139095041)")
        bits = self.let(f"or <4 x i32> {bits}, splat (i32 1056964608)")
        return self.let(f"bitcast <4 x i32> {bits} to {V4F32}")

    def chain_vectors(self, order: int) -> None:
        """One chain up at the start and one down at the end keep all vectors live at once."""
        vectors = [v for v in self.values if v[0] == V4F32][::order]
        for previous, v in zip(vectors, vectors[1:]):
            self.values[v] = self.overloaded(V4F32, "fma", self.values[previous],
                                             "splat (float 0.25)", self.values[v])

    def store_variables(self) -> None:
        for row, ((kind, _), value) in enumerate(self.values.items()):
            self.do(f"store {kind} {value}, {GLOBAL} {self.address(self.out, row + 1)}, align 16")
        self.do("ret void")

    def barrier(self) -> None:
        self.declarations.add("declare void @llvm.amdgcn.s.barrier()")
        self.do('fence syncscope("workgroup") release')
        self.do("call void @llvm.amdgcn.s.barrier()")
        self.do('fence syncscope("workgroup") acquire')

    def share_through_lds(self) -> None:
        def cell(index: str) -> str:
            return self.let(f"getelementptr float, {LOCAL} @lds{self.number}, i32 {index}")

        self.do(f"store float {self.variable(F32)}, {LOCAL} {cell(self.item)}")
        if self.diverged:
            return
        self.barrier()
        for _ in range(self.rng.randint(1, 3)):
            other = self.let(f"add i32 {self.item}, {self.rng.randrange(self.group)}")
            place = cell(self.let(f"urem i32 {other}, {self.group}"))
            self.assign(F32, self.let(f"load float, {LOCAL} {place}"))
        self.barrier()

    def call_helper(self) -> None:
        helper = Helper(self.number // 32 * 2 + self.rng.randrange(2), self.crosses_lanes)
        body = self.helpers.setdefault(helper, HelperBody(self.seed, helper))
        floats = ", ".join(f"float {self.operand(F32)}" for _ in range(3))
        self.assign(F32, self.let(
            f"call {body.convention}float @{helper.name}({floats}, i32 {self.variable(I32)})"))

    def gather(self) -> None:
        uniform = self.rng.random() < 0.3
        index = self.let(f"and i32 {'%n' if uniform else self.variable(I32)}, 1023")
        place = self.let(f"getelementptr i32, {GLOBAL} %in, i32 {index}")
        self.assign(F32, self.from_bits(F32, self.let(f"load i32, {GLOBAL} {place}")))

    def use_own_cell(self) -> None:
        """A store and a load that alias in some lanes, so that their order matters."""
        def cell() -> str:
            index = self.let(f"and i32 {self.variable(I32)}, 3")
            return self.let(f"getelementptr i32, {GLOBAL} {self.out}, i32 {index}")

        self.do(f"store i32 {self.variable(I32)}, {GLOBAL} {cell()}")
        self.assign(I32, self.let(f"load i32, {GLOBAL} {cell()}"))

    def index_private_array(self) -> None:
        def cell() -> str:
            index = self.let(f"and i32 {self.variable(I32)}, 7")
            return self.let(f"getelementptr float, {PRIVATE} %array, i32 {index}")

        self.do(f"store float {self.variable(F32)}, {PRIVATE} {cell()}")
        self.assign(F32, self.let(f"load float, {PRIVATE} {cell()}"))

    def count(self) -> None:
        self.let(f'atomicrmw add {GLOBAL} %total, i32 {self.variable(I32)} syncscope("agent") '
                 "monotonic")

    def inline_asm(self) -> None:
        self.assign(F32, self.let(f'call float asm "v_mul_f32 $0, $1, $2", "=v,v,v"'
                                  f"(float {self.variable(F32)}, float {self.variable(F32)})"))

    @property
    def text(self) -> str:
        lds = f"@lds{self.number} = internal addrspace(3) global [{self.group} x float] poison\n"
        mode = ' "denormal-fp-math-f32"="preserve-sign,preserve-sign"'
        head = (f"define amdgpu_kernel void @{self.name}({GLOBAL} noalias readonly %in, "
                f"{GLOBAL} %out, {GLOBAL} %total, i32 %m, i32 %n) "
                f'"amdgpu-flat-work-group-size"="{self.group},{self.group}"'
                f"{mode * (self.flushes and not self.helpers)} "
                f"!reqd_work_group_size !{{i32 {self.group}, i32 1, i32 1}} {{")
        return lds * (self.share_through_lds in self.extras) + "\n".join([head, *self.lines, "}"])


def module_text(kernels: Iterable[Kernel]) -> str:
    parts = ['target triple = "amdgcn-amd-amdhsa"']
    helpers: dict[Helper, HelperBody] = {}
    declarations: set[str] = set()
    for kernel in kernels:
        parts.append(kernel.text)
        helpers |= kernel.helpers
        declarations |= kernel.declarations
    for body in helpers.values():
        parts.append(body.text)
        declarations |= body.declarations
    return "\n\n".join([*parts, "\n".join(sorted(declarations))]) + "\n"
