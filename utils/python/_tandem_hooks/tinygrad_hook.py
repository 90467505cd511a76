"""Hooks tinygrad's two compilers for AMD: LLVM through ctypes, and HIP through comgr.

tinygrad carries no version number, so a version is known if it has the parts that are used here.
"""

from __future__ import annotations

import ctypes
import os
import re
from typing import Any

from . import backend

_UNKNOWN = "Tandem does not know this version of tinygrad"


def _key_cache(compiler: type) -> None:
    """Adds to the key as it is read, as compilers may exist already and are sent to workers."""

    def read(self: Any) -> str | None:
        key: str | None = vars(self)["cachekey"]
        return key and key + backend.cache_suffix(self.arch)

    def write(self: Any, key: str | None) -> None:
        vars(self)["cachekey"] = key

    setattr(compiler, "cachekey", property(read, write))


def _optimised_bitcode(host: Any, compiler: Any, src: str) -> bytes:
    """Runs tinygrad's pipeline in tinygrad's LLVM.

    Its IR has fast-math flags, so another LLVM's optimiser could change the results.
    """
    llvm, text = host.llvm, src.encode()
    source = llvm.LLVMCreateMemoryBufferWithMemoryRangeCopy(text, len(text), b"src")
    module, error = llvm.LLVMModuleRef(), host.cerr()
    host.expect(
        llvm.LLVMParseIRInContext(compiler.context, source, ctypes.pointer(module), error), error
    )
    failure = llvm.LLVMRunPasses(module, compiler.passes, compiler.target_machine, compiler.pbo)
    host.expect(failure, "failed to run passes")
    buffer = llvm.LLVMWriteBitcodeToMemoryBuffer(module)
    bitcode = ctypes.string_at(llvm.LLVMGetBufferStart(buffer), llvm.LLVMGetBufferSize(buffer))
    llvm.LLVMDisposeMemoryBuffer(buffer)
    llvm.LLVMDisposeModule(module)
    return bitcode


def patch_llvm(module: Any) -> None:
    if not hasattr(module, "AMDLLVMCompiler"):
        backend.decline("tinygrad", _UNKNOWN)
        return
    host_compile = module.AMDLLVMCompiler.compile

    def compile_ir(self: Any, src: str) -> bytes:
        host: bytes = host_compile(self, src)
        if not backend.handles(self.arch):
            return host
        try:
            bitcode = _optimised_bitcode(module, self, src)
        except (AttributeError, TypeError) as error:
            backend.decline("tinygrad", f"{_UNKNOWN}: {error}")
            return host
        kernel = re.search(r"amdgpu_kernel void @(\w+)", src)
        flags = [f"--mcpu={self.arch}", "--mattr=+cumode", "-O2"]
        name = kernel[1] if kernel else "kernel"
        return backend.generate("tinygrad", name, bitcode, host, ".o", flags)

    module.AMDLLVMCompiler.compile = compile_ir
    _key_cache(module.AMDLLVMCompiler)


def patch_hip(module: Any) -> None:
    """The comgr shim does the work. After tandem.enable() it is not preloaded, so load it."""
    # Older versions keep both compilers here, and patch_llvm() is never called.
    if getattr(vars(module).get("AMDLLVMCompiler"), "__module__", "") == module.__name__:
        backend.decline("tinygrad", _UNKNOWN)
        return
    try:
        comgr, library, compiler = module.comgr, vars(module.comgr.dll), module.HIPCompiler
    except AttributeError as error:
        backend.decline("tinygrad", f"{_UNKNOWN}: {error}")
        return
    if "_handle" not in library:
        return  # comgr is not installed.
    lookup = ctypes.CDLL(os.environ["TANDEM_COMGR_SHIM"]).dlsym
    lookup.argtypes, lookup.restype = [ctypes.c_void_p, ctypes.c_char_p], ctypes.c_void_p
    action = comgr.amd_comgr_do_action
    signature = ctypes.CFUNCTYPE(action.restype, *action.argtypes)
    comgr.amd_comgr_do_action = signature(lookup(library["_handle"], b"amd_comgr_do_action"))
    _key_cache(compiler)
