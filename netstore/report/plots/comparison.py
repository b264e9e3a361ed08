"""Networks side by side: their similarity, and an alignment against its null."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from netstore.errors import NotFoundError
from netstore.model import Floats
from netstore.parameters.plot import RowsParameters, SimilarityPlotParameters
from netstore.report import reading
from netstore.report.plots import canvas
from netstore.report.plots.canvas import BLUE, GREY, PALE, SKY, drawn, label
from netstore.report.reading import Named, chosen, rows_of
from netstore.store import Store

_MEASURES = {
    "adjusted_jaccard": "adjusted Jaccard index (0 by chance)",
    "global_jaccard": "Jaccard index",
    "weighted_jaccard": "weighted Jaccard index",
    "distance": "alignment distance (0 is alike)",
}
_MOST_WRITTEN = 12


@drawn
def plot_similarity(store: Store, networks: Sequence[Named] = (), **settings: Any) -> Figure:
    """A heat map of how alike each two networks are, with alike ones side by side."""
    measure: str | None = SimilarityPlotParameters.of(settings).measure
    pairs = reading.compared_pairs(store, reading.all_chosen(store, "network", networks))
    stored = [one for one in _MEASURES if any(row[one] is not None for row in pairs)]
    if pairs and not stored:
        raise canvas.NothingToPlot("The compared networks have no gene in common.")
    if (measure := measure or next(iter(stored), None)) not in stored:
        step = "alignment" if measure == "distance" else "similarity"
        raise NotFoundError(
            f"No two of these networks have that yet: run `netstore compute {step}`."
        )
    pairs = [row for row in pairs if row[measure] is not None]
    names = sorted({row[side] for row in pairs for side in ("network_a", "network_b")})
    values = np.full((len(names),) * 2, np.nan)
    for row in pairs:
        a, b = names.index(row["network_a"]), names.index(row["network_b"])
        values[a, b] = values[b, a] = row[measure]
    is_distance = measure == "distance"
    order = _clustered(values if is_distance else 1 - values)
    values, labels = values[np.ix_(order, order)], [label(names[at], 26) for at in order]

    height = min(7.5, 2 + 0.42 * len(names))
    figure = canvas.new_figure(f"How alike {len(names)} networks are", height)
    axes = figure.subplots()
    scale: dict[str, Any] = (
        {"cmap": "Blues_r"} if is_distance else {"cmap": "Blues", "vmin": min(0, np.nanmin(values))}
    )
    if len(pairs) == 1:  # one value makes no range
        scale.update(vmin=0, vmax=1)
    mesh = canvas.heat_map(axes, values, labels, labels, **scale)
    axes.tick_params(labelsize=min(9, 260 / len(names)))
    if len(names) <= _MOST_WRITTEN:
        for a, b in np.argwhere(~np.isnan(values)):
            canvas.write_in_cell(axes, mesh, a, b, values[a, b], f"{values[a, b]:z.2f}")
    canvas.colour_bar(figure, mesh, axes, _MEASURES[measure].replace(" (", "\n("))
    note = "Darker is more alike. Grey: not compared."
    if is_distance:
        nulls = [row["null_distance"] for row in pairs]
        note += f" With anchors paired at random: {min(nulls):.2f} to {max(nulls):.2f}."
    canvas.footnote(figure, note)
    return figure


def _clustered(distances: Floats) -> list[int]:
    """The leaves of an average-linkage tree. A missing pair counts as the farthest."""
    if len(distances) <= 3:
        return list(range(len(distances)))
    from scipy.cluster.hierarchy import leaves_list, linkage

    pairs = distances[np.triu_indices(len(distances), 1)]
    pairs = np.nan_to_num(pairs, nan=float(np.nanmax(pairs)))
    return leaves_list(linkage(pairs - pairs.min(), "average", optimal_ordering=True)).tolist()


@drawn
def plot_alignment(store: Store, alignment: Named | None = None, **settings: Any) -> Figure:
    """Each pair's distance beside its null, and how many held-out genes found their match."""
    top = RowsParameters.of(settings).top
    result = chosen(store, "alignment", alignment)
    pairs = sorted(
        rows_of(result, "alignments"), key=lambda row: row["distance"] - row["null_distance"]
    )
    rows, places = pairs[:top], range(min(top, len(pairs)))
    part = f": the closest {top} of {len(pairs)} pairs" * (len(pairs) > top)
    figure = canvas.new_figure(f"Alignment {result.name}{part}", 1.75 + 0.25 * len(rows))
    tested = any(row["n_held_out"] for row in rows)
    panels = figure.subplots(1, 1 + tested, sharey=True, squeeze=False)[0]
    distance, null = ([row[key] for row in rows] for key in ("distance", "null_distance"))
    panels[0].hlines(places, distance, null, color=PALE, zorder=1)
    panels[0].scatter(null, places, color=GREY, marker="x")
    panels[0].scatter(distance, places, color=BLUE)
    panels[0].set(title="Distance of matched genes", xlabel="0 is alike")
    panels[0].set_xlim(0, max(*distance, *null, 0.01) * 1.1)
    entries = {"aligned": (BLUE, "o"), "by chance": (GREY, "x")}
    if tested:
        near, exact, chance = (
            [(row[key] or 0) / (row["n_held_out"] or np.nan) for row in rows]
            for key in ("n_recovered_top_10", "n_recovered", "recovered_by_chance")
        )
        panels[1].barh(places, near, 0.6, color=SKY)
        panels[1].barh(places, exact, 0.6, color=BLUE)
        panels[1].scatter(chance, places, color=GREY, marker="x", zorder=3, clip_on=False)
        panels[1].set(title="Held-out genes found", xlabel="share of the known pairs", xlim=(0, 1))
        panels[1].xaxis.set_major_formatter(PercentFormatter(1))
        entries["among 10 candidates"] = (SKY, "s")
    for axes in panels:
        canvas.name_rows(
            axes, [f"{label(row['network_a'], 18)}, {label(row['network_b'], 18)}" for row in rows]
        )
    canvas.key(figure, entries, loc="outside lower right", ncols=3)
    return figure


