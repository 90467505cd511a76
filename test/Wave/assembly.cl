// clang assembles in one wave size, yet -S and -save-temps give the code of -c.
// RUN: rm -rf %t && mkdir %t
// DEFINE: %{cl} = env TANDEM_OPTIONS=wave=64 %cl -mcpu=gfx1100 -g -Rpass=tandem-wave -Rpass-missed=tandem-wave
// DEFINE: %{check} = FileCheck %s --implicit-check-not=remark:
// DEFINE: %{bytes} = llvm-objdump -s -r -j .text -j .rodata - <
// RUN: %{cl} -c %s -o %t/direct.o 2>&1 | %{check}
// RUN: %{bytes} %t/direct.o > %t/direct.txt
// RUN: %{cl} -S %s -o %t/a.s 2>&1 | %{check}
// RUN: FileCheck %s --check-prefix=TEXT < %t/a.s
// RUN: clang -target amdgcn-amd-amdhsa -mcpu=gfx1100 -c %t/a.s -o %t/a.o
// RUN: %{bytes} %t/a.o | diff - %t/direct.txt
// RUN: %{cl} -cl-no-stdinc -save-temps=obj -c %s -o %t/b.o 2>&1 | %{check}
// RUN: %{bytes} %t/b.o | diff - %t/direct.txt

// A file that is assembled in wave64 cannot hold wave32 code.
// RUN: env TANDEM_OPTIONS=wave=32 %cl -mcpu=gfx1100 -mwavefrontsize64 -Rpass-missed=tandem-wave \
// RUN:   -cl-no-stdinc -save-temps=obj -c %s -o %t/c.o 2>&1 | FileCheck %s --check-prefix=WIDE
// WIDE: masked keeps wave64: clang could not assemble its own output
#include "Inputs/kernels.h"
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

__attribute__((noinline)) double ratio(double a, double b) { return a > b ? a / b : b; }

// CHECK: remark: {{.*}}masked switches to wave64
// TEXT: {{^}}masked:
// TEXT: v_add_co_u32 v{{[0-9]+}}, {{vcc_lo|s[0-9]+}}, {{.*}} ; wave64: {{vcc|s\[[0-9:]+\]}}
// TEXT: .amdhsa_wavefront_size32 0
KERNEL(64) masked(__global half *narrow, __global double *wide, __global long *index) {
  unsigned long i = index[LID] * index[64 + LID];
  if (narrow[i] > narrow[LID])
    wide[i] = ratio(wide[i], wide[LID]);
}

// CHECK: remark: {{.*}}voting keeps wave32
// TEXT: {{^}}voting:
// TEXT-NOT: wave64:
// TEXT: .amdhsa_wavefront_size32 1
KERNEL(64) voting(ARGS) { out[LID] = __builtin_amdgcn_ballot_w64(ratio(in[LID], n) > 1); }
