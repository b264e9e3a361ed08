"""Working a thing out once for all the steps of a run that ask for it, on whichever thread."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Lock
from typing import Any, TypeVar

Made = TypeVar("Made")

# One for each block of `sharing`, from the outermost. A key has a lock, and then what was made.
_shelves: ContextVar[tuple[dict[Hashable, list[Any]], ...]] = ContextVar("shelves", default=())


def shared(key: Hashable, make: Callable[[], Made], *, is_small: bool = False) -> Made:
    """What `make` gives; within `sharing`, what it first gave for this key.

    It is kept until the innermost block ends or, if it `is_small`, the outermost.
    """
    if not (shelves := _shelves.get()):
        return make()
    place = shelves[0 if is_small else -1].setdefault(key, [Lock()])
    with place[0]:
        if len(place) == 1:
            place.append(make())
    return place[1]


@contextmanager
def sharing() -> Iterator[None]:
    token = _shelves.set((*_shelves.get(), {}))
    try:
        yield
    finally:
        _shelves.reset(token)
