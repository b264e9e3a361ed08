"""A network's degrees, a gene's neighbourhood, and a module."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.ticker import NullLocator

from netstore.errors import InputError, NotFoundError
from netstore.model import Floats, Integers
from netstore.parameters.plot import GeneRingParameters
from netstore.report import reading
from netstore.report.plots import canvas
from netstore.report.plots.canvas import BLUE, GREY, INK, ORANGE, PALE, RED, drawn, label
from netstore.report.reading import Named, chosen
from netstore.report.statements import fetch
from netstore.store import Artifact, Store
from netstore.wording import counted, some

_COLOURED_MODULES = 6
_RING_HEIGHT, _RING_PLACE = 5.6, (0.0, 0.05, 0.66, 0.88)
# Close genes are mostly all linked, and all of their edges would hide which are the closest.
_EDGES_A_GENE = 4


@drawn
def plot_degree(store: Store, networks: Named | Sequence[Named] = ()) -> Figure:
    """The degree distribution of these networks, or of all."""
    found = reading.all_chosen(store, "network", networks)
    degrees = {one.name: one.table("nodes", ["degree"])["degree"].to_numpy() for one in found}
    if not any(one.any() for one in degrees.values()):
        raise canvas.NothingToPlot(f"There is no edge in {some(degrees)}.")
    if len(degrees) > len(canvas.PALETTE):
        return _degree_ranges(degrees)
    figure = canvas.new_figure(f"Edges per gene in {some(degrees, 3)}", 3.2)
    left, right = figure.subplots(1, 2)
    highest = max(one.max(initial=0) for one in degrees.values())
    step = highest // 50 + 1
    bins = np.arange(0, highest + step + 1, step) - 0.5
    styles = canvas.styles_of(degrees)
    for name, degree in degrees.items():
        colour = styles[name][0]
        left.stairs(np.histogram(degree, bins)[0], bins, color=colour, fill=len(degrees) == 1)
        values, counts = np.unique(degree[degree > 0], return_counts=True)
        right.plot(values, counts[::-1].cumsum()[::-1] / len(degree), ".-", color=colour, ms=2.5)
    left.set(xlabel="degree (edges at a gene)", ylabel="genes")
    right.set(xscale="log", yscale="log", xlabel="degree", ylabel="share of genes with at least it")
    for axis in (right.xaxis, right.yaxis):
        _plain_log_ticks(axis)
    if len(degrees) > 1:
        entries = {label(name, 24): style for name, style in styles.items()}
        canvas.key(figure, entries, loc="outside lower center", ncols=4)
    return figure


def _plain_log_ticks(axis: Any) -> None:
    low, high = axis.get_view_interval()
    steps = (1,) if high / low > 200 else (1, 2, 5) if high / low > 5 else (1, 1.5, 2, 3, 5, 7)
    ticks = [step * 10.0**power for power in range(-7, 7) for step in steps]
    ticks = [tick for tick in ticks if low <= tick <= high] or [(low * high) ** 0.5]
    axis.set_ticks(ticks, [np.format_float_positional(tick, 6, trim="-") for tick in ticks])
    axis.set_minor_locator(NullLocator())


def _degree_ranges(degrees: dict[str, Integers]) -> Figure:
    figure = canvas.new_figure(
        f"Edges per gene in {len(degrees)} networks", 1.1 + 0.22 * len(degrees)
    )
    axes, rows = figure.subplots(), range(len(degrees))
    low, first, median, third, high = np.transpose(
        [np.percentile(one if len(one) else 0, (0, 25, 50, 75, 100)) for one in degrees.values()]
    )
    axes.hlines(rows, low, high, color=GREY, lw=1)
    axes.hlines(rows, first, third, color=canvas.SKY, lw=7)
    axes.scatter(median, rows, color=BLUE, s=22, zorder=3)
    canvas.name_rows(axes, [label(name) for name in degrees])
    axes.set_xlabel("degree: the median, the middle half of the genes, and the range")
    return figure


@drawn
def plot_neighbors(
    store: Store, network: Named, gene: str, *, modules: Named | None = None, **settings: Any
) -> Figure:
    """A gene, its strongest neighbours and the edges among them, coloured by module."""
    top = GeneRingParameters.of(settings).top
    source = chosen(store, "network", network)
    gene = reading.gene_in(store, source.name, gene)
    rows = fetch(store, "strongest_neighbors", source, gene=gene, top=top)
    genes = [row["neighbor"] for row in rows]
    symbols = reading.symbols_of(store)
    name = symbols.get(gene, gene)
    if not rows:
        raise canvas.NothingToPlot(f"{name} has no edge in {source}.")
    module_set = reading.modules_for(store, source, modules)
    module_of = reading.modules_by_gene(module_set)
    common = Counter(module_of[one] for one in genes if one in module_of)
    styles = canvas.styles_of(module for module, _ in common.most_common(_COLOURED_MODULES))
    colours = [
        styles.get(module_of.get(one, ""), (PALE if module_set else BLUE,))[0] for one in genes
    ]

    degree = rows[0]["degree"]
    shown = (
        f"the {len(rows)} strongest of its {degree:,}" if degree > len(rows) else f"its {degree}"
    )
    figure = canvas.new_figure(
        f"{name} and {shown} neighbour{'s' * (degree > 1)} in {source.name}",
        _RING_HEIGHT,
        laid_out=False,
    )
    axes = figure.add_axes(_RING_PLACE)
    weights = np.array([row["weight"] for row in rows])
    names = [symbols.get(one, one) for one in genes]
    among = _weights_among(store, source, genes)
    places = _ring(axes, among, names, colours, np.abs(weights))
    spokes = [Path([(0, 0), place]) for place in places]
    _edges(axes, spokes, weights, PALE, 0.8)
    box = {"boxstyle": "round,pad=0.45", "fc": INK, "lw": 0}
    axes.text(
        0, 0, label(name, 20), ha="center", va="center", color="white", weight="bold", bbox=box
    )
    themes = reading.module_themes(store, module_set) if module_set else {}
    entries = {f"module {canvas.module_label(one, themes, 32)}": styles[one] for one in styles}
    if PALE in colours:
        entries["other or no module"] = (PALE, "o")
    _explain(figure, entries, f"Larger dots: a stronger edge to {label(name, 20)}.", weights, among)
    return figure


@drawn
def plot_module(store: Store, module_set: Named, module: str | int, **settings: Any) -> Figure:
    """A module's best connected genes and their edges, marking those with its top term."""
    top, module = GeneRingParameters.of(settings).top, str(module)
    result = chosen(store, "modules", module_set)
    rows = fetch(store, "module_members", result, module=module)
    if not rows:
        names = some(result.table("modules", ["module"])["module"].unique().to_pylist())
        raise NotFoundError(
            f"The {result} have no module {module!r}. They have: {names or 'none'}."
        )
    network = store.input_of(result, "network")
    if network is None:
        raise InputError(
            f"The {result} belong to no network, so there are no edges to draw. "
            "Ingest them with --network."
        )
    hubs, theme = rows[:top], reading.module_themes(store, result).get(module)
    genes = [row["gene"] for row in hubs]
    marked = set(theme["genes"]) if theme else set()
    part = f"the {len(hubs)} best connected of its" if len(hubs) < len(rows) else "its"
    title = f"Module {label(module, 24)} of {result.name}: {part} {counted(len(rows), 'gene')}"
    figure = canvas.new_figure(title, _RING_HEIGHT, laid_out=False)
    among = _weights_among(store, network, genes)
    _ring(
        figure.add_axes(_RING_PLACE),
        among,
        [row["symbol"] or row["gene"] for row in hubs],
        [ORANGE if gene in marked else BLUE for gene in genes],
        np.array([row["strength"] or 0 for row in hubs]),
    )
    entries = (
        {label(theme["name"], 40): (ORANGE, "o"), "not annotated with it": (BLUE, "o")}
        if theme
        else {}
    )
    _explain(figure, entries, "Larger dots: more weight in the module.", among)
    return figure


