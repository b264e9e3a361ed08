"""What the plots share: style, colours, labels, and the way to a file.

matplotlib is imported where it is used, as the summary of `run` loads this file and draws nothing.
"""

from __future__ import annotations

import functools
import inspect
import io
import logging
import os
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from netstore.errors import ParameterError
from netstore.formats.writing.target import check_target, new_file
from netstore.model import Floats
from netstore.parameters.plot import PLOT_FORMATS, PictureParameters
from netstore.public import public, signature_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

log = logging.getLogger(__name__)

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, PURPLE, SKY, RED, YELLOW = PALETTE = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#56B4E9",
    "#D55E00",
    "#F0E442",
)
INK, SOFT, GREY, PALE = "#1f2933", "#5b6672", "#76808a", "#c9ced4"
MARKERS = "os^DvPX"
WIDTH = 8.0

_STYLE: dict[Any, Any] = {
    "font.size": 9,
    # A gene named $x$ must not be read as a formula.
    "text.parse_math": False,
    "text.color": INK,
    # So that text has the same width at any resolution.
    "text.hinting": "no_hinting",
    "axes.labelcolor": INK,
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 9.5,
    "axes.titlelocation": "left",
    # With a fixed title position, matplotlib need not measure every label to place it.
    "axes.titley": 1.0,
    "axes.axisbelow": True,
    "grid.color": "#e8ebee",
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "legend.handletextpad": 0.4,
    "figure.constrained_layout.h_pad": 0.07,
    "figure.constrained_layout.w_pad": 0.07,
    # Text stays text that a drawing program can edit.
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    # With the dates left out, the same plot is the same bytes.
    "svg.hashsalt": "netstore",
}
_UNDATED = {"svg": {"Date": None, "Creator": None}, "pdf": {"CreationDate": None}}
_PAGE_DPI = 130


class NothingToPlot(Exception):
    """The result is valid and empty; the message says in what way."""


def drawn(draw: Callable[..., Figure]) -> Callable[..., Figure]:
    """Give a plot the keywords `output`, `replace` and `dpi`. It returns its figure either way.

    The first line of the plot's docstring is the picture's alternative text in the report.
    """

    def plot(
        *arguments: Any,
        output: str | os.PathLike[str] | None = None,
        replace: bool = False,
        picture: PictureParameters,
        **options: Any,
    ) -> Figure:
        from matplotlib.figure import Figure

        path = None if output is None else _checked(Path(output), replace)
        with _styled():
            try:
                figure = draw(*arguments, **options)
            except NothingToPlot as reason:
                log.warning("%s The picture says only that.", reason)
                figure = Figure(figsize=(WIDTH, 1))
                figure.text(0.5, 0.5, label(str(reason), 130), ha="center", va="center")
            if path is not None:
                with new_file(path, replace) as partial:
                    partial.write_bytes(_rendered(figure, path.suffix[1:].lower(), picture.dpi))
                log.info("Wrote %s.", path)
        return figure

    signature = signature_of(draw)
    _, *added, _ = signature_of(plot).parameters.values()
    arguments = sorted([*signature.parameters.values(), *added], key=lambda argument: argument.kind)
    functools.update_wrapper(plot, draw)
    plot.__signature__ = signature.replace(parameters=arguments)  # type: ignore[attr-defined]
    return public(plot)


def as_svg(plot: Callable[..., Figure], *arguments: Any, **options: Any) -> bytes | None:
    """A plot for the page, or None if it would be empty."""
    with _styled():
        try:
            figure = public(inspect.unwrap(plot))(*arguments, **options)
            return _rendered(figure, "svg", _PAGE_DPI)
        except NothingToPlot:
            return None


def warm_up() -> None:
    for module in ("figure", "backends.backend_agg", "backends.backend_svg"):
        import_module(f"matplotlib.{module}")


def _styled() -> Any:
    """Our style on matplotlib's defaults, so that a user's settings do not change the page."""
    import matplotlib as mpl

    defaults = {key: value for key, value in mpl.rcParamsDefault.items() if key != "backend"}
    return mpl.rc_context(defaults | _STYLE)


def _checked(path: Path, replace: bool) -> Path:
    if path.suffix[1:].lower() not in PLOT_FORMATS:
        endings = ", ".join(f".{ending}" for ending in PLOT_FORMATS)
        raise ParameterError(
            f"A plot cannot be written as {path.name}. End it in one of: {endings}."
        )
    check_target(path, replace)
    return path


