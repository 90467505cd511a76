"""The rows of published_kernels.csv, and how each is built from a checkout of its source."""

from dataclasses import dataclass
from pathlib import Path

from make_corpus import HIP_SHIM, device_libs, unpack
from toolchain import Toolchain, ToolError, run


@dataclass(frozen=True)
class Row:
    id: str
    series: str
    what: str
    kind: str
    grade: str
    microseconds: str
    card: str
    grid: str
    group: str
    dynamic_lds: str
    arguments: str
    repository: str
    commit: str
    path: str
    # The rest is needed only to build it.
    chip: str = ""
    flags: str = ""
    # Assembly that has no descriptor goes in place of the word INSTRUCTIONS in this file beside it.
    template: str = ""


class RowBuilder:
    """Writes ID.hsaco, and ID.bc for a HIP source, with stock LLVM."""

    def __init__(self, tools: Toolchain, checkouts: Path, folder: Path, cache: Path) -> None:
        self.tools, self.checkouts, self.folder, self.cache = tools, checkouts, folder, cache

    def checkout(self, row: Row) -> Path:
        return self.checkouts / row.repository.split("/")[-1]

    def build_all(self, rows: list[Row]) -> None:
        for row in rows:
            if not (source := self.checkout(row) / row.path).exists():
                raise ToolError(f"{source} is missing: check out {row.repository} at {row.commit}")
        self.folder.mkdir(parents=True, exist_ok=True)
        for row in rows:
            self.build(row)

    def compile_hip(self, row: Row, wave: int, bitcode: Path) -> None:
        root = self.checkout(row)
        shim = self.folder / "shim.h"
        shim.write_text(HIP_SHIM)
        run([
            self.tools.llvm / "clang", "-x", "hip", "--offload-device-only", "-c", "-emit-llvm",
            f"--offload-arch={row.chip}", "--no-gpu-bundle-output", "-w", "-gline-tables-only",
            f"-D__AMDGCN_WAVEFRONT_SIZE={wave}", "-include", shim, f"-I{root}",
            f"--rocm-path={unpack(['libamdhip64-dev'], self.cache)}/usr",
            f"--rocm-device-lib-path={device_libs(self.cache)}",
            *(flag.replace("{root}", str(root)) for flag in row.flags.split()),
            root / row.path, "-o", bitcode,
        ])

    def build(self, row: Row) -> None:
        source, out = self.checkout(row) / row.path, self.folder / row.id
        assembly, unlinked = out.with_suffix(".s"), out.with_suffix(".o")
        wave = 64 if "-mwavefrontsize64" in row.flags else 32
        features = ["-mattr=+wavefrontsize64"] * (wave == 64)
        if source.suffix == ".s":
            frame = source.with_name(row.template).read_text() if row.template else "INSTRUCTIONS"
            assembly.write_text(frame.replace("INSTRUCTIONS", source.read_text()))
        else:
            self.compile_hip(row, wave, out.with_suffix(".bc"))
            run([*self.tools.llc(row.chip, *features), out.with_suffix(".bc"), "-o", assembly])
        self.tools.assemble(assembly, unlinked, row.chip, *features)
        run([self.tools.llvm / "ld.lld", "-shared", unlinked, "-o", out.with_suffix(".hsaco")])
        unlinked.unlink()
