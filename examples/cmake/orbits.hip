// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Iterates z = z * z + c for two points per work-item.

// What <hip/hip_runtime.h> would declare.
struct dim3 {
  unsigned X, Y, Z;
};
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **,
                               decltype(sizeof(0)), void *);

struct Point {
  float Re, Im;
};

static __attribute__((device)) Point step(Point Z, Point C) {
  return {Z.Re * Z.Re - Z.Im * Z.Im + C.Re, 2 * Z.Re * Z.Im + C.Im};
}

extern "C" __attribute__((global)) void orbits(Point *Points, int Steps) {
  unsigned Index = __builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x() +
                   __builtin_amdgcn_workitem_id_x();
  Point *Own = Points + 2 * Index;
  Point A = Own[0], B = Own[1];
  for (int I = 0; I < Steps; ++I) {
    A = step(A, Own[0]);
    B = step(B, Own[1]);
  }
  Own[0] = A;
  Own[1] = B;
}
