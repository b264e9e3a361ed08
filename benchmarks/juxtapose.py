"""Two replicate networks embedded, matched and biclustered, beside Juxtapose.

Each has the top 50 Pearson partners among the kidney's 1,000 most variable genes, in its odd or its
even samples. Both programs get two cores, 50 anchors, 30 walks of 50 steps a gene, 64 dimensions.
"""

import json
import os
from functools import reduce
from pathlib import Path

from harness import Bench, Timing, show

import netstore

HALVES = ["odd", "even"]
ANCHORS, WALKS, LENGTH, DIMENSIONS, RATE, CLUSTERS = 50, 30, 50, 64, 0.025, 5


def write_inputs(bench: Bench, folder: Path) -> None:
    """Each network as `gene,gene,r` lines in both directions, which both programs read."""
    store = netstore.Store(bench.new_store("kidney"))
    file = bench.data / "human_tissues" / "kidney_normal_tcga_counts.tsv.gz"
    counts = netstore.ingest_expression(store, file, name="counts")
    variable = netstore.compute_expression(store, counts, top_variable=1_000, name="variable")
    samples = variable.table("samples")["sample"].to_pylist()
    for start, half in enumerate(HALVES):
        where = f"sample IN {tuple(samples[start::2])}"
        part = netstore.compute_expression(store, variable, where=where, name=half)
        netstore.compute_network(store, part, method="pearson", top_k=50)
        rows = store.sql("FROM neighbors WHERE network = ?", [half]).to_pylist()
        lines = ("{gene},{neighbor},{weight:.6f}\n".format(**row) for row in rows)
        (folder / f"{half}.csv").write_text("".join(lines))
    genes = variable.table("dataset_genes")["gene"].to_pylist()
    (folder / "anchors.csv").write_text("\n".join(["gene", *genes[::8]]) + "\n")


def by_netstore(bench: Bench, folder: Path, *options: object) -> Timing:
    store = bench.new_store("aligned")
    commands = [
        *(["ingest", "network", folder / f"{half}.csv"] for half in HALVES),
        ["compute", "alignment", *HALVES, "--n-anchors", ANCHORS, "--name", "a", *options],
        ["compute", "biclusters", "a", "--clusters", CLUSTERS],
    ]
    return reduce(Timing.then, (bench.netstore(store, *one, "--threads", 2) for one in commands))


def by_juxtapose(bench: Bench, folder: Path) -> Timing:
    settings = {
        "experiment_name": ".",
        "data_directory": ".",
        "phenotypes": HALVES,
        "anchor_file_address": "anchors.csv",
        "n_replicates": 1,
        # It sets half of its anchors aside.
        "n_anchors": 2 * ANCHORS,
        "test_ratio": 0.5,
        "percentage": 0.15,
        "min_dangle_size": 9,
        "max_dangle_size": 10,
        "walk_per_node": WALKS,
        "walk_length": LENGTH,
        "embd_dim": DIMENSIONS,
        "n_iter": 1,
        "n_workers": 2,
        "window": 2,
        "min_count": 2,
        "negatives": 5,
        "alpha": RATE,
        "min_alpha": 0.001,
    }
    (folder / "settings.json").write_text(json.dumps(settings))
    python, checkout = bench.options.juxtapose_python.absolute(), bench.options.juxtapose.resolve()
    os.chdir(folder)
    steps = (
        bench.peer(f"juxtapose_{step}", python, checkout / f"{step}.py", "-c", "settings.json")
        for step in ("dangle", "test_translator", "dataset_generator", "runner")
    )
    return reduce(Timing.then, steps)


def main() -> None:
    bench = Bench(
        __doc__,
        juxtapose="folder of Juxtapose's scripts",
        juxtapose_python="a Python that has Juxtapose's requirements",
    )
    (folder := bench.work / "juxtapose").mkdir(exist_ok=True)
    bench.case("Kidney replicates, from edge lists to biclusters")
    write_inputs(bench, folder)
    paper = "--method", "word2vec", "--no-refine", "--walks", WALKS, "--walk-length", LENGTH
    ours = {
        "by the paper's method": by_netstore(bench, folder, *paper, "--learning-rate", RATE),
        "by the default": by_netstore(bench, folder),
    }
    theirs = by_juxtapose(bench, folder) if bench.options.juxtapose else None
    show("Juxtapose", theirs or "not given")
    for label, timing in ours.items():
        ratio = f"; {theirs.wall / timing.wall:.1f} times faster" if theirs else ""
        show(f"netstore {label}", f"{timing}{ratio}")


if __name__ == "__main__":
    main()
