// The launch: occupancy, the predicted time, and the errors of its flags.
// RUN: %stock_cl -mcpu=gfx1100 -c %s -o %t.o
// DEFINE: %{report} = tandem report %t.o

// RUN: %{report} --group=32 --dynamic-lds=65536 | FileCheck %s --check-prefix=IDLE
// IDLE: 65536 B of dynamic LDS
// IDLE: occupancy 0.50 waves per SIMD with workgroups of 32; limit: LDS

// A GiB is read at 576 GB/s, and written at 83% of that: 4.11 ms.
// RUN: %{report} --grid=268435456 --card="rx 7900 gre" --arg=2=1 | FileCheck %s --check-prefix=TIME
// TIME: bottleneck: memory bandwidth
// TIME: predicted 4.{{[12][0-9]}} ms on the RX 7900 GRE at 2245 MHz; 0% of peak arithmetic, {{9[0-9]|100}}% of DRAM bandwidth
// RUN: %{report} | FileCheck %s --check-prefix=NO-GRID --implicit-check-not=predicted
// NO-GRID: The launch fills the chip

// One FMA in each cycle is half of the peak.
// RUN: %{report} --grid=1048576 --arg=2=1000 --clock=2500 | FileCheck %s --check-prefix=PEAK
// PEAK: predicted {{.*}} ms on the RX 7900 XTX at 2500 MHz; 4{{[5-9]}}% of peak arithmetic
// PEAK: 999 trips (code)

// RUN: tandem diff %t.o %t.o --grid=4096 --dynamic-lds=1024 --json | FileCheck %s --check-prefix=DIFF
// DIFF: "predicted_microseconds":

// RUN: %{report} | awk '/^    0x/ { print "--loop=" $1 "=77" }' > %t.flag
// RUN: xargs %{report} < %t.flag | FileCheck %s --check-prefix=LOOP
// LOOP: 77 trips (user)

// RUN: not %{report} --loop=1=5 2>&1 | FileCheck %s --check-prefix=NO-LOOP
// NO-LOOP: --loop: the report lists no loop at line 1
// RUN: not %{report} --card=4090 2>&1 | FileCheck %s --check-prefix=NO-CARD
// NO-CARD: unknown card '4090'; the known ones are RX 7900 XTX,
// RUN: not %{report} --card=8060S 2>&1 | FileCheck %s --check-prefix=CHIP
// CHIP: is built for gfx1100, but the Radeon 8060S is gfx1151
// RUN: not %{report} --arg=0=1 2>&1 | FileCheck %s --check-prefix=POINTER
// POINTER: has no scalar argument 0
// RUN: not %{report} --arg=2=5000000000 2>&1 | FileCheck %s --check-prefix=WIDE
// WIDE: has 32 bits for argument 2
// RUN: not %{report} --arg=2=many 2>&1 | FileCheck %s --check-prefix=NUMBER
// NUMBER: expected the argument's index and a number
// RUN: not %{report} --dynamic-lds=65537 2>&1 | FileCheck %s --check-prefix=LDS
// LDS: passes the limit of 65536 B
// RUN: not %{report} --group=64,64 2>&1 | FileCheck %s --check-prefix=GROUP
// GROUP: --group must be from 1 to 1024 work-items
// RUN: not %{report} --arg=2=1e3 2>&1 | FileCheck %s --check-prefix=REAL
// REAL: takes int as argument 2, so --arg needs a whole number

// What can be costed, but is unlikely to be meant.
// RUN: %{report} --group=512 --clock=2000 2>&1 | FileCheck %s --check-prefix=ODD
// RUN: tandem diff %t.o %t.o --group=512 --clock=2000 2>&1 | FileCheck %s --check-prefix=ODD
// ODD: warning: copy allows workgroups of at most 256
// ODD-NEXT: warning: --clock has no effect without --grid
// RUN: %{report} --grid=256 --arg=2=1 2>&1 | FileCheck %s --check-prefix=SMALL --implicit-check-not=warning:
// SMALL: ; not reached
// SMALL: The launch is too small to fill the chip

kernel void copy(global const float *in, global float *out, int n) {
  long id = __builtin_amdgcn_workgroup_id_x() * 256L + __builtin_amdgcn_workitem_id_x();
  float x = in[id];
#pragma nounroll
  for (int i = 1; i < n; ++i)
#pragma unroll
    for (int step = 0; step < 64; ++step)
      x = __builtin_fmaf(x, x, 1);
  out[id] = x;
}
