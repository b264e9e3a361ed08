"""Damaged, copied and read-only stores, and `netstore check`."""

import os
import random
import shutil
from pathlib import Path

import duckdb
import pytest
from faults import act, flip, matrix
from made import put_network

import netstore
from netstore import Store, check
from netstore.errors import ConflictError, StoreError
from netstore.storage import integrity, staging
from netstore.storage.layout import StoreLayout
from netstore.storage.manifests import Manifests


@pytest.fixture
def base(store):
    netstore.ingest_expression(store, matrix(0), name="base")


DAMAGE = {
    "checksum": lambda file: file.write_bytes(file.read_bytes()[:-30]),
    "missing": lambda file: file.unlink(),
}


@pytest.mark.parametrize("fault", DAMAGE)
def test_check_names_the_damage_and_repair_sets_it_aside(cli, store, fault):
    DAMAGE[fault](put_network(store, "A", [("a", "b")]).location.file("edges"))
    put_network(store, "good", [("c", "d")])
    query = "SELECT gene_a FROM edges WHERE network = 'good'"
    assert store.sql(query)["gene_a"].to_pylist() == ["c"]
    with duckdb.connect(store.path / "catalog.duckdb", read_only=True) as client:
        assert client.sql(query).fetchall() == [("c",)]
    with pytest.raises(StoreError, match="'A' is damaged"):
        store.sql("SELECT count(*) FROM edges")
    (line,) = cli("check", code=1).stdout.splitlines()
    assert line.startswith("The network 'A'") and fault in line
    assert "whole" in cli("check", "--repair").stdout
    assert store.sql("SELECT gene_a FROM edges")["gene_a"].to_pylist() == ["c"]
    assert len([*store.path.glob(".damaged/*/networks/A/nodes.*")]) == 1


def test_a_damaged_artifact_is_named_and_replace_mends_it(cli, store, base):
    act(store, "compute", 0)
    DAMAGE["checksum"](store.get("network", "n").location.file("edges"))
    with pytest.raises(StoreError, match="network 'n' is damaged"):
        store.sql("FROM edges")
    with pytest.raises(StoreError, match="again with replace=True"):
        netstore.compute_network(store, "base", name="n", method="pearson", top_k=20)
    act(store, "compute", 0)
    assert check(store) == []


def test_a_damaged_manifest_hides_no_other_artifact(cli, store, base):
    act(store, "compute", 0)
    store.get("expression", "base").location.file("manifest").write_bytes(b"junk")
    listed = cli("list")
    assert "network" in listed.stdout and "'base' is damaged" in listed.stderr
    assert "'base'" in cli("remove", "network", "n", code=1).stderr
    with pytest.raises(ConflictError):
        netstore.ingest_expression(store, matrix(0), name="base")
    (problem,) = check(store, repair=True)
    assert str(problem) == "The network 'n' was made from expression 'base', which is gone."
    netstore.ingest_expression(store, matrix(0), name="base")
    assert check(store) == []


def test_repair_renews_the_catalog_and_spares_a_live_writer(store, base):
    (store.path / "catalog.duckdb").write_bytes(b"junk")
    assert [str(one) for one in check(store)] == ["The catalog cannot be opened."]
    (StoreLayout(store.path).new_staging_folder() / "edges").write_bytes(b"half")
    with staging.claimed_folder(StoreLayout(store.path)) as live:
        assert check(store, repair=True) == []
        assert [one for one in live.parent.iterdir() if one.is_dir()] == [live]


