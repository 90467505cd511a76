#define LID __builtin_amdgcn_workitem_id_x()
#define KERNEL(n) __kernel __attribute__((reqd_work_group_size(n, 1, 1))) void
#define ARGS                                                                   \
  __global const float *restrict in, __global float *restrict out, int n

// FMAs with modifiers: they cannot pair, and take one pass in wave64.
static inline __attribute__((always_inline)) float churn(float x, float g,
                                                         int n) {
  float s[8];
  for (int i = 0; i < 8; ++i)
    s[i] = x + i;
#pragma nounroll
  for (int trip = 0; trip < n; ++trip)
#pragma unroll
    for (int i = 0; i < 16; ++i)
      s[i & 7] = __builtin_fmaf(-__builtin_fabsf(s[i & 7]), g, 1.0f);
  return s[0] + s[1] + s[2] + s[3] + s[4] + s[5] + s[6] + s[7];
}
#define CHURN churn(in[LID], in[64 + LID], n)
