// Trip counts, and the sides that branches take.
// RUN: %stock_cl -mcpu=gfx1100 -c %s -o %t.o
// DEFINE: %{report} = tandem report --json %t.o
// DEFINE: %{show} = %python %S/Inputs/show.py
// RUN: %{report} --trip-count=10 | %{show} | FileCheck %s
// RUN: %{report} --kernel=unrolled --arg 1=2816 | %{show} | FileCheck %s --check-prefix=STATED
// RUN: %{report} --kernel=either --arg 1=0 | %{show} | FileCheck %s --check-prefix=SHORT
#define ITEM __builtin_amdgcn_workitem_id_x()
#define KERNEL kernel __attribute__((reqd_work_group_size(256, 1, 1))) void
#define ROLLED _Pragma("nounroll")
#define STEPS(n, f) _Pragma("unroll") for (int s = 0; s < n; ++s) x = f(x)

// CHECK-LABEL: kernel constant_in_open
// CHECK: loop: 10 trips, default
// CHECK: loop: 100000 trips, code
KERNEL constant_in_open(global float *p, int n) {
  float x = p[ITEM];
  ROLLED for (int i = 0; i < n; ++i)
    ROLLED for (int j = 0; j < 300000; j += 3) x = x * x + j;
  p[ITEM] = x;
}

// CHECK-LABEL: kernel halving
// CHECK: loop: 11 trips, code
KERNEL halving(global int *p) {
  ROLLED for (int step = 1024; step; step >>= 1) p[step + ITEM] += step;
}

// The inner loop runs 1 to 100 times.
// CHECK-LABEL: kernel triangle
// CHECK: loop: 100 trips, code
// CHECK: loop: 50.5 trips, code
KERNEL triangle(global float *p) {
  float x = p[ITEM];
  ROLLED for (int i = 1; i <= 100; ++i)
    ROLLED for (int j = 0; j < i; ++j) x = x * x + j;
  p[ITEM] = x;
}

// Each work-item has 10 elements, or 11 with the argument.
// CHECK-LABEL: kernel unrolled
// CHECK: loop: 2 trips, unrolled
// CHECK: loop: 2 trips, remainder
// STATED: loop: 2 trips, code
// STATED: loop: 3 trips, code
KERNEL unrolled(global float *p, int n) {
  float x = 0;
  int i = ITEM;
  ROLLED for (; i < n - 768; i += 1024)
    x += p[i] + p[i + 256L] + p[i + 512L] + p[i + 768L];
  ROLLED for (; i < n; i += 256) x += p[i];
  p[ITEM] = x;
}

// CHECK-LABEL: kernel unrelated
// CHECK: loop: 10 trips, default
// CHECK: loop: 10 trips, default
KERNEL unrelated(global float *p, int n, int m) {
  float x = 0;
  ROLLED for (int i = 0; i < n; ++i) x += p[i * 256 + ITEM];
  ROLLED for (int i = 0; i < m; ++i) p[i * 256 + ITEM] *= x;
}

// CHECK-LABEL: kernel either
// CHECK: {{^  10[0-9]}} VALU operations
// SHORT: {{^  4[0-9]}} VALU operations
KERNEL either(global float *p, int flag) {
  float x = p[ITEM];
  if (flag)
    STEPS(100, __builtin_amdgcn_exp2f);
  else
    STEPS(40, __builtin_amdgcn_logf);
  p[ITEM] = x;
}

// CHECK-LABEL: kernel both
// CHECK: {{^  14[0-9]}} VALU operations
KERNEL both(global float *p) {
  float x = p[ITEM];
  if (x > 0)
    STEPS(100, __builtin_amdgcn_exp2f);
  else
    STEPS(40, __builtin_amdgcn_logf);
  p[ITEM] = x;
}

// Two of the eight waves do the work.
// CHECK-LABEL: kernel some_waves
// CHECK: memory: known, 1 passes, 0.25 times
KERNEL some_waves(global float *p) {
  if (ITEM < 64)
    p[ITEM] = __builtin_amdgcn_exp2f(p[ITEM]);
}

// No other workgroup does anything, so the first is the one to cost.
// CHECK-LABEL: kernel first_group_only
// CHECK: memory: known, 1 passes, 1 times
KERNEL first_group_only(global float *p) {
  if (__builtin_amdgcn_workgroup_id_x() == 0)
    p[ITEM] = 1;
}