def _rendered(figure: Figure, format: str, dpi: int) -> bytes:
    if engine := figure.get_layout_engine():
        # Left to savefig, laying out would cost a whole extra drawing.
        engine.execute(figure)
        figure.set_layout_engine(None)
    # Not straight to a file: on a full disk, matplotlib's PDF writer loses the cause.
    with io.BytesIO() as out:
        figure.savefig(out, format=format, dpi=dpi, metadata=_UNDATED.get(format))
        return out.getvalue()


def new_figure(title: str, height: float, *, laid_out: bool = True) -> Figure:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(WIDTH, height), layout="constrained" if laid_out else None)
    text = textwrap.fill(label(title, 150), 78)
    figure.suptitle(text, x=0.01, ha="left", fontsize=11, fontweight="bold")
    return figure


def label(text: str, most: int = 48) -> str:
    """A user's text on one line, cut to fit. Control characters would make an SVG invalid."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"


def module_label(module: str, themes: Mapping[str, Mapping[str, Any]], most: int = 44) -> str:
    """A module's name, with its most enriched term if it has one."""
    return label(f"{module}: {themes[module]['name']}" if module in themes else module, most)


def name_rows(axes: Axes, labels: Sequence[str]) -> None:
    """Label rows 0, 1, ... from the top down."""
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")


def styles_of(groups: Iterable[str]) -> dict[str, tuple[str, str]]:
    """A colour and a marker for each group: the marker tells them apart when colours run out."""
    return {
        group: (PALETTE[at % len(PALETTE)], MARKERS[at // len(PALETTE) % len(MARKERS)])
        for at, group in enumerate(dict.fromkeys(groups))
    }


def key(owner: Figure | Axes, entries: Mapping[str, tuple[str, str]], **place: Any) -> None:
    """A legend from labels to a colour and a marker, which may be `ring`."""
    from matplotlib.lines import Line2D

    ring: dict[str, Any] = {"marker": "o", "mfc": "none", "ms": 10}
    handles = [
        Line2D([], [], ls="", color=colour, **(ring if mark == "ring" else {"marker": mark}))
        for colour, mark in entries.values()
    ]
    if entries:
        owner.legend(handles, list(entries), **place)


def heat_map(
    axes: Axes, values: Floats, rows: Sequence[str], columns: Sequence[str], **colours: Any
) -> Any:
    """Labelled cells, grey where a value is NaN. Returns what a colour bar needs."""
    from matplotlib import colormaps

    palette = colormaps[colours.pop("cmap")].with_extremes(bad="#e3e6e9")
    edges = (np.arange(size + 1) - 0.5 for size in values.shape[::-1])
    mesh = axes.pcolormesh(*edges, values, cmap=palette, ec="white", lw=0.5, **colours)
    axes.set_yticks(range(len(rows)), rows)
    long = max(map(len, columns)) * len(columns) > 45
    slant: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
    axes.set_xticks(range(len(columns)), columns, **(slant if long else {}))
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return mesh


def write_in_cell(axes: Axes, mesh: Any, row: int, column: int, value: float, text: str) -> None:
    """Write on a cell of a heat map, in white if the cell is dark."""
    dark = np.dot(mesh.to_rgba(value)[:3], (0.3, 0.59, 0.11)) < 0.55
    colour = "white" if dark else INK
    axes.text(column, row, text, ha="center", va="center", size=7.5, color=colour, in_layout=False)


def colour_bar(figure: Figure, mesh: Any, axes: Axes, title: str) -> None:
    shrink = min(0.9, 2.6 / figure.get_figheight())
    bar = figure.colorbar(mesh, ax=axes, label=title, shrink=shrink, aspect=16, pad=0.02)
    bar.ax.spines[:].set_visible(False)


def beside_bar(axes: Axes, end: float, row: int, text: str) -> None:
    from matplotlib.transforms import offset_copy

    shifted = offset_copy(axes.transData, axes.get_figure(root=True), x=4, units="points")
    axes.text(end, row, text, transform=shifted, va="center", size=7.5, color=SOFT, in_layout=False)


def in_percent(axis: Axis) -> None:
    """Label shares from 0 to 1 as percentages."""
    from matplotlib.ticker import PercentFormatter

    axis.set_major_formatter(PercentFormatter(1))


def halo() -> list[Any]:
    """A white outline, for the `path_effects` of text that lies over dots."""
    from matplotlib.patheffects import withStroke

    return [withStroke(linewidth=2.5, foreground="white")]


def footnote(figure: Figure, text: str) -> None:
    figure.supxlabel(text, x=0.01, ha="left", size=8, color=SOFT)
