// HIP 5.2 counts on declarations that clang 23 no longer makes.
#pragma once

#if __clang_major__ >= 23
extern "C" {
__device__ double __ocml_ceil_f64(double);
__device__ double __ocml_floor_f64(double);
__device__ double __ocml_rint_f64(double);
__device__ float __ockl_fdot2(_Float16 __attribute__((ext_vector_type(2))),
                              _Float16 __attribute__((ext_vector_type(2))),
                              float, bool);
}

// HIP 5.2 declares these functions itself only if it is told that clang has
// not.
#pragma push_macro("__CLANG_HIP_RUNTIME_WRAPPER_INCLUDED__")
#pragma push_macro("__llvm_amdgcn_rcp_f16")
#pragma push_macro("__llvm_amdgcn_rcp_2f16")
#undef __CLANG_HIP_RUNTIME_WRAPPER_INCLUDED__
#undef __llvm_amdgcn_rcp_f16
#undef __llvm_amdgcn_rcp_2f16
#include <hip/amd_detail/hip_fp16_math_fwd.h>
#pragma pop_macro("__CLANG_HIP_RUNTIME_WRAPPER_INCLUDED__")
#pragma pop_macro("__llvm_amdgcn_rcp_f16")
#pragma pop_macro("__llvm_amdgcn_rcp_2f16")
#endif

#include_next <hip/hip_runtime.h>
