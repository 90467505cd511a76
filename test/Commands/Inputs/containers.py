"""Writes containers that LLVM 22 cannot. Each has clean.o, and then hazard.o in some form."""

import hashlib
import struct
import zlib
from pathlib import Path

clean, hazard = Path("clean.o").read_bytes(), Path("hazard.o").read_bytes()
OLD, NEW = "hipv4-amdgcn-amd-amdhsa--", "hipv4-amdgpu11.01-amd-amdhsa--"


def bundle(entries):
    head, body = b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack("<Q", len(entries)), b""
    start = len(head) + sum(24 + len(name) for name in entries)
    for name, code in entries.items():
        head += struct.pack("<QQQ", start + len(body), len(code), len(name)) + name.encode()
        body += code
    return head + body


def zstd(plain):
    """One frame of two stored blocks."""
    first, last = plain[:100], plain[100:]
    frame = b"\x28\xb5\x2f\xfd\xa0" + struct.pack("<I", len(plain))
    frame += (len(first) << 3).to_bytes(3, "little") + first
    return frame + (len(last) << 3 | 1).to_bytes(3, "little") + last


def compressed_v1(code, method):
    plain = bundle({OLD + "gfx1100": code})
    head = b"CCOB" + struct.pack("<HHI", 1, method, len(plain)) + hashlib.md5(plain).digest()[:8]
    return head + (zlib.compress, zstd)[method](plain)


def offload_binary_v2(images):
    """Every entry has the same triple and no processor."""
    strings = 32 + 40 * len(images)
    key, value = b"triple\0", b"amdgpu11.00-amd-amdhsa\0"
    body = struct.pack("<QQQ", strings + 24, strings + 24 + len(key), len(value) - 1) + key + value
    entries = b""
    for image in images:
        entries += struct.pack("<HHIQQQQ", 1, 4, 0, strings, 1, strings + len(body), len(image))
        body += image
    head = b"\x10\xff\x10\xad" + struct.pack("<IQQQ", 2, strings + len(body), 32, len(images))
    return head + entries + body


def for_chip(number):
    return hazard[:48] + bytes([number]) + hazard[49:]


def beside_clean(name, code):
    return bundle({OLD + "gfx1100": clean, name: code})


for name, data in {
    "gfx1154": beside_clean(OLD + "gfx1154", for_chip(0x57)),
    "triple": beside_clean(NEW + "gfx1101", for_chip(0x46)),
    "zlib": compressed_v1(clean, 0).ljust(4096, b"\0") + compressed_v1(hazard, 0),
    "zstd": compressed_v1(clean, 1) + b"\0" * 5 + compressed_v1(hazard, 1),
    "binary": offload_binary_v2([clean, hazard]),
    "joined": clean + hazard,
    "gfx1030": beside_clean(OLD + "gfx1030", for_chip(0x36)),
    "gfx1170": beside_clean(OLD + "gfx1170", for_chip(0x5D)),
    "unknown": beside_clean(OLD + "gfx1199", for_chip(0x7F)),
    "damaged": beside_clean(NEW + "gfx1101", b"\1" + hazard[1:]),
    "damaged-binary": offload_binary_v2([clean, b"\1" + hazard[1:]]),
    "bitcode": beside_clean(OLD + "gfx1101", Path("k.bc").read_bytes()),
}.items():
    Path(f"{name}.bin").write_bytes(data)
