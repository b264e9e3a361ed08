"""What prediction and evaluation share: finding the modules that vote for a network's genes."""

import numpy as np
from scipy.sparse import csr_array

from netstore.errors import InputError, NotFoundError
from netstore.model import indicator
from netstore.store import Artifact, Store
from netstore.tables.columns import positions_in
from netstore.wording import some


def modules_of(store: Store, network: Artifact, module_set: str | Artifact | None) -> Artifact:
    """The set asked for; else the network's only one, or the one that has the network's name."""
    if module_set is None:
        rows = store.sql("SELECT module_set FROM module_sets WHERE network = ?", [network.name])
        names = sorted(rows["module_set"].to_pylist())
        if not names:
            raise NotFoundError(
                f"The {network} has no modules. Run `netstore compute modules {network.name}` "
                "first, or name a set with --modules."
            )
        if len(names) > 1 and network.name not in names:
            raise NotFoundError(f"Choose a set with --modules. The {network} has: {some(names)}.")
        module_set = names[0] if len(names) == 1 else network.name
    found = store.get("modules", module_set)
    store.input_of(found, "network")  # refuses modules of a network that is no more
    return found


def module_matrix(module_set: Artifact, genes: list[str]) -> csr_array:
    """Genes x modules, with 1 where the gene is in the module."""
    rows = module_set.table("modules", ["gene", "module"])
    modules = rows["module"].unique()
    gene, module = positions_in(genes, rows["gene"]), positions_in(modules, rows["module"])
    found = np.flatnonzero(gene >= 0)
    if len(rows) and not len(found):
        raise InputError(
            f"The genes of {module_set} ({some(rows['gene'], 3)}) are not those of the network "
            f"({some(genes, 3)})."
        )
    return indicator(gene[found], module[found], (len(genes), len(modules)))
