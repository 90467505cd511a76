"""Draws per-kernel ratios as an SVG: one panel per measure, one row of dots per suite."""

import math
from collections.abc import Iterator, Mapping
from html import escape
from statistics import geometric_mean

# Ratios by kernel, by suite.
Panel = Mapping[str, Mapping[str, float]]

LEFT, TOP, BOTTOM = 110, 40, 56
PANEL_WIDTH, PANEL_GAP, ROW_HEIGHT = 340, 40, 46
BETTER, WORSE, INK, GRID = "#2a6fb0", "#c4501b", "#222", "#ddd"


def text(x: float, y: float, words: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(words)}</text>'


def upright(x: float, top: float, bottom: float, colour: str, width: int = 1) -> str:
    return f'<path d="M{x:.1f} {top:.1f}V{bottom:.1f}" stroke="{colour}" stroke-width="{width}"/>'


def ticks(ratios: list[float]) -> list[float]:
    """At most nine round numbers that take in the ratios, and 1."""
    low, high = min([*ratios, 0.95]), max([*ratios, 1.05])
    steps = (base * 10.0**power for power in range(-2, 300) for base in (1, 2, 5))
    step = next(step for step in steps if (high - low) / step <= 7)
    return [n * step for n in range(math.floor(low / step), math.ceil(high / step) + 1)]


def draw_panel(left: float, title: str, panel: Panel) -> Iterator[str]:
    marks = ticks([ratio for kernels in panel.values() for ratio in kernels.values()])
    bottom = TOP + ROW_HEIGHT * len(panel)

    def x(ratio: float) -> float:
        return left + PANEL_WIDTH * (ratio - marks[0]) / (marks[-1] - marks[0])

    yield text(left + PANEL_WIDTH / 2, TOP - 16, title)
    for mark in marks:
        yield upright(x(mark), TOP, bottom, GRID)
        yield text(x(mark), bottom + 16, f"{mark:.3g}")
    yield upright(x(1), TOP, bottom, INK)
    for row, kernels in enumerate(panel.values()):
        middle = TOP + ROW_HEIGHT * (row + 0.5)
        for index, (name, ratio) in enumerate(sorted(kernels.items())):
            # Steps of the golden ratio spread the dots evenly, the same way on every run.
            y = middle + (index * 0.618 % 1 - 0.5) * ROW_HEIGHT * 0.6
            yield (
                f'<circle cx="{x(ratio):.1f}" cy="{y:.1f}" r="2.5" fill-opacity="0.6" '
                f'fill="{WORSE if ratio > 1 else BETTER}">'
                f"<title>{escape(name)}: {ratio:.3f}</title></circle>"
            )
        if kernels:
            mean, reach = geometric_mean(kernels.values()), ROW_HEIGHT * 0.4
            yield upright(x(mean), middle - reach, middle + reach, INK, 3)


def draw(panels: Mapping[str, Panel], caption: str) -> str:
    """Every panel lists the same suites in the same order."""
    suites = list(next(iter(panels.values())))
    width = LEFT + len(panels) * (PANEL_WIDTH + PANEL_GAP)
    height = TOP + ROW_HEIGHT * len(suites) + BOTTOM
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12" fill="{INK}">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
        text(width / 2, height - 12, caption),
    ]
    for row, suite in enumerate(suites):
        parts.append(text(LEFT - 14, TOP + ROW_HEIGHT * (row + 0.5) + 4, suite, "end"))
    for column, (title, panel) in enumerate(panels.items()):
        parts += draw_panel(LEFT + column * (PANEL_WIDTH + PANEL_GAP), title, panel)
    return "\n".join([*parts, "</svg>", ""])
