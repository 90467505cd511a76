"""WMMA on fragments that each row of 16 lanes loads from LDS or global memory."""

from emitter import F16, F32, GLOBAL, I32, LOCAL, V2F16
from pattern_builder import Operand, PatternBuilder, mangled, shape, vector_of
from patterns.lds import FEW_REGISTERS, fill, iterate

HALVES = "<16 x half>"


def load_fragments(k: PatternBuilder, kind: str, pointer: str, start: str) -> list[str]:
    def load(loaded: str, offset: int, align: int) -> str:
        place = k.at(start, offset, "i8", I32, pointer)
        return k.let(f"load {loaded}, {pointer} {place}, align {align}")

    fragments = [load(kind, 16 * row, 16) for row in k.rng.sample(range(48), 3)]
    if kind == HALVES and k.chance(0.3):
        # Two transposed fragments share their words.
        words = [load(V2F16, 36 * row, 4) for row in range(16)]
        fragments[:2] = [k.gather_vector(F16, [k.element(V2F16, word, half) for word in words])
                         for half in (0, 1)]
    if k.chance(0.2):
        k.fold(shape(kind)[1], k.element(kind, fragments[0], 3))
    return fragments


def scale_in_pairs(k: PatternBuilder, kind: str, tile: str, half: int, factor: str) -> str:
    """As the SLP vectorizer leaves a softmax."""
    factors, scaled = k.gather_vector(F16, [factor, factor]), tile
    for first in range(half, shape(kind)[0], 4):
        pair = k.gather_vector(F16, [k.element(kind, tile, first + gap) for gap in (0, 2)])
        pair = k.float_op("fmul", V2F16, pair, factors)
        for index in (0, 1):
            scaled = k.let(f"insertelement {kind} {scaled}, half {k.element(V2F16, pair, index)}, "
                           f"i32 {first + 2 * index}")
    return scaled


def matrix_product(k: PatternBuilder) -> None:
    array = k.lds_array(4096 + 16 * k.group) if k.all_lanes and not k.diverged else None
    if not array:
        return
    element, source, half = k.rng.choice([I32, F32, F16]), k.table_part(), k.rng.randrange(2)
    fragment = "<4 x i32>" if element == I32 else HALVES
    result = vector_of((512 if element == F16 else 256) // k.wave_size, element)
    name = f"{mangled(element)}.16x16x16.{'iu8' if element == I32 else 'f16'}"
    pointer, base = k.rng.choice([(LOCAL, array), (LOCAL, array), (GLOBAL, source)])
    k.attributes = FEW_REGISTERS * k.chance(0.3)
    if pointer == LOCAL:
        fill(k, array, -(-256 // k.group), source)
        k.barrier()
    line = k.at(base, k.op("and", k.item, 15), f"[{k.rng.choice([32, 48])} x i8]", I32, pointer)
    sign = [("i1", k.rng.choice(["true", "false"]))] * (element == I32)
    # This is the clamp of integers, or the half of each register that holds an f16.
    flag = [("i1", "true" if half else "false")] * (element != F32)

    def step(number: Operand, totals: list[str]) -> list[str]:
        *columns, row = load_fragments(k, fragment, pointer,
                                       k.at(line, number, "[768 x i8]", I32, pointer))
        if pointer == LOCAL and k.chance(0.2):
            k.barrier()
        if element == F16 and k.chance(0.7):
            factor = k.cast("fptrunc", k.from_bits(F32, k.noise()), F32, F16)
            totals = [scale_in_pairs(k, result, total, half, factor) for total in totals]
        return [k.intrinsic(result, f"amdgcn.wmma.{name}.{mangled(result)}.{mangled(fragment)}",
                            *sign, (fragment, row), *sign, (fragment, column), (result, total),
                            *flag) for column, total in zip(columns, totals)]

    first = ["zeroinitializer"] * k.rng.randint(1, 2)
    for total in iterate(k, k.rng.randint(1, 3), k.chance(0.4), result, first, step):
        if element == F16:
            # The other halves are undefined.
            used = [k.element(result, total, index) for index in range(half, shape(result)[0], 2)]
            k.fold(vector_of(len(used), F16), k.gather_vector(F16, used))
        else:
            k.fold(result, total)
    k.barrier()
