"""Shuffles through ds_bpermute and ds_swizzle. A lane that is switched off reads as zero."""

from emitter import F16, F32, I32, I64
from pattern_builder import Operand, PatternBuilder


def lane_number(k: PatternBuilder) -> str:
    draw = k.rng.random()
    if draw < 0.2:
        return k.op("and", k.item, k.rng.choice([31, 31, 63, 15])) if draw < 0.15 else k.item
    # With another mask or a start, this is no longer the lane.
    mask, start = k.rng.choice([("-1", "0")] * 12 + [("-2", "0"), ("-1", "1")])
    low = k.intrinsic(I32, "amdgcn.mbcnt.lo", (I32, mask), (I32, start))
    return low if draw < 0.35 else k.intrinsic(I32, "amdgcn.mbcnt.hi", (I32, "-1"), (I32, low))


def source_lane(k: PatternBuilder, lane: str, way: str, distance: Operand, width: int) -> str:
    """As HIP's headers and OpenCL's sub-group functions compute it."""
    first = k.op("and", lane, -width)
    if way == "xor":
        other = k.op("xor", lane, distance)
        end = k.op("and", k.op("add", lane, width), -width)
        return k.select(k.op("icmp slt", other, end), other, lane) if k.chance(0.7) else other
    if way == "down":
        within = k.op("add", k.op("and", lane, width - 1), distance)
        return k.op("add", lane, k.select(k.op("icmp ult", within, width), distance, 0))
    if way == "up":
        other = k.op("sub", lane, distance)
        return k.select(k.op("icmp slt", other, first), lane, other)
    if way == "unbounded":
        return k.op(k.rng.choice(["add", "sub"]), lane, distance)
    if way != "index":
        distance = k.op("add" if way == "rotate" else "sub", distance, lane)
    return k.op("or", first, k.op("and", distance, width - 1))


def permute(k: PatternBuilder, kind: str, value: str, source: str) -> str:
    # The two low bits of the address are ignored.
    address = k.op("shl", source, 2)
    address = k.op("add", address, k.rng.choice([1, 3, 128])) if k.chance(0.05) else address
    if kind == I64:
        halves = k.cast("bitcast", value, I64, "<2 x i32>")
        moved = [permute(k, I32, k.element("<2 x i32>", halves, half), source) for half in (0, 1)]
        return k.cast("bitcast", k.gather_vector(I32, moved), "<2 x i32>", I64)
    if kind == F16:
        moved_word = permute(k, I32, k.resize(k.cast("bitcast", value, F16, "i16"), "i16", I32),
                             source)
        return k.cast("bitcast", k.resize(moved_word, I32, "i16"), "i16", F16)
    word = k.intrinsic(I32, "amdgcn.ds.bpermute", (I32, address),
                       (I32, k.cast("bitcast", value, kind, I32)))
    return k.cast("bitcast", word, I32, kind)


def combine(k: PatternBuilder, kind: str, moved: str, other: str, name: str) -> str:
    """One of the users that LLVM may fold a DPP move into."""
    a, b = k.rng.sample([moved, other], 2)
    if name in ("maxnum", "smax", "umin"):
        return k.call(name, kind, a, b)
    if name == "select":
        test = k.op("fcmp olt" if kind in (F32, F16) else "icmp slt", a, b, kind)
        return k.select(test if k.chance(0.5) else k.condition(), moved, other, kind)
    if name in ("shl", "lshr"):
        return k.op(name, a, k.op("and", b, 31, kind), kind)
    if name == "fma":
        return k.call(name, kind, *k.rng.sample([a, b, "0.5"], 3))
    return k.float_op(name, kind, a, b) if kind in (F32, F16) else k.op(name, a, b, kind)


def start_value(k: PatternBuilder) -> tuple[str, str, list[str]]:
    """A type, a value of it, and the operations for it."""
    kind = k.rng.choice([F32, F32, F32, I32, I32, I32, I64, F16])
    if kind in (I32, I64):
        return kind, k.bits(kind), ["add", "add", "sub", "sub", "xor", "and", "smax", "umin", "mul",
                                    "shl", "lshr", "select"]
    value = k.from_bits(F32, k.noise())
    if k.chance(0.4):
        value = k.float_op("fmul", F32, value, k.rng.choice(k.uniforms[F32]))
    return kind, k.cast("fptrunc", value, F32, kind), ["fadd", "fadd", "fsub", "fmul", "maxnum",
                                                       "fma", "select"]


def shuffle(k: PatternBuilder) -> None:
    kind, value, names = start_value(k)
    if kind == I32 and k.chance(0.3):
        pattern = k.rng.choice([31 | k.rng.randrange(32) << 10, k.rng.getrandbits(15),
                                0x8000 | k.rng.getrandbits(8)])
        moved = k.intrinsic(I32, "amdgcn.ds.swizzle", (I32, value), (I32, str(pattern)))
    else:
        way = k.rng.choice(["xor", "xor", "down", "up", "rotate", "index", "reverse", "unbounded"])
        width = k.rng.choice([2, 4, 8, 16, 16, 32, 32, 32, 64])
        # opt makes a readlane of a constant index, and that is undefined for a lane that is off.
        must_vary = way == "index" and (k.diverged or not k.all_lanes)
        if must_vary:
            width = min(width, 16)
        distance = k.one_of(1, 2, width // 2, width - 1, width, k.rng.randrange(width),
                            k.rng.randrange(width), k.below(2, k.chance(0.7)))
        lane = lane_number(k)
        if must_vary:
            lane = k.intrinsic(I32, "amdgcn.mbcnt.lo", (I32, "-1"), (I32, "0"))
        moved = permute(k, kind, value, source_lane(k, lane, way, distance, width))
    for _ in range(k.rng.choice([1, 1, 1, 2])):
        other = value if kind not in (I32, F32) or k.chance(0.5) else k.operand(kind)
        if k.chance(0.15):
            # Lanes that are off by now still gave their values.
            with k.when(k.condition()):
                k.fold(kind, combine(k, kind, moved, other, k.rng.choice(names)))
        else:
            k.fold(kind, combine(k, kind, moved, other, k.rng.choice(names)))


def reduction(k: PatternBuilder) -> None:
    """A sum or a scan over several distances, of which perhaps only one lane's is used."""
    kind, value, names = start_value(k)
    name, lane = k.rng.choice(names), lane_number(k)
    way, width = k.rng.choice(["xor", "xor", "down", "up"]), k.rng.choice([4, 8, 16, 32, 32, 64])
    distances = [1 << power for power in range(width.bit_length() - 1)]
    for distance in distances[::k.rng.choice([1, -1])]:
        moved = permute(k, kind, value, source_lane(k, lane, way, distance, width))
        value = combine(k, kind, moved, value, name)
    if k.chance(0.7):
        return k.fold(kind, value)
    with k.when(k.op("icmp eq", k.op("and", k.item, width - 1), k.rng.choice([0, 0, 1]))):
        k.fold(kind, value)
