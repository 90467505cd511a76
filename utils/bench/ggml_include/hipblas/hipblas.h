// Debian 12 has no hipBLAS. ggml's common header names these, and no kernel of
// the suite calls them.
#pragma once

typedef void *hipblasHandle_t;
enum hipblasStatus_t {
  HIPBLAS_STATUS_SUCCESS,
  HIPBLAS_STATUS_NOT_INITIALIZED,
  HIPBLAS_STATUS_ALLOC_FAILED,
  HIPBLAS_STATUS_INVALID_VALUE,
  HIPBLAS_STATUS_MAPPING_ERROR,
  HIPBLAS_STATUS_EXECUTION_FAILED,
  HIPBLAS_STATUS_INTERNAL_ERROR,
  HIPBLAS_STATUS_NOT_SUPPORTED,
  HIPBLAS_STATUS_ARCH_MISMATCH
};
hipblasStatus_t hipblasCreate(hipblasHandle_t *);
hipblasStatus_t hipblasSetStream(hipblasHandle_t, hipStream_t);
