// The flag overrides the variable, and a kernel's annotation overrides both.
// RUN: %opencl -mcpu=gfx1100 -emit-llvm -c %s -o %t.bc
// DEFINE: %{llc} = %llc -mcpu=gfx1100 %t.bc -o %t.s -pass-remarks=tandem-pair
// An annotation keeps clang's second copy of a kernel alive.
// DEFINE: %{check} = grep -v __clang_ocl_kern_imp | FileCheck %s --implicit-check-not=remark
// RUN: %{llc} 2>&1 | %{check} --check-prefixes=ON,ALL
// RUN: env TANDEM_OPTIONS=wave=keep,pair=safe %{llc} 2>&1 | %{check} --check-prefixes=SAFE,ALL
// RUN: %{llc} -tandem=pair=safe 2>&1 | %{check} --check-prefixes=SAFE,ALL
// RUN: env TANDEM_OPTIONS=wave=keep,pair=safe %{llc} -tandem=pair=on 2>&1 | %{check} --check-prefixes=ON,ALL

// Only the kernel that asked to be left alone keeps its hazards.
// RUN: not tandem check %t.s | FileCheck %s --check-prefix=LEFT --implicit-check-not=plain --implicit-check-not=wants_
// LEFT: left_alone
#include "kernels.h"

#define MIXES(name)                                                            \
  KERNEL(64) name(ARGS) { out[LID] = mix4(mix4(in[LID])); }

// ON: remark: {{.*}} 'plain' has {{[0-9]+}} pairs
// SAFE: remark: {{.*}} split {{.*}} in 'plain'
MIXES(plain)
// ALL: remark: {{.*}} 'wants_on' has {{[0-9]+}} pairs
__attribute__((annotate("tandem:pair=on"))) MIXES(wants_on)
// ALL: remark: {{.*}} split {{.*}} in 'wants_safe'
__attribute__((annotate("tandem:pair=safe"))) MIXES(wants_safe)
__attribute__((annotate("tandem:off"))) MIXES(left_alone)
