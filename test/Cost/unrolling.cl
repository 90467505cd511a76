// However a loop is unrolled, its parts share one trip count, and move the same bytes over the same memory.
// DEFINE: %{show} = tandem report --json %t.o --trip-count=11 | %python %S/Inputs/show.py
// RUN: %stock_cl -mcpu=gfx1100 -c %s -o %t.o && %{show} | FileCheck %s
#define ITEM __builtin_amdgcn_workitem_id_x()
#define ID (__builtin_amdgcn_workgroup_id_x() * 256 + ITEM)
#define KERNEL kernel __attribute__((reqd_work_group_size(256, 1, 1))) void
#define ROLLED _Pragma("nounroll")
#define STEP x = x * x + p[i], i += step
#define ALL(test) !__builtin_amdgcn_ballot_w32(!(test))

// CHECK-LABEL: kernel rolled
// CHECK: loop: 11 trips, default
// CHECK: 48 bytes
// CHECK: footprint 48 MiB
KERNEL rolled(global const float *p, global float *out, int n, int step) {
  float x = 0;
  ROLLED for (int i = ID; i < n;) STEP;
  out[ID] = x;
}

// CHECK-LABEL: kernel run_time_stride
// CHECK: loop: 2 trips, unrolled
// CHECK: loop: 3 trips, remainder
// CHECK: 48 bytes
// CHECK: footprint 48 MiB
KERNEL run_time_stride(global const float *p, global float *out, int n, int step) {
  float x = 0;
  int i = ID;
  ROLLED while (ALL(i + 3 * step < n)) STEP, STEP, STEP, STEP;
  ROLLED while (i < n) STEP;
  out[ID] = x;
}

// Nothing is known about the arguments of a device function.
// RUN: tandem report --json %t.o --trip-count=11 --kernel=unknown_stride | %python %S/Inputs/show.py \
// RUN:   | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: loop: 2 trips, unrolled
// UNKNOWN: loop: 3 trips, remainder
float unknown_stride(global const float *p, int i, int n, int step) {
  float x = 0;
  ROLLED while (i + 3 * step < n) STEP, STEP, STEP, STEP;
  ROLLED while (i < n) STEP;
  return x;
}

// CHECK-LABEL: kernel divergent_count
// CHECK: loop: 2 trips, unrolled
// CHECK: loop: 3 trips, remainder
KERNEL divergent_count(global const int *ends, global float *p) {
  float x = 0;
  int i = ends[ID], n = ends[ID + 1], step = 1;
  ROLLED while (i + 3 < n) STEP, STEP, STEP, STEP;
  ROLLED while (i < n) STEP;
  p[ID] = x;
}

// CHECK-LABEL: kernel unrolled_twice
// CHECK: loop: 1 trips, unrolled
// CHECK: loop: 1 trips, unrolled
// CHECK: loop: 1 trips, remainder
// CHECK: 48 bytes
KERNEL unrolled_twice(global const float *p, global float *out, int n, int step) {
  float x = 0;
  int i = ID;
  ROLLED while (i + 7 * step < n) STEP, STEP, STEP, STEP, STEP, STEP, STEP, STEP;
  ROLLED while (i + step < n) STEP, STEP;
  ROLLED while (i < n) STEP;
  out[ID] = x;
}

// CHECK-LABEL: kernel by_two
// CHECK: loop: 5 trips, unrolled
// CHECK: 48 bytes
// RUN: tandem report --json %t.o --kernel=by_two | %python %S/Inputs/show.py | FileCheck %s --check-prefix=EVEN
// EVEN: loop: 4 trips, unrolled
// EVEN: 36 bytes
KERNEL by_two(global const float *p, global float *out, int n, int step) {
  float x = 0;
  int i = ID;
#pragma unroll 2
  for (int k = 0; k < n; ++k) STEP;
  out[ID] = x;
}

// Only the first of the eight waves passes the test: 3 + 7 * 11 = 8 * 10.
// CHECK-LABEL: kernel one_wave_unrolled
// CHECK: loop: 2 trips, unrolled
// CHECK: loop: 10 trips, remainder
// CHECK: 48 bytes
KERNEL one_wave_unrolled(global const float *p, global float *out, int n, int step) {
  float x = 0;
  int i = ID;
  if (ITEM < 32)
    ROLLED while (i + 3 * step < n) STEP, STEP, STEP, STEP;
  ROLLED while (i < n) STEP;
  out[ID] = x;
}

// The first loop reads four times as much, but both take the same steps.
// CHECK-LABEL: kernel two_passes
// CHECK: loop: 11 trips, default
// CHECK: loop: 11 trips, default
KERNEL two_passes(global float *p, int n) {
  float x = 0;
  ROLLED for (int i = ITEM; i < n; i += 256) x += p[i] + p[i + n] + p[i + 2 * n] + p[i + 3 * n];
  ROLLED for (int i = ITEM; i < n; i += 256) x *= p[i];
  p[ITEM] = x;
}

// Rows of a guessed length overlap. That four copies step as far as a guessed size must not part them.
// CHECK-LABEL: kernel rows_rolled
// CHECK: footprint [[#MIB:]] MiB
KERNEL rows_rolled(global const float *p, global float *out, int n) {
  float x = 0;
  int i = __builtin_amdgcn_workgroup_id_x() * (n / 4) + ITEM, step = 256;
  ROLLED for (int k = 0; k < 12; ++k) STEP;
  out[ID] = x;
}
// CHECK-LABEL: kernel rows_unrolled
// CHECK: footprint [[#MIB]] MiB
KERNEL rows_unrolled(global const float *p, global float *out, int n) {
  float x = 0;
  int i = __builtin_amdgcn_workgroup_id_x() * (n / 4) + ITEM, step = 256;
  ROLLED for (int k = 0; k < 3; ++k) STEP, STEP, STEP, STEP;
  out[ID] = x;
}
