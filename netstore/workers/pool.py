"""Spreading work over the cores or a cluster, with a progress bar on a terminal."""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, field
from itertools import groupby
from threading import Lock
from typing import TYPE_CHECKING, Any, Self, TypeAlias

from netstore.parameters.resources import ResourceParameters, available_cores, default_memory
from netstore.system.waiting import result_of
from netstore.workers.lanes import Result, current_lane, in_lanes

if TYPE_CHECKING:
    from netstore.model import Mapper

Task: TypeAlias = Callable[[Any], Any]
# A function that starts the task on an item and gives a future, and one that tells how many
# can run at once. That grows as the jobs of a cluster leave its queue.
Executor: TypeAlias = tuple[Callable[[Any], Any], Callable[[], int]]

# What tasks that run side by side may hold together, where neither --memory nor a job says.
_DEFAULT_MEMORY = 4 * 10**9

_blas_lock, _blas_limits, _blas_users = Lock(), ExitStack(), list[None]()


@dataclass(frozen=True)
class Workers:
    """Runs independent tasks on `threads` threads, or through a Dask scheduler."""

    threads: int = field(default_factory=available_cores)
    memory: int | None = None  # bytes
    scheduler: str | None = None

    @classmethod
    def of(cls, asked: ResourceParameters) -> Self:
        memory = asked.memory_bytes or default_memory()
        return cls(asked.threads or available_cores(), memory, asked.scheduler)

    def mapper(self, label: str | None, *, remote: bool = False, task_bytes: float = 0) -> "Mapper":
        """A lazy, ordered `map` for an algorithm, whose progress shows if it has a `label`.

        Only a few tasks run ahead of the consumer, so results can be streamed in bounded memory.
        Of tasks that each hold `task_bytes`, no more run at once than fit. `remote` tasks go to the
        cluster if there is one: they must pickle, and act through their results alone.
        """
        most = max(self._fitting(task_bytes), 1 if self.memory else 2)

        def run(task: Task, items: Iterable[Any]) -> Iterator[Any]:
            (lane := current_lane()).stop_if_cancelled()

            def threads_for(_: object) -> int:
                """A lane's share grows when another lane ends."""
                lane.stop_if_cancelled()
                return min(lane.share_of(self.threads), most)

            if remote and self.scheduler:
                from netstore.workers.cluster import on_cluster

                results = _in_order(on_cluster(self.scheduler, task), items)
            else:
                results = _in_stretches(task, groupby(items, threads_for))
            shown = label if lane.held is None else None
            return _with_progress(results, shown, len(items) if isinstance(items, Sized) else None)

        return run

    def side_by_side(self, *steps: Callable[[], Result], step_bytes: float) -> list[Result]:
        """The results of independent steps, which share the threads if all fit at once.

        That fills the cores that a step leaves idle. Messages come as if the steps ran in turn.
        """
        if min(self.threads, self._fitting(step_bytes)) < len(steps):
            return [step() for step in steps]
        with self.running():
            return in_lanes(steps)

    def _fitting(self, task_bytes: float) -> int:
        return int((self.memory or _DEFAULT_MEMORY) / max(task_bytes, 1))

    @contextmanager
    def running(self) -> Iterator[None]:
        """Hold the libraries to `threads`."""
        import pyarrow as pa

        before = pa.cpu_count()
        pa.set_cpu_count(self.threads)
        try:
            with single_threaded_blas():
                yield
        finally:
            pa.set_cpu_count(before)


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Keep BLAS and OpenMP to one thread a task: more would change the order of their sums."""
    from threadpoolctl import threadpool_limits

    # The limit is the process's, so it is lifted only when the last thread has done with it.
    with _blas_lock:
        _blas_limits.enter_context(threadpool_limits(1))
        _blas_users.append(None)
    try:
        yield
    finally:
        with _blas_lock:
            _blas_users.pop()
            if not _blas_users:
                _blas_limits.close()


@contextmanager
def _on_threads(threads: int, task: Task) -> Iterator[Executor]:
    pool, is_interrupted = ThreadPoolExecutor(threads), False
    try:
        yield (lambda item: pool.submit(task, item)), (lambda: threads)
    except KeyboardInterrupt:
        is_interrupted = True  # a task may take minutes, and its result is not wanted
        raise
    finally:
        pool.shutdown(wait=not is_interrupted, cancel_futures=True)


def _in_stretches(task: Task, stretches: Iterable[tuple[int, Iterable[Any]]]) -> Iterator[Any]:
    for threads, items in stretches:
        yield from (
            map(task, items) if threads == 1 else _in_order(_on_threads(threads, task), items)
        )


def _in_order(started: AbstractContextManager[Executor], items: Iterable[Any]) -> Iterator[Any]:
    with started as (submit, slots):
        pending: deque[Any] = deque()
        for item in items:
            pending.append(submit(item))
            while len(pending) > slots() + 1:
                yield _result(pending.popleft())
        while pending:
            yield _result(pending.popleft())


def _result(future: Any) -> Any:
    """Of a thread's future, or of a cluster's."""
    return result_of(future) if isinstance(future, Future) else future.result()


def _with_progress(results: Iterator[Any], label: str | None, total: int | None) -> Iterator[Any]:
    if label is None or not sys.stderr.isatty():
        return results
    from rich.console import Console
    from rich.progress import track

    return iter(track(results, label, total, console=Console(stderr=True), transient=True))
