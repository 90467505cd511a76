// A function whose proof fails gets its pair=safe code and a warning, whatever -Werror or -w say.
// DEFINE: %{cl} = %opencl -mcpu=gfx1100 -fpass-plugin=%plugin -mllvm -verify-machineinstrs -S %s \
// DEFINE:   -mllvm -tandem=memory=off
// DEFINE: %{broken} = %{cl} -mllvm -tandem-seed-fault=broken -fno-caret-diagnostics
// RUN: env TANDEM_STRICT= %{broken} -Werror -Rpass=tandem -Rpass-missed=tandem -o %t.s 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not="'broken'"
// RUN: env TANDEM_STRICT= %{broken} -w -o %t.s 2>&1 | FileCheck %s --check-prefix=WARNING
// CHECK: warning: tandem: in 'broken': the function keeps its pair=safe code
// CHECK-SAME: may see another value
// CHECK-SAME: please report it with
// CHECK: remark: split {{.*}} pairs in 'broken' as hazardous
// CHECK: remark: 'sound' has {{[0-9]+}} pairs
// WARNING: warning: tandem: in 'broken'

// The code is exactly that of pair=safe, memory clauses and debug information included.
// RUN: env TANDEM_STRICT= %{broken} -DALONE -g -o - 2> %t.log | grep -v 'ident.*Tandem' > %t.fallback.s
// RUN: env TANDEM_OPTIONS=wave=keep,pair=safe %{cl} -DALONE -g -o - | grep -v 'ident.*Tandem' > %t.safe.s
// RUN: diff %t.safe.s %t.fallback.s
// RUN: grep s_clause %t.fallback.s

// Tests and benchmarks set TANDEM_STRICT.
// RUN: not %{broken} -o %t.s 2>&1 | FileCheck %s --check-prefix=STRICT
// STRICT: error: tandem: in 'broken': {{.*}} could not be proved
#include "kernels.h"

KERNEL(64) broken(ARGS) {
  float4 v = in[LID] + in[LID + 64];
  REPEAT(n) v = mix4(v);
  out[LID] = v;
}

#ifndef ALONE
KERNEL(64) sound(ARGS) { out[LID] = mix4(mix4(in[LID])); }
#endif
