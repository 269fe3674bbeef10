"""matplotlib figures as inline SVG that takes its colours from the style sheet."""

import io
import re
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from markupsafe import Markup, escape
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

_VARIABLES = ("ink", "muted", "line", "card", "good", "bad", "warn", "series-0", "series-1")
COLOUR = {name: f"#0101{place:02x}" for place, name in enumerate(_VARIABLES)}
"""Stand-ins, which `inline` swaps for CSS variables."""

_STYLE: dict[str, Any] = {
    **{"svg.fonttype": "none", "text.parse_math": False, "font.size": 12, "text.color": COLOUR["ink"]},
    **{"axes.edgecolor": COLOUR["line"], "axes.labelcolor": COLOUR["muted"], "axes.axisbelow": True},
    **{"axes.spines.top": False, "axes.spines.right": False, "axes.spines.left": False, "grid.color": COLOUR["line"]},
    **{"xtick.color": COLOUR["line"], "xtick.labelcolor": COLOUR["muted"]},
    **{"ytick.left": False, "ytick.labelcolor": COLOUR["muted"]},
}
_POINTS_AN_INCH = 72


@contextmanager
def canvas(name: str, width: int, height: int, margins: tuple[int, int, int, int]) -> Iterator[Axes]:
    """Open a figure. Sizes are in pixels, margins go clockwise from the top, and `name` keeps SVG ids apart."""
    top, right, bottom, left = margins
    with style.context(["default", _STYLE | {"svg.hashsalt": name}]), warnings.catch_warnings():
        # The browser draws the text, with fonts of its own.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure(figsize=(width / _POINTS_AN_INCH, height / _POINTS_AN_INCH))
        yield figure.add_axes((left / width, bottom / height, 1 - (left + right) / width, 1 - (top + bottom) / height))


def inline(axes: Axes, description: str, tips: Mapping[str, str], css_class: str = "chart") -> Markup:
    """Return a figure as inline SVG. `tips` gives the tooltip of each link."""
    figure, out = axes.get_figure(root=True), io.StringIO()
    assert figure is not None
    figure.savefig(out, format="svg", transparent=True, metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]))
    width, height = (round(side * _POINTS_AN_INCH) for side in figure.get_size_inches())

    def restyled(found: re.Match[str]) -> str:
        tag = found[0]
        if tag.startswith("<svg"):
            return (
                f'<svg class="{css_class}" viewBox="0 0 {width} {height}" style="max-width: {width * 1.15:.0f}px" '
                f'role="group" aria-label="{escape(description)}">'
            )
        if link := re.match(r'<a xlink:href="([^"]*)"', tag):
            address = link[1].partition("|")[0]
            return f'<a href="{address}"><title>{escape(tips[link[1]])}</title>'
        tag = re.sub(r'^<g id="[\w.]+"', "<g", tag)
        tag = re.sub(r"(\.\d\d)\d+", r"\1", tag)
        return re.sub(r"#0101(0\d)", lambda colour: f"var(--{_VARIABLES[int(colour[1])]})", tag)

    # matplotlib escapes `<` in text, so this meets only its own tags.
    svg = out.getvalue()
    return Markup(re.sub(r"<[a-z][^>]*>", restyled, re.sub(r"\n\s*", " ", svg[svg.index("<svg") :])))


class Tips(dict[str, str]):
    """Tooltips by link. Two marks may lead to one place, so each link gets a suffix, which `inline` drops."""

    def link(self, address: str, tip: str) -> str:
        key = f"{address}|{len(self)}"
        self[key] = tip
        return key
