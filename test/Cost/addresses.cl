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
