"""No step, query, export or report passes on a flipped bit, and a query pays only for its files."""

import random
import re
from pathlib import Path

import duckdb
import numpy as np
import polars as pl
import pytest
from faults import flip
from made import put, put_network

import netstore
from netstore import Store
from netstore.errors import InputError, StoreError
from netstore.storage import fetching, reads, session


def put_ring(store, name, size=5_000):
    """Its weights do not compress, so a flipped bit among them still reads as a number."""
    weights = np.random.default_rng(0).random(size)
    edges = [(f"g{n}", f"g{(n + 1) % size}", weight) for n, weight in enumerate(weights)]
    return put_network(store, name, edges)


def flip_a_weight(network):
    file = network.location.file("edges")
    flip(file, 8 * (file.stat().st_size - 8_000))


@pytest.fixture
def hashed(monkeypatch):
    """The artifact and table of each file that a query has hashed."""
    seen, sha256_of = [], reads.sha256_of

    def record(path):
        seen.append((Path(path).parent.name, Path(path).name.split(".")[0]))
        return sha256_of(path)

    monkeypatch.setattr(reads, "sha256_of", record)
    return seen


def test_no_step_builds_on_a_flipped_bit(store):
    network = put_network(store, "n", [("a", "b"), ("b", "c")])
    flip(network.location.file("nodes"), 200)
    with pytest.raises(StoreError, match=r"(?s)'n' is damaged.*checksum"):
        netstore.compute_shuffle(store, "n")


@pytest.mark.parametrize("size", [20, 5_000], ids=["read whole", "read in parts"])
def test_a_query_names_the_artifact_whichever_bit_has_flipped(store, size):
    file, chance = put_ring(store, "n", size).location.file("edges"), random.Random(size)
    for bit in chance.sample(range(8 * file.stat().st_size), 20):
        flip(file, bit)
        with pytest.raises(StoreError, match="network 'n' is damaged"):
            store.sql("FROM edges")
        flip(file, bit)
    assert store.sql("FROM edges").num_rows == size


def test_no_row_of_a_damaged_file_reaches_the_consumer(store, monkeypatch):
    monkeypatch.setattr(fetching, "_BATCH_ROWS", 100)
    flip_a_weight(put_ring(store, "n"))
    received = []
    with pytest.raises(StoreError, match="checksum"):
        store.stream("FROM edges", received.extend)
    assert received == []


def test_a_file_that_is_read_late_in_a_long_result_is_verified_too(store, monkeypatch):
    monkeypatch.setattr(fetching, "_BATCH_ROWS", 1_000)
    for name in "abc":
        last = put_ring(store, name)
    flip_a_weight(last)
    received = []
    with pytest.raises(StoreError, match="'c' is damaged"):
        Store(store.path, threads=1).stream("FROM edges", received.extend)
    assert not any("c" in batch["network"].to_pylist() for batch in received)


@pytest.mark.parametrize(
    "sql",
    [
        "FROM edges WHERE weight = 0.123456",
        "CREATE TEMP TABLE kept AS FROM edges; SELECT sum(weight) FROM kept",
    ],
)
def test_damage_is_found_whatever_becomes_of_the_rows(store, sql):
    network = put_ring(store, "n")
    store.sql(sql)
    flip_a_weight(network)
    with pytest.raises(StoreError, match="checksum"):
        store.sql(sql)


@pytest.mark.parametrize("folder", ["plain", "it's [a] \"störe *"])
def test_a_query_hashes_its_own_files_once(tmp_path, hashed, folder):
    store = Store(tmp_path / folder)
    put_ring(store, "wanted")
    flip_a_weight(put_ring(store, "other"))
    for rows in ("edges WHERE network = 'wanted'", "_edges WHERE network = (SELECT 'wanted')"):
        assert store.sql(f"FROM {rows}").num_rows == 5_000
    assert hashed == [("wanted", "edges")]


