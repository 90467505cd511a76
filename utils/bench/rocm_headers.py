"""As much of ROCm 6.4 as CMake needs to compile HIP, in a folder of its own.

The headers are AMD's, from Debian 14, and the device libraries come from conda-forge. Debian 14's
shared libraries do not load on Debian 12, and ROCm's CMake packages insist on them. So the packages
here are stand-ins that name the headers and no library: objects can be built, but not linked.
"""

import re
import shutil
import tempfile
from pathlib import Path

from make_corpus import device_libs
from toolchain import ToolError, run

SOURCE = ("deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] "
          "http://deb.debian.org/debian forky main\n")
HEADERS = ["libamdhip64-dev", "libhipblas-dev", "libhipblas-common-dev"]
TARGETS = {"hip-lang": "hip-lang::device", "hip": "hip::host", "hipblas": "roc::hipblas",
           "rocblas": "roc::rocblas"}
PACKAGE = """\
if(NOT TARGET {target})
  add_library({target} INTERFACE IMPORTED)
  set_target_properties({target} PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "{prefix}/include"
    INTERFACE_COMPILE_DEFINITIONS "__HIP_PLATFORM_AMD__=1;__HIP_ROCclr__=1")
endif()
set({name}_VERSION {version})
set(_CMAKE_HIP_DEVICE_RUNTIME_TARGET hip-lang::device)
"""


def download_headers(prefix: Path) -> None:
    """Apt gets lists of its own, so the system's packages and sources stay as they are."""
    with tempfile.TemporaryDirectory(dir=prefix.parent) as name:
        work = Path(name)
        (work / "lists/partial").mkdir(parents=True)
        (work / "sources.list").write_text(SOURCE)
        settings = [f"Dir::Etc::SourceList={work}/sources.list", "Dir::Etc::SourceParts=-",
                    f"Dir::State::Lists={work}/lists", f"Dir::Cache={work}",
                    "Acquire::Languages=none"]
        apt = ["env", "-C", name, "apt-get", "-qq", *(f"-o{setting}" for setting in settings)]
        run([*apt, "update"])
        run([*apt, "download", *HEADERS])
        for package in work.glob("*.deb"):
            run(["dpkg", "-x", package, work / "tree"])
        shutil.rmtree(work / "tree/usr/lib")
        (work / "tree/usr").rename(prefix)


def hip_version(prefix: Path) -> str:
    text = (prefix / "share/hip/version").read_text()
    parts = re.findall(r"^HIP_VERSION_(?:MAJOR|MINOR|PATCH)=(\d+)", text, re.M)
    if not parts:
        raise ToolError(f"{prefix}/share/hip/version names no version: delete {prefix}")
    return ".".join(parts)


def install_rocm(cache: Path) -> Path:
    """Returns a folder that serves as ROCM_PATH."""
    prefix = cache / "rocm"
    if not prefix.exists():
        cache.mkdir(parents=True, exist_ok=True)
        download_headers(prefix)
    if not (prefix / "amdgcn").exists():
        (prefix / "amdgcn").symlink_to(device_libs(cache).parent)
    for name, target in TARGETS.items():
        folder = prefix / "lib/cmake" / name
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{name}-config.cmake").write_text(
            PACKAGE.format(name=name, target=target, prefix=prefix, version=hip_version(prefix)))
    return prefix
