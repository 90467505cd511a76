"""Published gfx11 timings, each with the instruction stream that it describes.

The figures belong to their sources, which docs/calibration.md credits. The streams are ours,
rebuilt from the descriptions. Grade A: the description fixes the stream. Grade B: it leaves a
gap in the stream or the clock, which the simplest reading fills. "Held out": no parameter was
fitted to it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

Stream = list[str]


@dataclass(frozen=True)
class Row:
    grade: str
    source: str
    what: str
    measured: float
    # Streams that share the figure. The one furthest from it counts.
    streams: list[Stream]
    # The figure is cycles per iteration over this.
    per: int = 1
    chip: str = "gfx1100"
    wave: int = 32
    waves: int = 1
    # If set, the figure is the time between these two instructions in a single run.
    gap: tuple[int, int] | None = None
    # Another row that is tested like those of grade A.
    tested: bool = False
    # Why the model is known to miss the row.
    known_miss: str = ""
    # The bytes between the addresses of neighbouring lanes; 0 for consecutive ones.
    lane_stride: int = 0


HELD_OUT = "Held out"
HALO = "gfx1151"
LOOP = ["s_add_i32 s0, s0, 1", "s_cmp_lt_u32 s0, s1", "s_cbranch_scc1 .Lloop"]
DEPEND = "s_delay_alu instid0(VALU_DEP_1)"
WAIT = "s_waitcnt vmcnt(0) lgkmcnt(0)"
FMA = "v_fma_f32 v{0}, v{0}, v101, v102"
SELF_FMA = "v_fma_f32 v{0}, v{0}, v{0}, 1.0"
FMAC = "v_fmac_f32 v{0}, v101, v102"
CHAIN_OPS = [FMA, FMAC, "v_add_f32 v{0}, v{0}, v101"]
CHAIN_OPS += [f"v_{op} v{{0}}, v{{0}}, v101, v102" for op in ("fma_f16", "pk_fma_f16")]
CHAIN_OPS += [f"v_pk_{op}_f16 v{{0}}, v{{0}}, v101" for op in ("add", "mul")]
CHAIN_OPS += ["v_dot2_f32_f16 v{0}, v101, v102, v{0}"]
# The VGPRs of A and of B, by WMMA type.
WMMA_INPUTS = {"f32_f16": 8, "f32_bf16": 8, "f16_f16": 8, "bf16_bf16": 8, "i32_iu8": 4}
WMMA_INPUTS["i32_iu4"] = 2
FULL_WMMAS = list(WMMA_INPUTS)[:5]


def rotate(template: str, registers: int, count: int = 0, first: int = 0) -> Stream:
    return [template.format(first + index % registers) for index in range(count or registers)]


def looped(body: Stream) -> Stream:
    return [".Lloop:", *body, *LOOP]


def pair(index: int, x: str, y: str, sources: tuple[int, ...] = (16, 17, 18, 19)) -> str:
    a, b, c, d = sources
    return f"v_dual_{x} v{2 * index}, v{a}, v{b} :: v_dual_{y} v{2 * index + 1}, v{c}, v{d}"


def fmac_pairs(count: int, sources: tuple[int, ...] = (16, 17, 18, 19)) -> Stream:
    return [pair(index, "fmac_f32", "fmac_f32", sources) for index in range(count)]


def wmma(kind: str, accumulator: int = 0, a: int = 80, b: int = 88, width: int = 8) -> str:
    result, inputs = kind.split("_")
    last = WMMA_INPUTS[kind] - 1
    c = f"v[{8 * accumulator}:{8 * accumulator + width - 1}]"
    return f"v_wmma_{result}_16x16x16_{inputs} {c}, v[{a}:{a + last}], v[{b}:{b + last}], {c}"


def wmmas(kind: str, count: int) -> Stream:
    return [wmma(kind, index) for index in range(count)]


def after_each_wmma(extra: Stream, count: int = 8) -> Stream:
    return [line for matrix in wmmas("f32_f16", count) for line in (matrix, *extra)]


def valu_rows() -> Iterator[Row]:
    for chains, cycles in ((1, 5.0), (2, 2.5), (8, 1.0)):
        streams = [rotate(op, chains, 8) for op in CHAIN_OPS]
        yield Row("A", "XTX", f"FP32, f16 or dot2 in {chains} chain(s)", cycles, streams, 8)
    fma = [DEPEND, "v_fmaak_f32 v0, s2, v0, 0x3f000000"]
    yield Row("A", "FLASH", "compiled FMA chain", 5.2, [fma], chip=HALO)
    yield Row("A", "FLASH", "compiled FMA chain", 1.031, [fma], chip=HALO, waves=16)
    yield Row("A", "TINY", "independent moves", 1, [rotate("v_mov_b32 v{0}, 1.0", 8)], 8)

    def adds(count: int) -> Stream:
        rest = [f"v_add_f32 v{index + 1}, v{index}, v{index}" for index in range(count - 1)]
        return ["v_mov_b32 v0, 1.0", *rest]

    yield Row("A", "TINY", "chain of 20 adds, last gap", 5, [adds(20)], gap=(18, 19))
    yield Row(
        "A", "TINY", "chain of 8 adds, first to last", 48, [adds(8)], gap=(0, 7),
        known_miss="the last three adds take 9 cycles, although those of a longer chain take 5",
    )
    yield Row(
        "A", "TINY", "move, s_delay_alu, dependent add", 7.5,
        [[adds(2)[0], DEPEND, adds(2)[1]]], gap=(0, 2),
        known_miss="a lone delay costs 2 to 3 cycles that a steady chain of delays does not",
    )


def pair_rows() -> Iterator[Row]:
    kinds = [("fmac_f32", y) for y in ("fmac_f32", "mul_f32", "add_nc_u32", "lshlrev_b32")]
    kinds.append(("dot2acc_f32_f16", "fmac_f32"))
    paired = [[pair(index, x, y) for index in range(6)] for x, y in kinds]
    for (x, y), stream in zip(kinds, paired):
        yield Row("A", "XTX", f"6 pairs {x} :: {y}, shared sources", 1, [stream], 6)
    apart = [" :: ".join(stream).replace("dual_", "").split(" :: ") for stream in paired]
    yield Row("A", "XTX", "their halves as single instructions", 2, apart, 6)
    yield Row("A", "XTX", "4 pairs, shared sources", 1.25, [fmac_pairs(4)], 4)
    orders = [(16, 16, 17, 17), (16, 17, 17, 16), (19, 18, 17, 16), (18, 16, 16, 19)]
    shuffled = [fmac_pairs(6, order) for order in orders]
    yield Row("A", "XTX", "6 pairs, sources v16 to v19 in any order", 1, shuffled, 6)
    one_bank = fmac_pairs(6, (16, 20, 17, 18))
    yield Row("B", "XTX", "6 pairs, X reads v16 and v20", 1.25, [one_bank], 6, tested=True)
    layouts = [(4, (16, 17, 18, 19)), (2, (16, 32, 17, 33)), (1, (16, 22, 29, 35))]
    unshared = [
        [pair(n, "fmac_f32", "fmac_f32", tuple(r + step * n for r in first)) for n in range(6)]
        for step, first in layouts
    ]
    yield Row("B", "XTX", "6 pairs, no shared sources", 2, unshared, 6, tested=True)
    yield Row("B", "NICK", "4 independent pairs, last gap", 1, [fmac_pairs(4)], gap=(2, 3))
    yield Row("B", "HALO", "FMA pairs", 1.131, [looped(fmac_pairs(8) * 4)], 32, HALO, waves=16)
    yield Row("B", "HALO", "FMAs", 1.067, [looped(rotate(FMAC, 8, 32))], 32, HALO, 64, 16)


def wmma_rows() -> Iterator[Row]:
    f16, iu4 = wmma("f32_f16"), wmma("i32_iu4", 1)
    for name, kinds, cycles in (("f16, bf16 or iu8", FULL_WMMAS, 34), ("iu4", ["i32_iu4"], 17)):
        streams = [wmmas(kind, 4) for kind in kinds]
        yield Row("A", "XTX", f"{name} WMMA, 4 accumulators", cycles, streams, 4)
        yield Row("A", "XTX", f"{name} WMMA chain", cycles + 1, [[wmma(kind)] for kind in kinds])
    mixed = [line for n in range(4) for line in (wmma("f32_f16", n), FMA.format(64 + n))]
    yield Row("A", "XTX", "4 x (WMMA, FMA)", 145.8, [mixed])
    yield Row("A", "XTX", "f16 WMMA", 34.05, [wmmas("f32_f16", 4)], 4, waves=2)
    yield Row("A", "XTX", "f16 WMMA and iu4 WMMA", 51.1, [[f16, iu4]], waves=2)
    packed = "v_pk_fma_f16 v64, v64, v101, v102"
    yield Row("B", "XTX", "f16 WMMA and packed FMA", 36, [[f16, packed]], waves=2)
    spread = wmma("f32_f16", a=81, b=90)
    yield Row("A", "#204254", "WMMA chain, A, B and C in three banks", 32, [[spread]], chip=HALO)
    clashes = [[wmma("f32_f16", a=a, b=b)] for a, b in ((80, 88), (80, 89), (81, 89), (81, 92))]
    yield Row("A", "#204254", "WMMA chain, two in one bank", 34, clashes, chip=HALO)
    yield Row("A", "HALO", "compiled WMMA chain", 34.07, [[f16], [DEPEND, f16]], chip=HALO)
    kinds_and_cycles = {"f32_f16": 34.01, "f32_bf16": 34.04, "i32_iu8": 34.01, "i32_iu4": 17.01}
    for kind, measured in kinds_and_cycles.items():
        stream = looped(wmmas(kind, 8))
        yield Row("A", "HALO", f"{kind} WMMA", measured, [stream], 8, HALO, waves=16)
    wide = [wmma("f32_f16", index, width=4) for index in range(8)]
    yield Row("B", "HALO", "f16 WMMA", 34, [wide], 8, HALO, 64, 16)


def beside_wmma_rows() -> Iterator[Row]:
    def row(grade: str, what: str, measured: float, extra: Stream, miss: str = "") -> Row:
        stream = looped(after_each_wmma(extra))
        what = f"WMMA, then {what}"
        return Row(grade, "HALO", what, measured, [stream], 8, HALO, waves=16, known_miss=miss)

    def loads(template: str, count: int, width: int) -> Stream:
        firsts = range(104, 104 + 4 * count, 4)
        targets = [f"v[{n}:{n + width - 1}]" if width > 1 else f"v{n}" for n in firsts]
        uses = [f"v_add_f32 v{64 + n}, v{64 + n}, v{first}" for n, first in enumerate(firsts)]
        return [*(template.format(target) for target in targets), WAIT, *uses]

    for count, cycles in ((1, 36.02), (2, 36.84), (4, 38.6), (16, 50.72)):
        fmas = rotate(SELF_FMA, 4, count, 64)
        yield row("A", f"{count} FMA(s)", cycles, fmas)
    for count, cycles in ((1, 36.99), (4, 41.77), (8, 49.38)):
        pairs = [pair(32 + n % 2, "fmac_f32", "fmac_f32", (96, 97, 98, 99)) for n in range(count)]
        yield replace(row("B", f"{count} pair(s) on 2 accumulators", cycles, pairs), tested=True)
    lds = "ds_load_b128 {0}, v100"
    for count, cycles in ((1, 36.8), (2, 40.6), (4, 64.65)):
        yield row("B", f"{count} ds_load_b128", cycles, loads(lds, count, 4))
    conflicts = row("B", "4 ds_load_b128 with bank conflicts", 224, loads(lds, 4, 4))
    yield replace(conflicts, lane_stride=64)
    yield row("B", "1 global_load_b128", 36.5, loads("global_load_b128 {0}, v100, s[2:3]", 1, 4))
    yield row("B", "4 dependent v_perm_b32", 45.2, ["v_perm_b32 v64, v64, v101, v102"] * 4)
    yield row("B", "4 dependent v_mul_lo_u32", 50.8, ["v_mul_lo_u32 v64, v64, v101"] * 4)
    yield row("B", "4 global_load_b128", 59.6, loads("global_load_b128 {0}, v100, s[2:3]", 4, 4))
    unknown = "the stride is not given, and the same chip does 100 B per cycle elsewhere"
    yield row("B", "4 ds_load_b32", 58.4, loads("ds_load_b32 {0}, v100", 4, 1), unknown)


def full_occupancy_rows() -> Iterator[Row]:
    def row(what: str, measured: float, body: Stream, per: int = 1) -> Row:
        return Row("B", "WG", what, measured, [looped(body)], per, waves=16)

    def three_source(op: str, count: int) -> Stream:
        return rotate(f"v_{op} v{{0}}, v101, v102, v{{0}}", 8, count)

    yield row("128 v_fmac_f32", 137, rotate(FMAC, 8, 128))
    yield row("128 v_fma_mix_f32", 131.8, three_source("fma_mix_f32", 128))
    halves = three_source("fma_f16", 64) + rotate("v_fmac_f16 v{0}, v101, v102", 8, 64)
    yield row("64 v_fma_f16 and 64 v_fmac_f16", 159.5, halves)
    yield row("64 v_pk_fmac_f16", 74.9, rotate("v_pk_fmac_f16 v{0}, v101, v102", 8, 64))
    yield row("32 v_dot4_i32_iu8", 62.6, three_source("dot4_i32_iu8", 32))
    yield row("32 v_dot4_u32_u8", 62.4, three_source("dot4_u32_u8", 32))
    yield row("8 v_permlanex16_b32", 14.7, rotate("v_permlanex16_b32 v{0}, v{0}, s2, s3", 32), 4)
    yield row("8 ds_bpermute_b32", 46.5, [*rotate("ds_bpermute_b32 v{0}, v100, v{0}", 32), WAIT], 4)
    yield row("buffer_load_b128", 8.5, ["buffer_load_b128 v[0:3], v100, s[4:7], 0 offen", WAIT])
    two_loads = ["ds_load_b64 v[0:1], v100", "ds_load_b64 v[2:3], v100 offset:8", WAIT]
    yield Row("B", "WG", "2 ds_load_b64", 15.7, [looped(two_loads)], waves=8)
    yield row("f16 WMMA", 33.1, wmmas("f32_f16", 4), 4)
    yield row("iu8 WMMA", 32.1, wmmas("i32_iu8", 4), 4)
    for count, cycles in ((64, 200.4), (256, 392.9)):
        body = after_each_wmma(rotate(FMA, 16, count // 4, 64), 4)
        yield row(f"4 WMMAs and {count} FMAs", cycles, body)
    yield row("1 VALU instruction and loop control", 4.07, ["v_add_nc_u32 v0, 1, v0"])
    yield Row("B", "CC", "FP64 FMA", 32, [["v_fma_f64 v[0:1], v[2:3], v[4:5], v[6:7]"]], waves=16)
    for what, measured, body in (
        ("v_exp_f32", 4.0, rotate("v_exp_f32 v{0}, v{0}", 8)),
        ("v_fmac_f32", 1.31, rotate(FMAC, 8)),
        ("f16 WMMA", 36.15, wmmas("f32_f16", 8)),
    ):
        yield Row("B", "ROCM", f"{what}, 8 per loop", measured, [looped(body)], 8, HALO, waves=16)
    yield Row("B", "FLASH", "ds_load_b128", 16, [["ds_load_b128 v[0:3], v4"]], 1, HALO, waves=16)


def access_rows() -> Iterator[Row]:
    load = ["ds_load_b32 v0, v4"]
    for stride, measured in ((128, 128), (256, 128), (132, 5.12)):
        what = f"ds_load_b32, lanes {stride} B apart"
        yield Row("B", "FLASH", what, measured, [load], 1, HALO, waves=16, lane_stride=stride)
    # SHARK gives ticks of unknown length, with an overhead. Both follow from the b32 figures at 4
    # and 128 B, if those take FLASH's 5.12 and 128 cycles. Each width keeps its own overhead.
    tick = (128 - 5.12) / (119.232 - 38.5)
    for bits, ideal, base, ticks in (
        (32, 5.12, 38.5, {64: 68.8}),
        (64, 8, 45.4, {64: 74.5, 128: 129.932}),
        (128, 16, 59.0, {64: 88.7, 128: 162.551}),
    ):
        wide = [f"ds_load_b{bits} v[0:{bits // 32 - 1}], v4"]
        for stride, time in ticks.items():
            yield Row("B", "SHARK", f"ds_load_b{bits}, lanes {stride} B apart",
                      round(ideal + tick * (time - base), 1), [wide], waves=16, lane_stride=stride)
    look_ups = [*rotate("ds_load_u16_d16 v{0}, v100", 8), WAIT, *rotate(FMAC, 8, 20, 16)]
    yield Row("B", "WG", "8 ds_load_u16_d16 and 20 FMAs", 44.8, [looped(look_ups)], waves=16)
    yield Row("B", "RRZE", "global_load_b128 that hits", 16.5,
              [["global_load_b128 v[0:3], v4, s[2:3]"]], 1, "gfx1102", waves=16,
              known_miss="the clock is not given, and WG measured twice the rate on gfx1100")


def clpeak_rows() -> Iterator[Row]:
    def row(what: str, measured: float, op: str, chains: int) -> Row:
        steps = [op.format(x=n + 16 * odd, y=n + 17 - 16 * odd) for odd in (0, 1)
                 for n in range(0, 2 * chains, 2)]
        body = looped(steps * 8)
        return Row("B", "CLPEAK", what, measured, [body], 16 * chains, "gfx1103", waves=16)

    fma = "v_fma_f32 v{x}, v{y}, v{x}, v{y}"
    for chains, measured in ((1, 1.683), (2, 1.079), (4, 1.084)):
        yield row(f"FMA, {chains} chain(s)", measured, fma, chains)
    yield row("packed f16 FMA", 1.121, fma.replace("fma_f32", "pk_fma_f16"), 1)
    yield row("24-bit multiply-add", 1.117, fma.replace("fma_f32", "mad_i32_i24"), 1)
    multiply = "v_mul_lo_u32 v{x}, v{y}, v{x}\nv_add_nc_u32 v{x}, v{x}, v{y}"
    yield row("32-bit multiply and add", 5.27, multiply, 1)


def latency_rows() -> Iterator[Row]:
    def row(what: str, measured: float, stream: Stream, first: int = 0) -> Row:
        return Row("B", "NICK", what, measured, [stream], gap=(first, len(stream) - 1))

    for op in ("exp", "rcp"):
        yield row(f"v_{op}_f32 to the next", 4, rotate(f"v_{op}_f32 v{{0}}, v{{0}}", 2))
    yield row("v_exp_f32 to an independent add", 1, ["v_exp_f32 v0, v0", "v_add_f32 v1, v2, v3"])
    yield row("v_mul_lo_u32 to the next", 4, rotate("v_mul_lo_u32 v{0}, v8, v9", 2))
    yield row("chain of 32 adds, last gap", 5, ["v_add_f32 v0, 1.0, v0"] * 32, 30)
    for load, cycles in (
        ("ds_load_b32 v0, v4", 31),
        ("ds_load_b64 v[0:1], v4", 33),
        ("ds_load_b128 v[0:3], v4", 37),
        ("s_load_b32 s0, s[2:3], 0", 29),
    ):
        yield row(f"{load.split()[0]} to the end of its wait", cycles, [load, WAIT, "s_nop 0"])
    yield row("add to its store", 17, ["v_add_f32 v0, v1, v2", "global_store_b32 v3, v0, s[2:3]"])
    yield row("scalar compare to branch", 8, ["s_cmp_eq_i32 s0, 0", "s_cbranch_scc1 0"])
    untaken = ["s_cbranch_scc1 .Lnext", ".Lnext: s_nop 0"]
    yield row("untaken branch to the next instruction", 3, untaken)
    yield row("taken branch to the next instruction", 10, ["s_branch .Lnext", untaken[1]])
    chase = ["global_load_b32 v0, v0, s[2:3]", WAIT]
    yield Row("B", "FLASH", "dependent loads in 16 KB", 112, [chase], chip=HALO)
    exchange = ["ds_store_b32 v1, v0", WAIT, "s_barrier", "ds_load_b32 v0, v2", WAIT]
    yield Row("B", "FLASH", "LDS store, barrier, load", 110, [exchange], chip=HALO)


def held_out_rows() -> Iterator[Row]:
    def row(what: str, measured: float, streams: list[Stream], per: int = 1) -> Row:
        return Row(HELD_OUT, "XTX", what, measured, streams, per, tested=True)

    def halo(what: str, measured: float, stream: Stream, per: int, waves: int) -> Row:
        return Row(HELD_OUT, "HALO", what, measured, [stream], per, HALO, waves=waves, tested=True)

    def two_of_each(first: str, second: str) -> Stream:
        return [wmma(kind, index) for index, kind in enumerate((first, second) * 2)]

    yield row("FP32, f16 or dot2 in 4 chains", 1.25, [rotate(op, 4, 8) for op in CHAIN_OPS], 8)
    full = [two_of_each("f32_f16", kind) for kind in ("i32_iu8", "f32_bf16")]
    yield row("2 f16 and 2 iu8 or bf16 WMMAs", 136, full)
    halves = [two_of_each(kind, "i32_iu4") for kind in ("f32_f16", "i32_iu8")]
    yield row("2 f16 or iu8 and 2 iu4 WMMAs", 102, halves)
    yield row("4 x (WMMA, 4 FMAs)", 157.1, [after_each_wmma(rotate(FMA, 4, first=64), 4)])
    for count, cycles in ((8, 42.57), (32, 66.92)):
        stream = looped(after_each_wmma(rotate(SELF_FMA, 4, count, 64)))
        yield halo(f"WMMA, then {count} FMAs", cycles, stream, 8, 16)
    yield halo("WMMA chain", 34, looped([wmma("f32_f16")] * 8), 8, 16)
    yield halo("f16 WMMA, 8 accumulators", 34.12, looped(wmmas("f32_f16", 8)), 8, 1)


def all_rows() -> list[Row]:
    groups = (valu_rows, pair_rows, wmma_rows, beside_wmma_rows)
    more = (full_occupancy_rows, access_rows, clpeak_rows, latency_rows, held_out_rows)
    return [row for group in groups + more for row in group()]
