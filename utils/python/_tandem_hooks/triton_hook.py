"""Makes Tandem the `amdgcn` stage of Triton's AMD back end: LLVM IR in, assembly out.

Triton has one slot for a stage hook, which belongs to the program. So this wraps the method that
the stage calls, and a hook in that slot sees Tandem's stage whenever it was set.
"""

from __future__ import annotations

import sys
import tempfile
from pathlib import Path
from typing import Any

from . import backend

# The versions of Triton that were read and tried, and the LLVM in each.
LLVM_OF_TRITON = {"3.6": 22}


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


def patch(module: Any) -> None:
    version = sys.modules["triton"].__version__
    llvm = LLVM_OF_TRITON.get(".".join(version.split(".")[:2]))
    if llvm is None:
        backend.decline("triton", f"Tandem does not know Triton {version}")
        return
    hip = module.HIPBackend
    host_amdgcn, host_hsaco, host_hash = hip.make_amdgcn, hip.make_hsaco, hip.hash

    def make_amdgcn(src: str, metadata: dict[str, Any], options: Any) -> str:
        host: str = host_amdgcn(src, metadata, options)
        if not backend.handles(options.arch):
            return host
        flags = [
            f"--mcpu={options.arch}",
            f"--ir-version={llvm}",
            "--mattr=-real-true16",
            f"--fp-contract={'fast' if options.enable_fp_fusion else 'on'}",
            f"--group={options.num_warps * options.warp_size}",
        ]
        # A compile that starts from LLVM IR does not know the size.
        if metadata.get("shared") is not None:
            flags.append(f"--dynamic-lds={metadata['shared']}")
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
