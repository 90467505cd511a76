"""The ggml suite: kernels of ggml's HIP back end, read from a checkout.

ggml's own files instantiate thousands of kernels. Each unit here is one of those files, cut off
where its host code starts, and followed by a short list of instantiations.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from make_corpus import HIP_SHIM, device_libs, unpack
from toolchain import ToolError

COMMIT = "d99724f2"
BACK_END = "src/ggml-cuda"


@dataclass(frozen=True)
class Unit:
    name: str
    source: str
    kernels: list[str]


def typed(template: str, types: str) -> list[str]:
    return [template.format(f"GGML_TYPE_{name}") for name in types.split()]


UNITS = [
    Unit("mmvq", "mmvq.cu", [
        *typed("mul_mat_vec_q<{}, 1, false>",
               "Q4_0 Q4_1 Q5_0 Q8_0 Q2_K Q3_K Q4_K Q5_K Q6_K IQ2_XXS IQ3_S IQ4_NL IQ4_XS MXFP4"),
        *typed("mul_mat_vec_q<{}, 1, true>", "Q4_0 Q4_K"),
        *typed("mul_mat_vec_q<{}, 4, false>", "Q4_0 Q8_0 Q4_K Q6_K")]),
    Unit("mmvf", "mmvf.cu", [
        "mul_mat_vec_f<float, float, 1, 256>", "mul_mat_vec_f<half, float, 1, 256>",
        "mul_mat_vec_f<half, half, 4, 128>"]),
    Unit("mmq", "mmq.cuh", [
        *typed("mul_mat_q<{}, 32, false>", "Q4_0 Q8_0 Q4_K Q5_K Q6_K IQ4_XS"),
        *typed("mul_mat_q<{}, 64, false>", "Q4_0 Q4_K")]),
    Unit("quantize", "quantize.cu", [
        "quantize_q8_1", "quantize_mmq_q8_1<MMQ_Q8_1_DS_LAYOUT_DS4, false>"]),
    Unit("fattn_vec", "fattn-vec.cuh", [
        *typed("flash_attn_ext_vec<64, 1, {0}, {0}, false>", "F16"),
        *typed("flash_attn_ext_vec<128, 1, {0}, {0}, false>", "F16 Q4_0 Q8_0")]),
    Unit("fattn_tile", "fattn-tile.cuh", [
        "flash_attn_tile<64, 64, 4, 2, false>", "flash_attn_tile<128, 128, 4, 4, false>"]),
    Unit("fattn_mma", "fattn-mma-f16.cuh", [
        "flash_attn_ext_f16<64, 64, 8, 2, false, false>",
        "flash_attn_ext_f16<128, 128, 4, 4, false, false>"]),
    Unit("norm", "norm.cu", [
        "norm_f32<32>", "norm_f32<1024>", "group_norm_f32<1024>", "rms_norm_f32<256>",
        "rms_norm_f32<1024, true>", "rms_norm_f32<1024, true, true>", "l2_norm_f32<32>"]),
    Unit("softmax", "softmax.cu", [
        "soft_max_f32<true, 128, 128, float>", "soft_max_f32<true, 4096, 1024, half>",
        "soft_max_f32<true, 0, 0, half>", "soft_max_f32<false, 0, 0, float>"]),
]


def source_text(checkout: Path, unit: Unit) -> str:
    path = checkout / BACK_END / unit.source
    if not path.is_file():
        raise ToolError(f"{path} is missing: give a checkout of ggml at {COMMIT}")
    text = path.read_text()
    end = 0
    for name in {kernel.split("<")[0] for kernel in unit.kernels}:
        definition = re.search(rf"^static __global__ void {name}\(.*?^\}}", text, re.M | re.S)
        if not definition:
            raise ToolError(f"{path} has no kernel {name}: the suite is for ggml at {COMMIT}")
        end = max(end, definition.end())
    uses = "".join(f"  use((const void *){kernel});\n" for kernel in unit.kernels)
    # A header instantiates nothing by itself.
    kernels = f'#include "{unit.source}"' if path.suffix == ".cuh" else text[:end]
    return f"{kernels}\nvoid instantiate(void (*use)(const void *)) {{\n{uses}}}\n"


def write_sources(checkout: Path, cache: Path, folder: Path) -> list[str]:
    """Writes FOLDER/UNIT.hip for each unit, and returns the flags that compile them."""
    folder.mkdir(parents=True, exist_ok=True)
    for unit in UNITS:
        (folder / f"{unit.name}.hip").write_text(HIP_SHIM + source_text(checkout, unit))
    hip = unpack(["libamdhip64-dev"], cache) / "usr"
    includes = [checkout / "include", checkout / "src", checkout / BACK_END,
                Path(__file__).resolve().parent / "ggml_include"]
    return [
        "-O3", "-std=gnu++17", "-w", "-fPIC", "-DNDEBUG", "-DGGML_USE_HIP", "-DGGML_HIP_NO_VMM",
        "-D__AMDGCN_WAVEFRONT_SIZE=32", f"--rocm-path={hip}",
        f"--rocm-device-lib-path={device_libs(cache)}", *(f"-I{path}" for path in includes),
    ]
