"""--threads and --memory reach every library."""

import json
import os
import subprocess
import sys
import threading
import time

import pytest
from made import put, put_network
from threadpoolctl import threadpool_info

from netstore import Store
from netstore.workers import Workers

REPORT_AFTER_A_COMMAND = """
import json, os, sys
if sys.argv[1] == "one core":
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
from netstore.cli.groups import root
root(sys.argv[2:], standalone_mode=False)
import polars, pyarrow
print(json.dumps([polars.thread_pool_size(), pyarrow.cpu_count()]))
"""


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="no CPU affinity here")
@pytest.mark.parametrize(
    ("cores", "options", "threads"), [("one core", [], 1), ("all", ["--threads", "3"], 3)]
)
def test_duckdb_arrow_and_polars_follow_the_option_or_the_affinity(store, cores, options, threads):
    put_network(store, "n", [("a", "b")])
    query = "SELECT current_setting('threads') AS t, current_setting('memory_limit') AS m"
    words = ["-s", store.path, "sql", query, "--format", "json", "--memory", "1GiB", *options]
    done = subprocess.run(
        [sys.executable, "-c", REPORT_AFTER_A_COMMAND, cores, *words],
        capture_output=True,
        text=True,
        check=True,
    )
    settings, pools = map(json.loads, done.stdout.splitlines())
    assert (settings, pools) == ([{"t": threads, "m": "1.0 GiB"}], [threads, threads])


def test_blas_has_one_thread_a_task(store):
    pools = []
    put(Store(store.path, threads=4), "genes", "g", lambda _: pools.extend(threadpool_info()))
    assert {one["num_threads"] for one in pools} == {1}


@pytest.mark.parametrize(("memory", "most"), [(10**9, 2), (10**8, 1)])
def test_no_more_tasks_run_at_once_than_fit_the_memory(memory, most):
    def task(_):
        time.sleep(0.005)
        return threading.get_ident()

    mapper = Workers(threads=8, memory=memory).mapper("", task_bytes=4 * 10**8)
    assert len(set(mapper(task, range(16)))) <= most