def _weights_among(store: Store, network: Artifact, genes: list[str]) -> Floats:
    at, weights = {gene: place for place, gene in enumerate(genes)}, np.zeros((len(genes),) * 2)
    for row in fetch(store, "edges_among", network, genes=genes):
        weights[at[row["gene_a"]], at[row["gene_b"]]] = row["weight"]
    weights += weights.T
    strongest = np.argsort(-np.abs(weights), kind="stable").argsort() < _EDGES_A_GENE
    return weights * (strongest | strongest.T)


def _ring(
    axes: Axes, weights: Floats, names: list[str], colours: list[str], sizes: Floats
) -> Floats:
    """Genes on a circle, where no label can cover another. Returns their places."""
    order = _tour(np.abs(weights), colours)
    angles = np.pi / 2 - 2 * np.pi * (np.argsort(order) + 0.5) / len(names)
    places = np.column_stack([np.cos(angles), np.sin(angles)])
    a, b = np.nonzero(np.triu(weights))
    bends = [Path.MOVETO, Path.CURVE3, Path.CURVE3]
    chords = [Path([p, (p + q) * 0.3, q], bends) for p, q in zip(places[a], places[b], strict=True)]
    _edges(axes, chords, weights[a, b], canvas.SOFT, 0.5)
    crowding = min(1, 36 / len(names))
    longest = max(len(label(name, 18)) for name in names)
    size = 6.5 if crowding < 0.6 else 7.5 if longest > 12 else 9
    axes.scatter(
        places[:, 0],
        places[:, 1],
        s=(50 + 130 * _spread(sizes)) * crowding**2,
        c=colours,
        ec="white",
        zorder=3,
    )
    for name, place, angle in zip(names, places, np.degrees(angles), strict=True):
        right = place[0] >= 0
        axes.text(
            1.08 * place[0],
            1.08 * place[1],
            label(name, 18),
            rotation=angle if right else angle + 180,
            rotation_mode="anchor",
            ha="left" if right else "right",
            va="center",
            size=size,
        )
    # The longest label, at about 0.7 em a letter, ends at the edge of the axes.
    half = 72 * _RING_HEIGHT * _RING_PLACE[3] / 2
    reach = 1.08 * half / (half - 0.7 * size * max(longest, 7))
    axes.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
    axes.set_axis_off()
    return places


