#!/usr/bin/env python3
"""Count VALU issue slots in gfx11 assembly, with no cost model.

    issue_slots.py STOCK [OTHER]      each a .s file or a folder of them

A v_dual line is two operations in one slot. A block's counts are weighted by
8 ** loop depth (depth capped at 3), read from the assembler comments that llc
and clang print. With two arguments, kernels are matched by file and name and
OTHER is compared with STOCK; ratios are geometric means over kernels.

"Slots" compares the kernels that are wave32 on both sides. "Issue cycles" also
covers wave64: VALU time per 64 work-items from published issue intervals,
with no stalls, operand limits or divergence, so it flatters wave64 and pairs.

"Floor" is what a greedy list scheduler reaches on STOCK's instructions when
registers, banks and memory waits cost nothing. It is an optimistic estimate,
not a proof: "gap closed" is the share of stock-to-floor that OTHER covers.

"Round trips" counts, in each block, the longest run of vector memory loads in
which each starts only after a wait for the one before.
"""

import argparse
import heapq
import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

EITHER_SIDE = set(
    "fmac_f32 fmaak_f32 fmamk_f32 mul_f32 add_f32 sub_f32 subrev_f32 mov_b32 max_f32 min_f32 "
    "mul_dx9_zero_f32 cndmask_b32 dot2acc_f32_f16 dot2acc_f32_bf16".split()
)
Y_ONLY = {"add_nc_u32", "lshlrev_b32", "and_b32"}
ACCUMULATING_FORM = {
    "fma_f32": "fmac_f32",
    "dot2_f32_f16": "dot2acc_f32_f16",
    "dot2_f32_bf16": "dot2acc_f32_bf16",
}
REGISTER = re.compile(r"\b([vs])(?:(\d+)|\[(\d+):(\d+)\])|\b(vcc|exec)")
MODIFIER = re.compile(r"-[vs|]|\||clamp|mul:|div:|op_sel|neg_|dpp|row_|quad_")
FENCE = re.compile(r"s_barrier|s_setreg|s_denorm|s_round|s_swappc|s_c?branch|v_cmpx|\w+saveexec")
NO_RESULT = re.compile(r"\w+_store|s_cmp|s_bitcmp|s_wait|s_delay|s_clause|s_nop")
TRANSCENDENTAL = re.compile(r"v_(exp|log|rcp|rsq|sqrt|sin|cos)_(iflag_)?f(16|32)")
ONE_PASS_IN_WAVE64 = re.compile(
    r"v_((fma|fmac|fmaak|fmamk|mul|add|sub|subrev|min|max)(_dx9_zero)?_f(16|32)"
    r"|(mov|cndmask)_b(16|32)|dot2\w+?)(_e32|_e64)?$"
)
SLOW_ISSUE = (
    (re.compile(r"v_wmma\w+iu4"), 16),
    (re.compile(r"v_wmma|v_\w+_f64"), 32),
    (re.compile(r"v_mul_(lo|hi)_[ui]32(?!_)|v_mad_[ui]64"), 4),
    (re.compile(r"v_(lsh[lr]|ashr)rev_[bi]64"), 2),
)
TWO_RESULTS = re.compile(r"v_(add|sub|subrev)_co_|v_mad_[ui]64|v_div_scale")
VECTOR_LOAD = re.compile(
    r"(global|flat|scratch|t?buffer)_(load|atomic.* glc)|image_(load|sample|gather)"
)

Figures = dict[str, float | None]


