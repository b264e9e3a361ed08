"""Steps that run side by side."""

import logging
import time
from concurrent.futures import CancelledError, Future
from threading import Event, get_ident

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from netstore.formats.table import text
from netstore.workers.lanes import current_lane, handed_over
from netstore.workers.pool import Workers, single_threaded_blas

log = logging.getLogger("netstore.lanes_test")
WAIT = 60


def test_messages_come_in_the_order_of_the_steps(caplog):
    has_spoken = Event()

    def first():
        assert has_spoken.wait(WAIT)
        log.warning("first")
        return 1

    def second():
        log.warning("second")
        has_spoken.set()
        return 2

    assert Workers(2).side_by_side(first, second, step_bytes=1) == [1, 2]
    log.warning("after")
    assert caplog.messages == ["first", "second", "after"]


@pytest.mark.parametrize("workers", [Workers(1), Workers(2, memory=150)])
def test_steps_take_turns_where_threads_or_memory_are_short(workers):
    assert workers.side_by_side(get_ident, get_ident, step_bytes=100) == [get_ident()] * 2


def test_a_failure_ends_the_other_step_before_it_is_raised():
    workers, ended = Workers(2), []

    def endless():
        try:
            while True:
                list(workers.mapper(None)(abs, [1]))
        except CancelledError:
            ended.append(True)
            raise

    with pytest.raises(ZeroDivisionError):
        workers.side_by_side(lambda: 1 / 0, endless, step_bytes=1)
    assert ended


@pytest.mark.parametrize("is_reading", [True, False])
def test_a_failure_ends_a_step_in_the_midst_of_a_file_or_of_its_tasks(
    tmp_path, monkeypatch, is_reading
):
    monkeypatch.setattr(text, "BLOCK_BYTES", 4)
    (path := tmp_path / "long.tsv").write_bytes(b"a\tb\n" * 100)
    workers, has_begun, done = Workers(2), Event(), []

    def failing():
        assert has_begun.wait(WAIT)
        raise ZeroDivisionError

    def long():
        for part in text.read_blocks(path) if is_reading else workers.mapper(None)(abs, range(100)):
            done.append(part)
            has_begun.set()
            while not current_lane().is_cancelled:
                time.sleep(0.001)

    with pytest.raises(ZeroDivisionError):
        workers.side_by_side(failing, long, step_bytes=1)
    assert len(done) == 1


def test_blas_keeps_one_thread_until_its_last_user_is_done():
    import numpy  # noqa: F401

    def threads():
        return {pool["num_threads"] for pool in threadpool_info()}

    with threadpool_limits(2):
        before, first, second = threads(), single_threaded_blas(), single_threaded_blas()
        first.__enter__(), second.__enter__(), first.__exit__(None, None, None)
        assert threads() == {1}
        second.__exit__(None, None, None)
        assert threads() == before


def test_a_waiting_lane_gives_up_its_threads_and_ends_with_the_lane_that_it_waits_for():
    workers, given, never = Workers(2), Future(), Future()

    def first():
        while current_lane().share_of(2) == 1:
            time.sleep(0.001)
        given.set_result(7)

    assert workers.side_by_side(first, lambda: handed_over(given), step_bytes=1) == [None, 7]
    with pytest.raises(ZeroDivisionError):
        workers.side_by_side(lambda: 1 / 0, lambda: handed_over(never), step_bytes=1)
