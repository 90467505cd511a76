"""Calls `tandem compile`, in a process of its own because the host has another LLVM loaded."""

from __future__ import annotations

import hashlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from . import TandemError


def handles(chip: str) -> bool:
    return chip.startswith("gfx11") and bool(os.environ.get("TANDEM_COMMAND"))


def cache_suffix(chip: str) -> str:
    """What to add to a host's cache key: letters, digits and underscores."""
    if not handles(chip):
        return ""
    settings = [os.environ.get(name) for name in ("TANDEM_CACHE_KEY", "TANDEM_OPTIONS")]
    return "_tandem_" + hashlib.sha256(ascii(settings).encode()).hexdigest()[:32]


def decline(stack: str, reason: str) -> None:
    """Says why Tandem cannot be used: as a warning, or under --strict as an error."""
    if os.environ.get("TANDEM_STRICT") == "1":
        raise TandemError(reason)
    print(f"tandem: warning: {reason}; using {stack}'s own code", file=sys.stderr)


def generate(stack: str, name: str, ir: bytes, host: bytes, suffix: str, flags: list[str]) -> bytes:
    """The code to use for `ir`: Tandem's, or `host`. The suffix says which kind both are."""
    program = os.environ["TANDEM_COMMAND"]
    try:
        with tempfile.TemporaryDirectory(prefix="tandem-") as folder:
            code = Path(folder, "code" + suffix)
            code.write_bytes(host)
            result = subprocess.run(
                [program, "compile", "-", "-o", str(code), f"--host={code}"]
                + [f"--stack={stack}", f"--name={name}", *flags],
                input=ir,
                capture_output=True,
            )
            message = result.stderr.decode(errors="replace")
            if result.returncode == 2:
                raise TandemError(message.strip())
            if result.returncode == 0:
                print(message, end="", file=sys.stderr)
                return code.read_bytes()
        reason = f"{program} ended with status {result.returncode} {message}".strip()
    except OSError as error:
        reason = f"cannot run {program}: {error}"
    decline(stack, f"{name}: {reason}")
    return host
