import gc

import numpy as np
import pytest
from made import planted_modules

import netstore
from netstore.formats.annotation.reader import Annotation
from netstore.formats.table.input_table import InputTable
from netstore.function.subject import Subject
from netstore.workers.sharing import sharing


def write_inputs(folder, values):
    counts = np.random.default_rng(0).poisson(200 * np.exp(values / 2))
    lines = ["\t".join(["gene", *(f"S{n}" for n in range(counts.shape[1]))])]
    lines += ["\t".join([f"G{row:03}", *map(str, one)]) for row, one in enumerate(counts)]
    (folder / "liver.tsv").write_text("\n".join(lines))
    # Every tenth gene is left unannotated.
    pairs = [f"G{row:03}\tT{row // 50}" for row in range(len(counts)) if row % 10]
    (folder / "sets.tsv").write_text("\n".join(["gene\tterm", *pairs]))
    return folder / "liver.tsv", "--annotation", folder / "sets.tsv"


def test_run_finds_the_planted_functions_and_a_second_run_does_nothing(cli, store, tmp_path):
    inputs = write_inputs(tmp_path, planted_modules(8, 50))
    first = cli("run", *inputs)
    assert (store.path / "reports" / "liver.html").exists()
    rows = store.sql("FROM predicted_functions WHERE NOT annotated").to_pylist()
    assert {row["gene"]: row["term"] for row in rows} == {
        f"G{row:03}": f"T{row // 50}" for row in range(0, 400, 10)
    }
    assert "Network 'liver'" in first.stdout
    again = cli("run", *inputs)
    assert again.stdout == first.stdout
    assert "Stored" not in again.stderr


def test_run_copes_with_pure_noise(cli, store, tmp_path):
    cli(
        "run",
        "--no-report",
        *write_inputs(tmp_path, np.random.default_rng(1).normal(size=(300, 20))),
    )
    assert store.get("evaluation", "liver").summary["learned_auroc"] == pytest.approx(0.5, abs=0.1)
    assert not store.sql('FROM predictions WHERE "precision" > 0.7')


def test_a_run_frees_the_annotation_as_it_was_read_and_what_predicted_from_it(store, tmp_path):
    def held():
        gc.collect()
        return sum(type(one) in (Annotation, InputTable, Subject) for one in gc.get_objects())

    matrix, _, sets = write_inputs(tmp_path, planted_modules(2, 50))
    before = held()
    with sharing():
        netstore.run(store, matrix, annotation=sets, report=False)
        assert held() <= before


def test_run_with_replace_leaves_nothing_stale(cli, store, tmp_path):
    cli("run", "--no-report", write_inputs(tmp_path, planted_modules())[0])
    matrix = write_inputs(tmp_path, planted_modules(seed=1))[0]
    assert "--replace" in cli("run", matrix, code=1).stderr
    cli("run", matrix, "--replace", "--no-report")
    assert set(store.sql("FROM artifacts")["stale"].to_pylist()) == {False}


def test_runs_share_a_file_and_never_replace_each_others(cli, store, tmp_path):
    matrix, _, sets = write_inputs(tmp_path, planted_modules(2, 50))
    (genes := tmp_path / "genes.tsv").write_text("gene\tsymbol\nG001\tA")
    files = ["--annotation", sets, "--gene-table", genes, "--no-report"]
    cli("run", matrix, *files, "--name", "a")
    sets.write_text(sets.read_text() + "\nG000\tT0")
    assert "--replace" in cli("run", matrix, *files, "--name", "a", code=1).stderr
    cli("run", matrix, *files, "--name", "a", "--replace")
    assert (store.names("annotation"), store.names("genes")) == (["sets"], ["genes"])

    sets.write_text(sets.read_text() + "\nG010\tT0")
    genes.write_text("gene\tsymbol\nG002\tB")
    assert "'b_sets'" in cli("run", matrix, *files, "--name", "b", "--replace").stderr
    assert store.names("annotation") == ["b_sets", "sets"]
    assert store.names("genes") == ["b_genes", "genes"]
    assert set(store.sql("FROM artifacts")["stale"].to_pylist()) == {False}


STUDY = """
[defaults]
annotation = "sets.tsv"

[datasets.one]
matrix = "liver.tsv"
transpose = false

[datasets.two]
matrix = "other/*.tsv"
seed = 3

[steps]
commands = [
    "compute network {name} --method pearson --top-k 5 --name {name}_plain",
    "netstore compute merge {names} --name both",
]
"""


@pytest.fixture
def study(tmp_path):
    (tmp_path / "other").mkdir()
    write_inputs(tmp_path / "other", planted_modules(seed=1))[2].unlink()
    write_inputs(tmp_path, planted_modules())
    (tmp_path / "study.toml").write_text(STUDY)
    return tmp_path / "study.toml"


def test_a_study_runs_whole_and_a_rerun_does_only_what_is_missing(cli, store, study):
    assert "study.html" in cli("run", study).stdout
    assert store.names("network") == ["both", "one", "one_plain", "two", "two_plain"]
    assert store.get("modules", "two").parameters["seed"] == 3
    store.remove("network", "two_plain")
    stored = [
        line
        for line in cli("run", study, "--no-report").stderr.splitlines()
        if line.startswith("Stored")
    ]
    assert stored == ["Stored network 'two_plain'."]


