"""Makes Tandem the `amdgcn` stage of Triton's AMD back end: LLVM IR in, assembly out.

Triton has one slot for a stage hook, which belongs to the program. So this wraps the method that
the stage calls, and a hook in that slot sees Tandem's stage whenever it was set.
"""

from __future__ import annotations

import os
import re
import sys
import tempfile
from pathlib import Path
from typing import Any

from . import backend

# The versions of Triton that were read and tried, and the LLVM in each.
LLVM_OF_TRITON = {"3.6": 22}

_LARGEST_GROUP, _LDS_BYTES = 1024, 65536


class _Assembly(str):
    """Tandem's assembly, with the code object that Triton's assembler and linker made of it."""

    code_object: bytes


def _link(amd: Any, text: str, chip: str) -> bytes:
    # Triton's own stage assembles only wave32 for gfx11.
    features = "+wavefrontsize64" if ".amdhsa_wavefront_size32 0" in text else ""
    with tempfile.TemporaryDirectory(prefix="tandem-") as folder:
        relocatable, linked = Path(folder, "code.o"), Path(folder, "code.hsaco")
        relocatable.write_bytes(amd.assemble_amdgcn(text, chip, features))
        amd.link_hsaco(str(relocatable), str(linked))
        return linked.read_bytes()


def _inlining_flags(ir: str, host: str) -> list[str]:
    """Triton's stage inlines the library functions that its optimiser has left as calls."""
    functions = re.findall(r"^define (?:internal|private) [^@]*@(\w+)\(", ir, re.M)
    inlined = [name for name in functions if f"{name}:" not in host]
    flags = [f"--mllvm=-force-attribute={name}:alwaysinline" for name in inlined]
    return flags and [*flags, "--passes=forceattrs,always-inline"]


def _disabling_flags() -> list[str]:
    """DISABLE_LLVM_OPT is either a truth value, or a list of LLVM's flags to set."""
    value = os.environ.get("DISABLE_LLVM_OPT", "")
    if value.lower() in ("1", "on", "true"):
        return ["-O0"]
    if value.lower() in ("0", "off", "false"):
        return []
    return [f"--mllvm=-{flag}" for flag in value.split(",") if flag]


def _decline_version() -> None:
    backend.decline("triton", f"Tandem does not know Triton {sys.modules['triton'].__version__}")


def check_patched(registry: Any) -> None:
    """Older versions load their back ends by path, where no import hook sees them."""
    has_amd = "amd" in getattr(registry, "backends", ())
    if has_amd and "triton.backends.amd.compiler" not in sys.modules:
        _decline_version()


def patch(module: Any) -> None:
    llvm = LLVM_OF_TRITON.get(".".join(sys.modules["triton"].__version__.split(".")[:2]))
    if llvm is None:
        _decline_version()
        return
    hip = module.HIPBackend
    host_amdgcn, host_hsaco, host_hash = hip.make_amdgcn, hip.make_hsaco, hip.hash

    def make_amdgcn(src: str, metadata: dict[str, Any], options: Any) -> str:
        host: str = host_amdgcn(src, metadata, options)
        # A compile that starts from LLVM IR does not know the size of LDS.
        group, lds = options.num_warps * options.warp_size, metadata.get("shared")
        # An autotuner compiles kernels that cannot be launched, and expects Triton to say so.
        if not backend.handles(options.arch) or group > _LARGEST_GROUP or (lds or 0) > _LDS_BYTES:
            return host
        flags = [
            f"--mcpu={options.arch}",
            f"--ir-version={llvm}",
            "--mattr=-real-true16",
            f"--fp-contract={'fast' if options.enable_fp_fusion else 'on'}",
            f"--group={group}",
            *_inlining_flags(src, host),
            *_disabling_flags(),
        ]
        if lds is not None:
            flags.append(f"--dynamic-lds={lds}")
        name = metadata["name"]
        code = backend.generate("triton", name, src.encode(), host.encode(), ".s", flags)
        assembly = _Assembly(code.decode())
        if assembly == host:
            return host
        try:
            assembly.code_object = _link(module.amd, assembly, options.arch)
        except RuntimeError as error:
            backend.decline("triton", f"{name}: Triton cannot assemble Tandem's code: {error}")
            return host
        return assembly

    def make_hsaco(src: str, metadata: dict[str, Any], options: Any) -> Any:
        return src.code_object if isinstance(src, _Assembly) else host_hsaco(src, metadata, options)

    def cache_key(self: Any) -> str:
        chip = module.knobs.runtime.override_arch or self.target.arch
        return f"{host_hash(self)}{backend.cache_suffix(chip)}"

    hip.make_amdgcn = staticmethod(make_amdgcn)
    hip.make_hsaco = staticmethod(make_hsaco)
    hip.hash = cache_key
