#!/usr/bin/env python3
"""Build third-party GPU kernels into optimised, fully linked gfx11 bitcode.

    make_corpus.py SUITE... --out DIR        (SUITE may be "all")

Writes DIR/SUITE/*.bc. Sources come from Debian packages, unpacked into a cache
and never installed; the builtin library is conda-forge's rocm-device-libs.
Needs clang-22, llvm-22, apt-get (after `apt-get update`) and micromamba.
"""

import argparse
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))

from toolchain import TRIPLE, ToolError, clear, find_llvm, run, run_main

DEVICE_LIBS = "rocm-device-libs=6.4.3"

# What Debian's HIP 5.2 headers expect and clang 22 / device-libs 6.4 no longer give.
HIP_SHIM = r"""
#define __llvm_amdgcn_rcp_f16(x) __builtin_amdgcn_rcph(x)
#define __llvm_amdgcn_rcp_2f16(x) (__builtin_trap(), x)
#define FENCE(order) \
  (scope == __OPENCL_MEMORY_SCOPE_WORK_GROUP ? __builtin_amdgcn_fence(order, "workgroup") \
   : scope == __OPENCL_MEMORY_SCOPE_DEVICE ? __builtin_amdgcn_fence(order, "agent") \
   : __builtin_amdgcn_fence(order, ""))
extern "C" __attribute__((device, always_inline)) inline
void __atomic_work_item_fence(unsigned, unsigned order, unsigned scope) {
  if (order == __ATOMIC_ACQUIRE) FENCE(__ATOMIC_ACQUIRE);
  else if (order == __ATOMIC_RELEASE) FENCE(__ATOMIC_RELEASE);
  else if (order != __ATOMIC_RELAXED) FENCE(__ATOMIC_SEQ_CST);
}
#undef FENCE
"""

# (name, source text, extra flags), one per .bc file.
Units = Iterator[tuple[str, str, str]]


def read(path: Path) -> str:
    return path.read_text(errors="replace")


def embedded(library: Path) -> list[str]:
    """The OpenCL programs that a shared library keeps as C strings."""
    strings = (s.decode(errors="replace") for s in library.read_bytes().split(b"\0"))
    return [s for s in strings if re.search(r"\bvoid\b|\btypedef\b", s) and s.count("\n") > 5]


def files(root: Path, paths: list[Path]) -> Units:
    for path in paths:
        yield path.stem, read(path), ""


def clblast(root: Path, paths: list[Path]) -> Units:
    strings = embedded(paths[0])
    # Tile sizes are ours, typical of tuned GPU builds; the defaults are 1x1 per thread.
    tile = ("-DMWG={0} -DNWG={0} -DKWG=16 -DKWI=2 -DMDIMC={1} -DNDIMC={1} -DMDIMA={1} "
            "-DNDIMB={1} -DVWM=4 -DVWN=4 -DSA=1 -DSB=1").format
    direct = ("-DWGD=32 -DMDIMCD=8 -DNDIMCD=8 -DMDIMAD=8 -DNDIMBD=8 -DKWID=2 -DVWMD=2 -DVWND=2")
    programs = {  # name: (a marker in each string that makes up the program, flags)
        "gemm4x4": (["#ifndef GEMMK", "void Xgemm("], tile(64, 16)),
        "gemm8x8": (["#ifndef GEMMK", "void Xgemm("], tile(64, 8)),
        "syrk": (["#ifndef GEMMK", "void Xgemm("], tile(64, 16) + " -DROUTINE_SYRK"),
        "gemm_direct": (["void XgemmDirectNN("], direct),
        "gemv": (["void XgemvFastRot("], "-DWPT2=2 -DVW2=2 -DWPT3=8 -DVW3=4"),
        "trsv": (["void trsv_forward("], "-DROUTINE_TRSV"),
        "invert": (["void InvertDiagonalBlock("], "-DROUTINE_INVERT"),
        "transpose": (["void TransposePadMatrix("], ""),
        **{k.lower(): ([f"void X{k}("], "-DVW=4 -DROUTINE_" + k.upper())
           for k in "axpy dot nrm2 asum amax scal had ger her her2".split()},
    }

    def piece(marker: str) -> str:
        return min((s for s in strings if marker in s), key=len)

    for name, (markers, flags) in programs.items():
        text = "\n".join(map(piece, ["#ifndef PRECISION"] + markers))
        for prefix, precision in ("s", 32), ("c", 3232):
            if (prefix, name) not in (("c", "gemm8x8"), ("s", "her"), ("s", "her2")):
                yield prefix + name, text, f"{flags} -DPRECISION={precision}"


