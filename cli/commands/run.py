"""The whole pipeline: `run` and `demo`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from netstore.parameters.run import PASSED_ON, SHARED, RunParameters, names_in_run

from ..groups import root
from ..options import FILE, example, replace_option, with_store, writes

if TYPE_CHECKING:
    from netstore.store import Artifact, Store


class _ByStep(click.Command):
    """Lists the options under the command that each is passed on to."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Options": []}
        titles = {
            name: f"Options of `netstore {step}`"
            for step in PASSED_ON
            for name in names_in_run(step).values()
            if name not in SHARED
        }
        for option in self.get_params(ctx):
            if isinstance(option, click.Option) and (record := option.get_help_record(ctx)):
                sections.setdefault(titles.get(str(option.name), "Options"), []).append(record)
        for title, records in sections.items():
            with formatter.section(title):
                formatter.write_dl(records)


@root.command(
    cls=_ByStep,
    epilog=example(
        "netstore run counts.tsv --annotation go.tsv --ontology go.obo --name liver",
        "netstore run study.toml",
    ),
)
@click.argument("matrix", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--annotation",
    metavar="FILE|NAME",
    help="The genes' terms: a table, a GAF or a GMT; or a stored annotation.",
)
@click.option(
    "--gene-table",
    type=FILE,
    multiple=True,
    help="A GTF, GFF3, platform table or other table of genes: gives symbols, and joins kinds of "
    "id. Can be repeated.",
)
@writes(RunParameters, default_name="the file's")
def run(store: "Store", matrix: tuple[Path, ...], **options: Any) -> None:
    """Go from a matrix to a network, modules and predicted functions.

    Samples, genes and terms are joined first, so a mistake shows before any heavy work. Each result
    gets the one name. A step that is up to date is skipped, so the same command resumes a run that
    was stopped. In place of MATRIX, a .toml file gives a study: many data sets, and the commands
    that follow.
    """
    from netstore.workers.sharing import sharing
    from netstore.workflow import study
    from netstore.workflow.run import run
    from netstore.workflow.summary import summary

    if not study.is_study(matrix):
        with sharing():
            click.echo("\n" + summary(store, run(store, matrix, **options)))
        return
    whole = {key: options.pop(key) for key in ("replace", "report")}
    source = click.get_current_context().get_parameter_source
    study.refuse_options(key for key in options if source(key) != ParameterSource.DEFAULT)
    if report := study.run_study(store, matrix[0], run, after_step=_print_step, **whole).report:
        click.echo(f"The report: {report}")


def _print_step(store: "Store", result: "Artifact") -> None:
    """What a step's command prints when it is typed."""
    if result.kind == "consistency":
        from .consistency import print_recommendation

        print_recommendation(store, result)


@root.command(epilog=example("netstore demo", "netstore demo --store demo-store"))
@replace_option
@with_store
def demo(store: "Store", replace: bool) -> None:
    """Run on real data that comes with netstore, offline."""
    from netstore.workers.sharing import sharing
    from netstore.workflow.demo import demo
    from netstore.workflow.summary import summary

    with sharing():
        click.echo("\n" + summary(store, demo(store, replace=replace)))
