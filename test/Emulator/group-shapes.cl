// equiv reaches code that only runs in one of the usual groups of 256.

// RUN: %stock_cl -mcpu=gfx1100 -S %s -DCOLUMN=1 -o %t.a.s
// RUN: %stock_cl -mcpu=gfx1100 -S %s -DCOLUMN=2 -o %t.b.s
// RUN: tandem equiv %t.a.s %t.a.s | FileCheck %s -DVERDICT=same
// RUN: %status 1 tandem equiv %t.a.s %t.b.s | FileCheck %s -DVERDICT=different

#define X __builtin_amdgcn_workitem_id_x()
#define Y __builtin_amdgcn_workitem_id_y()
#define GROUP __builtin_amdgcn_workgroup_id_x()

// The last work-item writes the result.
#define TILED(W, H)                                                       \
  kernel void tile_##W##_##H(global const float *in, global float *out) { \
    local float tile[H][W];                                               \
    tile[Y][X] = in[W * H * GROUP + W * Y + X];                           \
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");                \
    __builtin_amdgcn_s_barrier();                                         \
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");                \
    if (X == W - 1 && Y == H - 1)                                         \
      out[GROUP] = tile[0][0] + tile[H - 1][COLUMN];                      \
  }

// CHECK: tile_32_8: [[VERDICT]]
TILED(32, 8)
// CHECK: tile_16_16: [[VERDICT]]
TILED(16, 16)
// CHECK: tile_8_32: [[VERDICT]]
TILED(8, 32)
// CHECK: tile_64_4: [[VERDICT]]
TILED(64, 4)
// CHECK: tile_256_1: [[VERDICT]]
TILED(256, 1)

// Small groups write too, but miss the branch.
// CHECK: last: [[VERDICT]]
kernel void last(global int *out) {
  out[X] = X;
  if (X == 255)
    out[1000] = COLUMN;
}

// Waves share a word unless each has a row of its own.
// CHECK: row_for_each_wave: [[VERDICT]]{{.*}}; with --group=32,4,1
__attribute__((amdgpu_flat_work_group_size(1, 128)))
kernel void row_for_each_wave(global const int *in, global int *out) {
  local volatile int row[4][32];
  row[Y % 4][X % 32] = in[32 * Y + X];
  out[128 * GROUP + 32 * Y + X] = row[Y % 4][(X + COLUMN) % 32];
}

// CHECK: unusual: inconclusive (no-writes): {{.*}} give --group
kernel void unusual(global int *out) {
  if (X == 23 && Y == 9)
    *out = 1;
}
