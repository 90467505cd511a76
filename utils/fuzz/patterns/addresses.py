"""A uniform base plus an offset for each lane, which may or may not fit 32 unsigned bits."""

from emitter import GLOBAL, I32, I64
from pattern_builder import OWNED_BYTES, PatternBuilder, repeat
from patterns.integers import ranged

# A buffer of the emulator reaches 32 GiB each way, so an offset stays below 2^34.
STRIDES = [1, 2, 4, 4, 4, 12, 16, 36, 144, 210, 256, 4100]


def lane_offset(k: PatternBuilder, base: str, uniform_part: str | None = None) -> str:
    """Adds a lane's index to a pointer, in one of the ways that sources do."""
    stride = k.rng.choice(STRIDES)
    most = min(32, 34 - (stride - 1).bit_length())
    # Often just enough bits for the offset to fit 32, or one too many.
    size = min(most, k.rng.choice([8, 16, 23, 24, 25, most - 3, most - 2, most - 1, most]))
    signed = k.chance(0.3)
    index = k.item if k.chance(0.4) else ranged(k, size, signed)
    if uniform_part and stride <= 4:
        index = k.op("add", index, uniform_part)
    elif k.chance(0.3):
        # Under zero extension, a negative sum is far from the base.
        can_wrap = signed or stride <= 4
        index = k.op("add", index, k.rng.choice([1, 64, 1024] + [-1, -64] * can_wrap))
    if k.chance(0.25):
        offset = k.resize(k.op("mul", index, stride), I32, I64, k.chance(0.4))
        return k.at(base, offset)
    return k.at(base, k.resize(index, I32, I64, signed), f"[{stride} x i8]")


def uniform_base(k: PatternBuilder) -> str:
    base = k.table_part()
    if k.chance(0.5):
        base = k.at(base, k.resize(k.word(uniform=True), I32, I64, k.chance(0.5)))
    if k.chance(0.15):
        base = k.select(k.condition(k.chance(0.6)), base, k.table_part(), GLOBAL)
    return base


def read_at(k: PatternBuilder, place: str) -> None:
    kind = k.rng.choice(["i8", "i8", "i16", I32, I32, "<4 x i32>"])
    if k.chance(0.5):
        place = k.at(place, k.rng.choice([4, 32, 4092, 4096, 70000, -4, -4096, -4100]))
    value = k.let(f"load {kind}, {GLOBAL} {place}, align 1")
    # equiv gives random bits to a word that is used as bits.
    k.fold(kind, k.op("xor", value, 0x55, kind))


def far_accesses(k: PatternBuilder) -> None:
    base = uniform_base(k)
    for _ in range(k.rng.randint(1, 3)):
        read_at(k, lane_offset(k, base, k.word(uniform=True) if k.chance(0.2) else None))
    if k.chance(0.4):
        far = k.op("and", k.word(k.chance(0.5)), -0x10000)
        offset = k.op("or disjoint", far, k.op("mul", k.op("and", k.index, 255), OWNED_BYTES))
        place = k.at(k.at("%work", k.resize(offset, I32, I64, k.chance(0.4))), 64)
        k.do(f"store i32 {k.variable(I32)}, {GLOBAL} {place}")


def walk_rows(k: PatternBuilder) -> None:
    """A loop that advances pointers. Lanes that leave it early keep pointers of their own."""
    pitch = k.resize(k.op("shl", k.op("ashr", k.word(uniform=True), 7), 4), I32, I64, True)
    step = k.one_of(1024, 1024, 4, -256, 1 << 29, pitch, k.resize(k.below(3), I32, I64))
    base, adds_lane_first = uniform_base(k), k.chance(0.5)
    lane = k.resize(k.op(k.rng.choice(["add", "add", "sub"]), k.item, k.rng.choice([0, 0, 5])),
                    I32, I64, k.chance(0.5))
    first = k.at(base, lane, I32) if adds_lane_first else base
    last, has_pointer_phi = k.below(3, k.chance(0.7)), k.chance(0.6)
    with repeat(k, last, k.rng.choice(["", "unroll.disable"])) as (loop, counter):
        if has_pointer_phi:
            top = loop.carry(GLOBAL, first)
            loop.following[top] = k.at(top, step)
        else:
            top = k.at(first, k.op("mul", k.resize(counter, I32, I64), step, I64))
        row = top
        for _ in range(k.rng.randint(1, 4)):
            read_at(k, row if adds_lane_first else k.at(row, lane, I32))
            row = k.at(row, pitch)
    if k.chance(0.5):
        read_at(k, k.at(top, k.resize(k.item, I32, I64), I32))
