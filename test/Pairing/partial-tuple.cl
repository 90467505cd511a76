// LLVM copies a whole SGPR tuple to VGPRs although one of its parts is not set.
// RUN: %compare %opencl -mcpu=gfx1100 %s
// EXPECT: new.count("v_dual_mov_b32") >= 2
#include "kernels.h"

KERNEL(64) partial(ARGS, float s) {
  REPEAT(n) out[trip * 64 + LID] = (float4)(s, 1, 2, trip);
}