@dataclass
class Op:
    """One operation: a plain instruction or one half of a v_dual."""

    name: str
    operands: list[str]

    @property
    def is_valu(self) -> bool:
        return self.name.startswith("v_")

    def results_and_sources(self) -> tuple[set[str], set[str]]:
        count = 0 if NO_RESULT.match(self.name) else 2 if TWO_RESULTS.match(self.name) else 1
        results, sources = registers(self.operands[:count]), registers(self.operands[count:])
        if re.search("fmac|dot2acc|writelane", self.name):
            sources |= results
        if self.name.startswith(("v_dual_cndmask", "v_div_fmas")):
            sources.add("vcc")
        return results, sources

    def side(self) -> str | None:
        """'X' if some legal spelling fits either VOPD side, 'Y' if only side Y."""
        base = re.sub(r"^v_(dual_)?|_e(32|64)$", "", self.name)
        if not self.is_valu or MODIFIER.search(" ".join(self.operands)):
            return None
        is_vgpr = [operand.startswith("v") and operand[1].isdigit() for operand in self.operands]
        if base in ACCUMULATING_FORM:
            if not is_vgpr[3]:
                return None
            base = ACCUMULATING_FORM[base]
        if base not in EITHER_SIDE | Y_ONLY:
            return None
        if base == "cndmask_b32" and self.operands[3:] not in ([], ["vcc_lo"]):
            return None
        if base in ("cndmask_b32", "lshlrev_b32"):
            fits = is_vgpr[2]
        else:
            fits = base in ("mov_b32", "fmamk_f32") or any(is_vgpr[1:3])
        return ("Y" if base in Y_ONLY else "X") if fits else None

    def issue_cycles(self, wave: int) -> int:
        """Main-ALU cycles per 64 work-items."""
        cycles = next((n for pattern, n in SLOW_ISSUE if pattern.match(self.name)), 1)
        once = ONE_PASS_IN_WAVE64.match(self.name) or self.name.startswith("v_wmma")
        return cycles if wave == 64 and once else 2 * cycles

    def literals(self) -> set[str]:
        return {operand for operand in self.operands if operand.startswith("0x") or "@" in operand}


@dataclass
class Kernel:
    slots: int = 0
    operations: int = 0
    pairs: int = 0
    floor: int = 0
    instructions: int = 0
    round_trips: int = 0
    wave: int = 0
    cycles: dict[int, int] = field(default_factory=lambda: {32: 0, 64: 0})
    facts: dict[str, int] = field(default_factory=dict)


def registers(operands: list[str]) -> set[str]:
    found = set()
    for kind, single, low, high, special in REGISTER.findall(" ".join(operands)):
        if special:
            found.add(special)
        else:
            first, last = int(single or low), int(single or high)
            found.update(f"{kind}{index}" for index in range(first, last + 1))
    return found


def parse_ops(line: str) -> list[Op]:
    halves = (half.strip().partition(" ") for half in line.split("::"))
    return [Op(name, [part.strip() for part in rest.split(",")]) for name, _, rest in halves]


def same_parity_sources(x: Op, y: Op) -> bool:
    """True if both src0, or both vsrc1, are VGPRs of one parity (the interlock hazard)."""

    def ports(op: Op) -> list[str]:
        return [op.operands[1], ""] if "fmamk" in op.name else [*op.operands[1:3], ""][:2]

    return any(
        re.fullmatch(r"v\d+", a) and re.fullmatch(r"v\d+", b) and int(a[1:]) % 2 == int(b[1:]) % 2
        for a, b in zip(ports(x), ports(y))
    )


