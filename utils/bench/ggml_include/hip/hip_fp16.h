// Adds what ggml uses of half precision and HIP 5.2 lacks.
#pragma once
#include <hip/hip_runtime.h>

#include_next <hip/hip_fp16.h>

__device__ inline __half __hmax(__half A, __half B) {
  return __half_raw{
      _Float16(__builtin_fmaxf(__half_raw(A).data, __half_raw(B).data))};
}
__device__ inline __half2 __shfl_xor(__half2 A, int Mask, int Width) {
  return __half2_raw{__builtin_bit_cast(
      _Float16_2,
      __shfl_xor(__builtin_bit_cast(int, __half2_raw(A).data), Mask, Width))};
}
__device__ inline __half2 __shfl_up(__half2 A, unsigned Delta, int Width) {
  return __half2_raw{__builtin_bit_cast(
      _Float16_2,
      __shfl_up(__builtin_bit_cast(int, __half2_raw(A).data), Delta, Width))};
}
