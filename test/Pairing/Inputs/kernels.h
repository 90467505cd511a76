#define LID __builtin_amdgcn_workitem_id_x()
#define KERNEL(n) __kernel __attribute__((reqd_work_group_size(n, 1, 1))) void
#define ARGS                                                                   \
  __global const float4 *restrict in, __global float4 *restrict out, int n
#define INLINE static inline __attribute__((always_inline))
#define REPEAT(n) _Pragma("nounroll") for (int trip = 0; trip < (n); ++trip)
#define EACH(i, n) _Pragma("unroll") for (int i = 0; i < (n); ++i)

// Eight operations that fit four pairs, and that stock LLVM pairs hazardously.
INLINE float4 mix4(float4 v) {
  float p = v.x * v.y, q = v.z * v.w, r = v.x * v.w, s = v.y * v.z;
  return (float4)(p - q, r + s, p + q, r - s);
}
