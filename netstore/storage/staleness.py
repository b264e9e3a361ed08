"""Which of some artifacts are stale.

The view `artifacts` says the same of the whole store. This reads only their own ancestors, so a
query on one network does not pay for a thousand.
"""

from collections.abc import Collection
from contextlib import suppress
from functools import cache

from netstore.errors import StoreError
from netstore.storage.artifact import OUTDATED, TRAIT, with_manifest
from netstore.storage.layout import Location, StoreLayout
from netstore.storage.manifests import Manifests
from netstore.storage.schema import kinds
from netstore.storage.used_traits import INGESTED, changed_traits


def stale_among(
    layout: StoreLayout, locations: Collection[Location], manifests: Manifests | None = None
) -> list[Location]:
    """Those with a direct or indirect input that has since been replaced, or a changed trait."""

    @cache
    def unchanged(kind: str, name: str, revision: str) -> Location | None:
        location = layout.locate(kinds()[kind], name) if kind in kinds() else None
        return location if location and location.revision == revision else None

    manifests = manifests or Manifests(layout)
    has_sheets = bool(layout.names(kinds()["samples"]))
    inputs: dict[Location, set[Location | None]] = {}
    waiting = set(locations)
    while waiting:
        found = manifests.at(waiting)
        for location in waiting:
            if not (manifest := found.get(location)):
                inputs[location] = set()
                continue
            records = manifest["inputs"]
            made_from = [record for record in records if record["kind"] not in (TRAIT, OUTDATED)]
            inputs[location] = {unchanged(**record) for record in made_from}
            is_amended = any(r["kind"] == TRAIT and r["revision"] != INGESTED for r in records)
            with suppress(StoreError):  # it has just been replaced, or is damaged
                if (has_sheets or is_amended) and changed_traits(with_manifest(location, manifest)):
                    inputs[location].add(None)
        waiting = {source for child in waiting for source in inputs[child] if source} - set(inputs)
    stale: set[Location | None] = {None}  # None stands for any input that was replaced
    while more := {child for child, sources in inputs.items() if sources & stale} - stale:
        stale |= more
    return [location for location in locations if location in stale]
