"""Loops over memory whose trip counts are known only at run time."""

from contextlib import ExitStack

from emitter import F32, GLOBAL, I32, I64
from pattern_builder import Loop, PatternBuilder, bits_in
from patterns.floats import accumulate, product, to_float
from patterns.loads import LOADED_TYPES, OwnedMemory, load
from patterns.shuffles import shuffle

PRAGMAS = ["", "", "mustprogress", "mustprogress", "mustprogress", "unroll.disable"]


def trip_count(k: PatternBuilder, uniform: bool) -> str:
    """From 0 to 19, and often 0 or 1."""
    return k.op("lshr", k.op("mul", k.call("usub.sat", I32, k.below(4, uniform), 1),
                             k.rng.choice([2, 5, 11])), 3)


class LoopBody:
    """Loads at an index that the loop gives, and work that crosses trips."""

    def __init__(self, k: PatternBuilder, small_elements: bool) -> None:
        self.k = k
        kinds = [each for each in LOADED_TYPES if bits_in(each) <= 32 or not small_elements]
        self.arrays = [(k.table_part(), k.rng.choice(kinds))
                       for _ in range(k.rng.choice([1, 1, 1, 2, 3]))]
        self.memory = OwnedMemory(k) if k.chance(0.15) else None
        self.recurrence = k.owned_bytes() if k.chance(0.15) else None
        self.first_product = product(k) if k.chance(0.3) else None

    def emit(self, loop: Loop, index: str) -> None:
        k = self.k
        for base, kind in self.arrays:
            with ExitStack() as guard:
                is_guarded = k.chance(0.1)
                if is_guarded:
                    guard.enter_context(k.when(k.condition()))
                if k.chance(0.1):
                    # A uniform load picks the row.
                    row = k.let(f"load i32, {GLOBAL} {k.at('%in', k.below(4, True), I32, I32)}")
                    base = k.at(base, k.op("and", row, 3), "[65536 x i8]", I32)
                value = load(k, kind, k.at(base, index, kind))
                if self.first_product and not is_guarded:
                    previous = loop.carry(F32, self.first_product)
                    k.assign(F32, previous)
                    loop.following[previous] = product(k, to_float(k, kind, value))
                else:
                    accumulate(k, kind, value)
        if k.chance(0.15):
            # Each trip must keep its lanes.
            shuffle(k)
        if self.memory:
            k.fold(I32, self.memory.load(I32))
            self.memory.store()
        if self.recurrence:
            self.carry_through_memory(loop, self.recurrence)
        if k.chance(0.1):
            loop.leave_unless(k.op("icmp ne", k.below(3, k.chance(0.2)), 0))

    def carry_through_memory(self, loop: Loop, first: str) -> None:
        """Each trip stores what a later or an earlier one loads."""
        k = self.k
        place = loop.carry(GLOBAL, first)
        loop.following[place] = k.at(place, 4)
        value = k.let(f"load i32, {GLOBAL} {k.at(place, 8)}")
        k.assign(I32, k.op("xor", value, k.index))
        k.do(f"store i32 {k.variable(I32)}, {GLOBAL} {k.at(place, 4 * k.rng.randrange(7))}")


def counter_range(k: PatternBuilder, kind: str, step: int, signed: bool,
                  uniform: bool) -> tuple[str, str, str]:
    """The trips, the first value, and the one after the last, with no wrap between them.

    They lie at either end of the type, or around the point where the other sign would wrap.
    """
    size = bits_in(kind)
    lowest = -(1 << size - 1) if signed else 0
    ends = [lowest, lowest + (1 << size) - 1][::1 if step > 0 else -1]
    trips = k.resize(trip_count(k, uniform), I32, kind)
    span = k.op("mul", trips, step, kind)
    margin = k.op("mul", k.resize(k.below(1, uniform), I32, kind), 1 if step > 0 else -1, kind)
    anchor = k.rng.choice(["first", "first", "middle", "end", "end"])
    if anchor == "end":
        end = k.op("sub", ends[1], margin, kind)
        return trips, k.op("sub", end, span, kind), end
    first = ends[0] if anchor == "first" else lowest + (1 << size - 1) - step * k.rng.randrange(6)
    start = k.op("add", margin if k.chance(0.5) else 0, first, kind)
    return trips, start, k.op("add", start, span, kind)


