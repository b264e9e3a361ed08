"""Working a thing out once for all the steps of a run that ask for it, on whichever thread."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from threading import Lock
from typing import Any, TypeVar

Made = TypeVar("Made")


@dataclass
class _Place:
    key: object
    lock: Lock = field(default_factory=Lock)
    made: list[Any] = field(default_factory=list)


_shelf: ContextVar[dict[str, _Place] | None] = ContextVar("shelf", default=None)
_placing = Lock()


def shared(what: str, key: object, make: Callable[[], Made]) -> Made:
    """What `make` gives; within `sharing`, what it gave before for an equal key.

    Of each `what` only the latest is kept, so that a run of many data sets does not hold them all.
    """
    if (shelf := _shelf.get()) is None:
        return make()
    with _placing:
        if what not in shelf or shelf[what].key != key:
            shelf[what] = _Place(key)
        place = shelf[what]
    with place.lock:
        if not place.made:
            place.made.append(make())
    return place.made[0]


def forget(*whats: str) -> None:
    """Free what no later step will ask for."""
    for what in whats:
        (_shelf.get() or {}).pop(what, None)


@contextmanager
def sharing() -> Iterator[None]:
    """Let the steps of a block share. A block within another shares with that."""
    shelf = _shelf.get()
    token = _shelf.set({} if shelf is None else shelf)
    try:
        yield
    finally:
        _shelf.reset(token)
