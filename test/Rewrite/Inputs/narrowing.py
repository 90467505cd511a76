"""Scales a function's types down, so that Z3 can try all inputs of a divider or an FMA.

This suits code that is the same at each width. Its constants must follow from the widths.
"""

import re

from ir import Unsupported


def narrowed(function: str, word: int) -> str:
    """`function` with `word` bits in place of 32, and with small float types."""
    widths = {width: width * word // 32 for width in (16, 32, 64, 128)}
    numbers = {-1: -1, 0: 0, 1: 1}
    for old, new in widths.items():
        numbers |= {old: new, old - 1: new - 1}
        for sign, less in [(1, 0), (1, 1), (-1, 0)]:
            numbers[sign * 2 ** (old - 1) - less] = sign * 2 ** (new - 1) - less

    def scale(found: re.Match[str]) -> str:
        if int(found[0]) not in numbers:
            raise Unsupported(f"the constant {found[0]} in narrower types")
        return str(numbers[int(found[0])])

    function = re.sub(r"\bi(16|32|64|128)\b", lambda found: f"i{widths[int(found[1])]}", function)
    header, body = re.sub(r"(?<=[ (<])(half|float)\b", r"small_\1", function).split("\n", 1)
    return header + "\n" + re.sub(r"(?<= )(?<!align )-?\d+(?![\w.]| x )", scale, body)
