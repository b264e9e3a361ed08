"""The steps of `run` that follow its checks: the network, and all that comes of it."""

from collections.abc import Sequence
from functools import partial
from importlib import import_module
from itertools import chain
from typing import cast

from netstore.compute.enrichment import compute_enrichment
from netstore.compute.modules import compute_modules, prepare_modules
from netstore.compute.network import compute_network
from netstore.compute.traits import compute_traits
from netstore.store import Artifact, Store
from netstore.workers.sharing import forget
from netstore.workflow.pipeline import Pipeline, step_bytes


def analyse(store: Store, pipeline: Pipeline, datasets: Sequence[Artifact] = ()) -> list[Artifact]:
    """The results from the prepared matrix on. Prediction pools `datasets` of its species."""
    pipeline.announce("analysing")
    expression = pipeline.checked["expression"]
    side_by_side = partial(store.workers.side_by_side, step_bytes=step_bytes(expression))

    def prepare() -> None:
        if pipeline.name not in store.names("modules"):
            with store.workers.running():
                prepare_modules(store, expression, pipeline.parameters.group)
        if pipeline.parameters.report:  # this lane is the shorter one
            import_module("netstore.report.site.offline").warm_up()

    # A group changes a network only through p-values, which this one does not have.
    build = partial(pipeline.step, compute_network, store, expression, shared=())
    network = cast(Artifact, side_by_side(build, prepare)[0])

    branches = [partial(_modules_of, store, pipeline, network)]
    if "annotation" in pipeline.checked:
        from netstore.workflow.functions import functions_in

        branches.append(partial(functions_in, store, pipeline, network, datasets))
    made = side_by_side(*branches)
    forget("subject")
    return [expression, pipeline.checked["qc"], network, *chain(*made)]


def analyse_levels(store: Store, pipeline: Pipeline) -> list[Artifact]:
    """The network, the modules and their terms in each level of the trait `by`, if any."""
    if (by := pipeline.parameters.by) is None:
        return []
    networks = pipeline.step(compute_network, store, pipeline.checked["expression"], (), by=by)
    results: list[Artifact] = []
    for network in networks.values():
        named = partial(pipeline.step, name=network.name)
        results += network, (modules := named(compute_modules, store, network))
        if terms := pipeline.checked.get("annotation"):
            results.append(named(compute_enrichment, store, modules, annotation=terms))
    return results


def _modules_of(store: Store, pipeline: Pipeline, network: Artifact) -> list[Artifact]:
    modules = pipeline.step(compute_modules, store, network)
    traits = pipeline.step(compute_traits, store, modules, **pipeline.passed_to("compute traits"))
    if (terms := pipeline.checked.get("annotation")) is None:
        return [modules, traits]
    return [modules, traits, pipeline.step(compute_enrichment, store, modules, annotation=terms)]
