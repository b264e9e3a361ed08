"""Running independent steps at once, with their messages in the order of the steps."""

import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, field
from typing import TypeVar

from netstore.system.waiting import result_of

Result = TypeVar("Result")

_CANCEL_SECONDS = 0.05


@dataclass(eq=False)
class Lane:
    """The first lane speaks at once. What the others say is `held` until their turn."""

    at_work: list["Lane"] = field(default_factory=list, repr=False)
    held: list[logging.LogRecord] | None = None
    is_cancelled: bool = False

    def share_of(self, threads: int) -> int:
        return max(threads // max(len(self.at_work), 1), 1)

    def stop_if_cancelled(self) -> None:
        if self.is_cancelled:
            raise CancelledError


_lane: ContextVar[Lane | None] = ContextVar("lane", default=None)


def current_lane() -> Lane:
    return _lane.get() or Lane()


def handed_over(work: Future[Result]) -> Result:
    """What an earlier lane gives this one. The others have this one's threads meanwhile."""
    if not work.done():
        (lane := current_lane()).at_work.remove(lane)
        try:
            while not wait([work], _CANCEL_SECONDS).done:
                lane.stop_if_cancelled()
        finally:
            lane.at_work.append(lane)
    return work.result()


def in_lanes(steps: Sequence[Callable[[], Result]]) -> list[Result]:
    """The steps' results, or the error of the first that has one. None is at work afterwards."""
    at_work: list[Lane] = []
    lanes = [Lane(at_work, [] if at else None) for at in range(len(steps))]
    at_work += lanes

    def work(lane: Lane, step: Callable[[], Result]) -> Result:
        _lane.set(lane)
        try:
            return step()
        finally:
            at_work.remove(lane)

    with _holding_back(lanes), ThreadPoolExecutor(len(steps)) as pool:
        later: list[Future[Result]] = [
            pool.submit(copy_context().run, work, lane, step)
            for lane, step in zip(lanes[1:], steps[1:], strict=True)
        ]
        try:
            # On this thread, which is the one that Ctrl-C reaches.
            first = copy_context().run(work, lanes[0], steps[0])
            return [first, *map(result_of, later)]
        finally:
            for lane in lanes:
                lane.is_cancelled = True


@contextmanager
def _holding_back(lanes: Sequence[Lane]) -> Iterator[None]:
    def speaks_now(record: logging.LogRecord) -> bool:
        if (held := current_lane().held) is not None and record not in held:
            held.append(record)
        return held is None

    # A filter on a logger would miss the loggers below it.
    handlers = {*logging.getLogger("netstore").handlers, *logging.root.handlers, logging.lastResort}
    for handler in filter(None, handlers):
        handler.addFilter(speaks_now)
    try:
        yield
    finally:
        for handler in filter(None, handlers):
            handler.removeFilter(speaks_now)
        for record in (record for lane in lanes for record in lane.held or ()):
            logging.getLogger(record.name).handle(record)
