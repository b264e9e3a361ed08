"""What is in a store, for `netstore list` and `netstore show`."""

import json
from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from netstore.errors import ParameterError
from netstore.formats.writing.results import aligned
from netstore.public import public
from netstore.storage.artifact import TRAIT, later_sheet, records_of
from netstore.storage.lookup import only
from netstore.storage.queries import queries
from netstore.storage.schema import kind_named
from netstore.storage.used_traits import changed_traits, in_words, trait_names
from netstore.store import Artifact, Store
from netstore.verdict import verdict
from netstore.wording import some

_LISTED_FIGURES = 4


def matching(store: Store, words: Sequence[str]) -> list[Artifact]:
    """The artifacts that a user means by `NAME`, `KIND NAME` or `KIND/NAME`."""
    if len(words) > 2:
        raise ParameterError("Give a NAME, or a KIND and a NAME.")
    return store.named(*words)


def only_match(store: Store, words: Sequence[str]) -> Artifact:
    """Like `matching`, where it must be one."""
    return only(matching(store, words))


@public
def list_artifacts(store: Store, kind: str | None = None) -> pa.Table:
    """One row an artifact, oldest first, with the first few figures of its summary."""
    rows = store.sql(
        "SELECT kind, name, created, stale, summary FROM artifacts "
        "WHERE kind = coalesce(?, kind) ORDER BY created, kind, name",
        [kind and kind_named(kind).name],
    )
    summaries = (json.loads(text).items() for text in rows["summary"].to_pylist())
    brief = [
        ", ".join(f"{_label(key)} {_text(value)}" for key, value in [*figures][:_LISTED_FIGURES])
        for figures in summaries
    ]
    return rows.drop_columns("summary").append_column("summary", pa.array(brief, pa.string()))


@public
def describe_artifact(store: Store, artifact: str | Artifact) -> str:
    """What `netstore show` prints of an artifact, which can also be given as NAME or KIND/NAME."""
    artifact = only(store.named(artifact))
    manifest, key = artifact.manifest, {"kind": artifact.kind, "name": artifact.name}
    (lineage,) = store.sql("FROM _lineage_of($kind, $name)", key).to_pylist()
    uses = [] if artifact.kind == "samples" else records_of(artifact, TRAIT)
    sections = {
        "Verdict": [verdict(artifact.summary)] if "tested_against" in artifact.summary else [],
        "Summary": _pairs(artifact.summary),
        "Statistics": _overview(store, artifact),
        "Parameters": _pairs(artifact.parameters),
        "Made from": [
            f"{row['input_kind']} {row['input_name']!r}"
            + f" (since {'changed' if row['input_kind'] == 'samples' else 'replaced'})"
            * row["stale"]
            for row in lineage["inputs"] or ()
        ]
        + [f"{source['file']} (sha256 {source['sha256'][:12]})" for source in manifest["sources"]],
        "Traits used": [use["name"].partition("/")[2] for use in uses],
        "Traits": _traits(artifact),
        "Used by": [f"{made['kind']} {made['name']!r}" for made in lineage["used_by"] or ()],
        "Tables": _pairs(
            {table["name"]: artifact.rows(table["name"]) for table in manifest["tables"]}, "{} rows"
        ),
    }
    lines = [f"{artifact}, revision {artifact.revision}, made {artifact.created} UTC"]
    if changed := changed_traits(artifact):
        lines.append(f"STALE: {in_words(changed)} changed since it was made.")
    elif lineage["stale"]:
        lines.append("STALE: something that it was made from has since been replaced.")
    for title, section in sections.items():
        if section:
            lines += ["", title, *(f"  {line}" for line in section)]
    return "\n".join(lines)


def _traits(artifact: Artifact) -> list[str]:
    if artifact.kind != "expression" or not (names := trait_names(artifact)):
        return []
    sheet = later_sheet(artifact)
    return [some(names, 20), *([f"as changed by the {sheet}"] if sheet else [])]


def _overview(store: Store, artifact: Artifact) -> list[str]:
    if artifact.kind == "network":  # counting triangles is too slow in SQL
        from netstore.tables.statistics import statistics_to_show

        rows = [
            {"statistic": name, "all genes": _text(every), "genes with an edge": _text(connected)}
            for name, (every, connected) in statistics_to_show(store, artifact).items()
        ]
    else:
        name = f"{artifact.kind}_overview"
        if name not in queries():
            return []
        rows = store.sql(f"FROM {name}(?)", [artifact.name], pinned=[artifact]).to_pylist()
    if len(rows) <= 1:
        return _pairs(rows[0]) if rows else []
    return aligned([*rows[0]], [tuple(row.values()) for row in rows]).splitlines()


def _pairs(values: dict[str, Any], form: str = "{}") -> list[str]:
    shown = {key: value for key, value in values.items() if value not in (None, [])}
    width = max(map(len, shown), default=0)
    return [f"{key:{width}}  {form.format(_text(value))}" for key, value in shown.items()]


def _label(key: str) -> str:
    return key.replace("_", " ") + ":"


def _text(value: Any) -> str:
    if value is None:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return ", ".join(map(_text, value))
    if isinstance(value, int):
        return f"{value:,}"
    return f"{value:.6g}" if isinstance(value, float) else str(value)
