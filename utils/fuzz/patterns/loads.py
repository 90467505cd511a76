"""Loads under guards, and loads among stores that may alias them."""

from contextlib import ExitStack

from emitter import F32, GLOBAL, I32, I64, LOCAL
from pattern_builder import OWNED_BYTES, PatternBuilder, bits_in
from patterns.floats import accumulate, product, to_float

LOADED_TYPES = [F32, F32, "half", "half", I32, "i8", "i16", I64, "<2 x float>", "<4 x float>",
                "<2 x half>", "<4 x i8>"]
STORED_TYPES = [I32, I32, I32, "i8", "i16", I64, "<4 x i32>"]


def load(k: PatternBuilder, kind: str, place: str, pointer: str = GLOBAL) -> str:
    align = f"align {min(bits_in(kind) // 8, 4)}"
    if kind == I32 and k.chance(0.05):
        order = k.rng.choice(["monotonic", "acquire"])
        return k.let(f'load atomic i32, {pointer} {place} syncscope("agent") {order}, {align}')
    return k.let(f"load {'volatile ' * k.chance(0.02)}{kind}, {pointer} {place}, {align}")


class OwnedMemory:
    """Bytes of one work-item, which are reached through pointers that look unrelated."""

    def __init__(self, k: PatternBuilder) -> None:
        self.k, self.pointer = k, GLOBAL
        if k.chance(0.3) and (array := k.lds_array(32 * k.group)):
            self.pointer, self.base = LOCAL, k.at(array, k.item, "[32 x i8]", I32, LOCAL)
            k.do(f"store <8 x i32> splat (i32 77), {LOCAL} {self.base}, align 16")
        else:
            self.base = k.at(k.owned_bytes(), k.rng.choice([0, 0, OWNED_BYTES - 32]))

    def place(self, kind: str) -> tuple[str, str]:
        """A pointer's type and value, within 32 bytes."""
        k, size = self.k, bits_in(kind) // 8
        index = k.below(1, k.chance(0.3)) if k.chance(0.5) else str(k.rng.randrange(2))
        place = k.at(self.base, index, kind, I32, self.pointer)
        if size <= 4:
            place = k.at(place, k.rng.choice([0, 0, 4, 8]), "i8", I32, self.pointer)
        if k.chance(0.1):
            return "ptr", k.cast("addrspacecast", place, self.pointer, "ptr")
        if k.chance(0.1) and self.pointer == GLOBAL:
            # No argument is that large.
            place = k.select(k.op("icmp eq", "%n", 0x7654321), "%total", place, GLOBAL)
        return self.pointer, place

    def load(self, kind: str) -> str:
        pointer, place = self.place(kind)
        return load(self.k, kind, place, pointer)

    def store(self) -> None:
        k, kind = self.k, self.k.rng.choice(STORED_TYPES)
        value, (pointer, place) = k.variable(I32), self.place(kind)
        if kind == I32 and k.chance(0.15):
            k.assign(I32, k.let(f'atomicrmw xor {pointer} {place}, i32 {value} '
                                'syncscope("wavefront") monotonic'))
            return
        value = (k.gather_vector(I32, [value, k.variable(I32), k.index, value])
                 if kind == "<4 x i32>" else k.resize(value, I32, kind))
        k.do(f"store {kind} {value}, {pointer} {place}, align {min(bits_in(kind) // 8, 4)}")


def aliasing_accesses(k: PatternBuilder) -> None:
    memory, loaded = OwnedMemory(k), []
    for _ in range(k.rng.randint(3, 8)):
        kind = k.rng.choice(STORED_TYPES)
        if k.chance(0.25):
            with k.when(k.condition(k.chance(0.3))) as guard:
                value = memory.load(kind)
                if k.chance(0.4):
                    memory.store()
            loaded.append((kind, k.merged(guard, kind, value, "zeroinitializer")))
        elif k.chance(0.55):
            loaded.append((kind, memory.load(kind)))
        else:
            memory.store()
        if loaded and k.chance(0.5):
            k.fold(*loaded.pop(0))
    for kind, value in loaded:
        k.fold(kind, value)


def guarded_loads(k: PatternBuilder) -> None:
    """A row of loads, each under its own test, with some of the work on it inside the guard."""
    base, kind = k.table_part(), k.rng.choice(LOADED_TYPES)
    count, has_bound = k.rng.randint(2, 6), k.chance(0.5)
    bound = k.op("lshr", k.op("mul", k.below(8, uniform=True), count * k.group), 8)
    inside = k.rng.choice(["nothing", "conversion", "conversion", "product", "sum"])
    memory = OwnedMemory(k) if k.chance(0.25) else None
    uses_at_once, outer_product = k.chance(0.6), product(k)
    results = []
    for number in range(count):
        index = k.op("add nuw nsw", k.item, number * k.group)
        test = k.op("icmp ult", index, bound) if has_bound else k.condition(k.chance(0.25))
        with k.when(test) as guard:
            if k.chance(0.1):
                index = k.op("add", index, k.op("shl", k.below(1), 12))
            place = k.at(base, k.resize(index, I32, I64), kind)
            with ExitStack() as nested:
                inner = nested.enter_context(k.when(k.condition())) if k.chance(0.1) else None
                value = load(k, kind, place)
            if inner:
                value = k.merged(inner, kind, value, "zeroinitializer")
            if memory and k.chance(0.6):
                k.fold(I32, memory.load(I32))
            elif memory:
                memory.store()
            merged_kind = kind if inside == "nothing" else F32
            if inside != "nothing":
                value = to_float(k, kind, value)
            if inside == "product":
                value = product(k, value)
            elif inside == "sum":
                value = k.float_op("fadd", F32, value, outer_product)
        other = outer_product if merged_kind == F32 and k.chance(0.3) else "zeroinitializer"
        results.append((merged_kind, k.merged(guard, merged_kind, value, other)))
        if uses_at_once:
            accumulate(k, *results.pop())
        if memory and k.chance(0.4):
            memory.store()
    for result in results:
        accumulate(k, *result)
