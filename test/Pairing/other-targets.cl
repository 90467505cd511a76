// Other chips with VOPD, or without, get stock's bytes, and so does the option off.
// DEFINE: %{flags} =
// DEFINE: %{same} = %opencl %{flags} -c %s -o %t.stock.o && \
// DEFINE:   %opencl %{flags} -fpass-plugin=%plugin -c %s -o %t.o && cmp %t.stock.o %t.o
// REDEFINE: %{flags} = -mcpu=gfx1200
// RUN: %{same}
// REDEFINE: %{flags} = -mcpu=gfx1250
// RUN: %{same}
// REDEFINE: %{flags} = -mcpu=gfx1030 -g
// RUN: %{same}
// REDEFINE: %{flags} = -mcpu=gfx90a -O0
// RUN: %{same}
// RUN: export TANDEM_OPTIONS=off
// REDEFINE: %{flags} = -mcpu=gfx1100
// RUN: %{same}
#include "kernels.h"

KERNEL(64) mixes(ARGS) {
  float4 v = in[LID];
  REPEAT(n) v = mix4(v);
  out[LID] = v;
}
