// Every distance in segments of every width, under an EXEC that the data choose.
// RUN: %compare %opencl -mcpu=gfx1100 %s
// RUN: %compare %opencl -mcpu=gfx1100 -mwavefrontsize64 -DWIDEST=64 -DFEW %s
// EXPECT: stock.count("ds_bpermute") > 50 and new.count("ds_bpermute") == 0
#include "Inputs/shuffles.h"

#ifndef WIDEST
#define WIDEST 32
#endif

#define CASE(name, width, distance)                                            \
  KERNEL(128) name(global int4 *x) {                                           \
    int4 v = x[ITEM];                                                          \
    if (v.x > v.y)                                                             \
      x[ITEM] = (int4)(shuffle_xor(v.x, distance, width),                      \
                       shuffle_up(v.y, distance, width),                       \
                       shuffle_down(v.z, distance, width),                     \
                       shuffle_index(v.w, distance, width));                   \
  }
#define CASES2(name, w, d) CASE(name##0, w, d) CASE(name##1, w, d + 1)
#define CASES4(name, w, d) CASES2(name##0, w, d) CASES2(name##1, w, d + 2)
#define CASES8(name, w, d) CASES4(name##0, w, d) CASES4(name##1, w, d + 4)

CASES4(widest_a, WIDEST, 1) CASES4(widest_b, WIDEST, 14)
CASES4(half_a, WIDEST / 2, 1) CASES4(eight_a, 8, 1)
#ifndef FEW
CASES8(widest_c, 32, 5) CASE(widest_d, 32, 13)
CASES8(widest_e, 32, 18) CASES4(widest_f, 32, 26) CASES2(widest_g, 32, 30)
CASES8(half_b, 16, 5) CASES4(half_c, 16, 13)
CASES4(eight_b, 8, 5) CASES4(four, 4, 1) CASES2(two, 2, 1)
#endif
