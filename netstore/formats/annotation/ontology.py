"""An ontology: the terms that stand for an id today, and those above them."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from netstore.errors import InputError
from netstore.formats.table.arrays import as_lists
from netstore.model import Integers
from netstore.wording import some


@dataclass
class Ontology:
    """The current terms with their parents by `is_a` and `part_of`, and the ids that are not."""

    source: str
    release: str | None
    names: dict[str, str | None]
    namespaces: dict[str, str | None]
    alternatives: dict[str, str]
    obsolete: dict[str, list[str]]
    links: pa.Table = field(init=False)  # term, parent

    def __contains__(self, term: str) -> bool:
        return term in self.names or term in self.alternatives or term in self.obsolete

    def current(self, term: str) -> list[str]:
        """The terms that stand for an id today: none if it is obsolete and not replaced."""
        if term in self.names:
            return [term]
        found, pending, seen = [], [term], {term}
        while pending:
            candidate = pending.pop()
            if candidate in self.names:
                found.append(candidate)
                continue
            onward = [self.alternatives[candidate]] if candidate in self.alternatives else []
            onward = [id for id in onward or self.obsolete.get(candidate, []) if id not in seen]
            seen.update(onward)
            pending += onward
        return found

    def lineages(self, terms: Iterable[str]) -> tuple[list[str], pa.ListArray]:
        """These terms and all above them, sorted; and of each, the places of its ancestors."""
        wanted = pa.array([*terms], pa.string())
        ids = pc.unique(pa.chunked_array([wanted, *self.links[0].chunks, *self.links[1].chunks]))
        ids = ids.sort()
        found, child, parent = (
            pc.index_in(some, ids).to_numpy().astype(np.int64)
            for some in (wanted, *self.links.columns)
        )
        is_reached = np.zeros(len(ids), bool)
        while len(found):
            is_reached[found] = True
            found = parent[is_reached[child] & ~is_reached[parent]]
        place, is_used = np.cumsum(is_reached) - 1, is_reached[child]
        reached = ids.filter(is_reached).to_pylist()
        return reached, self._closure(reached, place[child[is_used]], place[parent[is_used]])

    def _closure(self, ids: list[str], child: Integers, parent: Integers) -> pa.ListArray:
        """From the roots down: a term is worked out once all of its parents are."""
        n, keys = len(ids), np.empty(0, np.int64)
        while len(child):
            is_waiting = np.bincount(child, minlength=n) > 0
            is_ready = np.bincount(child, is_waiting[parent], n)[child] == 0
            if not is_ready.any():
                raise self._cycle(ids, child[is_waiting[parent]], parent[is_waiting[parent]])
            above = as_lists(keys >> 32, keys.astype(np.int32), n).take(parent[is_ready])
            below = child[is_ready] << 32
            inherited = below[pc.list_parent_indices(above).to_numpy()] | above.flatten().to_numpy()
            new = np.sort(np.r_[below | parent[is_ready], inherited])
            keys = np.sort(np.r_[keys, new[np.diff(new, prepend=-1) > 0]], kind="stable")
            child, parent = child[~is_ready], parent[~is_ready]
        return as_lists(keys >> 32, keys.astype(np.int32), n)

    def _cycle(self, ids: list[str], child: Integers, parent: Integers) -> InputError:
        """Each of these parents is also among the children."""
        onward, path = dict(zip(child.tolist(), parent.tolist(), strict=True)), [int(child[0])]
        while onward[path[-1]] not in path:
            path.append(onward[path[-1]])
        cycle = path[path.index(onward[path[-1]]) :]
        return InputError(
            f"{self.source} has terms that are their own ancestors: "
            f"{some([ids[at] for at in (*cycle, cycle[0])])}. "
            "Use a release without cycles, such as go-basic.obo."
        )