def mandelbulber(root: Path, paths: list[Path]) -> Units:
    """The ray marcher around every eighth fractal formula."""
    headers = ("defines_cl.h opencl_typedefs.h opencl_algebra.h common_params_cl.hpp "
               "image_adjustments_cl.h fractal_cl.h fractparams_cl.hpp fractal_sequence_cl.h "
               "texture_enums_cl.h fractal_coloring_cl.hpp material_cl.h shader_input_data_cl.h "
               "object_type_cl.h object_data_cl.h primitives_cl.h input_data_structures.h "
               "render_data_cl.h").split()
    engine = "compute_fractal calculate_distance projection_3d normal_vector fast_engine".split()
    for path in paths[::8]:
        formula = re.search(r"REAL4\s+(\w+Iteration)\(", read(path))
        if not formula:
            raise ToolError(f"{path} defines no formula")
        parts = headers + [path] + [f"engines/{e}.cl" for e in engine]
        text = "".join(f'#include "{p}"\n' for p in parts)
        yield path.stem, text, f"-DFORMULA_ITER_0={formula[1]}"


def hashcat(root: Path, paths: list[Path]) -> Units:
    # MD5, SHA-1, BLAKE2b, MD4, SHA-256, SHA-512, RIPEMD-160, SHA-3, ChaCha20, SipHash
    modes = "00000 00100 00600 00900 01400 01700 06000 17400 15400 10100".split()
    wanted = {f"m{mode}_a3-optimized" for mode in modes}
    return files(root, [p for p in paths if p.stem in wanted])


def piglit(root: Path, paths: list[Path]) -> Units:
    """Program tests that state expected outputs."""
    for path in paths:
        text = header = read(path) if path.suffix in (".cl", ".program_test") else ""
        if path.stem == "doc_program" or not re.search(r"^\s*arg_out\s*:", header, re.M):
            continue

        def key(name: str) -> str:
            found = re.search(rf"^\s*{name}\s*:([^#\n]*)", header, re.M)
            return found[1].strip() if found else ""

        if path.suffix == ".program_test":
            if not key("program_source_file"):
                continue
            text = read(path.parent / key("program_source_file"))
        flags = f"-I{shlex.quote(str(path.parent))} {key('build_options')}"
        if key("clc_version_min") == "20":
            flags += " -cl-std=CL2.0"
        name = path.relative_to(root).with_suffix("").as_posix()
        yield re.sub(r"^\w*tests/cl/(program/execute/)?", "", name).replace("/", "_"), text, flags


@dataclass
class Suite:
    packages: str  # Debian packages, all unpacked into one tree
    root: str  # folder in that tree (a glob); on the include path
    glob: str  # sources under root
    flags: str  # {root} is filled in
    units: Callable[[Path, list[Path]], Units] = files
    hip: bool = False
    drop: str = ""  # kernels left out to bound compile time (a regex)


SUITES = {
    "darktable": Suite(
        "darktable", "usr/share/darktable/kernels", "*.cl", "-DAMD=1 -cl-fast-relaxed-math"),
    "clblast": Suite(
        "libclblast1", "usr/lib/*-linux-gnu", "libclblast.so.1.*", "-DUSE_CL_MAD=1", clblast),
    "mandelbulber": Suite(
        "mandelbulber2-data", "usr/share/mandelbulber2", "formula/opencl/*.cl",
        "-I{root}/opencl -DOPENCL_KERNEL_CODE -DANALYTIC_DE -DANALYTIC_LINEAR_DE "
        "-DPERSP_THREE_POINT -cl-single-precision-constant -cl-denorms-are-zero -cl-mad-enable",
        mandelbulber),
    "cycles": Suite(
        "blender-data libamdhip64-dev", "usr/share/blender/scripts/addons/cycles/source",
        "kernel/device/hip/kernel.cpp",
        "-DCCL_NAMESPACE_BEGIN= -DCCL_NAMESPACE_END= -DHIPCC -std=c++17 -ffast-math",
        hip=True, drop="shade_(surface_|volume|shadow|light|background)|shader_eval_"),
    "hashcat": Suite(
        "hashcat-data", "usr/share/hashcat/OpenCL", "m*.cl",
        "-DKERNEL_STATIC -DINCLUDE_PATH=. '-DXM2S(x)=#x' '-DM2S(x)=XM2S(x)' -DVENDOR_ID=1 "
        "-DDEVICE_TYPE=4 -DLOCAL_MEM_TYPE=1 -DVECT_SIZE=1 -DATTACK_MODE=3 -DATTACK_KERN=3 "
        "-DDGST_R0=0 -DDGST_R1=1 -DDGST_R2=2 -DDGST_R3=3 -DDGST_ELEM=4 -D_unroll",
        hashcat),
    "piglit": Suite(
        "piglit", "usr/lib/*-linux-gnu/piglit", "*tests/cl/**/*.*",
        "-Wno-incompatible-pointer-types", piglit),
}


