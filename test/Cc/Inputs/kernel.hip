#include "launch.h"

#ifndef NAME
#define NAME scale
#endif

#ifdef CALLS
__attribute__((device)) float twice(float X);
#elif defined(DEFINES)
__attribute__((device)) float twice(float X) { return 2 * X; }
#else
static __attribute__((device)) float twice(float X) { return 2 * X; }
#endif

#if defined(WARNS) && defined(__GFX11__)
#warning a device warning
#endif

extern "C" __attribute__((global)) void NAME(float *P) {
  float *Own = P + 4 * __builtin_amdgcn_workitem_id_x();
  float A = Own[0], B = Own[1], C = Own[2], D = Own[3];
  Own[0] = twice(A * B + C);
  Own[1] = C * D - A;
#if defined(ASM) && defined(__GFX11__)
  asm volatile(ASM);
#endif
}
