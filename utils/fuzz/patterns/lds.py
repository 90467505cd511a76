"""Loops over tiles in LDS, rolled or fully unrolled. They need all work-items at a barrier."""

from collections.abc import Callable

from emitter import F32, GLOBAL, I32, I64, LOCAL
from pattern_builder import Operand, PatternBuilder, bits_in, repeat, shape, vector_of

# Few VGPRs make a small kernel spill.
FEW_REGISTERS = '"amdgpu-waves-per-eu"="16,16" '


def fill(k: PatternBuilder, array: str, rows: int, source: str, kind: str = "<4 x float>") -> None:
    """Each work-item copies 16 bytes for each row."""
    for row in range(rows):
        index = k.op("add nuw nsw", k.item, row * k.group)
        value = k.let(f"load {kind}, {GLOBAL} {k.at(source, k.resize(index, I32, I64), kind)}")
        k.do(f"store {kind} {value}, {LOCAL} {k.at(array, index, kind, I32, LOCAL)}")


def read(k: PatternBuilder, kind: str, base: str, index: Operand, stride: str) -> str:
    place = k.at(base, index, stride, I32, LOCAL)
    return k.let(f"load {kind}, {LOCAL} {place}, align {min(bits_in(kind) // 8, 16)}")


def multiply_add(k: PatternBuilder, kind: str, way: str, a: str, b: str, total: str) -> str:
    if way == "apart":
        return k.float_op("fadd", kind, k.float_op("fmul", kind, a, b), total)
    return k.call(way, kind, a, b, total)


def iterate(k: PatternBuilder, count: int, unrolled: bool, kind: str, totals: list[str],
            step: Callable[[Operand, list[str]], list[str]]) -> list[str]:
    if unrolled:
        for number in range(count):
            totals = step(number, totals)
        return totals
    with repeat(k, count - 1) as (loop, counter):
        phis = [loop.carry(kind, total) for total in totals]
        totals = step(counter, phis)
        loop.following.update(zip(phis, totals))
    return totals


def use_totals(k: PatternBuilder, kind: str, totals: list[str]) -> None:
    """Under a guard, LLVM sinks the arithmetic that only it needs."""
    def use() -> None:
        result = k.variable(F32)
        for total in totals:
            for index in range(shape(kind)[0]):
                result = k.call("fma", F32, result, "-0.875", k.element(kind, total, index))
        k.fold(F32, result)

    if k.chance(0.4):
        return use()
    with k.when(k.condition()):
        use()


def filter_taps(k: PatternBuilder) -> None:
    """A window of the signal for each work-item, times taps that all share."""
    array = None if k.diverged else k.lds_array(3 * 16 * k.group)
    if not array:
        return
    kind, unrolled = vector_of(k.rng.choice([1, 2, 4, 4]), F32), k.chance(0.6)
    count, way = k.rng.choice([3, 6, 12, 16, 24]), k.rng.choice(["fma", "fmuladd", "apart"])
    k.attributes = FEW_REGISTERS * k.chance(0.7)
    fill(k, array, 3, k.table_part())
    k.barrier()
    window, taps = k.at(array, k.item, kind, I32, LOCAL), k.at(array, 2 * k.group, kind, I32, LOCAL)
    totals = iterate(k, count, unrolled, kind, ["zeroinitializer"], lambda number, totals: [
        multiply_add(k, kind, way, read(k, kind, window, number, kind),
                     read(k, kind, taps, number, kind), totals[0])])
    k.barrier()
    if k.chance(0.4):
        # A load that was moved or repeated past the barrier would see this.
        k.do(f"store float {k.variable(F32)}, {LOCAL} {window}")
    use_totals(k, kind, totals)
    k.barrier()


def hoisted_taps(k: PatternBuilder) -> None:
    """More values from LDS than there are registers, for a loop that may overwrite them."""
    array = None if k.diverged else k.lds_array(16 * (k.group + 32))
    if not array:
        return
    kind, k.attributes = "<4 x float>", FEW_REGISTERS
    fill(k, array, 1, k.table_part())
    k.barrier()
    window = k.at(array, k.op("and", k.item, 3), kind, I32, LOCAL)
    taps = [read(k, kind, window, number, kind) for number in range(k.rng.randint(24, 28))]
    own = k.at(array, k.item, kind, I32, LOCAL)
    overwrites = k.rng.choice(["never", "never", "never", "before", "inside"])

    def overwrite() -> None:
        k.barrier()
        k.do(f"store float {k.variable(F32)}, {LOCAL} {own}")

    if overwrites == "before":
        overwrite()
    with repeat(k, k.below(1, overwrites == "inside" or k.chance(0.5))) as (loop, _):
        total = phi = loop.carry(kind, "splat (float 0.5)")
        for tap in taps:
            total = k.call("fma", kind, total, "splat (float -0.75)", tap)
        loop.following[phi] = total
        if overwrites == "inside":
            overwrite()
    use_totals(k, kind, [total])
    k.barrier()


def tile_product(k: PatternBuilder) -> None:
    """Each work-item sums products of a few rows and columns, over tiles that pass through LDS."""
    array = None if k.diverged else k.lds_array(4 * 16 * max(k.group, 64))
    if not array:
        return
    rows, columns = k.rng.choice([(2, 2), (2, 4), (4, 4), (4, 8), (8, 4), (8, 8), (8, 8)])
    depth, unrolled = k.rng.choice([2, 4, 8]), rows * columns <= 8 or k.chance(0.2)
    part = vector_of(min(k.rng.choice([1, 2, 4, 4]), rows, columns), F32)
    way, source = k.rng.choice(["fma", "fmuladd", "apart"]), k.table_part()
    k.attributes = FEW_REGISTERS * k.chance(0.3)
    starts = [k.at(array, k.op("and", k.item, 3), f"[{rows} x float]", I32, LOCAL),
              k.at(array, k.op("add", k.op("lshr", k.item, 5), 4), f"[{columns} x float]", I32,
                   LOCAL)]

    def step(number: Operand, totals: list[str]) -> list[str]:
        a: list[str] = []
        b: list[str] = []
        for factors, start, count in zip((a, b), starts, (rows, columns)):
            line = k.at(start, number, "[48 x float]", I32, LOCAL)
            for index in range(count // shape(part)[0]):
                value = read(k, part, line, index, part)
                factors += [k.element(part, value, each) for each in range(shape(part)[0])]
        return [multiply_add(k, F32, way, a[index // columns], b[index % columns], total)
                for index, total in enumerate(totals)]

    with repeat(k, k.below(1, uniform=True)) as (loop, tile):
        phis = [loop.carry(F32, "0.0") for _ in range(rows * columns)]
        fill(k, array, -(-128 // k.group), k.at(source, k.resize(tile, I32, I64), "[8192 x i8]"))
        k.barrier()
        totals = iterate(k, min(depth, 2) if unrolled and len(phis) > 16 else depth, unrolled, F32,
                         phis, step)
        k.barrier()
        loop.following.update(zip(phis, totals))
    use_totals(k, F32, totals)
