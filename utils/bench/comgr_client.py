#!/usr/bin/env python3
"""Compile one kernel file as hiprtc or AMD's OpenCL does, with no GPU.

    comgr_client.py LIBRARIES hiprtc|opencl SOURCE OUTPUT CHIP [OPTION...]

LIBRARIES is the folder that holds libhiprtc.so and libamd_comgr.so. AMD's OpenCL runtime needs a
GPU, so `opencl` asks comgr for the actions that the runtime would: compile, link the bitcode,
generate code, and link the object.
"""

import ctypes
import functools
import subprocess
import sys
from collections.abc import Sequence
from ctypes import byref, c_char_p, c_size_t, c_uint64, c_void_p
from pathlib import Path

SOURCE, LOG, EXECUTABLE = 1, 5, 8
OPENCL_1_2 = 1
# The actions in the module's description, by comgr's major version.
OPENCL_ACTIONS = {2: (15, 4, 6, 9), 3: (12, 3, 4, 7)}


class CompileError(Exception):
    """Holds the compiler's log."""


def strings(words: Sequence[str]) -> "ctypes.Array[c_char_p]":
    return (c_char_p * len(words))(*(word.encode() for word in words))


def hiprtc(libraries: Path, source: Path, chip: str, options: Sequence[str]) -> bytes:
    library = ctypes.CDLL(str(libraries / "libhiprtc.so"))
    program = c_void_p()
    library.hiprtcCreateProgram(
        byref(program), source.read_bytes(), source.name.encode(), 0, None, None
    )

    def get(what: str) -> bytes:
        size = c_size_t()
        library[f"hiprtcGet{what}Size"](program, byref(size))
        buffer = ctypes.create_string_buffer(size.value + 1)
        library[f"hiprtcGet{what}"](program, buffer)
        return buffer.raw[: size.value]

    words = [f"--offload-arch={chip}", *options]
    status = library.hiprtcCompileProgram(program, len(words), strings(words))
    log = get("ProgramLog").rstrip(b"\0").decode(errors="replace")
    if status != 0:
        raise CompileError(log)
    print(log, end="", file=sys.stderr)
    code = get("Code")
    library.hiprtcDestroyProgram(byref(program))
    return code


class Comgr:
    def __init__(self, libraries: Path) -> None:
        self.library = ctypes.CDLL(str(libraries / "libamd_comgr.so"))
        major, minor = c_size_t(), c_size_t()
        self.library.amd_comgr_get_version(byref(major), byref(minor))
        self.major = major.value

    def call(self, name: str, *arguments: object) -> None:
        if status := self.library[f"amd_comgr_{name}"](*arguments):
            raise CompileError(f"status {status} from amd_comgr_{name}")

    def create(self, what: str, *arguments: object) -> c_uint64:
        handle = c_uint64()
        self.call(what, *arguments, byref(handle))
        return handle

    def read(self, results: c_uint64, kind: int) -> bytes:
        data, size = self.create("action_data_get_data", results, kind, c_size_t(0)), c_size_t()
        self.call("get_data", data, byref(size), None)
        buffer = ctypes.create_string_buffer(size.value)
        self.call("get_data", data, byref(size), buffer)
        return buffer.raw

    def run(self, action: int, chip: str, options: Sequence[str], inputs: c_uint64) -> c_uint64:
        info, results = self.create("create_action_info"), self.create("create_data_set")
        self.call("action_info_set_language", info, OPENCL_1_2)
        self.call("action_info_set_isa_name", info, f"amdgcn-amd-amdhsa--{chip}".encode())
        self.call("action_info_set_option_list", info, strings(options), c_size_t(len(options)))
        self.call("action_info_set_logging", info, True)
        if self.library.amd_comgr_do_action(action, info, inputs, results):
            raise CompileError(self.read(results, LOG).decode(errors="replace"))
        return results


@functools.cache
def opencl_headers() -> list[str]:
    """clang's own, as installing conda-forge's comgr damages its precompiled header."""
    folder = subprocess.check_output(["clang-22", "-print-resource-dir"], text=True).strip()
    return ["-include", f"{folder}/include/opencl-c-base.h", "-Xclang", "-fdeclare-opencl-builtins"]


def opencl(libraries: Path, source: Path, chip: str, options: Sequence[str]) -> bytes:
    comgr, text = Comgr(libraries), source.read_bytes()
    data, files = comgr.create("create_data", SOURCE), comgr.create("create_data_set")
    comgr.call("set_data", data, c_size_t(len(text)), text)
    comgr.call("set_data_name", data, b"CompileSource")
    comgr.call("data_set_add", files, data)
    target = ["-O3", *(option for option in options if option.startswith("-m"))]
    steps: list[list[str]] = [
        ["-O3", *opencl_headers(), *options, "-mllvm", "-amdgpu-prelink"],
        [],
        [*target, "-mllvm", "-amdgpu-internalize-symbols"],
        [],
    ]
    for action, words in zip(OPENCL_ACTIONS[min(comgr.major, 3)], steps):
        files = comgr.run(action, chip, words, files)
    return comgr.read(files, EXECUTABLE)


CLIENTS = {"hiprtc": hiprtc, "opencl": opencl}

if __name__ == "__main__":
    if len(sys.argv) < 6 or sys.argv[2] not in CLIENTS:
        sys.exit(__doc__)
    _, folder, client, source_path, output_path, chip_name, *flags = sys.argv
    try:
        Path(output_path).write_bytes(
            CLIENTS[client](Path(folder), Path(source_path), chip_name, flags)
        )
    except CompileError as error:
        sys.exit(f"the compile failed:\n{error}")
