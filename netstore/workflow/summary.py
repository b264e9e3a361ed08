"""The short account with which `run` and `demo` end: what was found, and what to try next."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from netstore.report import registry
from netstore.spelling import respelled
from netstore.store import Artifact, Store
from netstore.system.shell import typed
from netstore.wording import some
from netstore.workflow.outcome import Run, keep_report

_NO_ANNOTATION = (
    "To learn what the genes do, run again with --annotation. If this species has none, transfer\n"
    "a relative's through orthologs, such as OrthoFinder's or BioMart's, and give its name:"
)
_TRANSFER = (
    ["ingest", "orthologs", "ORTHOLOGS_FILE", "--name", "pairs"],
    ["ingest", "annotation", "RELATIVES_FILE", "--orthologs", "pairs", "--name", "transferred"],
)


def with_report(
    store: Store, results: dict[str, Artifact], name: str, networks: Sequence[Artifact] = ()
) -> Run:
    """Write a run's report. Meanwhile the rows of its summary are fetched, for `sharing`."""

    def fetch_ahead() -> None:
        summary(store.quietly(), Run(results))

    write = partial(keep_report, store, name, networks)
    return Run(results, store.workers.side_by_side(write, fetch_ahead, step_bytes=0)[0])


def summary(store: Store, run: Run) -> str:
    lines = [f"Network {run.results['network'].name!r}"]
    suggestions = [["query"]]
    for kind, part in registry.run_summaries(run.results).items():
        lines += map(respelled, part.lines(store, run.results[kind]))
        # The results that come last are the furthest along, so their commands come first.
        suggestions[:0] = part.commands(store, run.results[kind])
    if levels := [made for key, made in run.results.items() if key.startswith("modules/")]:
        sizes = (f"{made.name} ({made.summary['modules']:,})" for made in levels)
        lines += ["", f"Networks of the levels, with their modules: {some(sizes, 12)}."]
    command = ["netstore", *["-s", _near(store.path)] * (store.path != Store.default_path())]
    if "prediction" not in run.results:
        lines += [
            "",
            respelled(_NO_ANNOTATION),
            *(f"  {typed([*command, *words])}" for words in _TRANSFER),
        ]
    if run.report:
        lines += ["", f"The report: {_near(run.report)}"]
    lines += ["", "Try next:", *(f"  {typed([*command, *words])}" for words in suggestions)]
    return "\n".join(lines)


def _near(path: Path) -> str:
    return (path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path).as_posix()
