"""A load run as one web page with charts. It needs no script and no other file."""

import math
from collections.abc import Callable, Mapping, Sequence
from html import escape
from importlib import resources
from itertools import cycle, groupby
from string import Template

from tickhall.load import summary
from tickhall.load.results import Moment, RunResult

_WIDTH, _HEIGHT, _LEFT, _TOP = 400, 150, 48, 20
_KEY_WIDTH, _KEY_HEIGHT, _CHARACTER_WIDTH = 130, 16, 7
# The numbers of the page's `line` styles.
_OWN_STYLES, _GAME_STYLES = {"server": 3, "generator": 4}, (0, 1, 2, 5, 6, 7)

_Read = Callable[[Moment], Mapping[str, float | None]]
_Series = dict[str, list[tuple[float, float]]]  # Times and values, by name.

_CHARTS: dict[str, _Read] = {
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


def render_page(
    result: RunResult, usual_games: Sequence[str] = (), baseline: RunResult | None = None
) -> str:
    """Each of the `usual_games` has the same style of line in every run."""
    timelines = {"": result.timeline}
    if baseline is not None:
        timelines = {"Baseline: ": baseline.timeline, "This run: ": result.timeline}
    played = (
        kind for timeline in timelines.values() for one in timeline for kind in one.live_games
    )
    styles = dict(zip(dict.fromkeys([*usual_games, *played]), cycle(_GAME_STYLES))) | _OWN_STYLES
    template = Template((resources.files(__package__) / "page.html").read_text("utf-8"))
    return template.substitute(
        url=escape(result.url),
        sentences="".join(map(_sentence, summary.sentences(result))),
        tables="".join(map(_table, summary.tables(result))),
        charts="".join(_charts(title, timelines, read, styles) for title, read in _CHARTS.items()),
    )


def _sentence(text: str) -> str:
    look = ' class="bad"' if text.startswith(summary.BAD_NEWS) else ""
    return f"<li{look}>{escape(text)}</li>"


def _table(rows: summary.Rows) -> str:
    def line(row: list[str], tag: str) -> str:
        look = ' class="bad"' if row[-1] == summary.REGRESSION else ""
        return f"<tr{look}>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row) + "</tr>"

    return f"<table>{line(rows[0], 'th')}{''.join(line(row, 'td') for row in rows[1:])}</table>"


def _round_up(value: float) -> float:
    power = 10.0 ** math.floor(math.log10(max(value, 1)))
    return next(power * factor for factor in (1, 2, 4, 6, 8, 10) if power * factor >= value)


def _charts(
    title: str, timelines: Mapping[str, list[Moment]], read: _Read, styles: Mapping[str, int]
) -> str:
    """One for each run, on the same scales."""
    every = {label: _series(timeline, read) for label, timeline in timelines.items()}
    points = [point for series in every.values() for line in series.values() for point in line]
    if not points:
        return ""
    top = _round_up(max(value for _, value in points))
    end = max(1, *(timeline[-1].time_s for timeline in timelines.values() if timeline))
    return "".join(
        _chart(label + title, timelines[label], series, top, end, styles)
        for label, series in every.items()
    )


def _series(timeline: list[Moment], read: _Read) -> _Series:
    series: _Series = {}
    for moment in timeline:
        for name, value in read(moment).items():
            if value is not None:
                series.setdefault(name, []).append((moment.time_s, value))
    return series


def _chart(
    title: str,
    timeline: list[Moment],
    series: _Series,
    top: float,
    end: float,
    styles: Mapping[str, int],
) -> str:
    def x(time_s: float) -> float:
        return round(_LEFT + _WIDTH * time_s / end, 1)

    def y(value: float) -> float:
        return round(_TOP + _HEIGHT * (1 - value / top), 1)

    shapes, left = [], x(0)
    for (phase, stage), moments in groupby(timeline, lambda one: (one.phase, one.stage)):
        right = x([*moments][-1].time_s)
        if phase == "measuring":
            shapes.append(
                f'<rect x="{left}" y="{_TOP}" height="{_HEIGHT}" width="{right - left:.1f}"/>'
            )
        if stage is not None:
            name = escape(stage[: max(0, int((right - left - 4) / _CHARACTER_WIDTH))])
            shapes += [
                f'<path class="grid" d="M{left} {_TOP - 14}v{_HEIGHT + 14}"/>',
                f'<text x="{left + 3}" y="{_TOP - 5}"><title>{escape(stage)}</title>{name}</text>',
            ]
        left = right
    for share in (0, 0.5, 1):
        level, time_s = y(top * share), end * share
        shapes += [
            f'<path class="grid" d="M{_LEFT} {level}h{_WIDTH}"/>',
            f'<text x="{_LEFT - 6}" y="{level + 4}" text-anchor="end">{top * share:g}</text>',
            f'<text x="{x(time_s)}" y="{y(0) + 16}" text-anchor="middle">{time_s:.0f} s</text>',
        ]
    key_x, key_y = _LEFT, y(0) + 32
    for name, points in series.items():
        key_width = max(_KEY_WIDTH, 44 + _CHARACTER_WIDTH * len(name))
        if key_x > _LEFT and key_x + key_width > _LEFT + _WIDTH:
            key_x, key_y = _LEFT, key_y + _KEY_HEIGHT
        look = f'class="line{styles.get(name, 0)}"'
        path = " ".join(f"{x(time_s)},{y(value)}" for time_s, value in points)
        shapes += [
            f'<polyline {look} points="{path}"/>',
            f'<polyline {look} points="{key_x},{key_y} {key_x + 26},{key_y}"/>',
            f'<text x="{key_x + 32}" y="{key_y + 4}">{escape(name)}</text>',
        ]
        key_x += key_width
    box = f"0 0 {_LEFT + _WIDTH + 24} {key_y + 12:g}"
    drawing = f'<svg viewBox="{box}" role="img" aria-label="{title}">{"".join(shapes)}</svg>'
    return f"<figure><figcaption>{title}</figcaption>{drawing}</figure>"
