"""The suite for hiprtc and OpenCL: CLBlast's single-precision kernels."""

import shlex
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import comgr_client
from make_corpus import SUITES, unpack

# CLBlast's CUDA back end compiles the same kernels behind a prelude such as this one.
OPENCL_AS_HIP = """
#define __kernel extern "C" __global__
#define __global
#define __constant
#define __local __shared__
#define LOCAL_PTR
#define USE_INLINE_KEYWORD
#define inline __device__
#define CUDA
#define restrict __restrict__
#define reqd_work_group_size(x, y, z) amdgpu_flat_work_group_size(1, (x) * (y) * (z))
#define AXIS(v, axis) ((int)((axis) == 0 ? v.x : (axis) == 1 ? v.y : v.z))
#define get_local_id(axis) AXIS(threadIdx, axis)
#define get_group_id(axis) AXIS(blockIdx, axis)
#define get_num_groups(axis) AXIS(gridDim, axis)
#define get_local_size(axis) AXIS(blockDim, axis)
#define get_global_size(axis) (get_num_groups(axis) * get_local_size(axis))
#define get_global_id(axis) (get_group_id(axis) * get_local_size(axis) + get_local_id(axis))
#define barrier(flags) __syncthreads()
#define mad(a, b, c) ((a) * (b) + (c))
typedef float float8 __attribute__((ext_vector_type(8)));
typedef float float16 __attribute__((ext_vector_type(16)));
"""


def jobs(
    client: str, libraries: Path, chip: str, cache: Path, scratch: Path
) -> Iterator[tuple[str, Callable[[], bytes]]]:
    suite = SUITES["clblast"]
    root = next(unpack(suite.packages.split(), cache).glob(suite.root))
    for name, text, flags in suite.units(root, sorted(root.glob(suite.glob))):
        if name.startswith("s"):
            source = scratch / name
            source.write_text(OPENCL_AS_HIP * (client == "hiprtc") + text)
            options = ["-w", *shlex.split(f"{suite.flags} {flags}")]
            yield name, partial(comgr_client.CLIENTS[client], libraries, source, chip, options)
