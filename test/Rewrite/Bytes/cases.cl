// Plain source takes at most 10% more VALU cycles than a version tuned by hand.
// RUN: %compare %opencl -mcpu=gfx1100 %s
// RUN: %compare %opencl -mcpu=gfx1151 -mwavefrontsize64 %s
// EXPECT: all(new[k].slots <= 1.1 * stock[k + "_tuned"].slots for k in ["dot", "centre", "subtract", "look_up", "widen", "widen_signed", "byte_perm"])
// EXPECT: new["dot"].count("v_dot4") == 4 and new["dot"].count("v_mul|v_mad|v_perm") == 0
// EXPECT: new["look_up"].count("global_load") == 2 and new["look_up"].count("v_lshrrev_b64") == 0
// EXPECT: stock["byte_perm"].count("ds_|scratch_") > 0 == new["byte_perm"].count("ds_|scratch_")

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define UNROLL _Pragma("unroll")
#define PERM __builtin_amdgcn_perm

#define KERNEL(name, In, Out, expression)                                                  \
  __kernel __attribute__((reqd_work_group_size(64, 1, 1))) void name(                      \
      __global const In *restrict as, __global const In *restrict bs,                      \
      __global Out *restrict out) {                                                        \
    uint t = __builtin_amdgcn_workitem_id_x();                                             \
    In a = as[t], b = bs[t];                                                               \
    out[t] = expression;                                                                   \
  }
#define BOTH(name, In, Out, use)                                                           \
  KERNEL(name, In, Out, use(plain_##name))                                                 \
  KERNEL(name##_tuned, In, Out, use(tuned_##name))

static int plain_dot(int a, int b, int sum) {
  char4 x = as_char4(a), y = as_char4(b);
  return sum + x.s0 * y.s0 + x.s1 * y.s1 + x.s2 * y.s2 + x.s3 * y.s3;
}
static int tuned_dot(int a, int b, int sum) {
  return __builtin_amdgcn_sudot4(true, a, true, b, sum, false);
}
#define CHAIN(f) f(a.w, b.w, f(a.z, b.z, f(a.y, b.y, f(a.x, b.x, 0))))
BOTH(dot, int4, int, CHAIN)

static uint six_bits(uint low, uint high) { return (low & 0x0f0f0f0f) | (high & 0x30303030); }
static int plain_centre(uint low, uint high) {
  return as_int(__builtin_elementwise_sub_sat(as_char4(six_bits(low, high)), (char4)32));
}
static int tuned_centre(uint low, uint high) {
  return (six_bits(low, high) + 0x60606060) ^ 0x80808080;
}
#define FIELDS(f) (int4)(f(a.x, b.x << 4), f(a.x >> 4, b.x << 2), f(a.y, b.x), f(a.y >> 4, b.x >> 2))
BOTH(centre, uint2, int4, FIELDS)

static uint plain_subtract(uint a, uint b) { return as_uint(as_uchar4(a) - as_uchar4(b)); }
static uint tuned_subtract(uint a, uint b) {
  return ((a | 0x80808080) - (b & 0x7f7f7f7f)) ^ (~(a ^ b) & 0x80808080);
}
#define EACH(f) (uint4)(f(a.x, b.x), f(a.y, b.y), f(a.z, b.z), f(a.w, b.w))
BOTH(subtract, uint4, uint4, EACH)

static __constant uchar ramp[8] = {0, 9, 26, 53, 90, 137, 192, 255};
static uint2 plain_look_up(ulong palette, uint2 codes) {
  uint bytes = 0;
  UNROLL for (int k = 0; k < 32; k += 8)
    bytes |= (uint)(palette >> 8 * (codes.x >> k & 7) & 255) << k;
  uchar4 i = as_uchar4(codes.y & 0x07070707);
  return (uint2)(bytes, as_uint((uchar4)(ramp[i.s0], ramp[i.s1], ramp[i.s2], ramp[i.s3])));
}
static uint2 tuned_look_up(ulong palette, uint2 codes) {
  codes &= 0x07070707;
  return (uint2)(PERM(palette >> 32, palette, codes.x), PERM(0xffc0895a, 0x351a0900, codes.y));
}
#define NIBBLES(f) (uint4)(f(as_ulong(a), b), f(as_ulong(a), b >> 4))
BOTH(look_up, uint2, uint4, NIBBLES)

static half4 biased(uint bytes) {
  return as_half4((uint2)(PERM(0x64646464, bytes, 0x04010400), PERM(0x64646464, bytes, 0x04030402)));
}
static half4 plain_widen(uint bytes) { return __builtin_convertvector(as_uchar4(bytes), half4); }
static half4 tuned_widen(uint bytes) { return biased(bytes) - (half)1024; }
static half4 plain_widen_signed(uint bytes) { return __builtin_convertvector(as_char4(bytes), half4); }
static half4 tuned_widen_signed(uint bytes) { return biased(bytes ^ 0x80808080) - (half)1152; }
#define HALVES(f) (half16)(f(a.x), f(a.y), f(a.z), f(a.w))
BOTH(widen, uint4, half16, HALVES)
BOTH(widen_signed, uint4, half16, HALVES)

// A union of words and bytes, as in HIP's __byte_perm.
static uint plain_byte_perm(uint2 table, uint codes) {
  union {
    struct { uint low, high; } words;
    uchar bytes[8];
  } in = {{table.x, table.y}};
  uchar4 result;
  UNROLL for (int k = 0; k < 4; ++k) result[k] = in.bytes[codes >> 8 * k & 7];
  return as_uint(result);
}
static uint tuned_byte_perm(uint2 table, uint codes) {
  return PERM(table.y, table.x, codes & 0x07070707);
}
#define ONCE(f) f(a, b.x)
BOTH(byte_perm, uint2, uint, ONCE)

// A long sum of single loads is rewritten in pieces, and none is left over.
// EXPECT: new["long_sum"].count("v_dot4") == 24 and new["long_sum"].count("v_mul|v_mad") == 0
static __constant char levels[16] = {-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113};
__kernel __attribute__((reqd_work_group_size(64, 1, 1))) void
long_sum(__global const uchar *restrict codes, __global const char *restrict x, __global int *restrict out) {
  uint t = __builtin_amdgcn_workitem_id_x();
  int sum = 0;
  UNROLL for (int k = 0; k < 96; ++k) sum += levels[codes[128 * t + k] & 15] * x[128 * t + k];
  out[t] = sum;
}
