"""This checkout beside an earlier release: a whole run, the demo, and the other scripts' timings.

--released is a checkout of that release, in which `uv sync` has been run.
"""

import os
import re
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from unittest.mock import patch

from harness import Bench, Timing, measure, show

HERE = Path(__file__).parents[1]
# Each script's cases that time something and that both have.
SCRIPTS = {
    "network": ("random, Pearson", "the same", "Pickrell"),
    "graph": ("",),
    "prediction": ("Prediction on",),
    "ingest": ("",),
    "preservation": ("",),
    "consistency": ("",),
    "differential": ("Genome scale",),
    "similarity": ("networks",),
    "alignment": ("Two networks",),
    "juxtapose": ("",),
    "report": ("",),
    "scale": ("",),
}
# The same command varies by about this much from minute to minute.
NOISE = 1.15
_TIMED = re.compile(r"  (.*?): .*?([\d.]+) s \(([\d.]+) s CPU, (\d+) MB\)")


def in_turns(bench: Bench, timed: Callable[[Path], Timing]) -> tuple[Timing, Timing]:
    """The median of the release and of this checkout, so that a slow minute falls on both."""
    checkouts = bench.options.released, HERE
    runs = [[*map(timed, checkouts)] for _ in range(bench.options.repeats)]
    before, now = (statistics.median_low(column) for column in zip(*runs, strict=True))
    return before, now


def compare(label: str, before: Timing, now: Timing, most: float) -> None:
    ratio = now.wall / before.wall
    show(label, f"{before} to {now}, {ratio:.2f} times (at most {most:g})", met=ratio <= most)


def netstore(bench: Bench, checkout: Path, *arguments: object) -> Timing:
    store = bench.new_store("whole")
    return measure(checkout / ".venv/bin/netstore", "--store", store, *arguments)


def first_demo(bench: Bench, checkout: Path) -> Timing:
    """With no compiled kernel, no list of fonts and no model of a catalog kept from before."""
    for model in (checkout / "netstore").rglob("catalog.model"):
        model.unlink()
    with (
        tempfile.TemporaryDirectory() as empty,
        patch.dict(os.environ, NUMBA_CACHE_DIR=empty, MPLCONFIGDIR=empty),
    ):
        return netstore(bench, checkout, "demo")


def timings_of(bench: Bench, checkout: Path, script: str, only: str) -> list[tuple[str, Timing]]:
    work = bench.work / ("now" if checkout == HERE else "before")
    command = checkout / ".venv/bin/python", checkout / "benchmarks" / f"{script}.py"
    options = "--data", bench.data, "--work", work, "--only", only
    options += "--repeats", str(bench.options.repeats)
    printed = subprocess.run([*command, *options], check=True, stdout=subprocess.PIPE, text=True)
    timings, case = [], ""
    for line in printed.stdout.splitlines():
        if found := _TIMED.match(line):
            timings.append((f"{case}: {found[1]}", Timing(*map(float, found.groups()[1:]))))
        elif not line.startswith(" "):
            case = line
    return timings


def main() -> None:
    bench = Bench(__doc__, released="a checkout of the release to compare with")
    if bench.case("Whole: run on the Pickrell counts with GO"):
        terms = bench.data / "annotation"
        command = "run", bench.data / "human_lcl/pickrell_counts.tsv.gz", "--name", "lcl"
        command += "--annotation", terms / "human_ensembl_go.tsv.gz"
        command += "--ontology", terms / "go_2022-07-01.obo.gz"
        before, now = in_turns(bench, lambda checkout: netstore(bench, checkout, *command))
        compare("run", before, now, 0.6)
        show("MB (under 1,500)", f"{now.peak:.0f}", met=now.peak < 1500)
    if bench.case("Whole: the demo"):
        compare("the first time", *in_turns(bench, lambda at: first_demo(bench, at)), 1)
        compare("again", *in_turns(bench, lambda at: netstore(bench, at, "demo")), 1)
    for script, cases in SCRIPTS.items():
        for only in cases if bench.case(f"Script: {script}.py") else ():
            both = (timings_of(bench, at, script, only) for at in (bench.options.released, HERE))
            for (_, before), (label, now) in zip(*both, strict=True):
                compare(label, before, now, NOISE)


if __name__ == "__main__":
    main()
