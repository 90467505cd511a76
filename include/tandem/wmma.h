//===----------------------------------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
/// \file
/// gfx11's WMMA intrinsics for HIP and OpenCL C, on every chip.
///
/// Clang rejects __builtin_amdgcn_wmma_* on gfx10.3 before Tandem can expand
/// them. Each tandem_wmma_* below takes the arguments of the builtin with the
/// same suffix, and reaches its intrinsic by name. They are macros because the
/// flags have to be constants at the call, even at -O0.
//===----------------------------------------------------------------------===//

#ifndef TANDEM_WMMA_H
#define TANDEM_WMMA_H

#if defined(__OPENCL_C_VERSION__) || defined(__OPENCL_CPP_VERSION__)
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define TANDEM_WMMA_HALF half
#define TANDEM_WMMA_DEVICE
#elif defined(__HIP__)
#define TANDEM_WMMA_HALF _Float16
#define TANDEM_WMMA_DEVICE __attribute__((device))
#else
#error "tandem/wmma.h is for HIP and OpenCL C"
#endif

typedef TANDEM_WMMA_HALF tandem_half16 __attribute__((ext_vector_type(16)));
typedef TANDEM_WMMA_HALF tandem_half8 __attribute__((ext_vector_type(8)));
typedef short tandem_short16 __attribute__((ext_vector_type(16)));
typedef short tandem_short8 __attribute__((ext_vector_type(8)));
typedef float tandem_float8 __attribute__((ext_vector_type(8)));
typedef float tandem_float4 __attribute__((ext_vector_type(4)));
typedef int tandem_int8 __attribute__((ext_vector_type(8)));
typedef int tandem_int4 __attribute__((ext_vector_type(4)));
typedef int tandem_int2 __attribute__((ext_vector_type(2)));

#define TANDEM_WMMA_DECLARE(Name, Intrinsic, D, ...)                           \
  TANDEM_WMMA_DEVICE D __tandem_wmma_##Name(__VA_ARGS__) __asm(                \
      "llvm.amdgcn.wmma." Intrinsic)
#define TANDEM_WMMA_F32(Name, Intrinsic, AB, CD)                               \
  TANDEM_WMMA_DECLARE(Name, Intrinsic, CD, AB, AB, CD)
#define TANDEM_WMMA_16(Name, Intrinsic, AB, CD)                                \
  TANDEM_WMMA_DECLARE(Name, Intrinsic, CD, AB, AB, CD, bool)
#define TANDEM_WMMA_I32(Name, Intrinsic, AB, CD)                               \
  TANDEM_WMMA_DECLARE(Name, Intrinsic, CD, bool, AB, bool, AB, CD, bool)

// A flag that is no constant is an error here, not wrong code later.
#define TANDEM_WMMA_FLAG(Flag) __builtin_choose_expr(Flag, true, false)

TANDEM_WMMA_F32(f32_16x16x16_f16_w32, "f32.16x16x16.f16.v8f32.v16f16",
                tandem_half16, tandem_float8);
#define tandem_wmma_f32_16x16x16_f16_w32(...)                                  \
  __tandem_wmma_f32_16x16x16_f16_w32(__VA_ARGS__)

TANDEM_WMMA_F32(f32_16x16x16_bf16_w32, "f32.16x16x16.bf16.v8f32.v16i16",
                tandem_short16, tandem_float8);
#define tandem_wmma_f32_16x16x16_bf16_w32(...)                                 \
  __tandem_wmma_f32_16x16x16_bf16_w32(__VA_ARGS__)

TANDEM_WMMA_16(f16_16x16x16_f16_w32, "f16.16x16x16.f16.v16f16.v16f16",
               tandem_half16, tandem_half16);
#define tandem_wmma_f16_16x16x16_f16_w32(A, B, C, High)                        \
  __tandem_wmma_f16_16x16x16_f16_w32(A, B, C, TANDEM_WMMA_FLAG(High))

TANDEM_WMMA_16(bf16_16x16x16_bf16_w32, "bf16.16x16x16.bf16.v16i16.v16i16",
               tandem_short16, tandem_short16);
#define tandem_wmma_bf16_16x16x16_bf16_w32(A, B, C, High)                      \
  __tandem_wmma_bf16_16x16x16_bf16_w32(A, B, C, TANDEM_WMMA_FLAG(High))

TANDEM_WMMA_16(f16_16x16x16_f16_tied_w32, "f16.16x16x16.f16.tied.v16f16.v16f16",
               tandem_half16, tandem_half16);
#define tandem_wmma_f16_16x16x16_f16_tied_w32(A, B, C, High)                   \
  __tandem_wmma_f16_16x16x16_f16_tied_w32(A, B, C, TANDEM_WMMA_FLAG(High))

TANDEM_WMMA_16(bf16_16x16x16_bf16_tied_w32,
               "bf16.16x16x16.bf16.tied.v16i16.v16i16", tandem_short16,
               tandem_short16);
#define tandem_wmma_bf16_16x16x16_bf16_tied_w32(A, B, C, High)                 \
  __tandem_wmma_bf16_16x16x16_bf16_tied_w32(A, B, C, TANDEM_WMMA_FLAG(High))

