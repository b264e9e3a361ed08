"""Enriched terms, a gene's predictions, and AUROC against its nulls."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from netstore.errors import NotFoundError
from netstore.parameters.plot import RowsParameters
from netstore.report import reading
from netstore.report.plots import canvas
from netstore.report.plots.canvas import BLUE, GREY, INK, ORANGE, PALE, drawn, label
from netstore.report.reading import Named, chosen, rows_of
from netstore.report.statements import Row, fetch
from netstore.report.wording import PREDICTION_METHODS
from netstore.store import Artifact, Store
from netstore.wording import counted

_SMALLEST_FDR = 1e-300


@drawn
def plot_enrichment(
    store: Store,
    enrichment: Named | None = None,
    *,
    module: str | int | None = None,
    **settings: Any,
) -> Figure:
    """The strongest term of each module, then the second of each, ...; or those of one module."""
    top = RowsParameters.of(settings).top
    result = chosen(store, "enrichment", enrichment)
    limit = {} if module is None else {"top": result.rows("enrichments")}
    rows, subject = fetch(store, "enrichment_table", result, **limit), result.name
    if module is not None:
        if (
            str(module)
            not in result.table("enrichments", ["module"])["module"].unique().to_pylist()
        ):
            raise NotFoundError(f"The {result} has no module {module!r} with annotated genes.")
        rows = [row for row in rows if row["module"] == str(module)]
        subject = f"module {module} of {subject}"
    if not rows:
        raise canvas.NothingToPlot(f"No term is enriched in {subject}.")
    rows = rows[:top]
    modules = list(dict.fromkeys(row["module"] for row in rows))
    rows.sort(key=lambda row: modules.index(row["module"]))
    several = module is None and result.summary["modules"] > 1
    title = (
        f"What the modules of {subject} are rich in" if several else f"What {subject} is rich in"
    )
    figure = canvas.new_figure(title, 1.1 + 0.225 * len(rows))
    axes = figure.subplots()
    strength = -np.log10([max(row["fdr"], _SMALLEST_FDR) for row in rows])
    axes.barh(range(len(rows)), strength, 0.68, color=BLUE)
    for at, row in enumerate(rows):
        text = f"{row['hits']} of {row['genes']} genes, {row['fold']:.1f}-fold"
        canvas.beside_bar(axes, strength[at], at, text)
    names = [label(row["name"] or row["term"], 50) for row in rows]
    if several:
        names = [
            f"{name}  ({label(row['module'], 14)})" for name, row in zip(names, rows, strict=True)
        ]
        axes.set_ylabel("term (module)")
    canvas.name_rows(axes, names)
    axes.grid(False)
    axes.set(xlim=(0, max(strength.max(), 1) * 1.65), xlabel="strength of the evidence: -log10 FDR")
    return figure


@drawn
def plot_predictions(store: Store, prediction: Named, gene: str, **settings: Any) -> Figure:
    """A gene's predicted terms, each with its precision and with what a guess would reach."""
    top = RowsParameters.of(settings).top
    result = chosen(store, "prediction", prediction)
    gene = reading.gene_in(store, reading.inputs_named(result, "network")[0], gene)
    name = reading.symbols_of(store).get(gene, gene)
    rows = fetch(store, "gene_predictions", result, gene=gene, top=top)
    if not rows:
        raise canvas.NothingToPlot(f"{name} has no prediction; `query why_no_prediction` says why.")
    if rows[0]["precision"] is None:
        raise canvas.NothingToPlot(f"The precision of the {result} could not be measured.")
    figure = canvas.new_figure(
        f"Predicted functions of {name} ({result.name})", 1.4 + 0.225 * len(rows)
    )
    axes, places = figure.subplots(), range(len(rows))
    colours = [PALE if row["known"] else BLUE for row in rows]
    axes.barh(places, [row["precision"] for row in rows], 0.68, color=colours)
    axes.scatter(
        [row["chance"] for row in rows], places, marker="|", color=ORANGE, lw=2, s=110, zorder=3
    )
    voters = PREDICTION_METHODS[result.parameters["method"]]
    for at, row in enumerate(rows):
        if row["hits"] is not None:
            text = f"{row['hits']} of {row['query_size']} {voters}"
            canvas.beside_bar(axes, max(row["precision"], row["chance"]), at, text)
    canvas.name_rows(axes, [label(row["name"] or row["term"], 52) for row in rows])
    axes.set(xlim=(0, max(1.05, rows[0]["precision"] * 1.42)), xticks=np.linspace(0, 1, 5))
    axes.set_xlabel("precision: how often such a prediction was right")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(False)
    entries = {"new prediction": (BLUE, "s"), "known already": (PALE, "s")}
    entries = {text: style for text, style in entries.items() if style[0] in colours}
    entries["a guess: the share of genes with the term"] = (ORANGE, "|")
    canvas.key(figure, entries, loc="outside lower right", ncols=3)
    return figure


