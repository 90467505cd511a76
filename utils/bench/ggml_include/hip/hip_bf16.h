// HIP 5.2 has no bfloat16 type of this name. No kernel of the suite computes
// with it.
#pragma once

struct __hip_bfloat16 {
  __bf16 Value;
  __hip_bfloat16() = default;
  __host__ __device__ __hip_bfloat16(float From) : Value(From) {}
  __host__ __device__ operator float() const { return Value; }
};
struct alignas(4) __hip_bfloat162 {
  __hip_bfloat16 x, y;
};

#define BOTH __host__ __device__ inline
BOTH float __bfloat162float(__hip_bfloat16 A) { return A; }
BOTH __hip_bfloat16 __float2bfloat16(float A) { return A; }
BOTH __hip_bfloat16 __low2bfloat16(__hip_bfloat162 A) { return A.x; }
BOTH __hip_bfloat16 __high2bfloat16(__hip_bfloat162 A) { return A.y; }
BOTH float2 __bfloat1622float2(__hip_bfloat162 A) { return float2(A.x, A.y); }
BOTH __hip_bfloat162 __float22bfloat162_rn(float2 A) { return {A.x, A.y}; }
#undef BOTH

// ggml passes bfloat16 vectors to a builtin of shorts, which clang 23 refuses.
typedef short Short16 __attribute__((ext_vector_type(16)));
#define __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32(A, B, C)                   \
  __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32(                                 \
      __builtin_bit_cast(Short16, A), __builtin_bit_cast(Short16, B), C)