TANDEM_WMMA_I32(i32_16x16x16_iu8_w32, "i32.16x16x16.iu8.v8i32.v4i32",
                tandem_int4, tandem_int8);
#define tandem_wmma_i32_16x16x16_iu8_w32(SignedA, A, SignedB, B, C, Clamp)     \
  __tandem_wmma_i32_16x16x16_iu8_w32(TANDEM_WMMA_FLAG(SignedA), A,             \
                                     TANDEM_WMMA_FLAG(SignedB), B, C,          \
                                     TANDEM_WMMA_FLAG(Clamp))

TANDEM_WMMA_I32(i32_16x16x16_iu4_w32, "i32.16x16x16.iu4.v8i32.v2i32",
                tandem_int2, tandem_int8);
#define tandem_wmma_i32_16x16x16_iu4_w32(SignedA, A, SignedB, B, C, Clamp)     \
  __tandem_wmma_i32_16x16x16_iu4_w32(TANDEM_WMMA_FLAG(SignedA), A,             \
                                     TANDEM_WMMA_FLAG(SignedB), B, C,          \
                                     TANDEM_WMMA_FLAG(Clamp))

TANDEM_WMMA_F32(f32_16x16x16_f16_w64, "f32.16x16x16.f16.v4f32.v16f16",
                tandem_half16, tandem_float4);
#define tandem_wmma_f32_16x16x16_f16_w64(...)                                  \
  __tandem_wmma_f32_16x16x16_f16_w64(__VA_ARGS__)

TANDEM_WMMA_F32(f32_16x16x16_bf16_w64, "f32.16x16x16.bf16.v4f32.v16i16",
                tandem_short16, tandem_float4);
#define tandem_wmma_f32_16x16x16_bf16_w64(...)                                 \
  __tandem_wmma_f32_16x16x16_bf16_w64(__VA_ARGS__)

TANDEM_WMMA_16(f16_16x16x16_f16_w64, "f16.16x16x16.f16.v8f16.v16f16",
               tandem_half16, tandem_half8);
#define tandem_wmma_f16_16x16x16_f16_w64(A, B, C, High)                        \
  __tandem_wmma_f16_16x16x16_f16_w64(A, B, C, TANDEM_WMMA_FLAG(High))

TANDEM_WMMA_16(bf16_16x16x16_bf16_w64, "bf16.16x16x16.bf16.v8i16.v16i16",
               tandem_short16, tandem_short8);
#define tandem_wmma_bf16_16x16x16_bf16_w64(A, B, C, High)                      \
  __tandem_wmma_bf16_16x16x16_bf16_w64(A, B, C, TANDEM_WMMA_FLAG(High))

TANDEM_WMMA_16(f16_16x16x16_f16_tied_w64, "f16.16x16x16.f16.tied.v8f16.v16f16",
               tandem_half16, tandem_half8);
#define tandem_wmma_f16_16x16x16_f16_tied_w64(A, B, C, High)                   \
  __tandem_wmma_f16_16x16x16_f16_tied_w64(A, B, C, TANDEM_WMMA_FLAG(High))

TANDEM_WMMA_16(bf16_16x16x16_bf16_tied_w64,
               "bf16.16x16x16.bf16.tied.v8i16.v16i16", tandem_short16,
               tandem_short8);
#define tandem_wmma_bf16_16x16x16_bf16_tied_w64(A, B, C, High)                 \
  __tandem_wmma_bf16_16x16x16_bf16_tied_w64(A, B, C, TANDEM_WMMA_FLAG(High))

TANDEM_WMMA_I32(i32_16x16x16_iu8_w64, "i32.16x16x16.iu8.v4i32.v4i32",
                tandem_int4, tandem_int4);
#define tandem_wmma_i32_16x16x16_iu8_w64(SignedA, A, SignedB, B, C, Clamp)     \
  __tandem_wmma_i32_16x16x16_iu8_w64(TANDEM_WMMA_FLAG(SignedA), A,             \
                                     TANDEM_WMMA_FLAG(SignedB), B, C,          \
                                     TANDEM_WMMA_FLAG(Clamp))

TANDEM_WMMA_I32(i32_16x16x16_iu4_w64, "i32.16x16x16.iu4.v4i32.v2i32",
                tandem_int2, tandem_int4);
#define tandem_wmma_i32_16x16x16_iu4_w64(SignedA, A, SignedB, B, C, Clamp)     \
  __tandem_wmma_i32_16x16x16_iu4_w64(TANDEM_WMMA_FLAG(SignedA), A,             \
                                     TANDEM_WMMA_FLAG(SignedB), B, C,          \
                                     TANDEM_WMMA_FLAG(Clamp))

#undef TANDEM_WMMA_HALF
#undef TANDEM_WMMA_DEVICE
#undef TANDEM_WMMA_DECLARE
#undef TANDEM_WMMA_F32
#undef TANDEM_WMMA_16
#undef TANDEM_WMMA_I32

#endif // TANDEM_WMMA_H