@drawn
def plot_auroc(store: Store, evaluations: Named | Sequence[Named] = ()) -> Figure:
    """AUROC beside its two nulls: term by term for one evaluation, and the means for several."""
    found = reading.all_chosen(store, "evaluation", evaluations)
    return _by_term(found[0]) if len(found) == 1 else _by_evaluation(found)


def _by_term(result: Artifact) -> Figure:
    means, rows = rows_of(result, "evaluation_means"), rows_of(result, "evaluations")
    title = f"How well {means[0]['network']} recovers {counted(means[0]['n_terms'], 'known term')}"
    figure = canvas.new_figure(title, 3.3)
    panels = figure.subplots(1, len(means), sharex=True, sharey=True, squeeze=False)[0]
    bins = np.linspace(0, 1, 51)
    curves = {
        "auroc": ("network", BLUE),
        "degree_auroc": ("degree alone", ORANGE),
        "shuffled_auroc": ("shuffled", GREY),
    }
    for axes, mean in zip(panels, means, strict=True):
        terms = [row for row in rows if row["method"] == mean["method"]]
        for column, (name, colour) in curves.items():
            counts = np.histogram([row[column] for row in terms], bins)[0]
            look = {"fill": True, "alpha": 0.75} if column == "auroc" else {"lw": 1.3}
            axes.stairs(counts, bins, color=colour, label=f"{name}: {mean[column]:.2f}", **look)
        axes.axvline(0.5, color=INK, lw=0.7, ls=":")
        axes.legend(loc="upper right", title="mean", handlelength=1, borderaxespad=0, fontsize=8)
        axes.set(title=f"By {PREDICTION_METHODS[mean['method']]}", xlabel="AUROC (0.5 is chance)")
    lowest = min(row[column] for row in rows for column in curves)
    panels[0].set(ylabel="terms", xlim=(min(0.3, lowest - 0.02), 1))
    return figure


def _by_evaluation(results: list[Artifact]) -> Figure:
    means: dict[str, list[Row]] = {one.name: rows_of(one, "evaluation_means") for one in results}
    names = sorted(means, key=lambda name: -max(row["auroc"] for row in means[name]))
    methods = list(dict.fromkeys(row["method"] for name in names for row in means[name]))
    figure = canvas.new_figure(
        "How well each network recovers known terms", 1.6 + 0.23 * len(names)
    )
    panels = figure.subplots(1, len(methods), sharex=True, sharey=True, squeeze=False)[0]
    marks = {
        "shuffled_auroc": ("shuffled", GREY, "x"),
        "degree_auroc": ("degree alone", ORANGE, "D"),
        "auroc": ("network", BLUE, "o"),
    }
    for axes, method in zip(panels, methods, strict=True):
        rows = {
            at: one
            for at, name in enumerate(names)
            for one in means[name]
            if one["method"] == method
        }
        axes.hlines(list(rows), 0.5, [row["auroc"] for row in rows.values()], color=PALE, zorder=1)
        for column, (_, colour, marker) in marks.items():
            values = [row[column] for row in rows.values()]
            axes.scatter(
                values, list(rows), color=colour, marker=marker, s=34 if marker == "o" else 16
            )
        axes.axvline(0.5, color=INK, lw=0.7, ls=":")
        canvas.name_rows(axes, [label(name, 36) for name in names])
        axes.set(title=f"By {PREDICTION_METHODS[method]}", xlabel="mean AUROC (0.5 is chance)")
    entries = {name: (colour, marker) for name, colour, marker in reversed(marks.values())}
    canvas.key(figure, entries, loc="outside lower center", ncols=3)
    return figure