@drawn
def plot_biclusters(store: Store, biclusters: Named | None = None) -> Figure:
    """The distances between the genes of two aligned networks, in the order of their clusters."""
    result = chosen(store, reading.BICLUSTERS, biclusters)
    about = rows_of(result, "biclusters")[0]
    cells = result.table("bicluster_cells").drop_columns("module_set").to_pydict()
    a, b = np.array(cells["bin_a"]), np.array(cells["bin_b"])
    values = np.full((a.max() + 1, b.max() + 1), np.nan)
    values[a, b] = cells["distance"]
    title = f"Distances between the genes of {about['network_a']} and {about['network_b']}"
    figure = canvas.new_figure(title, 5.6)
    axes = figure.subplots()
    image = axes.imshow(values, cmap="cividis_r", aspect="auto", interpolation="none")
    for side, bins, axis, line in (
        ("a", a, axes.yaxis, axes.axhline),
        ("b", b, axes.xaxis, axes.axvline),
    ):
        clusters = np.array(cells[f"cluster_{side}"])[np.unique(bins, return_index=True)[1]]
        bounds = np.flatnonzero(np.diff(clusters, prepend=-1, append=-1))
        for bound in bounds[1:-1]:
            line(bound - 0.5, color="white", lw=0.6)
        names = [f"{side}{cluster}" for cluster in clusters[bounds[:-1]]]
        axis.set_ticks(
            (bounds[:-1] + bounds[1:] - 1) / 2, names, size=9 if len(names) <= 12 else 5.5
        )
        axis.set_label_text(f"genes of {label(about[f'network_{side}'])}, by cluster")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    canvas.colour_bar(figure, image, axes, "distance (0 is alike)")
    canvas.footnote(
        figure,
        "A bright block: two groups of genes that lie in one place. A cell is the mean over a "
        "few genes.",
    )
    return figure
