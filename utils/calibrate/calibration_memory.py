"""Published timings of memory, each with a small OpenCL kernel that does what it describes.

The figures belong to their sources, which docs/calibration.md credits. The kernels are ours. All
were measured on the Radeon 8060S, and all are of grade B.
"""

import json
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from toolchain import TRIPLE, Toolchain, run

MIB = 1 << 20
PRELUDE = """
#define ITEM __builtin_amdgcn_workitem_id_x()
#define X ((ulong)__builtin_amdgcn_workgroup_id_x())
#define Y ((ulong)__builtin_amdgcn_workgroup_id_y())
#define ID (X * 256 + ITEM)
#define REPEAT(n) _Pragma("nounroll") for (ulong i = 0; i < n; ++i)
#define KEEP(value) if (value == 0.12345f) out[0] = 0
"""

# The "prediction" of tandem report.
Prediction = dict[str, float]


@dataclass(frozen=True)
class Probe:
    source: str
    what: str
    measured: float
    unit: str
    body: str
    grid: str
    figure: Callable[[Prediction], float]
    group: int = 256
    known_miss: str = ""

    def predict(self, tools: Toolchain) -> float:
        with tempfile.TemporaryDirectory() as folder:
            source, code = Path(folder, "probe.cl"), Path(folder, "probe.o")
            source.write_text(
                f"{PRELUDE}kernel void probe(global float *in, global float *out) {{\n"
                f"{self.body};\n}}\n")
            run([tools.llvm / "clang", f"--target={TRIPLE}", "-mcpu=gfx1151", "-nogpulib", "-O3",
                 f"-DGROUP={self.group}", "-c", source, "-o", code])
            launch = [f"--grid={self.grid}", f"--group={self.group}", "--card=8060S"]
            report = json.loads(run([tools.tandem, "report", "--json", *launch, code]).stdout)
        return self.figure(report["kernels"][0]["prediction"])


def bandwidth(source: str, what: str, measured: float, body: str, grid: str, size: int,
              miss: str = "") -> Probe:
    return Probe(source, what, measured, "GB/s", body, grid,
                 lambda p: size / p["microseconds"] / 1000, known_miss=miss)


def latency(what: str, measured: float, step: str, steps: int, group: int, miss: str = "") -> Probe:
    body = f"local float tile[GROUP]; float x = 0; REPEAT({steps}) {{ {step}; }} KEEP(x)"
    return Probe("FLASH", what, measured, "ns", body, str(group),
                 lambda p: 1000 * p["microseconds"] / steps, group, miss)


def bandwidth_probes() -> Iterator[Probe]:
    size = 1024 * MIB
    write = "((global float4 *)out)[ID] = 1"
    copy = "((global float4 *)out)[ID] = ((global float4 *)in)[ID]"
    for source, written, copied in (("FLASH", 222, 208), ("HALO", 170.5, 193.9)):
        yield bandwidth(source, "write to DRAM", written, write, str(size // 16), size)
        yield bandwidth(source, "copy in DRAM", copied, copy, str(size // 16), 2 * size)

    for stride, mib, measured in ((1, 64, 237.8), (4, 64, 59.6), (8, 128, 30.1), (1, 32, 750.7),
                                  (2, 32, 376.4)):
        items = 32768
        trips = mib * MIB // (4 * stride * items)
        body = f"float x = 0; REPEAT({trips}) x += in[(i * {items} + ID) * {stride}]; KEEP(x)"
        yield bandwidth("ENGINE", f"read one dword in {stride} of {mib} MiB", measured, body,
                        str(items), 4 * items * trips)

    def pieces(what: str, measured: float, blocks: int, along_rows: bool, miss: str = "") -> Probe:
        # A workgroup reads one piece from each of 256 rows of 40 KB.
        piece, block = ("X", "Y") if along_rows else ("Y", "X")
        grid = f"{1280 * 256},{blocks}" if along_rows else f"{blocks * 256},1280"
        total = " + ".join(f"v.s{n}" for n in range(8))
        body = (f"float8 v = ((global float8 *)in)[({block} * 256 + ITEM) * 1280 + {piece}];"
                f"KEEP({total})")
        return bandwidth("FLASH", f"read 32 B pieces, {what}", measured, body, grid,
                         blocks * 256 * 40960, miss)

    yield pieces("neighbours together, DRAM", 157, 48, True, "the model has no DRAM pages")
    yield pieces("far apart, DRAM", 10, 48, False, "the model has no DRAM pages or channels")
    yield pieces("Infinity Cache", 435, 2, True)


def time_probes() -> Iterator[Probe]:
    for mib, measured in ((8, 134), (24, 180), (64, 256), (256, 295)):
        yield latency(f"dependent loads in {mib} MB", measured, "x += in[32 * i + ITEM]",
                      mib * MIB // 128, 1)
    exchange = ('tile[ITEM] = x + 1; __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");'
                '__builtin_amdgcn_s_barrier(); __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, '
                '"workgroup"); x = tile[ITEM ^ 1]')
    for group, measured in ((512, 52), (1024, 123)):
        yield latency(f"LDS store, barrier, load in {group} work-items", measured, exchange,
                      100000, group,
                      "the model's barrier does not slow down with size" if group > 512 else "")
    yield Probe("FLASH", "empty kernel", 1.9, "us", "", "256", lambda p: p["microseconds"])

    def clock(what: str, measured: float, body: str, miss: str = "") -> Probe:
        return Probe("HALO", f"clock under {what}", measured, "MHz", body, str(64 * MIB),
                     lambda p: p["clock_mhz"], known_miss=miss)

    yield clock("a memory stream", 2841, "out[ID] = in[ID]")
    yield clock("FP32 FMA", 2067, "float x = ITEM; REPEAT(1000) x = x * x + 1; KEEP(x)",
                "the model has one loaded clock, that measured under WMMA")


def all_probes() -> list[Probe]:
    return [*bandwidth_probes(), *time_probes()]