def floor_slots(groups: list[list[Op]]) -> int:
    """Slots left by list scheduling one region on true dependences alone."""
    ops = [op for group in groups for op in group]
    users: list[list[int]] = [[] for _ in ops]
    waiting: list[int] = []
    writer: dict[str, int] = {}
    for group in groups:
        written = {}
        for op in group:
            index = len(waiting)
            results, sources = op.results_and_sources()
            producers = {writer[name] for name in sources if name in writer}
            for producer in producers:
                users[producer].append(index)
            waiting.append(len(producers))
            written.update(dict.fromkeys(results, index))
        writer.update(written)
    sides = [op.side() for op in ops]
    height = [0] * len(ops)
    for index in reversed(range(len(ops))):
        height[index] = bool(sides[index]) + max((height[u] for u in users[index]), default=0)

    def entry(index: int) -> tuple[bool, int, int]:
        return bool(sides[index]), -height[index], index

    def fits(a: int, b: int) -> bool:
        return "X" in (sides[a], sides[b]) and len(ops[a].literals() | ops[b].literals()) < 2

    ready = sorted(entry(index) for index in range(len(ops)) if not waiting[index])
    slots = 0
    while ready:
        issued = [heapq.heappop(ready)[2]]
        slots += ops[issued[0]].is_valu
        if sides[issued[0]]:
            partner = min((e for e in ready if fits(issued[0], e[2])), default=None)
            if partner:
                ready.remove(partner)
                heapq.heapify(ready)
                issued.append(partner[2])
        for user in (user for index in issued for user in users[index]):
            waiting[user] -= 1
            if not waiting[user]:
                heapq.heappush(ready, entry(user))
    return min(slots, sum(group[0].is_valu for group in groups))


def count_round_trips(block: list[str]) -> int:
    """Loads return in order, so vmcnt(N) waits for all but the last N."""
    trips: list[int] = []
    waited = 0
    for code in block:
        if VECTOR_LOAD.match(code):
            trips.append(waited + 1)
        elif (wait := re.search(r"vmcnt\((\d+)\)", code)) and int(wait[1]) < len(trips):
            waited = max(waited, trips[-1 - int(wait[1])])
    return trips[-1] if trips else 0


def read_kernels(path: Path, with_floor: bool) -> Iterator[tuple[str, Kernel]]:
    name, kernel, weight = "", Kernel(), 1
    region: list[list[Op]] = []
    block: list[str] = []

    def end_region() -> None:
        if with_floor:
            kernel.floor += weight * floor_slots(region)
        valu = [group[0] for group in region if group[0].is_valu]
        transcendental = 8 * sum(bool(TRANSCENDENTAL.match(op.name)) for op in valu)
        for wave in kernel.cycles:
            main_alu = sum(op.issue_cycles(wave) for op in valu)
            kernel.cycles[wave] += weight * max(main_alu, transcendental)
        region.clear()

    text = path.read_text()
    if ".amdhsa_kernel" in text and "; %bb.0" not in text:
        raise SystemExit(f"{path} has no assembler comments, so loop depths are unknown")
    for line in text.splitlines():
        code = line.partition(";")[0].strip()
        if match := re.match(r"\s*\.type\s+(\S+),@function", line):
            if kernel.wave:
                yield name, kernel
            region.clear()
            block.clear()
            name, kernel, weight = match[1], Kernel(), 1
        elif re.match(r"\.LBB|; %bb\.|\.Lfunc_end", line):
            end_region()
            kernel.round_trips += weight * count_round_trips(block)
            block.clear()
            weight = 1
        elif match := re.match(r"\s*\.amdhsa_wavefront_size32 (\d)", line):
            kernel.wave = 32 if match[1] == "1" else 64
        elif match := re.match(r"; (NumVgprs|Occupancy|ScratchSize): (\d+)$", line):
            kernel.facts[match[1]] = int(match[2])
        elif line.startswith("\t") and re.match(r"[a-z]+_\w+(\s|$)", code):
            group = parse_ops(code)
            kernel.instructions += weight
            if group[0].is_valu:
                kernel.slots += weight
                kernel.operations += weight * len(group)
                kernel.pairs += weight * (len(group) - 1)
            region.append(group)
            block.append(code)
            if FENCE.match(code) or group[0].operands[0].startswith("exec"):
                end_region()
        if match := re.search(r"(?:Loop Header:|in Loop: \S+) Depth=(\d+)", line):
            weight = 8 ** min(int(match[1]), 3)
    if kernel.wave:
        yield name, kernel


def assembly_files(root: Path) -> list[Path]:
    return sorted(root.rglob("*.s")) if root.is_dir() else [root]


