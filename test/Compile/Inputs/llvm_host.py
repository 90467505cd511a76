"""Compiles IR through LLVM's C API with the plugin loaded: llvm_host.py PLUGIN IR"""

import ctypes
import sys
from ctypes import byref, c_char_p, c_size_t, c_void_p
from pathlib import Path
from shutil import which

folder = Path(which("llc")).resolve().parents[1] / "lib"
llvm = ctypes.CDLL(str(folder / "libLLVM.so"), ctypes.RTLD_GLOBAL)


def call(name, *arguments):
    function = getattr(llvm, "LLVM" + name)
    function.restype = c_void_p
    return c_void_p(function(*arguments))


for part in "TargetInfo", "Target", "TargetMC", "AsmPrinter":
    call("InitializeAMDGPU" + part)
ctypes.CDLL(sys.argv[1])

triple, text = b"amdgcn-amd-amdhsa", Path(sys.argv[2]).read_bytes()
target, module, output, error = c_void_p(), c_void_p(), c_void_p(), c_char_p()
call("GetTargetFromTriple", triple, byref(target), byref(error))
machine = call("CreateTargetMachine", target, triple, b"gfx1100", b"", 2, 2, 0)
source = call("CreateMemoryBufferWithMemoryRangeCopy", text, c_size_t(len(text)), b"input")
call("ParseIRInContext", call("ContextCreate"), source, byref(module), byref(error))
call("TargetMachineEmitToMemoryBuffer", machine, module, 0, byref(error), byref(output))
size = call("GetBufferSize", output).value
sys.stdout.buffer.write(ctypes.string_at(call("GetBufferStart", output), size))