def test_a_study_follows_a_changed_annotation_and_keeps_its_similarities(cli, store, study):
    steps = [
        "compute enrichment {name} --annotation sets --name {name}_more",
        "compute network one --top-k 3 --name third",
        "compute similarity one two",
        "compute similarity one third",
    ]
    study.write_text(STUDY[: STUDY.index("commands")] + f"commands = {steps!r}")
    cli("run", study, "--no-report")
    before, sets = store.get("enrichment", "two_more").revision, study.with_name("sets.tsv")
    sets.write_text("\n".join(sets.read_text().splitlines()[:-5]))
    assert "--replace" in cli("run", study, "--no-report", code=1).stderr
    cli("run", study, "--no-report", "--replace")
    assert store.names("annotation") == ["sets"]
    assert store.get("enrichment", "two_more").revision != before
    assert store.sql("FROM similarities").num_rows == 2


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("--top-k 5", "--topk 5", "--topk"),
        ("--top-k 5", "--top-k 0", "at least 1"),
        ("--top-k 5", "--threads 1", "whole study"),
        ("--top-k 5", "-s elsewhere", "whole study"),
        ("compute merge", "remove", "no ingest or compute command"),
        ('"liver.tsv"', '"lver.tsv"', "lver.tsv"),
        ("transpose", "transposed", "'transposed' is not an option"),
        ('"sets.tsv"', "sets.tsv", "line 3"),
    ],
)
def test_a_mistake_anywhere_in_a_study_is_named_before_any_work(
    cli, store, study, old, new, message
):
    study.write_text(STUDY.replace(old, new))
    assert message in cli("run", study, code=1 if "line" in message else 2).stderr
    assert not store.path.exists()


def test_the_summary_says_in_which_level_a_module_is_low(cli, tmp_path):
    values = planted_modules()
    values[:30, :20] += 4
    sheet = ["sample,group", *(f"S{n},{'case' if n < 20 else 'control'}" for n in range(40))]
    (tmp_path / "sheet.csv").write_text("\n".join(sheet))
    words = write_inputs(tmp_path, values)[0], "--samples", tmp_path / "sheet.csv", "--no-report"
    said = " ".join(cli("run", *words).stdout.split())
    assert "lowest in control" in said or "highest in case" in said


def test_a_study_cannot_overwrite_its_own_results(cli, store, tmp_path):
    write_inputs(tmp_path, planted_modules(2, 20))
    steps = '[steps]\ncommands = ["compute network a --top-k 2"]'
    text = '[datasets.{}]\nmatrix = "liver.tsv"\n' + steps
    (study := tmp_path / "study.toml").write_text(text.format('"a b"'))
    assert "Try 'a_b'" in cli("run", study, code=2).stderr
    study.write_text(text.format("a"))
    assert "another --name" in cli("run", study, "--replace", code=1).stderr
    assert store.get("network", "a").parameters["top_k"] == 10


def revisions(store):
    return store.sql("SELECT kind, name, revision, stale FROM artifacts ORDER BY ALL").to_pylist()


def matrix_of(rows):
    lines = [["gene", *(f"S{n}" for n in range(len(rows[0])))]]
    lines += [[f"G{at:03}", *map(str, row)] for at, row in enumerate(rows)]
    return "\n".join(map("\t".join, lines))


def test_a_failed_run_replaces_nothing(cli, store, tmp_path):
    matrix, _, sets = write_inputs(tmp_path, planted_modules(2, 20))
    (genes := tmp_path / "genes.tsv").write_text("gene\tsymbol\nG001\tA")
    words = "run", matrix, "--annotation", sets, "--gene-table", genes, "--no-report", "--replace"
    cli(*words)
    before = revisions(store)
    for file, unusable, message in [
        (matrix, matrix_of([[100 + n, 300, 200 - n] for n in range(40)]), "samples"),
        (matrix, matrix_of([[50] * 12] * 40), "No gene varies"),
        (sets, "gene\tterm\nother\tT0", "other"),
        (genes, "", "genes.tsv"),
    ]:
        write_inputs(tmp_path, planted_modules(2, 20, seed=1))
        file.write_text(unusable)
        said = cli(*words, code=1).stderr
        assert message in said.split("Error:")[1] and "Nothing was replaced" in said
        assert "Replaced" not in said and revisions(store) == before
    assert not [*(store.path / ".staging").iterdir()]


def test_a_study_that_fails_at_its_last_step_replaces_nothing(cli, store, tmp_path):
    write_inputs(tmp_path, planted_modules(2, 20))
    (study := tmp_path / "study.toml").write_text('[datasets.a]\nmatrix = "liver.tsv"\n')
    cli("run", study, "--no-report")
    cli("compute", "network", "a", "--top-k", 2, "--name", "own")
    before, whole = revisions(store), study.read_text()
    write_inputs(tmp_path, planted_modules(2, 20, seed=1))
    study.write_text(whole + '[steps]\ncommands = ["compute modules absent"]')
    cli("run", study, "--no-report", "--replace", code=1)
    assert revisions(store) == before
    study.write_text(whole)
    said = cli("run", study, "--no-report", "--replace").stderr
    assert said.count("Now stale") == 1 and "--replace: network 'own'." in said
    assert [row["name"] for row in revisions(store) if row["stale"]] == ["own"]
