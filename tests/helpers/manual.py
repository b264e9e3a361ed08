"""Runs a page of the manual from top to bottom. docs/developers/manual.md has the rules."""

import glob
import os
import re
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from click.testing import CliRunner
from netstore.cli.groups import root

import netstore

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
DEMO_PAGES = [page for page in PAGES if re.search(r"store\sof\s`netstore\sdemo`", page.read_text())]

FIRST_RUN = (
    "netstore run counts.tsv --samples samples.csv --annotation go.tsv --ontology go.obo"
    " --name liver"
)

# All that is not run: a command or block that starts so, and why.
NOT_RUN = {
    r"(\w+=\S+\s+)*uv run pytest|\.ci/run": "runs these tests",
    r"uv run netstore demo": "test_docs_demo.py runs it, once for all pages",
    f"{FIRST_RUN}$": "the examples of --help start with it",
    r"(uv run )?python benchmarks/": "needs the public data sets or a peer's program",
    r"uv venv|micromamba": "downloads packages",
    r"from dask_jobqueue": "needs SLURM",
    r"netstore serve": "runs until it is stopped; test_server.py starts it",
    r"snakemake": "needs Snakemake",
    r"SET VARIABLE netstore_root": "is for a client that sees the store under another path",
}


@dataclass(frozen=True)
class Step:
    """A command with the output that the page shows for it, or a block of another language."""

    language: str
    text: str
    shown: tuple[str, ...] = ()

    @property
    def exemption(self):
        return next((start for start in NOT_RUN if re.match(start, self.text)), None)

    @property
    def file(self):
        """The name that a first line such as `# study.toml` gives to the block."""
        named = re.match(r"(?:#|--) ([\w/]+\.\w+|Snakefile)\n", self.text)
        return named and Path(named[1])


def named(page):
    return page.relative_to(ROOT).as_posix().removeprefix("docs/")


def skip_reports(monkeypatch):
    """The report that ends a run or a study is most of its time. The demo draws a real one."""
    for module in ("summary", "study"):
        monkeypatch.setattr(f"netstore.workflow.{module}.keep_report", lambda *_: None)


def steps(page):
    text = page.read_text()
    blocks = re.findall(r"(?ms)^```(\S*)\n(.*?)^```$", text)
    assert text.count("```") == 2 * len(blocks), "a block is indented, or its fence is unusual"
    for language, block in blocks:
        if language == "":
            yield from commands(block)
        elif language != "text":
            assert language in ("sql", "python", "r", "toml"), f"unknown language {language}"
            yield Step(language, block)


def commands(block):
    """Every line is a command; or, if the block starts with `$ `, only those so marked."""
    lines = block.replace("\\\n", "").splitlines()
    while lines:
        command, shown = lines.pop(0).removeprefix("$ "), []
        while command.count('"') % 2:
            command += "\n" + lines.pop(0)
        while block.startswith("$ ") and lines and not lines[0].startswith("$ "):
            shown.append(lines.pop(0))
        if command:
            yield Step("shell", command, tuple(filter(None, shown)))


def run_command(line):
    """What a command prints, as a terminal would show it."""
    program, *words = shlex.split(line, comments=True)
    if program == "printf":
        return subprocess.check_output(line, shell=True, text=True)
    assert program == "netstore", f"cannot run {line}"
    words = [one for word in words for one in sorted(glob.glob(word)) or [word]]  # noqa: PTH207
    with mock.patch.dict(os.environ):  # a command sets the sizes of thread pools
        result = CliRunner().invoke(root, words, prog_name="netstore", catch_exceptions=False)
    assert result.exit_code == 0, f"{line}\n{result.output}"
    assert "(no rows)" not in result.output, line
    return result.output


def wording(lines):
    """What is left of output when the data are others: no figures, and no rows of a table."""
    for line in lines:
        if re.fullmatch("[- ]+", line):
            return
        yield " ".join(re.sub(r"\d[\d,.e-]*", "0", line).split())


def assert_shown(step, output, same_data):
    """The lines that the page shows were printed, in that order. It may leave some out."""
    shown, printed = step.shown, [line.rstrip() for line in output.splitlines()]
    if not same_data:
        shown, printed = wording(shown), wording(printed)
    printed = iter(printed)
    for line in shown:
        found = any(one == line if same_data else one.startswith(line) for one in printed)
        assert found, f"{step.text}\ndid not print\n{line}\nbut\n{output}"


def run_page(page, *, same_data, printed=None):
    """Run a page in the current folder. `same_data`: its output was made from these very files.

    `printed` has the output of commands that were run there already, and are not run again.
    """
    names, r_script = {}, []
    for step in steps(page):
        if step.exemption:
            continue
        if step.file:
            step.file.parent.mkdir(parents=True, exist_ok=True)
            step.file.write_text(step.text)
        elif step.language == "shell":
            output = (printed or {}).get(step.text) or run_command(step.text)
            assert_shown(step, output, same_data)
        elif step.language == "sql":
            for query in re.split(r";.*\n(?=\s*\S)", step.text):
                assert len(netstore.Store("store").sql(query)), f"no rows from {query}"
        elif step.language == "python":
            exec(compile(step.text, page.name, "exec"), names)
        else:
            assert step.language == "r", f"a {step.language} block must name its file"
            r_script.append(step.text)
    if r_script and (rscript := os.environ.get("NETSTORE_TEST_RSCRIPT")):
        subprocess.run([rscript, "-"], input="\n".join(r_script), text=True, check=True)
