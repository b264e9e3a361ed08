"""A data set's traits, taken from a later sample sheet. The view `traits` does the same in SQL."""

import numpy as np
import pyarrow as pa

from netstore.storage.schema import kinds


def amended_traits(dataset: str, samples: pa.ChunkedArray, sheet: pa.Table) -> pa.Table:
    """The table `traits` for these samples, from `sheet_traits`, which lists each trait in turn."""
    import pyarrow.compute as pc

    schema = kinds()["expression"].tables["traits"].arrow
    known = sheet["sample"].unique()
    rows = pc.index_in(samples, known)
    parts = [schema.empty_table()]
    for start in range(0, len(sheet), max(len(known), 1)):
        own = sheet.slice(start, len(known)).take(rows)
        is_numeric = own["number"].null_count == own["value"].null_count
        columns = [
            np.full(len(samples), dataset, object),
            samples,
            pa.repeat(sheet["trait"][start], len(samples)),
            own["value"],
            own["number"] if is_numeric else pa.nulls(len(samples), pa.float64()),
        ]
        parts.append(pa.table(columns, schema=schema))
    return pa.concat_tables(parts)
