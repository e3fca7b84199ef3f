"""A load run as one web page with charts. It needs no script and no other file."""

import math
from collections.abc import Callable, Mapping
from html import escape
from importlib import resources
from itertools import pairwise
from string import Template

from tickhall.load import summary
from tickhall.load.results import Moment, Result

_WIDTH, _HEIGHT, _LEFT, _TOP = 400, 150, 48, 10
_LINES = ("dynablaster", "nuggets", "arena", "server", "generator")  # Each keeps its look.

_CHARTS: dict[str, Callable[[Moment], Mapping[str, float | None]]] = {
    "Live games": lambda one: one.live_games,
    "Actions a second": lambda one: {"generator": one.actions_per_s},
    "p99 latency, ms": lambda one: one.latency_p99,
    "p99 tick lateness, ms": lambda one: one.lateness_p99,
    "CPU, % of a core": lambda one: {
        "server": one.server_cpu_percent,
        "generator": one.generator_cpu_percent,
    },
    "Memory, MiB": lambda one: {"server": one.server_memory_mib},
}


def render_page(result: Result) -> str:
    template = Template((resources.files(__package__) / "page.html").read_text("utf-8"))
    return template.substitute(
        url=escape(result.url),
        sentences="".join(f"<li>{escape(one)}</li>" for one in summary.sentences(result)),
        tables="".join(map(_table, summary.tables(result))),
        charts="".join(_chart(title, result.timeline, read) for title, read in _CHARTS.items()),
    )


def _table(rows: summary.Rows) -> str:
    def line(row: list[str], tag: str) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row) + "</tr>"

    return f"<table>{line(rows[0], 'th')}{''.join(line(row, 'td') for row in rows[1:])}</table>"


def _round_up(value: float) -> float:
    power = 10.0 ** math.floor(math.log10(max(value, 1)))
    return next(power * factor for factor in (1, 2, 4, 6, 8, 10) if power * factor >= value)


def _chart(
    title: str, timeline: list[Moment], read: Callable[[Moment], Mapping[str, float | None]]
) -> str:
    series: dict[str, list[tuple[float, float]]] = {}
    for moment in timeline:
        for name, value in read(moment).items():
            if value is not None:
                series.setdefault(name, []).append((moment.time_s, value))
    if not series:
        return ""
    top = _round_up(max(value for points in series.values() for _, value in points))
    end = max(timeline[-1].time_s, 1)

    def x(time_s: float) -> float:
        return round(_LEFT + _WIDTH * time_s / end, 1)

    def y(value: float) -> float:
        return round(_TOP + _HEIGHT * (1 - value / top), 1)

    shapes = [
        f'<rect x="{x(before.time_s)}" y="{_TOP}" height="{_HEIGHT}" '
        f'width="{x(moment.time_s) - x(before.time_s):.1f}"/>'
        for before, moment in pairwise(timeline)
        if moment.phase == "measuring"
    ]
    for share in (0, 0.5, 1):
        level, time_s = y(top * share), end * share
        shapes += [
            f'<path class="grid" d="M{_LEFT} {level}h{_WIDTH}"/>',
            f'<text x="{_LEFT - 6}" y="{level + 4}" text-anchor="end">{top * share:g}</text>',
            f'<text x="{x(time_s)}" y="{y(0) + 16}" text-anchor="middle">{time_s:.0f} s</text>',
        ]
    for index, (name, points) in enumerate(series.items()):
        look, key_x = f'class="line{_LINES.index(name)}"', _LEFT + 130 * index
        path = " ".join(f"{x(time_s)},{y(value)}" for time_s, value in points)
        shapes += [
            f'<polyline {look} points="{path}"/>',
            f'<polyline {look} points="{key_x},{y(0) + 32} {key_x + 26},{y(0) + 32}"/>',
            f'<text x="{key_x + 32}" y="{y(0) + 36}">{name}</text>',
        ]
    box = f"0 0 {_LEFT + _WIDTH + 24} {_TOP + _HEIGHT + 44}"
    drawing = f'<svg viewBox="{box}" role="img" aria-label="{title}">{"".join(shapes)}</svg>'
    return f"<figure><figcaption>{title}</figcaption>{drawing}</figure>"