def _tour(weights: Floats, groups: list[str]) -> list[int]:
    """Each gene is followed by its closest of those left, in its own group while there is one."""
    order, left = [0], list(range(1, len(groups)))
    while left:
        last = order[-1]
        order.append(max(left, key=lambda one: (groups[one] == groups[last], weights[last, one])))
        left.remove(order[-1])
    return order


def _spread(values: Floats) -> Floats:
    """From 0 to 1."""
    span = np.ptp(values) if len(values) else 0
    return (values - values.min()) / span if span else np.full(len(values), 0.5)


def _edges(axes: Axes, paths: list[Path], weights: Floats, colour: str, alpha: float) -> None:
    colours = [colour if weight > 0 else RED for weight in weights]
    widths = 0.5 + 1.3 * _spread(np.abs(weights))
    lines = PathCollection(
        paths, facecolors="none", edgecolors=colours, linewidths=widths, alpha=alpha
    )
    if paths:
        axes.add_collection(lines, autolim=False)


def _explain(
    figure: Figure, entries: dict[str, tuple[str, str]], note: str, *weights: Floats
) -> None:
    if any((one < 0).any() for one in weights):
        entries = entries | {"negative edge": (RED, "_")}
    canvas.key(figure, entries, loc="center left", bbox_to_anchor=(0.645, 0.5), fontsize=8)
    canvas.footnote(
        figure, f"{note} Curves: each gene's {_EDGES_A_GENE} strongest edges within the ring."
    )
