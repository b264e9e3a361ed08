"""Consistency by method and cut-off in the report."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from netstore.report import canvas
from netstore.report.canvas import GREY, INK, drawn, label
from netstore.report.parts import Methods, RunSummary, Section, headed, only
from netstore.report.reading import Named, chosen, inputs_named
from netstore.report.references import COGENT
from netstore.report.statements import Row, fetch
from netstore.store import Artifact, Store
from netstore.wording import counted

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_CUT_OFFS = {"density": "density {:g}", "min_r": "r ≥ {:g}", "top_k": "top {}"}


def finding(store: Store, result: Artifact) -> str:
    rows = sorted(fetch(store, "consistency.curves", result), key=lambda row: row["rank"])
    best, dataset = rows[0], inputs_named(result, "expression")[0]
    text = (
        f"Of {counted(len(rows), 'way')} to build a network from the {result.summary['genes']:,} "
        f"genes of {dataset}, "
    )
    if not best["recommended"]:
        return text + (
            "none gives halves of the samples that agree clearly more than on permuted data."
        )
    text += (
        f"the one to use is “{best['candidate']}”"
        f"{', the default' if best['is_default'] else ''}. Built that way, networks from two "
        f"halves of the samples agree with an adjusted Jaccard index of {best['mean']:.2f}, "
        f"against {best['null_mean']:z.2f} on permuted data (1 is identical), and "
        f"{best['coverage']:.0%} of the genes have an edge."
    )
    if any(row["beats_null"] and row["score"] > best["score"] + 1e-9 for row in rows):
        text += " Plain correlations score higher, as they repeat the few strongest patterns."
    return text + "".join(
        f" Built the default way, “{row['candidate']}”, they agree with {row['mean']:z.2f}, "
        f"against {row['null_mean']:z.2f}, and {row['coverage']:.0%} have an edge."
        for row in rows[1:]
        if row["is_default"]
    )


@drawn
def plot_consistency(store: Store, study: Named | None = None) -> Figure:
    """How far the halves' networks agree, beside permuted data; and how many genes they cover."""
    result = chosen(store, "consistency", study)
    rows = fetch(store, "consistency.curves", result)
    cut_offs = list(dict.fromkeys(map(_cut_off, rows)))
    styles = canvas.styles_of(row["method"] for row in rows)
    dataset = inputs_named(result, "expression")[0]
    figure = canvas.new_figure(
        f"Do two halves of the samples of {dataset} give the same network?", 3.8
    )
    left, right = figure.subplots(1, 2, sharex=True)
    lines: dict[tuple[str, str], list[Row]] = {}
    for row in rows:
        lines.setdefault((row["method"], _cut_off(row).split()[0]), []).append(row)
    for (method, _), line in lines.items():
        colour, marker = styles[method]
        aside = (list(styles).index(method) - (len(styles) - 1) / 2) * min(0.08, 0.5 / len(styles))
        x = [cut_offs.index(_cut_off(row)) + aside for row in line]
        mean, sd, null, coverage = (
            [row[column] or 0 for row in line] for column in ("mean", "sd", "null_mean", "coverage")
        )
        left.errorbar(x, mean, sd, color=colour, marker=marker, ms=5, lw=1.3, elinewidth=0.8)
        left.plot(x, null, color=GREY, marker="x", ms=4, ls=":", lw=0.8)
        right.plot(x, coverage, color=colour, marker=marker, ms=5, lw=1.3)
        for at, row in zip(x, line, strict=True):
            if row["recommended"]:
                left.scatter(at, row["mean"], s=190, fc="none", ec=INK, zorder=4)
                right.scatter(at, row["coverage"], s=190, fc="none", ec=INK, zorder=4)
    left.set(title="Agreement of the halves", ylabel="adjusted Jaccard index (mean ± sd)")
    right.set(title="Coverage", ylabel="genes with an edge", ylim=(0, 1.05))
    canvas.in_percent(right.yaxis)
    stacked = [text.replace(" ", "\n", 1) for text in cut_offs]
    for axes in (left, right):
        many = len(cut_offs) > 6
        axes.set_xticks(range(len(cut_offs)), cut_offs if many else stacked, rotation=90 * many)
        axes.set_xlim(-0.5, len(cut_offs) - 0.5)
        axes.grid(axis="y")
    marks = {row["method"]: " (default)" for row in rows if row["is_default"]}
    entries = {label(method, 24) + marks.get(method, ""): style for method, style in styles.items()}
    entries["permuted data"] = (GREY, "x")
    if any(row["recommended"] for row in rows):
        entries["recommended"] = (INK, "ring")
    canvas.key(figure, entries, loc="outside lower center", ncols=5)
    return figure


def _cut_off(row: Row) -> str:
    stated = (
        text.format(row[column]) for column, text in _CUT_OFFS.items() if row[column] is not None
    )
    return next(stated, "its own")


def _methods(result: Artifact, options: dict[str, Any]) -> str:
    shared = f" that shared {options['shared']:.0%} of them" if options["shared"] else ""
    return (
        f"{counted(result.summary['candidates'], 'way')} to build a network from "
        f"{inputs_named(result, 'expression')[0]} were compared by the "
        f"density-adjusted Jaccard index (Bozhilova et al. 2021), over {options['repeats']:,} "
        f"splits of the samples into halves{shared}, with each gene's values permuted as the null."
    )


SECTION = Section(
    "Consistency",
    "The samples are split in two, and a network is built from each half. The adjusted Jaccard "
    "index is the share of edges that both have, less what their density gives by chance.",
    finding,
    plots=only(plot_consistency),
    tables=("consistency.candidates",),
    page="trust",
    place=100,
)
METHODS = Methods([_methods], cites=[COGENT], place=30)
SUMMARY = RunSummary(headed("Consistency in the data set", "expression", finding), place=60)
