"""Running a study file: all of it is checked, and then its data sets and steps are run in order."""

import contextlib
import logging
import shlex
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from netstore.errors import ParameterError
from netstore.formats.table.reader import Source, is_path
from netstore.parameters.run import RunParameters
from netstore.spelling import Worded, addressed_to
from netstore.store import Artifact, Store, safe_name
from netstore.workers.sharing import sharing
from netstore.workflow.advice import audience_of_command, audience_of_dataset
from netstore.workflow.outcome import Run, keep_report
from netstore.workflow.pipeline import Pipeline, all_checked
from netstore.workflow.steps import parse_dataset, parse_step
from netstore.workflow.study_file import read_study

log = logging.getLogger(__name__)


def is_study(sources: Sequence[Source]) -> bool:
    """Whether what `run` was given as its matrix is a study file."""
    return len(sources) == 1 and is_path(sources[0]) and Path(sources[0]).suffix.lower() == ".toml"


def refuse_options(given: Iterable[str]) -> None:
    """Refuse the options of `run` that are about one data set, if any were given with a study."""
    if names := sorted(given):
        raise ParameterError(f"With a study, put {', '.join(names)} in its file.")


def run_study(
    store: Store,
    path: Path,
    run: Callable[..., Run],
    *,
    replace: bool,
    report: bool,
    after_step: Callable[[Store, Artifact], None] = lambda _store, _result: None,
) -> Run:
    """Check every data set, analyse each as `run` does, and then call each step's function.

    Paths are taken from the file's folder.
    """
    path = path.absolute()
    study = read_study(path)
    for name in study.datasets:
        if name != safe_name(name):
            raise ParameterError(
                f"[datasets.{name}]: {name!r} cannot name a result. Try {safe_name(name)!r}."
            )
    results: list[Artifact] = []
    with contextlib.chdir(path.parent):
        pipelines = [
            _pipeline(store, name, parse_dataset(run, name, options), replace)
            for name, options in study.datasets.items()
        ]
        steps = [parse_step(words) for words in study.steps]
        with all_checked(store.naming_once(), pipelines) as pending:
            from netstore.workflow.analysis import analyse, analyse_levels

            datasets = [pipeline.checked["expression"] for pipeline in pipelines]
            for pipeline in pipelines:
                with sharing():
                    results += analyse(pending, pipeline, datasets)
                    results += analyse_levels(pending, pipeline)
            for words, (function, keywords) in zip(study.steps, steps, strict=True):
                log.info("\n== %s", shlex.join(words))
                # A similarity follows its networks anyway, and would lose its other pairs.
                if replace and "replace" in keywords and words[1] != "similarity":
                    keywords["replace"] = True
                with addressed_to(audience_of_command(function, words)):
                    for result in _listed(function(pending, **keywords)):
                        after_step(pending, result)
                        results.append(result)
    # By name, as their files have moved, and a later step may have added to a similarity.
    stored = {f"{made.kind}/{made.name}": store.get(made.kind, made.name) for made in results}
    return Run(stored, keep_report(store, safe_name(path.stem)) if report else None)


def _pipeline(store: Store, name: str, keywords: dict[str, Any], replace: bool) -> Pipeline:
    options = {field.name: keywords.pop(field.name) for field in RunParameters.settings()}
    keywords["replace"] = replace
    try:
        with addressed_to(audience_of_dataset()):
            return Pipeline.of(store, RunParameters(**options), is_in_study=True, **keywords)
    except ParameterError as error:
        raise ParameterError(Worded(f"[datasets.{name}]: {error}")) from error


def _listed(returned: Any) -> list[Artifact]:
    """A step's result, or its result for each level of a trait."""
    return [*returned.values()] if isinstance(returned, dict) else [returned]
