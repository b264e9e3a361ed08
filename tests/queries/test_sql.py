import json
from threading import Thread

import duckdb
import pyarrow.parquet as pq
import pytest
from made import put_annotation, put_network

from netstore.errors import InputError, QueryError
from netstore.storage import guard
from netstore.storage.queries import queries

COPY_IN_A_CTE = "WITH x AS (COPY (SELECT 1) TO '{}') SELECT 1"


@pytest.fixture
def liver(store):
    return put_network(store, "liver", [("007", "a'b", 0.7), ("007", "x,y", -0.25)])


def test_rows_print_in_each_format(cli, liver):
    query = "SELECT neighbor, weight FROM neighbors WHERE gene = '007' ORDER BY 1"
    assert cli("sql", query, "--format", "csv").stdout == 'neighbor,weight\na\'b,0.7\n"x,y",-0.25\n'
    assert cli("sql", query, "--format", "tsv").stdout == "neighbor\tweight\na'b\t0.7\nx,y\t-0.25\n"
    assert json.loads(cli("sql", query, "--format", "json").stdout) == [
        {"neighbor": "a'b", "weight": 0.7},
        {"neighbor": "x,y", "weight": -0.25},
    ]
    assert cli("sql", query).stdout.split()[-4:] == ["a'b", "0.7", "x,y", "-0.25"]


def test_a_query_from_a_file_goes_to_a_file_that_is_not_overwritten(cli, liver, tmp_path):
    query, out = tmp_path / "q.sql", tmp_path / "out.parquet"
    query.write_text("\ufeff-- degrees\nSELECT gene, degree FROM nodes;\n")
    cli("sql", "-f", query, "-o", out)
    assert "--replace" in cli("sql", "SELECT 1", "-o", out, code=1).stderr
    assert pq.read_table(out)["degree"].to_pylist() == [2, 1, 1]


def test_a_kind_with_no_artifact_has_empty_tables(store, liver):
    assert store.sql("SELECT fdr FROM predictions").to_pydict() == {"fdr": []}


def test_pivots_and_scratch_tables_work(store, liver):
    rows = store.sql(
        "CREATE TABLE t AS FROM nodes; PIVOT t ON gene USING max(degree) GROUP BY network"
    )
    assert rows.to_pylist() == [{"network": "liver", "007": 2, "a'b": 1, "x,y": 1}]


@pytest.mark.parametrize(
    "statement",
    [
        "COPY edges TO '{}'",
        "SELECT 1; /* so */ copy (SELECT 1) TO '{}'",
        COPY_IN_A_CTE,
        "EXPLAIN ANALYZE COPY edges TO '{}'",
        "EXPLAIN (ANALYZE) COPY edges TO '{}'",
        "ATTACH '{}'",
        "EXPORT DATABASE '{}'",
        "SET temp_directory = '{}'",
        "FROM enable_logging(storage = 'file', storage_path = '{}')",
        "FROM json_execute_serialized_sql(json_serialize_sql($$" + COPY_IN_A_CTE + "$$))",
        'FROM main."JSON_execute_serialized_sql" /**/ (json_serialize_sql($$'
        + COPY_IN_A_CTE
        + "$$))",
        "FROM query($x$FROM json_execute_serialized_sql(json_serialize_sql($$"
        + COPY_IN_A_CTE
        + "$$))$x$)",
    ],
)
def test_sql_writes_no_file(store, liver, tmp_path, statement):
    with pytest.raises(QueryError):
        store.sql(statement.format(tmp_path / "written"))
    assert not (tmp_path / "written").exists()


@pytest.mark.parametrize(
    ("statement", "named"),
    [
        ("INSTALL x FROM '{}'", "INSTALL"),
        ("FORCE INSTALL x FROM '{}'", "FORCE INSTALL"),
        ("LOAD '{}'", "LOAD"),
        ("UPDATE EXTENSIONS", "UPDATE EXTENSIONS"),
        ("CREATE EXTENSION REPOSITORY r WITH PREFIX '{}'", "CREATE EXTENSION"),
        ("CREATE PERSISTENT SECRET s (TYPE http)", "CREATE PERSISTENT"),
        ("FROM read_xlsx('{}')", "extension"),
    ],
)
def test_sql_fetches_and_keeps_nothing(store, liver, tmp_path, monkeypatch, statement, named):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    (tmp_path / "home").mkdir()
    with pytest.raises(QueryError, match=named):
        store.sql(statement.format(tmp_path / "absent") + "; SELECT 1")
    assert not [*(tmp_path / "home").iterdir()]


def test_a_users_file_and_words_that_look_like_commands_are_read(store, liver, tmp_path):
    (tmp_path / "mine.csv").write_text("gene,copy\n'007',AS ( COPY\n")
    rows = store.sql(
        "CREATE OR REPLACE TEMP MACRO twice(x) AS 2 * x; "
        "(SELECT copy AS query, twice(2) AS install FROM read_csv(?) WHERE copy = 'AS ( COPY')",
        [str(tmp_path / "mine.csv")],
    )
    assert rows.to_pylist() == [{"query": "AS ( COPY", "install": 4}]


