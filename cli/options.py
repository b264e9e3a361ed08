"""The options that commands share, each defined once."""

import functools
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import click

from netstore.parameters.base import DEFAULT_STORE, STORE_VARIABLE, Parameters
from netstore.parameters.flags import FILE as FILE
from netstore.parameters.flags import option_for
from netstore.parameters.resources import ResourceParameters, available_cores
from netstore.spelling import addressed_to

from .advice import audience_of
from .process import import_numpy

Command: TypeAlias = Callable[..., Any]
Decorator: TypeAlias = Callable[[Command], Command]

OUTPUT = click.Path(path_type=Path)

# Where the context keeps the path that was given.
STORE_KEY = "netstore.store"


def example(*lines: str) -> str:
    """The end of a command's help, which click leaves unwrapped."""
    return "\n  ".join(["\b\nExample:" if len(lines) == 1 else "\b\nExamples:", *lines])


def _all_of(*decorators: Decorator) -> Decorator:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _remember_store(context: click.Context, _: click.Parameter, path: Path | None) -> None:
    if path is not None:
        context.meta[STORE_KEY] = path


# On the root and on each command, so that it can be typed before or after the command's name.
store_option = click.option(
    "-s",
    "--store",
    type=click.Path(path_type=Path),
    metavar="DIR",
    expose_value=False,
    callback=_remember_store,
    help=f"The store.  [default: ${STORE_VARIABLE}, else ./{DEFAULT_STORE}]",
)


replace_option = click.option(
    "--replace", is_flag=True, help="Overwrite another result of that name."
)
orthologs_option = click.option(
    "--orthologs", metavar="NAME", help="Pair the genes of two species by these orthologs."
)
annotation_option = click.option(
    "--annotation", required=True, metavar="NAME", help="The stored annotation."
)


pooling_options = _all_of(
    click.option(
        "--with",
        "with_",
        multiple=True,
        metavar="DATASET",
        help="Learn from this stored data set too, if it helps. Can be repeated.",
    ),
    click.option(
        "--orthologs",
        metavar="NAME",
        help="Join a data set of another species by these.  [default: the stored ones that fit]",
    ),
)
modules_option = click.option(
    "--modules", metavar="NAME", help="The modules that vote.  [default: the network's own]"
)


overwrite_option = click.option("--replace", is_flag=True, help="Overwrite the output.")


def with_store(command: Command, *, untouched: bool = False) -> Command:
    """Add `--store`, `--threads`, `--memory` and `--scheduler`, and pass the `Store` first."""

    @store_option
    @options_of(ResourceParameters)
    @functools.wraps(command)
    def opened(**options: Any) -> None:
        resources = {field.name: options.pop(field.name) for field in ResourceParameters.settings()}
        threads = ResourceParameters.of(resources).threads or available_cores()
        # Arrow and polars size their pools from these when they are imported.
        os.environ.update(OMP_NUM_THREADS=str(threads), POLARS_MAX_THREADS=str(threads))
        import_numpy()
        from netstore.store import Store, UntouchedStore

        context = click.get_current_context()
        with addressed_to(audience_of(context.command, context.find_root().command)):
            opening = UntouchedStore if untouched else Store
            command(opening(context.meta.get(STORE_KEY), **resources), **options)

    return opened


def writes(parameters: type[Parameters], default_name: str) -> Decorator:
    """Make a writing command: an option for each field, `--name`, `--replace` and `with_store`."""
    return _all_of(
        options_of(parameters),
        click.option("--name", help=f"Name of the result.  [default: {default_name}]"),
        replace_option,
        with_store,
    )


def options_of(parameters: type[Parameters]) -> Decorator:
    """An option for each field of a parameter class."""
    return _all_of(*map(option_for, parameters.settings()))
