"""`netstore demo`: the methods of all three papers, on real data that comes with netstore."""

import logging
from importlib.resources import as_file, files
from typing import Any, cast

from netstore.compute.alignment import compute_alignment
from netstore.compute.biclusters import compute_biclusters
from netstore.compute.consistency import compute_consistency
from netstore.compute.expression import compute_expression
from netstore.compute.network import compute_network
from netstore.compute.similarity import compute_similarity
from netstore.public import public
from netstore.store import Store
from netstore.workflow.outcome import Run
from netstore.workflow.run import run
from netstore.workflow.summary import with_report

log = logging.getLogger(__name__)

# Few enough that resampling and alignment take seconds.
_VARIABLE_GENES = 1000


@public
def demo(store: Store, *, replace: bool = False) -> Run:
    """`run` on the GEUVADIS counts under the name `demo`; then, on its most variable genes, a
    consistency test and an alignment of the women's network with the men's."""
    log.info("85 GEUVADIS cell lines (Bioconductor's DEGreport), with GO (org.Hs.eg.db, GO.db).")
    named: dict[str, Any] = {"name": "demo", "replace": replace}
    with as_file(files("netstore") / "demo_data") as folder:
        main = run(
            store,
            folder / "counts.tsv.gz",
            samples=folder / "samples.tsv",
            species="human",
            annotation=folder / "go.tsv.gz",
            ontology=folder / "go.obo.gz",
            gene_table=folder / "genes.tsv.gz",
            report=False,
            **named,
        )
    variable = compute_expression(
        store, "demo", top_variable=_VARIABLE_GENES, name="demo_variable", replace=replace
    )
    consistency = compute_consistency(store, variable, **named)
    by_sex = [*cast(dict, compute_network(store, variable, by="sex", **named)).values()]
    compute_similarity(store, by_sex)
    alignment = compute_alignment(store, by_sex, **named)
    compute_biclusters(store, alignment, name="demo_biclusters", replace=replace)
    more = {"consistency": consistency, "alignment": alignment}
    return with_report(store, main.results | more, "demo")
