#include "kernels.h"

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// With -DTUNED, the loops are unrolled as an author would choose.
#ifdef TUNED
#define TAPS(n) _Pragma("unroll 4") for (int k = 0; k < (n); ++k)
#else
#define TAPS(n) for (int k = 0; k < (n); ++k)
#endif

INLINE void barrier_lds(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

// Fills LDS, runs the statements, and stores their sum.
#define FILTER(name, T, ...)                                                   \
  KERNEL(64)                                                                   \
  name(__global const T *restrict signal, __global const T *restrict taps,     \
       __global T *restrict out, unsigned n, float scale) {                    \
    __local T window[128], tap[64];                                            \
    unsigned t = LID;                                                          \
    window[t] = signal[t], window[64 + t] = signal[64 + t], tap[t] = taps[t];  \
    barrier_lds();                                                             \
    T sum = 0;                                                                 \
    __VA_ARGS__;                                                               \
    barrier_lds();                                                             \
    if (t < n)                                                                 \
      out[t] = sum;                                                            \
  }
