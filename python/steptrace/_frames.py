"""Arranges the library's figures as data frames. Nothing is worked out here."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pandas import DataFrame

Record = dict[str, Any]

# Each frame's columns, with their types, so that an empty frame has them too.
STEPS = {
    **dict.fromkeys(["loop", "path", "name", "kind"], object), "depth": int,
    **dict.fromkeys([
        "calls", "total_ns", "self_ns", "min_ns", "mean_ns", "max_ns", "stddev_ns", "median_ns",
        "p99_ns", "calls_per_iteration", "ns_per_iteration", "self_ns_per_iteration", "share",
        "gpu_ns_per_iteration", "rank_imbalance", "thread_imbalance",
    ], float), "wait": bool,
}
VALUES = {
    "loop": object, "name": object,
    **dict.fromkeys(["samples", "min", "mean", "max", "stddev", "per_iteration"], float),
    "non_finite": int,
}
ITERATIONS = {
    "loop": object, "iteration": int, "duration_ns": float, "sampled": bool, "outlier": bool,
    "cause": object, "rank": "Int64",
}
HISTORY = {
    **dict.fromkeys(["loop", "kind", "path"], object),
    **dict.fromkeys(["iteration", "width", "count"], int),
    **dict.fromkeys(["min", "mean", "max"], float),
}
FINDINGS = dict.fromkeys(["loop", "kind", "path", "text"], object)
PROBLEMS = {
    **dict.fromkeys(["loop", "kind", "name", "cause"], object),
    "count": int, "first_iteration": "Int64",
}


def _frame(records: list[Record], types: Record, more: Iterable[str] = ()) -> DataFrame:
    try:
        import pandas
    except ImportError as error:
        raise ImportError(
            "data frames need pandas; to_dict() and format() work without it", name="pandas"
        ) from error
    return pandas.DataFrame(records, columns=list({**types, **dict.fromkeys(more)})).astype(types)


def _path(names: list[str]) -> str:
    return "/".join(name.replace("\\", "\\\\").replace("/", "\\/") for name in names)


def steps(loops: list[Record]) -> DataFrame:
    rows = [(loop, row) for loop in loops for row in loop["steps"]]
    return _frame(
        [
            {**dict(row["quantities"]), **row, "loop": loop["name"], "path": _path(row["path"])}
            for loop, row in rows
        ],
        {**STEPS, **{name: float for _, row in rows for name, _ in row["quantities"]}},
    )


def values(loops: list[Record]) -> DataFrame:
    return _frame([{**v, "loop": loop["name"]} for loop in loops for v in loop["values"]], VALUES)


def history(loops: list[Record]) -> DataFrame:
    records = []
    for loop in loops:
        series = [(row["kind"], _path(row["path"]), row) for row in loop["steps"]]
        series += [("value", value["name"], value) for value in loop["values"]]
        for kind, path, source in series:
            label = {"loop": loop["name"], "kind": kind, "path": path}
            records += [{**label, **point} for point in source["history"]]
    return _frame(records, HISTORY)


class _Columns:
    """Gives each step, value and quantity a column of its own, whatever users have named them."""

    def __init__(self) -> None:
        self.types: Record = dict(ITERATIONS)
        self._names: dict[tuple[str, str], str] = {}

    def name(self, kind: str, wanted: str) -> str:
        if (kind, wanted) not in self._names:
            name = wanted
            while name in self.types:
                name += f" ({kind})"
            self._names[kind, wanted] = name
            self.types[name] = float
        return self._names[kind, wanted]


def iterations(loops: list[Record]) -> DataFrame:
    columns = _Columns()
    records = []
    for loop in loops:
        step_columns = {
            index: columns.name(row["kind"], _path(row["path"]) + "_ns")
            for index, row in enumerate(loop["steps"])
            if index and row["kind"] != "mark"
        }
        for value in loop["values"]:
            columns.name("value", value["name"])
        # In a merge, the sample is the mean rank's and an outlier is one rank's.
        lines: dict[tuple[int, int], Record] = {}
        for flag, kept in ("sampled", loop["sampled"]), ("outlier", loop["outliers"]):
            for whole in kept:
                blank = {"loop": loop["name"], "sampled": False, "outlier": False}
                line = lines.setdefault((whole["iteration"], whole.get("rank", -1)), blank)
                line.update({key: whole[key] for key in ITERATIONS if key in whole}, **{flag: True})
                line.update({step_columns[i]: ns for i, ns in whole["steps"] if i in step_columns})
                for kind, pairs in ("value", whole["values"]), ("quantity", whole["quantities"]):
                    line.update({columns.name(kind, name): x for name, x in pairs})
        records += [lines[key] for key in sorted(lines)]
    return _frame(records, columns.types)


def findings(loops: list[Record]) -> DataFrame:
    records = [
        {**finding, "loop": loop["name"], "kind": kind,
         "path": _path(finding["path"]) if "path" in finding else None}
        for loop in loops
        for kind, found in loop.items() if isinstance(found, list)
        for finding in found
    ]
    return _frame(records, FINDINGS, (key for record in records for key in record))


def problems(profile: Record) -> DataFrame:
    owners = [*profile["loops"], {"name": None, "problems": profile["problems"]}]
    return _frame([{**p, "loop": o["name"]} for o in owners for p in o["problems"]], PROBLEMS)
