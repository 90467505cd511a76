"""Writes kernels with random index expressions, or compares `report` and `run` on them.

    random_addresses.py write OUT.cl
    random_addresses.py compare OBJECT
"""

import json
import random
import subprocess
import sys
from pathlib import Path

KERNELS, GROUPS, ELEMENTS = 24, 4, 1 << 18
TYPES = {"uchar": "u8", "ushort": "u16", "uint": "u32", "uint2": "u32", "uint4": "u32"}
HEADER = """
#define X __builtin_amdgcn_workitem_id_x()
#define Y __builtin_amdgcn_workitem_id_y()
#define G __builtin_amdgcn_workgroup_id_x()
"""


def index(rng):
    """Lanes spread out in one way, and groups and iterations add an offset."""
    stride = rng.choice([1, 1, 2, 3, 4, 8, 16, 17, 32, 33])
    lanes = rng.choice([
        f"X * {stride}",
        f"X * {stride} + Y * pitch",
        f"X * pitch + Y * {stride}",
        f"X / {rng.choice([2, 3, 8])} * {stride}",
        f"X % 4 * pitch + X / 4 * {stride}",
        f"(X ^ Y) * {stride} + Y * 64",
    ])
    return f"{lanes} + i * {rng.choice([128, 256, 1024])} + G * {rng.choice([0, 128, 4096])}"


class Kernel:
    def __init__(self, seed):
        rng = random.Random(seed)
        self.name = f"random{seed}"
        self.group = rng.choice([(64, 1), (128, 1), (16, 4), (8, 8), (32, 2)])
        self.pitch, self.trips = rng.choice([32, 33, 40, 64, 100]), rng.randrange(3, 12)
        self.type = rng.choice(list(TYPES))
        self.source = f"""
kernel void {self.name}(global const {self.type} *in, global {self.type} *out,
                        uint pitch, uint n) {{
  local {self.type} tile[1024];
  {self.type} sum = 0;
#pragma nounroll
  for (uint i = 0; i < n; ++i) {{
    tile[({index(rng)}) % 1024] = in[{index(rng)}];
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
    sum += tile[({index(rng)}) % 1024];
  }}
  uint i = 0;
  out[{index(rng)}] = sum;
}}"""

    def ask(self, command, code, *flags):
        x, y = self.group
        launch = [f"--kernel={self.name}", f"--group={x},{y}", f"--grid={GROUPS * x},{y}"]
        output = subprocess.check_output(["tandem", command, code, "--json", *launch, *flags])
        return json.loads(output)

    def disagreements(self, code):
        buffer = f"--arg={TYPES[self.type]}[{ELEMENTS}]"
        run = self.ask("run", code, "--caches", "--no-cycles", buffer, buffer,
                       f"--arg=u32:{self.pitch}", f"--arg=u32:{self.trips}")["caches"]
        report = self.ask("report", code, f"--arg=2={self.pitch}", f"--arg=3={self.trips}")
        kernel = report["kernels"][0]
        halves = GROUPS * self.group[0] * self.group[1] // 32
        assert len(run["accesses"]) == 4, run
        followed = [access for access in kernel["accesses"] if access["executions"]]
        for real, static in zip(run["accesses"], followed, strict=True):
            expected = {**real, "executions": real["executions"] / halves, "pattern": "known"}
            for key in "address", "space", "pattern", "executions", "fewest_passes":
                if static[key] != expected[key]:
                    yield f"{real['opcode']}: {key} is {static[key]}, not {expected[key]}"
            # The analysis follows only some of the waves, which may start elsewhere in a line.
            if abs(static["passes"] - real["passes"]) > 0.5 + 0.1 * real["passes"]:
                yield f"{real['opcode']}: {static['passes']} passes, not {real['passes']}"
        footprint, touched = kernel["memory"]["footprint_bytes"], 128 * run["served"]["DRAM"]
        if not touched / 2 <= footprint <= touched * 2:
            yield f"a footprint of {footprint} bytes, not {touched}"


def main(action, path):
    kernels = [Kernel(seed) for seed in range(KERNELS)]
    if action == "write":
        Path(path).write_text(HEADER + "\n".join(kernel.source for kernel in kernels))
        return 0
    wrong = [f"{k.name}: {text}" for k in kernels for text in k.disagreements(path)]
    print(*wrong, sep="\n")
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
