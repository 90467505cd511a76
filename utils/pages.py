"""Markdown tables, and the parts of the manual that scripts write."""

import re
from collections.abc import Iterable
from pathlib import Path

from toolchain import ToolError


def table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    titles = list(header)
    return "\n".join(f"| {' | '.join(row)} |" for row in [titles, ["---"] * len(titles), *rows])


def code(name: str) -> str:
    return "`" + re.sub(r"[`|\s]", "?", name) + "`"


def rewrite(page: Path, script: str, text: str) -> None:
    """Replaces what stands between the marks of a script in utils/."""
    begin, end = f"<!-- utils/{script} writes from here -->", "<!-- to here -->"
    section = re.compile(f"{re.escape(begin)}.*?{re.escape(end)}", re.S)
    written, found = section.subn(lambda _: f"{begin}\n\n{text}\n\n{end}", page.read_text())
    if not found:
        raise ToolError(f"{page} lacks the marks {begin} and {end}")
    page.write_text(written)