def test_a_moved_store_that_cannot_be_written_still_answers(store, base, tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError(13, "Read-only file system")

    moved = store.path.rename(tmp_path / "moved")
    # Permissions do not bind root, under whom tests may run.
    monkeypatch.setattr(Path, "mkdir", refuse)
    assert Store(moved).sql("SELECT n_genes FROM datasets")["n_genes"].to_pylist() == [400]
    with pytest.raises(StoreError, match=r"Could not store.*Read-only"):
        act(Store(moved), "compute", 0)
    monkeypatch.setattr(os, "access", lambda *_: False)
    for action in ("compute", "cascade"):
        with pytest.raises(StoreError, match="read-only for you"):
            act(Store(moved), action, 0)


def test_no_flipped_bit_of_a_manifest_is_a_crash_or_a_change_that_passes(store):
    network, chance = put_network(store, "n", [("a", "b")]), random.Random(0)
    file, whole, layout = (
        network.location.file("manifest"),
        network.manifest,
        StoreLayout(store.path),
    )
    for bit in chance.sample(range(8 * file.stat().st_size), 400):
        flip(file, bit)
        Manifests(layout).at([network.location])
        if not integrity.damage_to(layout, network.location.kind, "n"):
            assert store.get("network", "n").manifest == whole
        flip(file, bit)


def test_a_backup_copied_over_an_older_one_has_the_newer_result(store, tmp_path):
    for count in range(1, 4):
        put_network(store, "n", [("hub", f"g{n}") for n in range(count)])
        shutil.copytree(store.path, tmp_path / "backup", dirs_exist_ok=True)
    backup = Store(tmp_path / "backup")
    assert backup.sql("FROM edges").num_rows == 3
    assert all("not its own" in one.fault for one in check(backup)) and check(backup)
    assert check(backup, repair=True) == []
    with duckdb.connect(backup.path / "catalog.duckdb", read_only=True) as client:
        assert client.sql("SELECT count(*) FROM edges").fetchall() == [(3,)]


def test_what_desktops_and_hands_leave_in_a_store(store, caplog):
    folder = put_network(store, "n", [("a", "b")]).location.folder
    for place in ("networks", "networks/n", ".staging", ".trash"):
        for name in ("Thumbs.db", ".DS_Store"):
            (store.path / place / name).write_text("x")
    (store.path / ".catalog-stamp").write_bytes(b"\xff")
    assert (store.names("network"), check(Store(store.path))) == (["n"], [])
    assert "Killed" not in caplog.text
    shutil.copytree(folder, folder.with_name("n copy"))
    assert [one.subject for one in check(store)] == ["network 'n copy'"]
    assert check(store, repair=True) == []
    (store.path / "netstore.json").unlink()
    with pytest.raises(StoreError, match=r'is missing.*"format": 2'):
        Store(store.path)


def test_a_damaged_placeholder_is_found_and_mended(store):
    put_network(store, "n", [("a", "b")])
    (store.path / "networks/_empty/edges.0.parquet").write_bytes(b"junk")
    assert store.sql("FROM edges").num_rows == 1
    assert "networks/_empty" in check(store)[0].fault
    assert (check(store, repair=True), store.sql("FROM edges").num_rows) == ([], 1)


def test_an_artifact_that_is_closed_to_the_user_is_left_out_and_left_alone(
    store, monkeypatch, caplog
):
    closed = put_network(store, "private", [("a", "b")]).location.folder
    put_network(store, "open", [("c", "d")])
    listdir, access = os.listdir, os.access

    def refuse(path):  # as permissions do not bind root
        if Path(path) == closed:
            raise PermissionError(13, "Permission denied")
        return listdir(path)

    monkeypatch.setattr(os, "listdir", refuse)
    monkeypatch.setattr(os, "access", lambda path, mode: path != closed and access(path, mode))
    assert store.sql("SELECT gene_a FROM edges")["gene_a"].to_pylist() == ["c"]
    assert "'private' has no manifest that you can read" in caplog.text
    assert (check(store, repair=True), closed.exists()) == ([], True)


def test_a_query_about_all_networks_does_not_pass_over_a_damaged_one(store):
    put_network(store, "good", [("a", "b")])
    put_network(store, "bad", [("a", "c")]).location.file("nodes").write_bytes(b"junk")
    with pytest.raises(StoreError, match="'bad' is damaged"):
        store.query("gene_neighbors", "a")


def test_nothing_is_removed_from_under_a_kind_of_a_later_release(store):
    put_network(store, "n", [("a", "b")])
    for name in ("_empty", "x"):
        (store.path / "motifs" / name).mkdir(parents=True)
    with pytest.raises(StoreError, match=r"newer netstore.*motifs"):
        store.remove("network", "n")
