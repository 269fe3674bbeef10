"""Drawing the two kinds of chart."""

from math import nan

from matplotlib.axes import Axes

from soulcheck.report.blocks import IntervalChart, TrendChart
from soulcheck.report.site.drawing import COLOUR, Tips, canvas, inline
from soulcheck.report.words import clipped, estimate, visible

_WIDTH, _ROW_HEIGHT, _LONGEST_NAME = 390, 42, 24
_TREND_WIDTHS = {"wide": 1000, "narrow": 340}
_SERIES_LOOKS = (("series-0", "o", "-"), ("series-1", "s", "--"))
_ROOM_FOR_A_LABEL = 110
_ABOVE, _BELOW = 11, -1


def draw(chart: IntervalChart | TrendChart) -> str:
    """Draw a chart as inline SVG. A trend is drawn for a wide screen and for a narrow one."""
    if isinstance(chart, TrendChart):
        return "".join(_trend(chart, screen) for screen in _TREND_WIDTHS)
    return _intervals(chart)


def _intervals(chart: IntervalChart) -> str:
    rows, tips = chart.rows, Tips()
    reach = 1.15 * max([0.5, *(abs(end) for row in rows for end in row.bounds or [row.value or 0])])
    with canvas(chart.description, _WIDTH, _ROW_HEIGHT * len(rows) + 26, (2, 10, 24, 10)) as axes:
        beside = axes.get_yaxis_transform()
        for y, row in enumerate(rows):
            name = " ".join(visible(row.name).split())
            axes.text(0, y - 0.28, clipped(name, _LONGEST_NAME), transform=beside, size=14)
            axes.text(1, y - 0.28, row.note, transform=beside, size=13, ha="right", color=COLOUR["muted"])
            axes.axhline(y, color=COLOUR["line"], lw=1, zorder=0)
            if not chart.limits:
                axes.plot([0, 0], [y - 0.18, y + 0.18], color=COLOUR["muted"], lw=1)
            if row.bounds:
                axes.plot(row.bounds, [y, y], color=COLOUR[row.colour], lw=2.5)
            if row.value is not None:
                mark = axes.scatter([row.value], [y], 70, COLOUR[row.colour], marker=row.marker, zorder=3)
                mark.set_urls([tips.link(row.link, f"{name}: {estimate(row.value, row.bounds)}")])
        axes.set(xlim=chart.limits or (-reach, reach), ylim=(len(rows) - 0.7, -0.7), yticks=[])
        axes.locator_params(axis="x", nbins=6)
        return inline(axes, chart.description, tips)


def _trend(chart: TrendChart, screen: str) -> str:
    width, count, tips = _TREND_WIDTHS[screen], len(chart.points), Tips()
    with canvas(f"{chart.description} {screen}", width, 250, (4, 8, 40, 28)) as axes:
        for place in range(len(chart.series)):
            _draw_series(axes, chart, place, min(8, max(2.5, width / count / 2)), tips)
        _draw_events(axes, chart, tips)
        step = -(-count // (width // _ROOM_FOR_A_LABEL))
        labelled = range(min(step // 2, count - 1), count - step // 3, step)
        axes.set_xticks(labelled, [chart.points[x].label for x in labelled])
        margin = max(0.5, count / 100)
        axes.set(xlim=(-margin, count - 1 + margin), ylim=(_BELOW - 0.8, _ABOVE + 0.8), yticks=range(0, 11, 2))
        axes.grid(axis="y")
        return inline(axes, chart.description, tips, screen)


def _draw_series(axes: Axes, chart: TrendChart, place: int, size: float, tips: Tips) -> None:
    name, (look, marker, dashes) = chart.series[place], _SERIES_LOOKS[place % 2]
    # A little apart, since two series are often equal.
    shift = (place - 0.5) * min(0.25, 0.025 * len(chart.points))
    values = {x + shift: point.values.get(name) for x, point in enumerate(chart.points)}
    drawn = {x: each for x, each in values.items() if each and each.value is not None}
    heights = [drawn[x].value or 0 if x in drawn else nan for x in values]
    axes.plot(list(values), heights, dashes, color=COLOUR[look], lw=size / 5)
    # One broken line, which makes a far smaller file than a line for each.
    bars = [(x, *each.bounds) for x, each in drawn.items() if each.bounds]
    xs = [end for x, _, _ in bars for end in (x, x, nan)]
    ys = [end for _, low, high in bars for end in (low, high, nan)]
    axes.plot(xs, ys, color=COLOUR[look], alpha=0.35, lw=size / 2, solid_capstyle="butt")
    if drawn:
        fills = [COLOUR["card" if each.colour == "card" else look] for each in drawn.values()]
        means = [each.value or 0 for each in drawn.values()]
        marks = axes.scatter(
            list(drawn), means, size**2, fills, marker=marker, edgecolors=COLOUR[look], zorder=3, clip_on=False
        )
        marks.set_urls([tips.link(each.link, each.note) for each in drawn.values()])


def _draw_events(axes: Axes, chart: TrendChart, tips: Tips) -> None:
    gaps, changes, failures = (
        {x: text for x, point in enumerate(chart.points) if (text := getattr(point, event))}
        for event in ("gap", "change", "failure")
    )
    axes.broken_barh([(x - 0.3, 0.6) for x in gaps], (0, 10), color=COLOUR["warn"], alpha=0.14, lw=0)
    axes.vlines(list(changes), 0, _ABOVE, color=COLOUR["muted"], linestyles=":", lw=1)
    for events, height, marker, tone in (
        (gaps, 5, "^", "warn"),
        (changes, _ABOVE, "D", "muted"),
        (failures, _BELOW, "X", "bad"),
    ):
        if events:
            marks = axes.scatter(list(events), [height] * len(events), 70, COLOUR[tone], marker=marker, lw=0, zorder=4)
            marks.set_urls([tips.link(chart.points[x].link, tip) for x, tip in events.items()])
