"""Predicted functions in the report."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from netstore.parameters.plot import RowsParameters
from netstore.parameters.prediction import MOST_VOTERS, UNKNOWN_RELATIVES
from netstore.report import canvas, reading
from netstore.report.canvas import BLUE, ORANGE, PALE, drawn, label
from netstore.report.parts import Methods, RunSummary, Section, rows_or_finding
from netstore.report.reading import Named, chosen, rows_of
from netstore.report.references import GCEN
from netstore.report.statements import Row, fetch
from netstore.report.wording import PREDICTION_METHODS, gene_name, term_name
from netstore.store import Artifact, Store
from netstore.verdict import at_chance, judged
from netstore.wording import by_count, counted, listed

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def finding(store: Store, result: Artifact) -> str:
    counts = fetch(store, "prediction.counts", result)[0]
    row = surest_prediction(store, result)
    if row is None:
        return judged(result.summary, "No gene got a term that it does not have already.")
    text = (
        f"{counted(counts['genes'], 'gene')} got a term that is not yet known for "
        f"{by_count(counts['genes'], 'it', 'them')}"
    )
    if counts["unannotated"]:
        text += f", among them {counts['reached']:,} of the {counts['unannotated']:,} unannotated"
    if row["precision"] is None:
        unmeasured = "How often such predictions are right could not be measured."
        return judged(result.summary, f"{text}.", unmeasured)
    likely, whose = counts["likely"], "an unannotated" if counts["reached"] else "a"
    example = f"One of the surest is {term_name(row)} for {gene_name(row)} ({row['evidence']}"
    return judged(
        result.summary,
        f"{text}.",
        f"These are leads to test. The best new term of {whose} gene is typically right "
        f"{counts['typical']:.0%} of the time, judging by genes whose terms are known, and "
        f"{counted(likely, 'gene') if likely else 'no gene'} {'have' if likely > 1 else 'has'} one "
        f"at 50% or more. {'; '.join(filter(None, [example, row['caveat']]))}).{_pooled(result)}"
        + f" {UNKNOWN_RELATIVES}"
        * ("relatives" in result.summary),
    )


def _pooled(result: Artifact) -> str:
    """What each further data set added."""
    rows = [row for row in rows_of(result, "prediction_datasets") if row["auroc_gain"] is not None]
    gains = [f"{row['dataset']} by {row['auroc_gain']:.3f}" for row in rows if row["weight"]]
    unused = [row["dataset"] for row in rows if not row["weight"]]
    raised = (
        f" Other data sets raised the AUROC of held-out genes: {listed(gains)}." if gains else ""
    )
    return raised + (f" Left out, as no clear help: {listed(unused)}." if unused else "")


def surest_prediction(store: Store, result: Artifact) -> Row | None:
    """For an unannotated gene if there is one, and with no caveat if that can be."""
    rows = fetch(store, "prediction.example", result)
    return rows[0] if rows else None


@drawn
def plot_predictions(
    store: Store, prediction: Named, gene: str, *, parameters: RowsParameters
) -> Figure:
    """A gene's predicted terms, each with its precision and with what a guess would reach."""
    top = parameters.top
    result = chosen(store, "prediction", prediction)
    gene = reading.gene_in(store, reading.inputs_named(result, "network")[0], gene)
    name = reading.symbols_of(store).get(gene, gene)
    rows = fetch(store, "prediction.of_gene", result, gene=gene, top=top)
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
    method = result.parameters["method"]
    voters = "voters" if method == "learned" else PREDICTION_METHODS[method]
    for at, row in enumerate(rows):
        if row["hits"] is not None:
            text = f"{row['hits']} of {row['query_size']} {voters}"
            canvas.beside_bar(axes, max(row["precision"], row["chance"]), at, text)
    canvas.name_rows(axes, [label(row["name"] or row["term"], 52) for row in rows])
    axes.set(xlim=(0, max(1.05, rows[0]["precision"] * 1.42)), xticks=np.linspace(0, 1, 5))
    axes.set_xlabel("precision: how often such a prediction was right")
    canvas.in_percent(axes.xaxis)
    axes.grid(False)
    entries = {"new prediction": (BLUE, "s"), "known already": (PALE, "s")}
    entries = {text: style for text, style in entries.items() if style[0] in colours}
    entries["a guess: the share of genes with the term"] = (ORANGE, "|")
    canvas.key(figure, entries, loc="outside lower right", ncols=3)
    return figure


def _surest_gene(store: Store, result: Artifact) -> dict[str, str] | None:
    best = surest_prediction(store, result)
    return {"gene": best["gene"]} if best and not at_chance(result.summary) else None


def _methods(result: Artifact, options: dict[str, Any]) -> str:
    how = f"by a random walk with restart, keeping {options['top']} a gene"
    if options["method"] == "learned":
        used = [row["dataset"] for row in rows_of(result, "prediction_datasets") if row["weight"]]
        how = (
            f"from the {MOST_VOTERS} annotated genes most like each gene in "
            f"{'the whitened expression of ' + listed(used) if used else 'the network'}, weighted "
            "by local kernel ridge regression, and from related terms, through a logistic model. "
            "Voters of a gene's own family, by their symbols, were counted apart"
        )
    elif options["method"] != "rwr":
        how = (
            f"from each gene's {PREDICTION_METHODS[options['method']]} by the hypergeometric test "
            f"(Chen et al. 2022), at an FDR of {options['max_fdr']:g} within the gene"
        )
    least = f", and had to be at least {options['min_precision']:g}" * bool(
        options["min_precision"]
    )
    reach = rows_of(result, "prediction_sets")[0].get("n_bases")
    apart = f" Genes within {reach:,} bases did not vote for each other." if reach else ""
    return (
        f"Terms of at most {options['max_term_size']:,} genes were predicted {how}. Their "
        f"precision was estimated from annotated genes whose own terms were held out{least}.{apart}"
    )


def _commands(store: Store, result: Artifact) -> list[list[str]]:
    if at_chance(result.summary):
        return []
    name, best = result.name, fetch(store, "prediction.example", result)
    return [
        ["sql", f"FROM predicted_functions WHERE prediction = '{name}' AND NOT annotated LIMIT 20"],
        ["sql", f"FROM top_enrichments WHERE enrichment = '{name}' AND rank <= 3"],
        *(["query", "explain_prediction", name, row["gene"], row["term"]] for row in best),
    ]


SECTION = Section(
    "Predicted functions",
    "A gene is given the terms that are common among the genes near it. Precision is the share "
    "of predictions with such evidence that were right for annotated genes, whose own terms "
    "were hidden. Unannotated genes may differ from those, so it is a guide and no promise. "
    "Pseudogenes are left out.",
    finding,
    example=_surest_gene,
    tables=("prediction.unannotated", "prediction.annotated"),
    gene_tables=("prediction.on_gene",),
    term_tables=("prediction.on_term",),
    page="genes",
    place=80,
)
METHODS = Methods([_methods], cites=[GCEN], place=120)
SUMMARY = RunSummary(rows_or_finding("prediction.surest", finding), _commands, place=90)
