"""Work on the bytes and nibbles of words: products, sums, look-ups and conversions."""

import math

from emitter import F16, F32, GLOBAL, I32, I64, PRIVATE, constant
from pattern_builder import CONSTANT, Operand, PatternBuilder, bits_in, literal, vector_of

LANE_MASKS = [0x03, 0x0F, 0x0F, 0x1F, 0x3F, 0x3F, 0x7F, 0x7F, 0x80, 0xF0, 0xFE]
LANE_CONSTANTS = [1, 8, 16, 32, 32, 63, 64, 65, 127, 128, 129, 192, 255]


def field(k: PatternBuilder, word: str, offset: int, size: int, signed: bool,
          spelling: int) -> str:
    """Some bits of a word as an i32."""
    if spelling == 0 and size in (8, 16) and offset % size == 0:
        vector = vector_of(32 // size, f"i{size}")
        part = k.element(vector, k.cast("bitcast", word, I32, vector), offset // size)
        return k.resize(part, f"i{size}", I32, signed)
    if spelling == 1 and size in (8, 16):
        part = k.resize(k.op("lshr", word, offset), I32, f"i{size}")
        return k.resize(part, f"i{size}", I32, signed)
    if signed:
        return k.op("ashr", k.op("shl", word, max(32 - offset - size, 0)), 32 - size)
    return k.op("and", k.op("lshr", word, offset), (1 << size) - 1)


def masked(k: PatternBuilder, kind: str, value: str) -> str:
    return k.op("and", value, k.rng.choice(LANE_MASKS), kind) if k.chance(0.5) else value


def store_singly(k: PatternBuilder, element: str, parts: list[str]) -> None:
    """LLVM merges such stores, unless one is out of line."""
    base, size = k.at(k.owned_bytes(), 128), bits_in(element) // 8
    for number, part in enumerate(parts):
        offset = size * (number + k.chance(0.05))
        k.do(f"store {element} {part}, {GLOBAL} {k.at(base, offset)}, align {math.gcd(offset, 4)}")


def dot_of_vectors(k: PatternBuilder, signs: list[bool]) -> None:
    length, total = k.rng.choice([2, 4, 4, 8, 16]), k.rng.choice([I32, I32, I32, "i16", I64])
    narrow, wide = vector_of(length, "i8"), vector_of(length, total)
    a, b = (k.resize(k.bits(narrow), narrow, wide, signed) for signed in signs)
    k.fold(total, k.intrinsic(total, f"vector.reduce.add.v{length}{total}",
                              (wide, k.op("mul", a, b, wide))))


def dot_product(k: PatternBuilder) -> None:
    signs = [k.chance(0.5), k.chance(0.5)]
    if k.chance(0.15):
        return dot_of_vectors(k, signs)
    size, spelling = k.rng.choice([8, 8, 8, 8, 4, 4, 16]), k.rng.randrange(3)
    # The first factor may be a nibble in each byte, as in quantised weights.
    first_size = 4 if size == 8 and k.chance(0.2) else size
    words = [(k.word(), k.word(k.chance(0.15))) for _ in range(1 + (size == 8 and k.chance(0.4)))]
    terms = [(pair, offset) for pair in words for offset in range(0, 32, size)]
    if k.chance(0.4):
        terms = k.rng.sample(terms, k.rng.randint(max(2, len(terms) - 2), len(terms)))
    other = k.rng.choice(["field"] * 6 + ["constant", "nothing", "reversed", "same"])
    miss = k.rng.choice([""] * 6 + ["sign", "offset", "size", "sub", "xor", "reused", "twice"])
    odd_term, kind = k.rng.randrange(len(terms)), k.rng.choice([I32] * 8 + ["i16", I64])
    total: Operand = k.resize(k.variable(I32), I32, kind) if k.chance(0.5) else 0
    for number, ((a, b), offset) in enumerate(terms + [terms[0]] * (miss == "twice")):
        flaw = miss if number == odd_term else ""
        x = field(k, a, offset ^ (flaw == "offset"), first_size + (flaw == "size"),
                  signs[0] != (flaw == "sign"), spelling)
        y = (str(k.rng.choice([-129, -128, -7, 1, 2, 127, 128, 255, 256])) if other == "constant"
             else field(k, a if other == "same" else b,
                        32 - size - offset if other == "reversed" else offset, size, signs[1],
                        spelling))
        x, y = k.rng.sample([x, y], 2) if other != "nothing" else (x, "")
        term = k.resize(k.op("mul", x, y) if y else x, I32, kind, k.chance(0.9))
        total = k.op(flaw if flaw in ("sub", "xor") else "add", total, term, kind)
        if flaw == "reused":
            k.fold(kind, k.rng.choice([term, total]))
    k.fold(kind, str(total))


def lane_operand(k: PatternBuilder, length: int, element: str) -> str:
    kind = vector_of(length, element)
    if k.chance(0.3):
        lanes = [k.rng.choice(LANE_CONSTANTS) for _ in range(length)]
        mixed = ", ".join(f"{element} {literal(element, lane)}" for lane in lanes)
        return f"<{mixed}>" if k.chance(0.3) else literal(kind, lanes[0])
    if bits_in(kind) == 32 and k.chance(0.5):
        # Masks on the whole word, which need not be the same for each lane.
        mask = k.rng.choice(LANE_MASKS) * 0x01010101 | k.chance(0.2) << k.rng.randrange(32)
        return k.cast("bitcast", k.op("and", k.word(), mask), I32, kind)
    return masked(k, kind, k.bits(kind))


def lanewise(k: PatternBuilder) -> None:
    length, element = k.rng.choice([(4, "i8")] * 6 + [(2, "i8"), (3, "i8"), (8, "i8"), (2, "i16")])
    kind, tests = vector_of(length, element), vector_of(length, "i1")
    value = masked(k, kind, k.bits(kind)) if k.chance(0.5) else lane_operand(k, length, element)
    for _ in range(k.rng.choice([1, 1, 2, 3])):
        a, b = k.rng.sample([value, lane_operand(k, length, element)], 2)
        name = k.rng.choice(["add", "add", "sub", "sub", "xor", "mul", "ssub.sat", "ssub.sat",
                             "sadd.sat", "usub.sat", "uadd.sat", "umin", "smax", "shl", "lshr",
                             "ashr", "icmp", "icmp", "average"])
        if "." in name or name in ("umin", "smax"):
            value = k.call(name, kind, a, b)
        elif "sh" in name:
            value = k.op(name, value, k.rng.randint(1, 7), kind)
        elif name == "icmp":
            test = k.op("icmp " + k.rng.choice(["eq", "ne", "ne", "slt", "ugt"]), a, b, kind)
            value = (k.resize(test, tests, kind, k.chance(0.8)) if k.chance(0.7)
                     else k.let(f"select {tests} {test}, {kind} {a}, {kind} {value}"))
        elif name == "average":
            wide = vector_of(length, I32)
            total = k.op("add", k.resize(a, kind, wide), k.resize(b, kind, wide), wide)
            total = k.op("add", total, k.rng.randrange(2), wide)
            value = k.resize(k.op("lshr", total, 1, wide), wide, kind)
        elif k.chance(0.25):
            value = k.gather_vector(element, [
                k.op(name, k.element(kind, a, lane), k.element(kind, b, lane), element)
                for lane in range(length)])
        else:
            value = k.op(name, a, b, kind)
    if k.chance(0.25):
        return store_singly(k, element, [k.element(kind, value, lane) for lane in range(length)])
    k.fold(kind, value)


def pack(k: PatternBuilder, parts: list[str], element: str) -> None:
    """Joins narrow values into words, or uses them singly."""
    if k.chance(0.15):
        return store_singly(k, element, parts)
    size, way = bits_in(element), k.rng.choice(["vector", "vector", "or", "or", "add", "apart"])
    if way == "vector":
        return k.fold(vector_of(len(parts), element), k.gather_vector(element, parts))
    word: Operand = 0
    signed = k.chance(0.5 if way == "apart" else 0.1)
    for number, part in enumerate(parts):
        wide = k.resize(part, element, I32, signed)
        word = (k.op("add", k.op("mul", word, 3), wide) if way == "apart"
                else k.op(way, word, k.op("shl", wide, number * size % 32)))
    k.assign(I32, str(word))


def look_up(k: PatternBuilder) -> None:
    """Fields of a word pick entries of a table, in constant or private memory or in registers."""
    place = k.rng.choice(["memory", "memory", "integer", "vector", "private", "private"])
    element = k.rng.choice(["i8"] * 5 + ["i16"])
    index_bits = k.rng.choice([1, 2, 3, 3, 4, 4, 5])
    if place != "memory":
        index_bits = min(index_bits, (3 if place == "integer" else 4) - (element == "i16"))
    length, size = 1 << index_bits, bits_in(element)
    if place == "memory":
        # The index may start within the table, and the table may go on past its reach.
        skipped = k.rng.choice([0, 0, 0, 1, 8])
        entries = [f"{element} {literal(element, k.rng.getrandbits(size))}"
                   for _ in range(skipped + length + k.rng.choice([0, 0, 3]))]
        name = k.fresh(f"@{k.name}.table")
        k.globals.append(f"{name} = internal addrspace(4) constant [{len(entries)} x {element}] "
                         f"[{', '.join(entries)}]")
        table = k.at(name, skipped, element, I64, CONSTANT) if skipped else name
    else:
        kind = f"i{length * size}" if place == "integer" else vector_of(length, element)
        table = k.bits(kind, k.chance(0.3))
    if place == "private":
        contents, table = table, k.fresh("%table.")
        k.allocas.append(f"  {table} = alloca [{length} x {element}], align 16, addrspace(5)")
        k.do(f"store {kind} {contents}, {PRIVATE} {table}")
    codes, spacing = k.word(), k.rng.choice([8, 8, 8, index_bits, 4])
    first, spelling = k.rng.choice([0, 0, 8 - index_bits, 1]), k.rng.randrange(3)
    order = list(range(k.rng.choice([4, 4, 4, 4, 1, 2, 3])))
    if k.chance(0.2):
        k.rng.shuffle(order)
    parts = []
    for number in order:
        offset = first + number * spacing
        index = k.op("and", field(k, codes, offset, 8, False, spelling), length - 1)
        if place == "memory":
            entry = k.at(table, k.resize(index, I32, I64), element, I64, CONSTANT)
            parts.append(k.let(f"load {element}, {CONSTANT} {entry}"))
        elif place == "private":
            entry = k.at(table, index, element, I32, PRIVATE)
            parts.append(k.let(f"load {element}, {PRIVATE} {entry}"))
        elif place == "vector":
            parts.append(k.element(kind, table, index))
        else:
            amount = k.resize(k.op("mul", index, size if k.chance(0.95) else 4), I32, kind)
            shifted = k.op(k.rng.choice(["lshr", "lshr", "ashr"]), table, amount, kind)
            parts.append(k.resize(shifted, kind, element))
    pack(k, parts, element)


def to_floats(k: PatternBuilder) -> None:
    length, signed = k.rng.choice([2, 2, 3, 4, 4, 4, 8]), k.chance(0.5)
    element = k.rng.choice([F16] * 6 + [F32, "bfloat"])
    kind, name = vector_of(length, element), "sitofp" if k.chance(0.1) != signed else "uitofp"
    if k.chance(0.5):
        narrow = vector_of(length, k.rng.choice(["i8", "i8", "i8", "i16"]))
        source = masked(k, narrow, k.bits(narrow))
        if k.chance(0.2):
            source = k.op("sub", source, k.rng.choice(LANE_CONSTANTS), narrow)
        value = k.cast(name, source, narrow, kind)
    else:
        # A half holds all integers of 11 bits, and 1024 + q those of 10.
        size, word = k.rng.choice([2, 4, 4, 8, 8, 8, 10, 11, 12]), k.word()
        spelling, bias = k.rng.randrange(3), k.rng.choice([0, 0, 0, 8, 128])
        parts = [field(k, word, lane * k.rng.choice([size] * 9 + [8]) % (33 - size), size, signed,
                       spelling) for lane in range(length)]
        parts = [k.cast(name, k.op("sub", part, bias) if bias else part, I32, element)
                 for part in parts]
        value = k.gather_vector(element, parts)
    if k.chance(0.5):
        # The conversion may now end in a subtraction, which must not fuse with these.
        scale = k.bits(kind) if k.chance(0.5) else f"splat ({element} {constant(k.rng, F32)})"
        value = k.op(k.rng.choice(["fmul contract", "fadd contract", "fsub"]), value, scale, kind)
    k.fold(kind, value)
