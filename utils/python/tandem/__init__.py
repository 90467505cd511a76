"""Makes Triton and tinygrad generate their gfx11 code with Tandem.

    import tandem
    tandem.enable()
"""

from __future__ import annotations

import os
import subprocess

import _tandem_hooks
from _tandem_hooks import TandemError

__all__ = ["TandemError", "enable"]


def enable(
    *,
    options: str | None = None,
    strict: bool = False,
    always: bool = False,
    time_limit: float | None = None,
    log: str | os.PathLike[str] | None = None,
    keep: str | os.PathLike[str] | None = None,
    command: str | os.PathLike[str] | None = None,
) -> None:
    """Hooks this process, and those that it starts from now on.

    Call it before the first kernel is compiled. The arguments are the flags of `tandem exec`.
    `command` is the tandem program: by default $TANDEM_COMMAND, or else the one on the PATH.

    Raises TandemError if the program is missing or refuses an argument.
    """
    program = os.fspath(command or os.environ.get("TANDEM_COMMAND") or "tandem")
    values = {"options": options, "time-limit": time_limit, "log": log, "keep": keep}
    flags = [f"--{name}={value}" for name, value in values.items() if value is not None]
    flags += ["--strict"] * strict + ["--always"] * always
    try:
        result = subprocess.run([program, "exec", *flags, "--", "env", "-0"], capture_output=True)
    except OSError as error:
        raise TandemError(f"cannot run {program}: {error.strerror}") from error
    if result.returncode != 0:
        raise TandemError(os.fsdecode(result.stderr).strip())
    for entry in result.stdout.split(b"\0")[:-1]:
        name, _, value = entry.partition(b"=")
        os.environb[name] = value
    _tandem_hooks.install()
