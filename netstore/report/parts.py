"""What a file of `kinds/` can give: a section, methods sentences, and lines in a run's summary.

Each part has a `place`. Parts are shown from the lowest place up, and those with none come last.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from textwrap import fill
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from netstore.formats.writing.results import aligned
from netstore.report.reading import inputs_named
from netstore.report.references import Reference
from netstore.report.statements import Statement, fetch, named
from netstore.store import Artifact, Store
from netstore.verdict import at_chance
from netstore.wording import listed

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Plotter: TypeAlias = Callable[..., "Figure"]
Finding: TypeAlias = Callable[[Store, Artifact], str]
Lines: TypeAlias = Callable[[Store, Artifact], list[str]]
Page: TypeAlias = Literal["modules", "genes", "samples", "comparisons", "trust", "more"]

_LAST = 1000
_SUMMARY_WIDTH, _SUMMARY_ROWS = 100, 5


@dataclass(frozen=True)
class Plot:
    """A plot function, and its arguments after the store."""

    draw: Plotter
    arguments: tuple[Any, ...]


@dataclass(frozen=True)
class Section:
    """A kind's `SECTION`, which stands on the `page` of the question that it answers.

    `finding`, `plots` and `tables` are of each result, and those named `joint_` of all together.
    `joint_finding` stands in for many single findings; with no `finding`, the section shows only
    what is joint. `about` names another kind, if the section shows that kind's results.
    `example` is `{"gene": ...}` or `{"module": ...}`, whose page shows the result at its best.

    `gene_tables`, `module_tables` and `term_tables` stand on the page of each gene, module or term.
    Their queries pick its rows by `IN $genes`, `IN $modules` or `IN $terms`, and there `$top`
    counts the rows of each.
    """

    title: str
    guide: str
    finding: Finding | None = None
    plots: Callable[[Store, Artifact], list[Plot]] = lambda store, result: []
    example: Callable[[Store, Artifact], dict[str, str] | None] = lambda store, result: None
    tables: Sequence[str | Statement] = ()
    joint_finding: Callable[[Store, list[Artifact]], str] | None = None
    joint_plot: Plotter | None = None
    fewest_to_plot: int = 1
    joint_tables: Sequence[str] = ()
    gene_tables: Sequence[str] = ()
    module_tables: Sequence[str] = ()
    term_tables: Sequence[str] = ()
    about: str = ""
    page: Page = "more"
    place: int = _LAST


@dataclass(frozen=True)
class Methods:
    """A kind's `METHODS`. Each step words a result and its options, or gives "" to say nothing."""

    steps: Sequence[Callable[[Artifact, dict[str, Any]], str]]
    cites: Sequence[Reference] = ()
    place: int = _LAST


@dataclass(frozen=True)
class RunSummary:
    """A kind's `SUMMARY`: its lines at the end of `run`, and the words of commands to try next."""

    lines: Lines
    commands: Callable[[Store, Artifact], list[list[str]]] = lambda store, result: []
    place: int = _LAST


def only(draw: Plotter) -> Callable[[Store, Artifact], list[Plot]]:
    """The `plots` of a section that has one plot of each result."""
    return lambda store, result: [Plot(draw, (result,))]


def bullet(finding: Finding) -> Lines:
    """A finding as an item of the summary's list."""
    return lambda store, result: [
        fill(finding(store, result), _SUMMARY_WIDTH, initial_indent="- ", subsequent_indent="  ")
    ]


def headed(heading: str, input_kind: str, finding: Finding) -> Lines:
    """A finding that is not about the run's network, under the names of its own inputs."""

    def lines(store: Store, result: Artifact) -> list[str]:
        names = listed(map(repr, inputs_named(result, input_kind)))
        return ["", f"{heading} {names}", *bullet(finding)(store, result)]

    return lines


def rows_or_finding(query: str, finding: Finding) -> Lines:
    """A query's first rows under its title; or the finding, if they would be nothing but chance."""

    def lines(store: Store, result: Artifact) -> list[str]:
        if at_chance(result.summary):
            return ["", fill(finding(store, result), _SUMMARY_WIDTH)]
        if not (rows := fetch(store, query, result, top=_SUMMARY_ROWS)):
            return []
        table = aligned([*rows[0]], [tuple(row.values()) for row in rows])
        return ["", f"{named(query).title}:", *(f"  {line}" for line in table.splitlines())]

    return lines