@pytest.mark.parametrize(
    ("module", "name", "changed"),
    [
        (session, "START_LOG", "SELECT 1"),
        (session, "START_LOG", "CALL enable_logging('QueryLog', storage = 'memory')"),
        (reads, "_FILE", re.compile("another wording")),
        (reads, "_OPERATION", re.compile("another wording")),
        (reads, "_OPERATION", re.compile("(x)?")),
    ],
    ids=["no log", "another log", "other paths", "other operations", "no reads"],
)
def test_a_log_that_is_not_understood_lets_no_damage_pass(
    store, monkeypatch, module, name, changed
):
    monkeypatch.setattr(module, name, changed)
    network = put_ring(store, "n")
    put_ring(store, "m")
    assert store.sql("FROM edges").num_rows == 10_000
    flip_a_weight(network)
    with pytest.raises(StoreError, match="'n' is damaged"):
        store.sql("SELECT sum(weight) FROM edges")
    # With other networks named, this one is only verified if it is known, or feared, to be read.
    rows = store.sql("SELECT DISTINCT network FROM _edges WHERE network >= 'm' AND weight > 0")
    assert rows.to_pylist() == [{"network": "m"}]


@pytest.mark.parametrize("sql", ["FROM edges WHERE true", "FROM _edges WHERE network = 'n'"])
def test_a_footer_that_would_hide_rows_is_found(store, sql):
    file = put_ring(store, "n").location.file("edges")
    content = file.read_bytes()
    footer = len(content) - 8 - int.from_bytes(content[-8:-4], "little")
    file.write_bytes(content[:footer] + content[footer:].replace(b"g0", b"h0"))
    assert duckdb.sql(f"FROM '{file}' WHERE gene_a = 'g1'").fetchall() == []
    with pytest.raises(StoreError, match="'n' is damaged"):
        store.sql(f"{sql} AND gene_a = 'g1'")


def test_a_namesake_of_another_kind_does_not_bring_damage_in(store, caplog):
    other = put_ring(store, "other", 20)
    put_ring(store, "n", 20)
    put(store, "statistics", "n", lambda _: None, [other])
    flip(other.location.file("edges"), 200)
    assert store.sql("FROM _edges WHERE network = (SELECT 'n')").num_rows == 20
    assert "'other' is damaged" in caplog.text


def test_damage_keeps_its_name_through_another_library(store):
    flip_a_weight(put_ring(store, "n"))
    with pytest.raises(StoreError, match="'n' is damaged"):
        store.stream("FROM edges", pl.DataFrame)


def test_a_mistyped_name_is_not_taken_for_damage(store):
    flip_a_weight(put_ring(store, "n"))
    with pytest.raises(InputError, match="no network named 'm'"):
        store.query("hubs", "m")


def test_rows_that_cannot_be_verified_are_not_given(store):
    put_ring(store, "n", 20).location.file("manifest").write_bytes(b"junk")
    with pytest.raises(StoreError, match=r"(?s)'n' is damaged.*manifest is unreadable"):
        store.sql("FROM edges")


@pytest.mark.parametrize(
    "command",
    [
        ["export", "network", "n", "-o", "out.tsv"],
        ["export", "--sql", "FROM edges", "-o", "out.parquet"],
        ["export", "--all", "-o", "out"],
        ["plot", "neighbors", "n", "g1", "-o", "out.svg"],
        ["report", "-o", "out.html"],
    ],
    ids=" ".join,
)
def test_damage_does_not_overwrite_a_good_export(cli, store, tmp_path, monkeypatch, command):
    (folder := tmp_path / "exports").mkdir()
    monkeypatch.chdir(folder)
    network = put_ring(store, "n")
    cli(*command)
    good = {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}
    flip_a_weight(network)
    assert "network 'n' is damaged" in cli(*command, "--replace", code=1).stderr
    assert {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()} == good


def test_a_search_of_all_artifacts_opens_no_empty_table_of_another(store, hashed):
    for name in ("wanted", "other"):
        put(store, "network", name, lambda _: None)
    put_ring(store, "full", 20)
    assert store.sql("FROM _edges WHERE network IN (SELECT 'wanted')").num_rows == 0
    assert ("wanted", "edges") in hashed and ("other", "edges") not in hashed
    assert store.sql("FROM _edges").num_rows == 20
