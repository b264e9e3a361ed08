"""What a consistency result recommends, and why. The rule is in `consistency_summary`."""

from typing import Any, NamedTuple

from netstore.errors import InputError
from netstore.parameters.consistency import CUTOFF_FIELDS, ConsistencyParameters
from netstore.parameters.network import NetworkParameters
from netstore.public import public
from netstore.store import Artifact, Store, joined_name


class Recommendation(NamedTuple):
    """The recommended candidate, or None if none beats the null, with the reason in words."""

    candidate: str | None
    reason: str


@public
def recommend(store: Store, study: str | Artifact) -> Recommendation:
    """The outcome of a stored consistency result."""
    stored = store.get("consistency", study)
    rows = store.sql("FROM consistency_summary ORDER BY rank", pinned=[stored]).to_pylist()
    best = rows[0]
    if not best["recommended"]:
        nearest = max(rows, key=lambda row: row["mean"] - row["null_mean"])
        return Recommendation(
            None,
            "No recommendation: for no candidate do the halves agree clearly more than on permuted "
            f"data. The nearest is {nearest['candidate']} ({_against_null(nearest)}). The data may "
            "have too few samples, or no co-expression.",
        )
    ahead = [row for row in rows if row["beats_null"] and row["score"] > best["score"] + 1e-9]
    lines = [
        f"Recommended: {best['candidate']}."
        + (" That is the default network." if best["is_default"] else ""),
        f"Its halves agree with {_against_null(best)}, and {best['coverage']:.0%} of the genes "
        "have an edge" + (": the best balance of the two." if rows[1:] and not ahead else "."),
    ]
    if ahead:
        lines.append(
            f"Of the plain correlations, {ahead[0]['candidate']} does best, with "
            f"{_against_null(ahead[0])}. They repeat the few strongest patterns, such as batch, "
            "and so score higher while they tell less of function."
        )
    elif len(rows) > 1 and (second := rows[1])["beats_null"]:
        close = -second["difference"] <= (second["difference_sd"] or 0)
        lines.append(
            f"Next is {second['candidate']}, whose score is {abs(second['difference']):.3f} lower"
            + (", which is within the spread between splits." if close else ".")
        )
    lines += [
        f"The default network ({row['candidate']}) is number {row['rank']} of {len(rows)}, with "
        f"{_against_null(row)}."
        for row in rows[1:]
        if row["is_default"]
    ]
    if best["coverage"] < 0.5:
        lines.append("Most genes would be isolated: try --top-k or a higher --density too.")
    if best["candidate"] in _networks_of(stored):
        lines.append(f"Build it with: {_command(store, stored)}")
    return Recommendation(best["candidate"], "\n".join(lines))


def recommended_network(store: Store, consistency: Artifact) -> NetworkParameters:
    """The parameters that build the recommended network."""
    candidate, reason = recommend(store, consistency)
    if candidate is None:
        raise InputError(
            f"The consistency result {consistency.name!r} has nothing to build. {reason}"
        )
    networks = _networks_of(consistency)
    if candidate not in networks:
        raise InputError(
            f"The consistency result {consistency.name!r} recommends the Python function "
            f"{candidate!r}, which is not stored. Call it on the whole matrix, and add its edges "
            "with `netstore ingest network`."
        )
    return networks[candidate]


def _command(store: Store, consistency: Artifact) -> str:
    """What builds the recommendation, under another name if a network has the default one."""
    command = f"netstore compute network --from-study {consistency.name}"
    if store.find("network", consistency.manifest["inputs"][0]["name"]):
        command += f" --name {joined_name(consistency.name, 'recommended')}"
    return command


def _networks_of(consistency: Artifact) -> dict[str, NetworkParameters]:
    parameters = ConsistencyParameters.recorded(consistency.parameters)
    return {
        row["candidate"]: parameters.network(row["method"], **{f: row[f] for f in CUTOFF_FIELDS})
        for row in consistency.table("consistency_candidates").to_pylist()
        if row["sign"]  # a function has none
    }


def _against_null(row: dict[str, Any]) -> str:
    return f"adjusted Jaccard {row['mean']:.3f}, against {row['null_mean']:z.3f} on permuted data"