def count_hazards(root: Path) -> int:
    """Over every v_dual line, in small kernels and callees too."""
    texts = (path.read_text() for path in assembly_files(root))
    lines = (line for text in texts for line in re.findall(r"^\s*(v_dual[^;\n]*)", text, re.M))
    return sum(same_parity_sources(*parse_ops(line)) for line in lines)


def read_tree(root: Path, with_floor: bool) -> dict[str, Kernel]:
    return {
        f"{path.relative_to(root) if root.is_dir() else ''}:{name}": kernel
        for path in assembly_files(root)
        for name, kernel in read_kernels(path, with_floor)
    }


def geomean(ratios: list[float]) -> float:
    return round(math.exp(sum(map(math.log, ratios)) / len(ratios)), 4)


def describe(root: Path, kernels: list[Kernel]) -> Figures:
    paired = sum(2 * k.pairs / k.operations for k in kernels) / len(kernels)
    return {
        "kernels": len(kernels),
        "wave64_kernels": sum(k.wave == 64 for k in kernels),
        "mean_share_paired": round(paired, 4),
        "same_parity_pairs": count_hazards(root),
        "scratch_bytes": sum(k.facts.get("ScratchSize", 0) for k in kernels),
        "kernels_with_unknown_occupancy": sum("Occupancy" not in k.facts for k in kernels),
    }


def compare(both: list[tuple[Kernel, Kernel]]) -> Figures:
    def count_rose(kernels: list[tuple[Kernel, Kernel]], fact: str, sign: int) -> int:
        known = [(a.facts, b.facts) for a, b in kernels if fact in a.facts and fact in b.facts]
        return sum(sign * (b[fact] - a[fact]) > 0 for a, b in known)

    result: Figures = {
        "issue_cycles_vs_stock": geomean([b.cycles[b.wave] / a.cycles[32] for a, b in both]),
        "kernels_with_more_scratch": count_rose(both, "ScratchSize", 1),
    }
    trips = [b.round_trips / a.round_trips for a, b in both if a.round_trips and b.round_trips]
    result["round_trips_vs_stock"] = geomean(trips) if trips else None
    if wave32 := [(a, b) for a, b in both if b.wave == 32]:
        ratio = geomean([b.slots / a.slots for a, b in wave32])
        floor = geomean([a.floor / a.slots for a, _ in wave32])
        result |= {
            "slots_vs_stock": ratio,
            "gap_closed": round((1 - ratio) / (1 - floor), 3) if floor < 1 else None,
            "instructions_vs_stock": geomean([b.instructions / a.instructions for a, b in wave32]),
            "kernels_over_1pct_more_slots": sum(b.slots > 1.01 * a.slots for a, b in wave32),
            "kernels_with_lower_occupancy": count_rose(wave32, "Occupancy", -1),
        }
    return result


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("stock", type=Path)
    parser.add_argument("other", type=Path, nargs="?")
    parser.add_argument("--min-slots", type=int, default=50, help="skip smaller kernels")
    args = parser.parse_args()

    stock = {
        name: kernel
        for name, kernel in read_tree(args.stock, with_floor=True).items()
        if kernel.wave == 32 and kernel.slots >= max(args.min_slots, 1)
    }
    if not stock:
        parser.error(f"{args.stock} holds no wave32 kernel of {args.min_slots} slots or more")
    floor = geomean([kernel.floor / kernel.slots for kernel in stock.values()])
    report = {"stock": describe(args.stock, list(stock.values())) | {"floor_vs_stock": floor}}
    if args.other:
        other = read_tree(args.other, with_floor=False)
        if missing := [name for name in stock if name not in other]:
            parser.error(f"{len(missing)} kernels are missing, first {missing[0]}")
        both = [(kernel, other[name]) for name, kernel in stock.items()]
        report["other"] = describe(args.other, [b for _, b in both]) | compare(both)
    print(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
