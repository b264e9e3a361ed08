"""`netstore check`: verify a store's files and lineage, and repair what can be repaired."""

import logging
from typing import NamedTuple

from netstore.errors import StoreError
from netstore.public import public
from netstore.storage import atomic, catalog, integrity, manifests, staging, version
from netstore.storage.artifact import with_manifest
from netstore.storage.layout import StoreLayout
from netstore.storage.schema import Kind, kinds
from netstore.storage.used_traits import changed_traits, in_words
from netstore.store import Store
from netstore.wording import counted, some

log = logging.getLogger(__name__)


class Problem(NamedTuple):
    """Something that is wrong with an artifact, or with the catalog."""

    subject: str
    fault: str

    def __str__(self) -> str:
        return f"The {self.subject} {self.fault}."


@public
def check(store: Store, *, repair: bool = False) -> list[Problem]:
    """The problems of a store. With `repair`, those that are left after it.

    A repair writes the catalog anew, clears what killed commands left behind, and moves damaged
    artifacts to `.damaged/`. It deletes no result and disturbs no command that is running.
    """
    store.require()
    layout = StoreLayout(store.path)
    if repair:
        version.check_writable(layout)
    everything = _what_can_be_checked(layout)
    verify = store.workers.mapper("Verifying")
    faults = verify(lambda key: integrity.damage_to(layout, *key), everything)
    each_fault = [
        (*key, fault)
        for key, its_faults in zip(everything, faults, strict=True)
        for fault in its_faults
    ]
    damaged = {(kind.name, name) for kind, name, _ in each_fault}
    log.info("%s verified, %d damaged.", counted(len(everything), "artifact"), len(damaged))
    problems = [Problem(f"{kind.name} {name!r}", fault) for kind, name, fault in each_fault]
    if repair:
        for problem in problems:
            log.warning("%s", problem)
        _repair(layout, [(kinds()[kind], name) for kind, name in sorted(damaged)])
        problems = []
    elif atomic.can_lock(layout):
        with atomic.locked(layout):
            if litter := staging.litter(layout):
                log.info(
                    "Killed commands left %s; --repair clears them.", counted(len(litter), "folder")
                )
    if fault := catalog.fault(layout):
        problems.append(Problem("catalog", fault))
    whole = [key for key in everything if (key[0].name, key[1]) not in damaged]
    return problems + _broken_lineage(store, layout, whole, damaged)


def _what_can_be_checked(layout: StoreLayout) -> list[tuple[Kind, str]]:
    if newer := layout.newer_kinds():
        log.warning("Not checked, as only a newer netstore knows them: %s.", some(newer))
    artifacts = []
    for kind in kinds().values():
        for name in layout.names(kind) + layout.misnamed(kind):
            if integrity.is_closed(layout, kind, name):
                log.warning("Not checked, as you may not read it: %s %r.", kind.name, name)
            else:
                artifacts.append((kind, name))
    return artifacts


def _repair(layout: StoreLayout, damaged: list[tuple[Kind, str]]) -> None:
    with atomic.locked(layout):
        for kind, name in damaged:
            if integrity.damage_to(layout, kind, name):  # unless it has just been replaced
                folder, has_stayed = integrity.set_aside(layout, kind, name)
                if has_stayed:
                    log.info("Moved the foreign files of %s %r to %s.", kind.name, name, folder)
                else:
                    log.info("Moved the %s %r to %s. Make it again.", kind.name, name, folder)
        staging.clear(litter := staging.litter(layout))
        log.info("Cleared %s of killed commands.", counted(len(litter), "folder"))
        if catalog.is_being_written(layout):
            raise StoreError(
                f"A client has changes to {layout.catalog} in a .wal file. Close that client, or "
                "delete the .wal file if none is running, and repair again."
            )
        catalog.rebuild(layout)
        log.info("Wrote the catalog anew.")
    manifests.update_index(layout)


def _broken_lineage(
    store: Store, layout: StoreLayout, whole: list[tuple[Kind, str]], damaged: set[tuple[str, str]]
) -> list[Problem]:
    problems = []
    found = manifests.Manifests(layout).at(filter(None, (layout.locate(*key) for key in whole)))
    for artifact in (
        with_manifest(place, manifest) for place, manifest in found.items() if manifest
    ):
        for record in artifact.manifest["inputs"]:
            source = f"{record['kind']} {record['name']!r}"
            stored = store.find(record["kind"], record["name"])
            if stored is None and record["name"] in store.names(record["kind"]):
                continue  # already reported as damaged
            if stored is None:
                problems.append(Problem(str(artifact), f"was made from {source}, which is gone"))
            elif (
                stored.revision != record["revision"] and (stored.kind, stored.name) not in damaged
            ):
                log.warning("The %s is stale: %s has since been replaced.", artifact, source)
        if changed := changed_traits(artifact):
            log.warning("The %s is stale: %s changed since.", artifact, in_words(changed))
    return problems
