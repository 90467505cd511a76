// Cache lines, LDS banks, round trips and footprints, in both wave sizes.
// DEFINE: %{check} = tandem report --json %t.o --grid=16777216 --card=7900XTX \
// DEFINE:   | %python %S/Inputs/show.py | FileCheck %s
// RUN: %stock_cl -mcpu=gfx1100 -c %s -o %t.o && %{check}
// RUN: %stock_cl -mcpu=gfx1100 -mwavefrontsize64 -c %s -o %t.o && %{check}
#define ITEM __builtin_amdgcn_workitem_id_x()
#define ID (__builtin_amdgcn_workgroup_id_x() * 256L + ITEM)
#define KERNEL kernel __attribute__((reqd_work_group_size(256, 1, 1))) void

// 64 MiB fit in the Infinity Cache, even if they are read and written.
// CHECK-LABEL: kernel in_place
// CHECK: memory: known, 1 passes, 1 times, round trip 1
// CHECK: footprint 64 MiB
// CHECK: Infinity Cache gets 1.00
// CHECK: DRAM gets 0.00
KERNEL in_place(global float *p) { p[ID] += 1; }

// CHECK-LABEL: kernel strided
// CHECK: memory: known, 8 passes
// CHECK: footprint 512 MiB
// CHECK: L1 gets 8.00
KERNEL strided(global float *p) { p[8 * ID] = 1; }

// Every workgroup reads the same table.
// CHECK-LABEL: kernel shared_table
// CHECK: L2 gets 0.0
KERNEL shared_table(global const float *table, global float *p) {
  float sum = 0;
#pragma nounroll
  for (int i = 0; i < 16; ++i)
    sum += table[i * 256 + ITEM];
  p[ITEM] = sum;
}

// CHECK-LABEL: kernel gather
// CHECK: memory: known, 1 passes, 1 times, round trip 1
// CHECK: memory: gather, {{3[12][.0-9]*}} passes, 1 times, round trip 2
KERNEL gather(global const int *index, global float *p) { p[ID] = p[index[ID]]; }

// CHECK-LABEL: kernel banks
// CHECK: lds: known, 32 passes
// CHECK: lds: known, 1 passes
// CHECK: lds: known, 1 passes
// CHECK: lds: known, 1 passes
KERNEL banks(global float *p) {
  volatile local float tile[33 * 256];
  float column = tile[32 * ITEM], padded = tile[33 * ITEM];
  float swizzled = tile[32 * ITEM ^ ITEM % 32], same = tile[ITEM / 32];
  p[ID] = column + padded + swizzled + same;
}

// The start of the row is loaded, but the lanes do not scatter.
// CHECK-LABEL: kernel loaded_row
// CHECK: memory: guessed, {{[89][.0-9]*}} passes
KERNEL loaded_row(global const int *start, global float *p) { p[*start + ITEM / 4 * 32] = 1; }

// The size is not known to end before the index.
// CHECK-LABEL: kernel bounds_in_select
// CHECK: memory: guessed, 8 passes
KERNEL bounds_in_select(global float *p, int n) {
  int i = 8 * (int)ID + 8192;
  p[i < n ? i : 0] = 1;
}

// Each line is read twice in a row, so the second load hits, although all 64 together overflow L0.
// CHECK-LABEL: kernel close_repeats
// CHECK: L1 gets 1.00
KERNEL close_repeats(global const volatile float *p, global float *out) {
  float sum = 0;
#pragma unroll
  for (int row = 0; row < 32; ++row)
    sum += p[(row * 16777216L + ID) * 2], sum += p[(row * 16777216L + ID) * 2 + 1];
  out[ID] = sum;
}

// Rows of 1024 floats, in tiles of 16 x 16: a wave has two rows or four. Both sizes touch the same lines.
// RUN: %stock_cl -mcpu=gfx1100 -c %s -o %t.32.o
// RUN: %stock_cl -mcpu=gfx1100 -mwavefrontsize64 -c %s -o %t.64.o
// RUN: tandem report --json --kernel=stencil %t.32.o %t.64.o | FileCheck %s --check-prefix=STENCIL
// STENCIL: "footprint_bytes": [[#%u,BYTES:]]
// STENCIL: "footprint_bytes": [[#BYTES]]
kernel void stencil(global const float *in, global float *out) {
  long at = (__builtin_amdgcn_workgroup_id_y() * 16 + __builtin_amdgcn_workitem_id_y()) * 1024L +
            __builtin_amdgcn_workgroup_id_x() * 16 + ITEM;
  out[at] = in[at - 3072] + in[at - 2048] + in[at] + in[at + 3072];
}