def test_mistakes_are_named(cli, store, liver):
    assert "Did you mean 'edges'" in cli("sql", "FROM edge", code=1).stderr
    assert "netstore remove" in cli("sql", "DELETE FROM edges", code=1).stderr
    assert "'single quotes'" in cli("sql", 'FROM edges WHERE gene_a = "A"', code=1).stderr
    assert "wieght" in cli("sql", "SELECT wieght FROM edges", code=1).stderr
    assert "dependants(artifact_kind" in cli("query", "dependants", "network", code=2).stderr
    with pytest.raises(InputError, match="no network named 'lver'"):
        store.sql("FROM dependants('network', 'lver') WHERE steps > 1")


def test_a_query_runs_again_if_a_replace_takes_its_files(store, liver, monkeypatch):
    from netstore.storage.snapshot import Snapshot

    prepare = Snapshot.prepare

    def replace_after_listing(*arguments):
        monkeypatch.undo()
        prepare(*arguments)
        put_network(store, "liver", [("p", "q")])

    monkeypatch.setattr(Snapshot, "prepare", replace_after_listing)
    assert store.sql("SELECT gene_a FROM edges")["gene_a"].to_pylist() == ["p"]


def test_a_query_ends_however_often_its_network_is_replaced(store, liver):
    writers = []

    def replace_and_read(rows):
        writers.append(Thread(target=put_network, args=(store, "liver", [("p", "q")])))
        writers[-1].start()
        writers[-1].join(1)  # it has to wait once the query holds the lock
        if not writers[-1].is_alive():
            raise FileNotFoundError
        return rows.read_all().num_rows

    assert store.stream("FROM edges", replace_and_read) in (1, 2)
    writers[-1].join()


@pytest.mark.parametrize(
    "call", ["hubs({})", "edge_similarity({}, 'liver')", "gene_links({}, 'go')"]
)
def test_a_macro_called_for_each_row_never_mixes_networks(store, liver, call):
    put_network(store, "heart", [("007", "a'b"), ("p", "q")])
    put_annotation(store, "go", {"T": ["007", "p"]})
    each = [
        store.sql(f"FROM {call.format('?')}", [name]).to_pylist() for name in ("heart", "liver")
    ]
    query = f"SELECT m.* FROM networks, {call} AS m"
    together = store.sql(query.format("networks.network")).to_pylist()
    assert sorted(together, key=str) == sorted(each[0] + each[1], key=str)
    with pytest.raises(InputError, match="alias"):
        store.sql(query.format("network"))


def test_no_query_has_the_name_of_a_table_function():
    """The guard lets a call of any of netstore's queries pass."""
    assert not {name.upper() for name in queries()} & guard._table_functions()
    assert not any(map(guard._NO_FUNCTION.fullmatch, guard._table_functions()))


def test_a_consumer_may_stop_before_an_endless_query_does(store, liver):
    endless = "FROM range(400_000_000_000_000) t(i) WHERE i < 350_000 OR hash(i) = 7"
    for _ in range(10):
        assert store.stream(endless, lambda rows: rows.read_next_batch())["i"][0].as_py() == 0


@pytest.mark.parametrize(
    "query",
    [
        "WITH query(gene) AS (SELECT 'é') FROM query",
        "WITH a AS (SELECT 'é'), \"Query\" (gene) AS MATERIALIZED (FROM a) FROM query",
        "WITH RECURSIVE checkpoint(gene) AS (SELECT 'é') FROM checkpoint",
        "FROM (VALUES ('é')) query(gene)",
        "FROM unnest(['é']) AS enable_logging(gene)",
        "CREATE TABLE query(gene VARCHAR); INSERT INTO query(gene) VALUES ('é'); FROM query",
        "CREATE VIEW query(gene) AS SELECT 'é'; FROM query",
        "CREATE MACRO query(x) AS lower(x); SELECT query('É') AS gene",
        "CREATE MACRO f(copy) AS (copy || ''); SELECT f('é') AS gene",
    ],
)
def test_a_name_that_only_looks_forbidden_is_allowed(store, liver, query):
    assert store.sql(query).to_pylist() == [{"gene": "é"}]


@pytest.mark.parametrize(
    "query",
    [
        "FROM {}",
        "SELECT 'é(' /* ) */ FROM {} AS t(x)",
        "WITH query(gene) AS (FROM {}) FROM query",
        "WITH query(gene) AS (SELECT 1) FROM query, {} query(x)",
        "FROM range(1) JOIN system.main.{} ON true",
        "FROM range(1), LATERAL {}",
        "SELECT (FROM {})",
        "FROM ({} CROSS JOIN range(1))",
        "CREATE MACRO query(x) AS (FROM {}); SELECT query(1)",
        "CREATE MACRO m(x) AS TABLE FROM {}; FROM m(1)",
        "PIVOT {} ON x",
        "DESCRIBE FROM {}",
        "SELECT 1 FROM\u00a0{}",
    ],
)
@pytest.mark.parametrize("call", ["query('SELECT 1')", '"query"(x)', "checkpoint()"])
def test_a_forbidden_function_is_refused_wherever_it_is_called(query, call):
    with duckdb.connect() as connection, pytest.raises(QueryError, match="does not run"):
        guard.refuse_writes(connection, query.format(call))
