"""Writes an assembly file again in other spellings, with every statement on its old line."""

import re
import sys
from pathlib import Path

text = Path(sys.argv[1]).read_text()
code, marker, metadata = text.partition("\t.amdgpu_metadata")


def each_instruction(replacement: str) -> str:
    return re.sub(r"^\t([vs]_[^;\n]*).*$", replacement, code, flags=re.M) + marker + metadata


spellings = {
    "crlf": text.replace("\n", "\r\n").encode(),
    "cr": text.replace("\n", "\r").encode(),
    "bom": text.encode("utf-8-sig"),
    "utf16": text.encode("utf-16"),
    "spaces": text.replace("\t", "    ").rstrip().encode(),
    "tabs": (code.replace(" ", "\t") + marker + metadata).encode(),
    "pasted": each_instruction("\u00a0\u00a0\x1b[1;32m\\1\x1b[0m").encode(),
    "bare": re.sub(r";.*", "", text).encode(),
    "commented": each_instruction(
        r"/* v_dual_mov_b32 v0, v2 :: v_dual_mov_b32 v1, v2 */ \1 // v_nop v0.l, é"
    ).encode("latin-1"),
}
for name, data in spellings.items():
    Path(name + ".s").write_bytes(data)
