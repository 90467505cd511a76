// RUN: rm -rf %t && mkdir %t && cd %t
// DEFINE: %{flags} = -target amdgcn-amd-amdhsa -mcpu=gfx1100 -nogpulib

// OpenCL C is optimised by default.
// RUN: clang %{flags} %s -o stock.hsaco
// RUN: tandem cc --always clang %{flags} %s -o k.hsaco
// RUN: %whose tandem k.hsaco
// RUN: tandem equiv stock.hsaco k.hsaco
// RUN: tandem cc --always clang %{flags} -S -x cl - -o - < %s | FileCheck %s --check-prefix=APART
// APART-NOT: scratch_
// APART: v_mul_f32

// -ffp-contract=fast overrides the pragma, and lives outside the IR.
// RUN: tandem cc --always clang %{flags} -ffp-contract=fast -S %s -o - | FileCheck %s
// CHECK-NOT: v_mul_f32
// CHECK: v_fma

// After a failure, the code is the compiler's own to the byte.
// DEFINE: %{fails} = env TANDEM_STRICT=0 tandem cc --time-limit=0.000001
// RUN: %{fails} clang %{flags} %s -o late.hsaco 2>&1 | FileCheck %s --check-prefix=LATE
// RUN: cmp stock.hsaco late.hsaco
// RUN: clang %{flags} -ffp-contract=fast -c %s -o stock.o
// RUN: %{fails} clang %{flags} -ffp-contract=fast -c %s -o late.o
// RUN: cmp stock.o late.o
// LATE: tandem: warning: opencl.cl: using clang's own code, because {{.*}}
// LATE-NOT: {{.}}

// RUN: %status 2 tandem cc --strict --time-limit=0.000001 clang %{flags} -c %s -o late.o
// RUN: not ls late.o

kernel void fuse(global float *P) {
#pragma clang fp contract(off)
  P += 4 * __builtin_amdgcn_workitem_id_x();
  float Product = P[1] * P[2];
  P[0] = Product + P[3];
}
