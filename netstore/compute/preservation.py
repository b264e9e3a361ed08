"""`compute preservation`: whether one data set's modules are modules in another."""

import logging
from collections import Counter
from typing import Any

import numpy as np

from netstore.algorithms.linear_model import benjamini_hochberg
from netstore.algorithms.measure import varying
from netstore.algorithms.preservation import (
    CONNECTIVITY,
    DENSITY,
    Preserved,
    median_ranks,
    preserved,
    profiles_of,
    summarized,
)
from netstore.compute.correlatable import read_for_network
from netstore.compute.module_data import dataset_behind, members_in
from netstore.compute.sample_sheet import warn_of_overlap
from netstore.model import Integers
from netstore.parameters.traits import FEWEST_PRESERVED_GENES, PreservationParameters
from netstore.store import Artifact, Draft, Recipe, Store, safe_name
from netstore.tables.gene_pairs import Side, paired_genes
from netstore.wording import counted, some

log = logging.getLogger(__name__)

# Eight matrices of float32 are held at once.
_BYTES_PER_PAIR = 32
# The least z_summary of each grade (Langfelder et al. 2011).
_EVIDENCE = {"strong": 10, "moderate": 2, "none": -np.inf}


def compute_preservation(
    store: Store,
    module_set: str | Artifact,
    dataset: str | Artifact,
    *,
    reference: str | Artifact | None = None,
    orthologs: str | Artifact | None = None,
    name: str | None = None,
    replace: bool = False,
    **settings: Any,
) -> Artifact:
    """Test a set of modules in `dataset`. `settings` are `PreservationParameters`.

    `reference` is the data set that they come from, by default that of their network.
    `orthologs` pairs its genes with those of another species.
    """
    parameters = PreservationParameters.of(settings)
    modules, test = store.get("modules", module_set), store.get("expression", dataset)
    if reference is None:
        origin = dataset_behind(store, modules, "Name theirs with --reference.")
    else:
        origin = store.get("expression", reference)
    table = None if orthologs is None else store.get("orthologs", orthologs)
    members = members_in(store, modules, origin)
    shared = paired_genes(store, Side.of_dataset(origin), Side.of_dataset(test), table).single()

    def build(draft: Draft) -> None:
        sets = read_for_network(origin), read_for_network(test)
        warn_of_overlap(*sets, "modules look preserved in the samples that they were found in.")
        values = sets[0].values[shared.a], sets[1].values[shared.b]
        varies = varying(values[0]) & varying(values[1])
        usable = shared.a[varies]
        first, second = (profiles_of(one[varies]) for one in values)
        rows: dict[str, Integers] = {
            module: np.flatnonzero(np.isin(usable, own)) for module, own in members.rows.items()
        }
        tested = [module for module, own in rows.items() if len(own) >= FEWEST_PRESERVED_GENES]

        def test_module(at: int) -> Preserved:
            rng, own = np.random.default_rng([parameters.seed, at]), rows[tested[at]]
            if len(own) > parameters.max_size:
                own = rng.choice(own, parameters.max_size, replace=False)
            signed = parameters.sign == "positive"
            return preserved(first, second, own, signed, parameters.permutations, rng)

        largest = min(parameters.max_size, max(map(len, rows.values()), default=0))
        task_bytes = _BYTES_PER_PAIR * largest**2
        results = store.workers.mapper("Permuting", remote=True, task_bytes=task_bytes)(
            test_module, range(len(tested))
        )
        _write(draft, members.sizes, rows, dict(zip(tested, results, strict=True)))
        draft.summary["genes"] = len(usable)
        draft.write(
            "preservations",
            {
                "module_set": modules.name,
                "reference": origin.name,
                "dataset": test.name,
                "ortholog_set": table and table.name,
                "n_genes": len(usable),
                "permutations": parameters.permutations,
            },
        )

    inputs = [modules, origin, test, *members.through, *shared.through]
    name = name or safe_name(f"{modules.name}_in_{test.name}")
    return store.commit(Recipe("preservation", name, parameters, inputs), build, replace=replace)


def _write(
    draft: Draft, sizes: dict[str, int], rows: dict[str, Integers], results: dict[str, Preserved]
) -> None:
    aspects = ["density"] * len(DENSITY) + ["connectivity"] * len(CONNECTIVITY)
    for module, one in results.items():
        figures = {key: getattr(one, key) for key in ("observed", "null_mean", "null_sd", "z")}
        about = {"module": module, "statistic": DENSITY + CONNECTIVITY, "aspect": aspects}
        draft.write("preservation_statistics", about | figures)

    blank = np.full(len(aspects), np.nan)
    untested = Preserved(blank, blank, blank, blank, np.nan, np.nan)
    every = [results.get(module, untested) for module in sizes]
    evidence: list[str | None] = []
    if every:
        z = summarized(np.array([one.z for one in every]))
        p_value, z_summary = np.array([one.p_value for one in every]), z.mean(axis=1)
        evidence = [next((k for k in _EVIDENCE if one >= _EVIDENCE[k]), None) for one in z_summary]
        draft.write(
            "module_preservation",
            {
                "module": [*sizes],
                "size": [*sizes.values()],
                "n_genes": [len(own) for own in rows.values()],
                "z_summary": z_summary,
                "z_density": z[:, 0],
                "z_connectivity": z[:, 1],
                "random_z_summary": [one.random_z_summary for one in every],
                "median_rank": median_ranks(np.array([one.observed for one in every])),
                "p_value": p_value,
                "fdr": benjamini_hochberg(p_value),
                "evidence": evidence,
            },
        )
    _report(draft, dict(zip(sizes, evidence, strict=True)))
    if ordinary := [
        module
        for module, one in results.items()
        if _EVIDENCE["moderate"] <= summarized(one.z).mean() <= one.random_z_summary
    ]:
        log.info("Preserved, but no better than a random set of as many genes: %s.", some(ordinary))


def _report(draft: Draft, evidence: dict[str, str | None]) -> None:
    grades = Counter(filter(None, evidence.values()))
    draft.summary.update(
        modules=grades.total(),
        strong=grades["strong"],
        moderate=grades["moderate"],
        not_preserved=grades["none"],
    )
    if untested := [module for module, grade in evidence.items() if grade is None]:
        log.info(
            f"Not judged, with fewer than {FEWEST_PRESERVED_GENES} genes that vary in both data "
            f"sets, or no other genes to compare with: {some(untested)}."
        )
    if not grades:
        log.warning("There are no modules to test.")
        return
    lost = [module for module, grade in evidence.items() if grade == "none"]
    log.info(
        f"Of {counted(grades.total(), 'module')}, the evidence of preservation is strong for "
        f"{grades['strong']:,}, moderate for {grades['moderate']:,}, and absent for "
        f"{len(lost):,}" + (f" (module {some(lost)})." if lost else ".")
    )
