// Lines, hits and bank conflicts that can be worked out from the source.
// RUN: %stock_cl -mcpu=gfx1100 -gline-tables-only -w -c %s -o %t.o
// RUN: %stock_cl -mcpu=gfx1100 -gline-tables-only -w -mwavefrontsize64 -c %s -o %t.64.o
// DEFINE: %{flags} = --caches --no-cycles --arg='f32[2097152]' --arg='f32[256]' --group=64
#define ID __builtin_amdgcn_workitem_id_x()

// RUN: tandem run %t.o %{flags} --kernel=strided --arg=i32:1 | FileCheck %s --check-prefix=DENSE
// RUN: tandem run %t.o %{flags} --kernel=strided --arg=i32:8 | FileCheck %s --check-prefix=SPARSE
// RUN: tandem run %t.64.o %{flags} --kernel=strided --arg=i32:8 | FileCheck %s --check-prefix=SPARSE
// DENSE: simulated the caches of the RX 7900 XTX
// DENSE: memory 4 cache lines, 1.00 for each access; served by DRAM 100%
// SPARSE: global_load_b32 2 8.00 1.00 DRAM 100% ({{.*}}caches.cl:[[@LINE+2]])
kernel void strided(global const float *in, global float *out, int stride) {
  out[ID] = in[ID * stride];
}

// Each of the 48 WGPs gets two groups that read the same lines, and each of the 12 arrays has 4 WGPs.
// RUN: tandem run %t.o %{flags} --kernel=strided --arg=i32:1 --grid=6144 --json \
// RUN:   | FileCheck %s --check-prefix=SHARED
// SHARED: "opcode": "global_load_b32"
// SHARED: "DRAM": 2,
// SHARED-NEXT: "Infinity Cache": 0,
// SHARED-NEXT: "L0": 96,
// SHARED-NEXT: "L1": 72,
// SHARED-NEXT: "L2": 22

// The second sweep hits in the first level that holds the whole array.
// DEFINE: %{sweep} = tandem run %t.o %{flags} --kernel=sweeps
// RUN: %{sweep} --arg=i32:16 | grep 'global_load.* L0 50%, DRAM 50%'
// RUN: %{sweep} --arg=i32:128 | grep 'global_load.* L1 50%, DRAM 50%'
// RUN: %{sweep} --arg=i32:4096 | grep 'global_load.* L2 50%, DRAM 50%'
// RUN: %{sweep} --arg=i32:8192 | grep 'global_load.* Infinity Cache 50%, DRAM 50%'
// A record that outgrows its part of the memory limit is replayed in pieces.
// RUN: tandem run %t.o --caches --no-cycles --kernel=sweeps --arg='f32[4096]' --arg='f32[64]' --arg=i32:16 \
// RUN:   --group=64 --grid=65536 --max-memory=1 | grep 'global_load.* 8192  *32.00 .* L0 9[0-9]%'
kernel void sweeps(global const float *in, global float *out, int kib) {
  float sum = 0;
#pragma nounroll
  for (int i = 0; i < kib / 4; ++i)
    sum += in[(i * 64 + ID) * 32 % (kib * 256)];
  out[ID] = sum;
}

// DEFINE: %{banks} = tandem run %t.o %{flags} --kernel=banks
// RUN: %{banks} --arg=i32:0 | grep 'LDS  *4 passes through the banks, 0 of them'
// RUN: %{banks} --arg=i32:33 | grep 'LDS  *4 passes through the banks, 0 of them'
// RUN: %{banks} --arg=i32:2 | grep 'LDS  *6 passes through the banks, 2 of them'
// RUN: %{banks} --arg=i32:32 | grep 'LDS  *66 passes through the banks, 62 of them'
kernel void banks(global const float *in, global float *out, int stride) {
  local float tile[64 * 33];
  tile[ID] = in[ID];
  __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup");
  out[ID] = tile[ID * stride];
}

// The lanes of a wave share each line of scratch memory.
// RUN: tandem run %t.o %{flags} --kernel=stack --arg=i32:3 | FileCheck %s --check-prefix=SCRATCH
// SCRATCH: scratch_load_b32 2 1.00 1.00
kernel void stack(global const float *in, global float *out, int index) {
  volatile float own[100];
  own[index] = in[ID];
  out[ID] = own[index];
}

// RUN: not %{banks} --arg=i32:0 --card=voodoo 2>&1 | grep "error: .*voodoo"
// RUN: not tandem run %t.o --card=7900xtx 2>&1 | grep "error: --card needs --caches"
