"""Which results the pages cover, and what each of them is about."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from netstore.errors import NotFoundError
from netstore.report.reading import Named, shown_as
from netstore.storage.manifests import Manifests
from netstore.storage.staleness import stale_among
from netstore.store import Artifact, Store

# The kinds that others are about, by the name of their column.
SUBJECTS = {
    "dataset": "expression",
    "network": "network",
    "module_set": "modules",
    "annotation": "annotation",
}


class Lineage:
    """What some results were made from, by name: an input may have been replaced since."""

    def __init__(self, results: Sequence[Artifact]) -> None:
        self.by_key = {(result.kind, result.name): result for result in results}
        self._inputs = {
            result: [
                self.by_key[key]
                for record in result.manifest["inputs"]
                if (key := (record["kind"], record["name"])) in self.by_key
            ]
            for result in results
        }

    def generations(self, *results: Artifact, ending_at: str = "") -> Iterator[list[Artifact]]:
        """These results, then their inputs, and so on; but no inputs of the kind `ending_at`."""
        seen, newest = set(results), [*results]
        while newest:
            yield newest
            inputs = (self._inputs[result] for result in newest if result.kind != ending_at)
            newest = [*dict.fromkeys(one for group in inputs for one in group if one not in seen)]
            seen.update(newest)

    def ancestry(self, *results: Artifact, ending_at: str = "") -> set[Artifact]:
        return set().union(*self.generations(*results, ending_at=ending_at))

    def nearest(self, result: Artifact, kind: str) -> list[Artifact]:
        """The result itself if it is of this kind, or else its closest ancestors that are."""
        for generation in self.generations(result):
            if found := [source for source in generation if source.kind == kind]:
                return found
        return []


class Scope:
    """The whole store or, given networks, what was made from them and from their samples.

    `shown` get a place in the pages, with those first that are current and that most was made
    from. `used` are those and all that they were made from.
    """

    def __init__(
        self, store: Store, stored: Sequence[Artifact], networks: Named | Sequence[Named] = ()
    ) -> None:
        self.lineage = Lineage(stored)
        networks = [networks] if isinstance(networks, Named) else networks
        wanted = {store.get("network", network) for network in networks}
        shown = [result for result in stored if not wanted or self._belongs(result, wanted)]
        self.stale: set[Artifact] = set()
        if places := [result.location for result in stored]:
            manifests = Manifests(layout := places[0].layout, stored)
            self.stale.update(map(Artifact, stale_among(layout, places, manifests)))
        self._made: dict[Artifact, list[Artifact]] = {}
        for result in shown:
            for source in self.lineage.ancestry(result):
                self._made.setdefault(source, []).append(result)
        self.shown = sorted(
            shown, key=lambda one: (one in self.stale, -len(self._made[one]), one.name)
        )
        self.used = [result for result in stored if result in self._made]
        # They give names and traits to results that were not made from them.
        self.glosses = [one for one in stored if one.kind in ("genes", "orthologs", "samples")]

    def family(self, result: Artifact) -> set[Artifact]:
        """All that can change what is said of a result."""
        return {*self.lineage.ancestry(result), *self._made.get(result, []), *self.glosses}

    def of_kind(self, kind: str) -> list[Artifact]:
        return self._by_kind.get(kind, [])

    def named(self, kind: str, name: str) -> Artifact:
        shown = (result for result in self.of_kind(kind) if result.name == name)
        if result := self.lineage.by_key.get((kind, name)) or next(shown, None):
            return result
        raise NotFoundError(f"The store has no {kind} named {name!r}.")

    def current(self, kind: str) -> list[Artifact]:
        return [result for result in self.of_kind(kind) if result not in self.stale]

    def about(self, result: Artifact) -> dict[str, str]:
        """The one data set, network, set of modules and annotation that a result rests on.

        Modules that were found in a data set are drawn on a network of the same data.
        """
        found = {column: self.lineage.nearest(result, kind) for column, kind in SUBJECTS.items()}
        if found["module_set"] and not found["network"]:
            datasets = self.lineage.nearest(found["module_set"][0], "expression")
            found["network"] = [
                network
                for network in self.current("network")
                if datasets and self.lineage.nearest(network, "expression") == datasets
            ][:1]
        return {column: sources[0].name for column, sources in found.items() if len(sources) == 1}

    @cached_property
    def _by_kind(self) -> dict[str, list[Artifact]]:
        by_kind: dict[str, list[Artifact]] = {}
        for result in self.shown:
            by_kind.setdefault(shown_as(result), []).append(result)
        return by_kind

    def _belongs(self, result: Artifact, wanted: set[Artifact]) -> bool:
        """Whether a result is shown. It is not if it also rests on a network that was not named."""
        if result.kind == "similarity":  # it has no inputs, and its pairs of named networks show
            return len(wanted) > 1
        sources = self.lineage.ancestry(result, ending_at="network")
        if networks := {source for source in sources if source.kind == "network"}:
            return networks <= wanted
        datasets = {source for source in sources if source.kind == "expression"}
        return bool(datasets) and datasets <= self.lineage.ancestry(*wanted)