def counted_loop(k: PatternBuilder) -> None:
    kind = k.rng.choice([I32, I32, I32, I32, I64, "i16", "i8"])
    step = k.rng.choice([1, 1, 1, 2, 3, 4] + [64, 256] * (kind != "i8"))
    step *= k.rng.choice([1, 1, 1, -1])
    signed, uniform, has_flag = k.chance(0.5), k.chance(0.6), k.chance(0.7)
    trips, start, end = counter_range(k, kind, step, signed, uniform)
    runs = k.op("icmp ne", trips, 0, kind)
    relation = k.rng.choice(["ne", "t", "t", "e"])
    # The bound may lie anywhere between the last value and the next.
    slack = 0 if relation == "ne" else k.rng.randrange(abs(step)) + (relation == "e")
    bound = k.op("sub", end, slack if step > 0 else -slack, kind)
    test = "icmp " + (relation if relation == "ne" else "us"[signed] + "gl"[step > 0] + relation)
    flag = (" nsw" if signed else " nuw" * (step > 0)) * has_flag
    if relation == "ne" and not has_flag:
        start, bound = (k.op("add", each, 3 * step, kind) for each in (start, bound))
    is_direct = kind != I64 and k.chance(0.5)
    body, lane = LoopBody(k, is_direct), k.resize(k.item, I32, I64)
    with k.when(runs):
        loop = Loop(k)
        counter = loop.carry(kind, start)
        tests_first = k.chance(0.15)
        if tests_first:
            loop.leave_unless(k.op(test, counter, bound, kind))
        index = counter if is_direct else k.op("sub", counter, start, kind)
        if kind == I32 and k.chance(0.4):
            # Only a distance from the start cannot wrap.
            name = "add nsw" if not is_direct and k.chance(0.7) else "add"
            index, lane = k.op(name, index, k.item), "0"
        index = k.resize(index, kind, I64, k.chance(0.5) if is_direct else True)
        body.emit(loop, k.op("add", index, lane, I64) if k.chance(0.85) else index)
        following = loop.following[counter] = k.op("add" + flag, counter, step, kind)
        loop.close(None if tests_first else k.op(test, following, bound, kind),
                   k.rng.choice(PRAGMAS))
        if k.chance(0.3):
            k.fold(kind, counter)


def strided_loop(k: PatternBuilder) -> None:
    """`for (i = id; i < n; i += group size)`, where n may be near the end of its type."""
    signed, body = k.chance(0.6), LoopBody(k, small_elements=True)
    length = k.op("lshr", k.op("mul", k.below(8, uniform=True), k.group), k.rng.choice([4, 5, 7]))
    # The counter ends less than one step past n, and may have started past it.
    origin = k.one_of(0, 0, k.op("sub", (1 << 32 - signed) - k.group, length))
    start, bound = k.op("add", k.item, origin), k.op("add", length, origin)
    step = str(k.group) if k.chance(0.7) else k.op("sub", k.group, k.below(1, uniform=True))
    test = "icmp slt" if signed else "icmp ult"
    wide_start, wide_step = (k.resize(each, I32, I64) for each in (start, step))
    with k.when(k.op(test, start, bound)):
        loop = Loop(k)
        if k.chance(0.3):
            # OpenCL's `int i; i += get_local_size(0)` has a phi of 64 bits.
            phi = loop.carry(I64, wide_start)
            index = (k.op("ashr exact", k.op("shl", phi, 32, I64), 32, I64) if signed
                     else k.op("and", phi, 0xFFFFFFFF, I64))
            body.emit(loop, index)
            loop.following[phi] = k.op("add", index, wide_step, I64)
            following = k.resize(loop.following[phi], I64, I32)
        else:
            counter = loop.carry(I32, start)
            body.emit(loop, k.resize(counter, I32, I64, signed))
            flag = (" nsw" if signed else " nuw") * k.chance(0.7)
            following = loop.following[counter] = k.op("add" + flag, counter, step)
        loop.close(k.op(test, following, bound), k.rng.choice(PRAGMAS))
