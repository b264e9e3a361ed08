"""Size: a store of 1,000 networks, a network of 200 million edges, and growth with the genes."""

import math
from pathlib import Path

import numpy as np
from harness import Bench, Timing, show

import netstore

NETWORKS = 1_000
GENES = [f"ENSG{number:011}" for number in range(2_000)]


def add_data_set(store: netstore.Store, number: int) -> str:
    values = np.random.default_rng(number).normal(size=(len(GENES), 20))
    samples, symbols = [f"S{n}" for n in range(20)], [f"SYM{n}" for n in range(len(GENES))]
    expression = netstore.Expression(GENES, samples, values, "log", attributes={"symbol": symbols})
    return netstore.ingest_expression(store, expression, name=f"n{number:04}").name


def thousand_networks(bench: Bench) -> Path:
    """Each has about 105,000 edges, and a data set of its own that has symbols."""
    store = netstore.Store(bench.work / "thousand")
    for number in range(NETWORKS):
        if not store.find("network", f"n{number:04}"):  # else it is left from the last run
            netstore.compute_network(store, add_data_set(store, number))
    return store.path


def reading_a_full_store(bench: Bench) -> None:
    store, one = thousand_networks(bench), "n0500"
    edges = f"SELECT count(*), avg(weight) FROM edges WHERE network = '{one}'"
    partners = f"FROM neighbors WHERE network = '{one}' AND gene = '{GENES[1000]}'"
    for label, command in {
        "list": ["list"],
        "one network's edges": ["sql", edges],
        "one gene's neighbours in it": ["sql", partners],
        "its hubs, by the macro": ["query", "hubs", one],
    }.items():
        timing = bench.reading(store, *command)
        show(f"{label} (target 1 s)", timing, met=timing.wall < 1)
    show("show", bench.reading(store, "show", "expression", one))
    show("the edges of all, counted", bench.reading(store, "sql", "SELECT count(*) FROM edges"))
    show("check", bench.reading(store, "check"))


def adding_to_a_full_store(bench: Bench) -> None:
    """The two stores take turns, so that a slow minute of the machine falls on both."""
    full, empty = netstore.Store(thousand_networks(bench)), netstore.Store(bench.new_store("one"))
    runs: dict[netstore.Store, list[Timing]] = {full: [], empty: []}
    for _ in range(bench.options.repeats):
        for store, timings in runs.items():
            name = add_data_set(store, NETWORKS)
            timings.append(bench.reading(store.path, "compute", "network", name, repeats=1))
            store.remove("expression", name, cascade=True)
    among, alone = (sorted(timings)[len(timings) // 2] for timings in runs.values())
    show("as the first network", alone)
    show(f"after {NETWORKS:,} others", among)
    ratio = among.wall / alone.wall
    show("ratio (at most 1.5)", f"{ratio:.2f}", met=ratio <= 1.5)


def ingested(bench: Bench, genes: int, samples: int) -> Path:
    store, matrix = bench.new_store("large"), bench.random_matrix(genes, samples)
    timing = bench.netstore(
        store, "ingest", "expression", matrix, "--unit", "log", "--name", "x", repeats=1
    )
    show(f"ingest of {genes:,} x {samples}", timing)
    return store


def two_hundred_million_edges(bench: Bench) -> None:
    store = ingested(bench, 60_000, 20)
    build = "compute", "network", "x", "--method", "pearson", "--max-edges", 250_000_000
    for selection in (["--min-r", 0.366], ["--density", 0.112]):
        timing = bench.netstore(store, *build, *selection, "--replace", repeats=1)
        network = netstore.Store(store).get("network", "x")
        size = network.location.file("edges").stat().st_size
        label = f"{selection[0]}: {network.rows('edges'):,} edges, {size / 1e9:.2f} GB (under 2 GB)"
        show(label, timing, met=network.rows("edges") >= 2e8 and timing.peak * 2**20 < 2e9)
    for gene in ("G000000", "G030000", "G059999"):
        partners = f"FROM neighbors WHERE network = 'x' AND gene = '{gene}'"
        found = netstore.Store(store).sql(partners).num_rows
        degree = netstore.Store(store).sql("SELECT degree FROM nodes WHERE gene = ?", [gene])
        timing = bench.reading(store, "sql", partners, "--format", "tsv")
        show(f"the {found:,} neighbours of {gene}", timing, met=found == degree[0][0].as_py())


def growth(bench: Bench, *selection: object) -> None:
    """From each size to the next, time may grow as the pairs do and memory as the genes."""
    runs: dict[int, Timing] = {}
    for genes in (20_000, 50_000, 100_000, 200_000):
        store = ingested(bench, genes, 50)
        repeats = None if genes < 100_000 else 1
        timing = bench.netstore(store, "compute", "network", "x", *selection, repeats=repeats)
        edges = netstore.Store(store).get("network", "x").rows("edges")
        show(f"{genes:,} genes, {edges:,} edges", timing)
        for fewer, before in list(runs.items())[-1:]:
            pairs = math.comb(genes, 2) / math.comb(fewer, 2)
            time, memory = timing.wall / before.wall, timing.peak / before.peak
            show(f"  time, for {pairs:.2f} times the pairs", f"{time:.2f}", met=time <= pairs)
            more = genes / fewer
            show(f"  memory, for {more:g} times the input", f"{memory:.2f}", met=memory <= more)
        runs[genes] = timing


def main() -> None:
    bench = Bench(__doc__, needs_data=False)
    if bench.case("Reading a store of 1,000 networks"):
        reading_a_full_store(bench)
    if bench.case("Adding to a store of 1,000 networks"):
        adding_to_a_full_store(bench)
    if bench.case("200 million edges"):
        two_hundred_million_edges(bench)
    if bench.case("Growth of the default network, 50 samples"):
        growth(bench)
    if bench.case("Growth with Pearson, abs(r) >= 0.5, 50 samples"):
        growth(bench, "--method", "pearson", "--min-r", 0.5)


if __name__ == "__main__":
    main()
