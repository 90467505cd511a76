"""Patches each compiler's module as it is imported.

Every Python under `tandem exec` loads this file, so it imports next to nothing. Its package is not
called `tandem`, because the program may have a module of that name.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

# The host's module, and the module and function here that patch it.
_PATCHES = {
    "triton.backends": ("triton_hook", "check_patched"),
    "triton.backends.amd.compiler": ("triton_hook", "patch"),
    "tinygrad.runtime.support.compiler_llvm": ("tinygrad_hook", "patch_llvm"),
    "tinygrad.runtime.support.compiler_amd": ("tinygrad_hook", "patch_hip"),
}


class TandemError(RuntimeError):
    """Tandem's settings are wrong, or it could not compile a kernel under --strict."""


def _patch(module: ModuleType) -> None:
    from importlib import import_module

    hook, function = _PATCHES[module.__name__]
    getattr(import_module(f"{__name__}.{hook}"), function)(module)


class _Loader:
    """Loads a module as `loader` does, and then patches it."""

    def __init__(self, loader: Any) -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        _patch(module)


class _Finder:
    def __init__(self) -> None:
        self._searching: set[str] = set()

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in _PATCHES or name in self._searching:
            return None
        from importlib.util import find_spec

        self._searching.add(name)
        try:
            spec = find_spec(name)
        finally:
            self._searching.remove(name)
        if spec and spec.loader:
            spec.loader = _Loader(spec.loader)  # type: ignore[assignment]
        return spec


def install() -> None:
    """Patches the compilers that are loaded, and arranges it for the others. Only once."""
    if any(isinstance(finder, _Finder) for finder in sys.meta_path):
        return
    sys.meta_path.insert(0, _Finder())
    for name in _PATCHES:
        if name in sys.modules:
            _patch(sys.modules[name])
