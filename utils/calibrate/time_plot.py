"""Draws predicted against measured times as an SVG, on logarithmic axes."""

import math
from dataclasses import dataclass
from html import escape

LEFT, TOP, SIDE, WIDTH, HEIGHT = 76, 16, 480, 580, 548
COLOURS = ["#2a6fb0", "#c4501b", "#2b8a5e", "#8a4fb0", "#b08a00"]
INK, GRID = "#222", "#ddd"


@dataclass(frozen=True)
class Point:
    name: str
    source: str
    # In microseconds.
    measured: float
    predicted: float


def duration(power: int) -> str:
    """Ten to this power of microseconds."""
    thousands = min(max(power // 3, 0), 2)
    return f"{10.0 ** (power - 3 * thousands):g} {['µs', 'ms', 's'][thousands]}"


def draw(points: list[Point]) -> str:
    powers = [math.log10(time) for p in points for time in (p.measured, p.predicted)]
    low, high = math.floor(min(powers)), math.floor(max(powers)) + 1

    def x(power: float) -> float:
        return round(LEFT + SIDE * (power - low) / (high - low), 1)

    def y(power: float) -> float:
        return round(TOP + SIDE * (high - power) / (high - low), 1)

    twice = math.log10(2)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" '
        f'viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif" font-size="12" fill="{INK}">',
        f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>',
        f'<path d="M{x(low)} {y(low)}V{y(low + twice)}L{x(high - twice)} {y(high)}H{x(high)}'
        f'V{y(high - twice)}L{x(low + twice)} {y(low)}Z" fill="#eef1f5"/>',
        f'<text x="{LEFT + SIDE / 2}" y="{HEIGHT - 12}" text-anchor="middle">'
        "Published time; the band is a factor of 2</text>",
        f'<text transform="translate(18 {TOP + SIDE / 2}) rotate(-90)" text-anchor="middle">'
        "Predicted time</text>",
    ]
    for power in range(low, high + 1):
        parts += [
            f'<path d="M{x(power)} {TOP}v{SIDE}M{LEFT} {y(power)}h{SIDE}" stroke="{GRID}"/>',
            f'<text x="{x(power)}" y="{y(low) + 18}" text-anchor="middle">{duration(power)}</text>',
            f'<text x="{LEFT - 6}" y="{y(power) + 4}" text-anchor="end">{duration(power)}</text>',
        ]
    parts.append(f'<path d="M{x(low)} {y(low)}L{x(high)} {y(high)}" stroke="{INK}"/>')
    for index, source in enumerate(dict.fromkeys(p.source for p in points)):
        colour, top = COLOURS[index % len(COLOURS)], TOP + 18 * (index + 1)
        parts += [
            f'<circle cx="{LEFT + 14}" cy="{top - 4}" r="4" fill="{colour}"/>',
            f'<text x="{LEFT + 24}" y="{top}">{escape(source)}</text>',
        ]
        parts += [
            f'<circle cx="{x(math.log10(p.measured))}" cy="{y(math.log10(p.predicted))}" r="4" '
            f'fill="{colour}" fill-opacity="0.7"><title>{escape(p.name)}</title></circle>'
            for p in points if p.source == source
        ]
    return "\n".join([*parts, "</svg>", ""])
