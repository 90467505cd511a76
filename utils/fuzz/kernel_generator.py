"""Seeded random gfx11 kernels as LLVM IR, free of races and undefined behaviour.

A function is a set of typed variables and a tree of statements that update them. Each update
reads the old value and every variable is stored at the end, so all work reaches the output.
A general kernel is mostly arithmetic. One of another family is mostly that family's patterns.
"""

import random
from collections.abc import Callable, Iterable, Set
from dataclasses import dataclass
from functools import partial

from emitter import F16, F32, F64, GLOBAL, I32, I64, LOCAL, PRIVATE, V2F16, V4F32
from pattern_builder import EDGE_TABLE, PatternBuilder
from patterns import PATTERNS
from patterns.floats import between_product_and_sum
from statements import Body, Position

GENERAL = "general"
FAMILIES = (GENERAL, *PATTERNS)


@dataclass(frozen=True)
class Helper:
    """A function that kernels with nearby numbers share."""

    number: int
    crosses_lanes: bool

    @property
    def name(self) -> str:
        return f"helper{self.number}{'x' * self.crosses_lanes}"


class HelperBody(Body):
    def __init__(self, seed: int, helper: Helper, wave_size: int) -> None:
        super().__init__(random.Random(f"{seed} {helper.name}"), frozenset())
        self.wave_size = wave_size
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


class Kernel(PatternBuilder):
    def __init__(self, seed: int, number: int, family: str = GENERAL, wave_size: int = 32,
                 dropped: Set[Position] = frozenset()) -> None:
        super().__init__(random.Random(f"{seed} {number}"), dropped, f"k{number}")
        self.seed, self.number, self.family, self.wave_size = seed, number, family, wave_size
        self.helpers: dict[Helper, HelperBody] = {}
        self.group = self.rng.choice([32, 48, 64, 64, 64, 64, 96, 128])
        self.all_lanes = self.group % wave_size == 0
        self.crosses_lanes = self.rng.random() < 0.2 and family == GENERAL
        self.flushes = self.rng.random() < 0.3
        self.choose_extras()
        self.load_variables()
        self.chain_vectors(1)
        if family == GENERAL:
            self.statements(self.rng.randint(8, 36) + len(self.values) // 2, ())
        else:
            self.choose_patterns()
            self.statements(self.rng.randint(2, 5), ())
        self.chain_vectors(-1)
        self.store_variables()

    def choose_patterns(self) -> None:
        """Mostly those of its family. WMMA stays in its own, as it bars a change of wave size."""
        self.nest_chance, self.extra_chance, self.brevity = 0.2, 0.7, 7
        self.math_flags = self.rng.choice(["", "contract", "contract", "contract",
                                           "reassoc nsz arcp contract"])
        self.seed_uniform_words()
        others = [each for family in PATTERNS if family != "wmma" for each in PATTERNS[family]]
        chosen = self.rng.choices(PATTERNS[self.family], k=8) + self.rng.choices(others, k=3)
        self.extras = [*self.extras[:1], *(partial(self.add_pattern, each) for each in chosen)]

    def add_pattern(self, pattern: Callable[[PatternBuilder], None]) -> None:
        with between_product_and_sum(self):
            pattern(self)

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
        if self.family != GENERAL:
            return {F32: self.rng.randint(1, 3), I32: self.rng.randint(2, 3)}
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
        self.group_id = self.intrinsic(I32, "amdgcn.workgroup.id.x")
        first = self.let(f"mul i32 {self.group_id}, {self.group}")
        self.index = index = self.let(f"add i32 {first}, {self.item}")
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
        body = self.helpers.setdefault(helper, HelperBody(self.seed, helper, self.wave_size))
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
        more = f", {GLOBAL} {'noalias ' * (self.number % 3 > 0)}%table, {GLOBAL} %work"
        # HIP says so, and OpenCL may.
        has_equal_groups = self.family != GENERAL and self.number % 7 > 0
        attributes = self.attributes + '"uniform-work-group-size"="true" ' * has_equal_groups
        head = (f"define amdgpu_kernel void @{self.name}({GLOBAL} noalias readonly %in, "
                f"{GLOBAL} %out, {GLOBAL} %total, i32 %m, i32 %n"
                f"{more * (self.family != GENERAL)}) {attributes}"
                f'"amdgpu-flat-work-group-size"="{self.group},{self.group}"'
                f"{mode * (self.flushes and not self.helpers)} "
                f"!reqd_work_group_size !{{i32 {self.group}, i32 1, i32 1}} {{")
        return lds * (self.share_through_lds in self.extras) + "\n".join(
            [*self.globals, head, self.lines[0], *self.allocas, *self.lines[1:], "}"])


def module_text(kernels: Iterable[Kernel]) -> str:
    parts = ['target triple = "amdgcn-amd-amdhsa"', EDGE_TABLE]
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
