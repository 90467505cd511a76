// A bad option string from any source is one error, and leaves no output.
// RUN: rm -rf %t && mkdir %t
// RUN: %stock_cl -mcpu=gfx1100 -emit-llvm -c %s -o %t/good.bc
// RUN: %stock_cl -mcpu=gfx1100 -emit-llvm -c -DBAD %s -o %t/bad.bc
// DEFINE: %{check} = FileCheck %s --implicit-check-not=error:

// RUN: env TANDEM_OPTIONS=wave=16 not %cl -mcpu=gfx1100 -c %s -o %t/out 2>&1 | %{check} -DIN=TANDEM_OPTIONS
// RUN: env TANDEM_OPTIONS=wave=16 not %llc %t/good.bc -o %t/out 2>&1 | %{check} -DIN=TANDEM_OPTIONS
// RUN: env TANDEM_OPTIONS=wave=16 not ld.lld -shared --load-pass-plugin=%plugin --lto-partitions=2 \
// RUN:   %t/good.bc -o %t/out 2>&1 | %{check} -DIN=TANDEM_OPTIONS
// RUN: not ls %t/out

// RUN: not %llc -tandem=wave=16 %t/good.bc -o %t/out 2>&1 | %{check} -DIN=-tandem=
// RUN: not %opt -tandem=wave=16 -O1 %t/good.bc -o %t/out 2>&1 | %{check} -DIN=-tandem=
// RUN: not ls %t/out

// RUN: not %cl -mcpu=gfx1100 -DBAD -c %s -o %t/out 2>&1 | %{check} -DIN="the options of 'fill'"
// RUN: not %cl -mcpu=gfx1100 -DBAD -O0 -c %s -o %t/out 2>&1 | %{check} -DIN="the options of 'fill'"
// RUN: not %llc %t/bad.bc -o %t/out 2>&1 | %{check} -DIN="the options of 'fill'"
// RUN: not ls %t/out

// CHECK: error: tandem: in [[IN]]: unknown option 'wave=16'; the valid ones are wave=auto|32|64|keep, pair=on|off|safe, wmma=auto|dot|keep, memory=on|off, rewrite=on|off, search=none|quick|full, group=N, dynamic-lds=BYTES and off

#ifdef BAD
__attribute__((annotate("tandem:wave=16")))
#endif
__kernel void fill(__global int *out) { *out = 1; }
__kernel void clear(__global int *out) { *out = 0; }
