// HIP's device code is paired with no option given, and its host code is stock's.
// RUN: env TANDEM_OPTIONS= %compare %stock_hip --offload-arch=gfx1100 --offload-device-only -cuid=a %s
// EXPECT: stock.hazards > 0 and new.loop.slots == new.loop.pairs == 4
// RUN: %stock_hip --offload-arch=gfx1100 --offload-host-only -cuid=a -c %s -o %t.stock.o
// RUN: %hip --offload-arch=gfx1100 --offload-host-only -cuid=a -c %s -o %t.o
// RUN: cmp %t.stock.o %t.o
struct dim3 {
  unsigned x, y, z;
};
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);
using float4 = float __attribute__((ext_vector_type(4)));

#pragma clang fp contract(off)
__attribute__((host, device, always_inline)) inline float4 repeat(float4 v, int n) {
#pragma nounroll
  for (int trip = 0; trip < n; ++trip) {
    float p = v.x * v.y, q = v.z * v.w, r = v.x * v.w, s = v.y * v.z;
    v = float4{p - q, r + s, p + q, r - s};
  }
  return v;
}

extern "C" __attribute__((global)) void mixes(float4 *data, int n) {
  data += __builtin_amdgcn_workitem_id_x();
  *data = repeat(*data, n);
}

float4 onHost(float4 v, int n) { return repeat(v, n); }
