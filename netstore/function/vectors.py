"""What the learned method takes from a data set, or from a network that has none."""

from netstore.algorithms.measures.correlation import Cosine
from netstore.algorithms.measures.profiles import unit_rows
from netstore.model import Expression, Floats
from netstore.parameters.network import NetworkParameters
from netstore.preparation.correlatable import read_correlatable
from netstore.preparation.pooling import network_measure
from netstore.store import Artifact, Store

# Time grows with their number, and the weakest components of a large study are mostly noise.
_MOST_FEATURES = 300


def gene_vectors(store: Store, dataset: Artifact, group: str | None = None) -> Floats:
    """Genes x features in float32, with the genes in the order of their ids.

    A row has length 1, or 0 if the gene does not vary. Inner products are the weights of the
    default network. `group` is the trait that gives the donors of single cells.
    """
    data = read_correlatable(store, dataset, group)
    asked = NetworkParameters()
    resolve = asked.resolved if isinstance(data, Expression) else asked.resolved_for_cells
    parameters = resolve(len(data.genes))
    measure = network_measure([data], data.genes, parameters, map)
    assert isinstance(measure, Cosine)
    return unit_rows(measure.unit_vectors[:, -_MOST_FEATURES:])
