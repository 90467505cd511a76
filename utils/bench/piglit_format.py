"""Reads piglit's OpenCL program tests, and compares results with what they expect.

tests/cl/doc_program.program_test in piglit describes the format.
"""

import math
import re
import struct
from dataclasses import dataclass, field

# The struct module's code for each OpenCL type.
TYPE_CODES = {
    "char": "b", "uchar": "B", "short": "h", "ushort": "H", "int": "i", "uint": "I",
    "long": "q", "ulong": "Q", "half": "e", "float": "f", "double": "d",
}
FLOAT_CODES = "efd"
# What an output holds before the kernel runs, so that a missing store shows.
UNWRITTEN = b"\xcd"

ARGUMENT = re.compile(
    r"(?P<index>\d+)\s+(buffer\s+)?(?P<type>[a-z]+)(?P<width>\d*)"
    r"(\[(?P<length>\d+)\])?\s+(?P<repeat>repeat\s+)?(?P<values>.*?)"
    r"(\s+tolerance\s+(?P<tolerance>\S+)(?P<ulp>\s+ulp)?)?", re.I)


class FormatError(Exception):
    """A test that cannot be turned into a launch."""


def parse_number(text: str, code: str) -> float | int:
    is_hex = "x" in text.lower()
    if code in FLOAT_CODES:
        return float.fromhex(text) if is_hex else float(text)
    is_octal = re.fullmatch(r"[-+]?0[0-7]+", text)
    return int(text, 16 if is_hex else 8 if is_octal else 10)


def encode(value: float | int, code: str) -> bytes:
    """Converts as C does: integers wrap, and floats that are too large become infinite."""
    if code not in FLOAT_CODES:
        return (int(value) % 2**64).to_bytes(8, "little")[:struct.calcsize(code)]
    try:
        return struct.pack(f"<{code}", value)
    except OverflowError:
        return struct.pack(f"<{code}", math.copysign(math.inf, value))


def rank(encoded: bytes) -> int:
    """Numbers floats in order, so that neighbours differ by one."""
    bits, sign = int.from_bytes(encoded, "little"), 1 << 8 * len(encoded) - 1
    return sign - bits if bits & sign else bits


@dataclass(frozen=True)
class Argument:
    index: int
    code: str
    # None stands for bytes of no given value, such as the fourth element of a float3.
    elements: list[bytes | None]
    is_null: bool
    tolerance: float
    is_in_ulps: bool

    @staticmethod
    def parse(text: str) -> "Argument":
        found = ARGUMENT.fullmatch(text)
        if not found or found["type"] not in TYPE_CODES:
            is_image = re.match(r"\d+\s+(image|sampler)", text)
            raise FormatError("needs an image" if is_image else f"bad argument: {text[:60]}")
        code, width = TYPE_CODES[found["type"]], int(found["width"] or 1)
        count = width * int(found["length"] or 1)
        word = found["values"].lower()
        try:
            values: list[bytes | None] = [None] if word in ("null", "random") else [
                encode(parse_number(each, code), code) for each in word.split()]
            tolerance = float(parse_number(found["tolerance"] or "0", "d"))
        except ValueError as error:
            raise FormatError(f"bad number in: {text[:60]}") from error
        if len(values) != count and not found["repeat"] and values != [None]:
            raise FormatError(f"{len(values)} values for {count} elements")
        elements: list[bytes | None] = []
        for at in range(count):
            elements.append(values[at % len(values)])
            elements += [None] * (width == 3 and at % 3 == 2)
        return Argument(int(found["index"]), code, elements,
                        word == "null", tolerance, bool(found["ulp"]))

    @property
    def size(self) -> int:
        return len(self.elements) * struct.calcsize(self.code)

    def contents(self) -> bytes:
        return b"".join(each or UNWRITTEN * struct.calcsize(self.code) for each in self.elements)

    def mismatch(self, result: bytes) -> str | None:
        """Describes the first element of `result` that is not within the tolerance."""
        size = struct.calcsize(self.code)
        for at, wanted in enumerate(self.elements):
            got = result[at * size:(at + 1) * size]
            if wanted is None or got == wanted:
                continue
            if len(got) < size:
                return f"argument {self.index} is shorter than its expected value"
            a, b = struct.unpack(f"<2{self.code}", got + wanted)
            counts_ulps = self.is_in_ulps and math.isfinite(a) and math.isfinite(b)
            distance = abs(rank(got) - rank(wanted)) if counts_ulps else abs(a - b)
            if not (distance <= self.tolerance or math.isnan(a) and math.isnan(b)):
                ulps = f" ({distance} ulp apart, {self.tolerance:g} allowed)" * counts_ulps
                return f"element {at} of argument {self.index} is {a!r}, not {b!r}{ulps}"
        return None


@dataclass
class Test:
    """A [test] section, with the defaults of [config] filled in."""

    keys: dict[str, str]
    inputs: list[str] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)

    def size(self, key: str) -> list[int] | None:
        words = self.keys.get(key, "null").lower().split()
        dimensions = int(self.keys.get("dimensions", "1"))
        return None if words == ["null"] else [int(word, 0) for word in words[:dimensions]]


def parse_tests(text: str) -> list[Test]:
    """The tests that state expected outputs, in a .program_test file or a .cl file's comment."""
    if comment := re.search(r"/\*!(.*?)!\*/", text, re.S):
        text = comment[1]
    text = re.sub(r"\\[ \t]*\n", " ", re.sub(r"#.*", "", text.split("[program ")[0]))
    defaults = current = Test({})
    tests = []
    for line in text.splitlines():
        key, _, value = (part.strip() for part in line.partition(":"))
        if key == "[test]":
            current = Test(dict(defaults.keys))
            tests.append(current)
        elif key in ("arg_in", "arg_out"):
            (current.inputs if key == "arg_in" else current.outputs).append(value)
        elif value:
            current.keys[key] = value
    return [test for test in tests if test.outputs]