def unpack(packages: list[str], cache: Path) -> Path:
    tree = cache / "tree" / "+".join(packages)
    if not tree.exists():
        tree.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as work:
            if subprocess.run(["apt-get", "-qq", "download", *packages], cwd=work).returncode:
                raise ToolError(f"cannot download {' '.join(packages)}: try `apt-get update`")
            for deb in Path(work).glob("*.deb"):
                run(["dpkg", "-x", deb, f"{work}/tree"])
            os.rename(f"{work}/tree", tree)
    return tree


def conda_install(package: str, prefix: Path, cache: Path, *flags: str) -> None:
    run(["micromamba", "create", "-q", "-y", *flags, "-r", cache / "mamba", "-p", prefix,
         "-c", "conda-forge", package])


def device_libs(cache: Path) -> Path:
    prefix = cache / "device-libs"
    bitcode = prefix / "lib/amdgcn/bitcode"
    if not (bitcode / "ocml.bc").exists():
        conda_install(DEVICE_LIBS, prefix, cache, "--no-deps")
    return bitcode


def compile_unit(
    suite: Suite, text: str, flags: list[str], out: Path, args: argparse.Namespace
) -> None:
    def tool(name: str, *argv: str, stdin: bytes) -> bytes:
        return subprocess.run([args.llvm / name, *argv], input=stdin, check=True,
                              capture_output=True).stdout

    if suite.hip:
        text = HIP_SHIM + text
        language = ["-x", "hip", "--offload-device-only", f"--offload-arch={args.mcpu}",
                    "--no-gpu-bundle-output", f"-D__AMDGCN_WAVEFRONT_SIZE={args.wave}"]
    else:
        language = ["-x", "cl", "-cl-std=CL1.2", "-target", TRIPLE, f"-mcpu={args.mcpu}"]
    argv = [*language, "-O3", "-w", "-c", "-emit-llvm", *flags, "-", "-o", "-"]
    argv += ["-mwavefrontsize64"] * (args.wave == 64)
    # Without this, clang keeps a second, callable copy of every OpenCL kernel.
    internalize = "-amdgpu-internalize-symbols"
    if suite.drop:
        code = tool("clang", *argv, "-Xclang", "-disable-llvm-passes", stdin=text.encode())
        code = tool("llvm-extract", "--delete", f"--rfunc=^kernel_.*({suite.drop})", stdin=code)
        code = tool("opt", "-O3", internalize, stdin=code)
    else:
        # The last two only work together; they inline all but `noinline` functions.
        for option in internalize, "-amdgpu-early-inline-all", "-amdgpu-function-calls=false":
            argv += ["-mllvm", option]
        code = tool("clang", *argv, stdin=text.encode())
    ir = tool("llvm-dis", stdin=code).decode(errors="replace")
    if unresolved := re.findall(r"^declare [^@]*@(?!llvm\.)([\w.]+)", ir, re.M):
        raise ValueError("unresolved: " + " ".join(unresolved))
    if "amdgpu_kernel" not in ir:
        raise ValueError("no kernels")
    out.write_bytes(code)


def build(name: str, args: argparse.Namespace) -> int:
    suite = SUITES[name]
    tree = unpack(suite.packages.split(), args.cache)
    root = next(tree.glob(suite.root))
    common = [f"--rocm-device-lib-path={device_libs(args.cache)}", f"-I{root}"]
    common += [f"--rocm-path={tree}/usr"] * suite.hip
    common += [flag.format(root=root) for flag in shlex.split(suite.flags)]
    out = args.out / name
    clear(out, ".bc")
    built = failed = 0
    for unit, text, flags in suite.units(root, sorted(root.glob(suite.glob))):
        try:
            compile_unit(suite, text, common + shlex.split(flags), out / f"{unit}.bc", args)
            built += 1
        except (subprocess.CalledProcessError, ValueError) as error:
            log = getattr(error, "stderr", b"").decode(errors="replace")
            why = re.search(r"error: .*", log)
            print(f"  {name}/{unit}: {why[0] if why else log or error}", file=sys.stderr)
            failed += 1
    print(f"{name}: {built} built, {failed} failed", flush=True)
    return failed


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("suites", nargs="+", choices=["all", *SUITES], metavar="SUITE",
                        help="all, " + ", ".join(SUITES))
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--cache", type=Path, help="default: OUT/../cache")
    parser.add_argument("--llvm", type=Path, help="default: llvm-config-22 --bindir")
    parser.add_argument("--mcpu", default="gfx1100")
    parser.add_argument("--wave", type=int, choices=[32, 64], default=32)
    args = parser.parse_args()
    args.llvm = args.llvm or find_llvm()
    args.cache = (args.cache or args.out.resolve().parent / "cache").resolve()
    names = SUITES if "all" in args.suites else args.suites
    return 1 if sum(build(name, args) for name in names) else 0


if __name__ == "__main__":
    run_main(main)
