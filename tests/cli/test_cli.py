import os
import re
import subprocess
import sys
from pathlib import Path

import click
import pytest
from command_tree import COMMANDS
from made import put_expression, put_network
from netstore.cli.groups import root

import netstore
from netstore.errors import ParameterError
from netstore.parameters.evaluation import EvaluationParameters


@pytest.mark.parametrize("path", COMMANDS, ids=" ".join)
def test_help_explains_each_option_and_gives_an_example(cli, path):
    example = cli(*path, "--help").stdout.partition("Example")[2]
    assert f"netstore {' '.join(path)}" in example
    options = [one for one in COMMANDS[path].params if isinstance(one, click.Option)]
    assert all(one.help for one in options)
    assert len({flag for one in options for flag in one.opts}) == sum(len(o.opts) for o in options)


@pytest.mark.parametrize("path", [one for one in COMMANDS if len(one) == 2], ids=" ".join)
def test_each_writing_command_has_its_function(path):
    assert callable(getattr(netstore, "_".join(path).replace("-", "_")))


def test_the_first_help_lists_every_top_level_command():
    shown = subprocess.check_output([Path(sys.executable).with_name("netstore"), "-h"], text=True)
    listed = re.findall(r"(?m)^  (\w+)  ", shown.partition("Commands:")[2])
    assert listed == sorted(root.commands)


def test_help_loads_no_numerical_library():
    code = "import sys, netstore.cli.groups as g; g.compute.list_commands(0); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert "click" in loaded.stdout.split()
    assert not {"numpy", "pyarrow", "duckdb", "polars", "rich"} & {*loaded.stdout.split()}


def test_scipy_loads_no_tools_of_numpy_which_still_work():
    code = (
        "from netstore.cli.process import import_numpy; import_numpy();"
        "import sys, numpy, scipy.special; print('numpy.f2py' in sys.modules);"
        "print(numpy.testing.assert_equal.__name__)"
    )
    assert subprocess.check_output([sys.executable, "-c", code]).split() == [
        b"False",
        b"assert_equal",
    ]


@pytest.mark.parametrize("status", [0, 3])
def test_a_quick_end_keeps_the_output_the_handlers_and_the_status(status):
    code = (
        "import atexit, sys; from netstore.cli.process import ending_quickly\n"
        f"with ending_quickly(): atexit.register(print, 'last', end=''); sys.exit({status})"
    )
    done = subprocess.run([sys.executable, "-E", "-c", code], capture_output=True)
    assert (done.stdout, done.returncode) == (b"last", status)


def test_the_store_is_found_by_option_then_variable_then_folder(tmp_path):
    for folder in ("option", "variable", "store"):
        put_network(netstore.Store(tmp_path / folder), folder, [("a", "b")])

    def network(*words, **variables):
        command = [
            Path(sys.executable).with_name("netstore"),
            "sql",
            "SELECT network FROM networks",
            *words,
        ]
        environment = {k: v for k, v in os.environ.items() if k != "NETSTORE_STORE"} | variables
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()[
            -1
        ]

    assert network("-s", "option", NETSTORE_STORE="variable") == "option"
    assert network(NETSTORE_STORE="variable") == "variable"
    assert network() == "store"


def test_reading_creates_no_store(cli, store):
    assert "no store at" in cli("list", code=1).stderr
    assert not store.path.exists()


def test_list_show_and_remove(cli, store, monkeypatch):
    monkeypatch.setattr("netstore.formats.writing.results.SHOWN_ROWS", 1)
    put_network(store, "liver", [("a", "b")], dataset=put_expression(store, "liver", [[1, 2]]))
    assert [line.split()[:2] for line in cli("list").stdout.splitlines()[2:]] == [
        ["expression", "liver"],
        ["network", "liver"],
    ]
    assert "expression" not in cli("list", "networks").stdout
    assert "Made from\n  expression 'liver'" in cli("show", "network", "liver").stdout
    assert "It has: liver" in cli("show", "network", "lver", code=1).stderr
    assert "expression, network" in cli("remove", "liver", code=2).stderr
    cli("remove", "network/liver")
    cli("remove", "liver")
    assert "no rows" in cli("list").stdout


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"max_terms": 0}, "max_terms= must be at least 1"),
        ({"seed": 1.5}, "seed= must be of type int"),
        ({"method": ["rwr", "magic"]}, "one of learned, neighbors, modules, rwr"),
        ({"sede": 1}, "Try: seed"),
    ],
)
def test_a_bad_parameter_is_named(settings, message):
    with pytest.raises(ParameterError, match=message):
        EvaluationParameters.of(settings)


def test_a_command_without_its_group_is_pointed_to(cli):
    assert "`netstore compute qc`?" in cli("qc", "liver", code=2).stderr
    assert "netstore compute" not in cli("nonsense", code=2).stderr


@pytest.mark.parametrize("group", ["compute", "ingest", "plot"])
def test_no_summary_is_cut_short_in_80_columns(cli, group):
    assert "...\n" not in cli(group, "--help").stdout.partition("Commands:")[2]


def test_a_file_whose_name_is_not_utf8_is_named(store, tmp_path):
    (file := tmp_path / "caf\udce9.tsv").write_text("a\tb\nb\tc\n")
    words = [
        Path(sys.executable).with_name("netstore"),
        "-s",
        store.path,
        "ingest",
        "network",
        file,
    ]
    done = subprocess.run(words, capture_output=True, text=True)
    assert done.stderr.splitlines()[-1].startswith("Error: 'caf?.tsv' cannot be written as utf-8")
    assert store.names("network") == []
