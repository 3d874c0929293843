"""A finished or running profile: as text, as data frames and as a notebook's report."""

from __future__ import annotations

import functools
import html
import json
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from . import _core, _frames
from ._frames import Record

if TYPE_CHECKING:
    from pandas import DataFrame


class Profile:
    """A copy of a run, from load(), snapshot() or merge(). It never changes, and can be pickled.

    Each frame is for all loops, or for the one that `loop` names.
    """

    def __init__(self, handle: _core.Handle) -> None:
        self._handle = handle

    @functools.cached_property
    def _view(self) -> Any:
        return json.loads(_core.render(self._handle))

    def _loops(self, name: str | None, part: str = "figures") -> list[Record]:
        loops = self._view[part]["loops"]
        chosen = [loop for loop in loops if name in (None, loop["name"])]
        if name is not None and not chosen:
            raise KeyError(f"no loop is named {name!r}; there are {[x['name'] for x in loops]}")
        return chosen

    def steps(self, loop: str | None = None) -> DataFrame:
        """A line for each row of the table, with its figures."""
        return _frames.steps(self._loops(loop))

    def values(self, loop: str | None = None) -> DataFrame:
        """A line for each value, with the table's figures."""
        return _frames.values(self._loops(loop))

    def iterations(self, loop: str | None = None) -> DataFrame:
        """A line for each iteration that was kept whole, and a column for each step and value."""
        return _frames.iterations(self._loops(loop))

    def history(self, loop: str | None = None) -> DataFrame:
        """A line for each point of each step's and value's course over the run."""
        return _frames.history(self._loops(loop))

    def findings(self, loop: str | None = None) -> DataFrame:
        """A line for each finding of `steptrace explain`."""
        return _frames.findings(self._loops(loop, "findings"))

    def problems(self) -> DataFrame:
        """A line for each kind of repair or limit."""
        return _frames.problems(self.to_dict())

    def format(self, format: str = "table") -> str:
        """The report in any of steptrace's formats."""
        return _core.render(self._handle, format)

    def to_dict(self) -> Record:
        """The JSON."""
        document: Record = json.loads(self.format("json"))
        return document

    def to_hatchet_literal(self) -> list[Record]:
        """For from_literal() of Hatchet and Thicket: a tree for each loop, in seconds."""
        roots: list[Record] = []
        for loop in self._loops(None):
            siblings = [roots]
            for row in loop["steps"]:
                node: Record = {
                    "frame": {"name": row["name"] or '""', "type": row["kind"]},
                    "metrics": {
                        "time": row.get("self_ns", 0) / 1e9,
                        "time (inc)": row.get("total_ns", 0) / 1e9,
                        "calls": row["calls"],
                    },
                    "children": [],
                }
                siblings[row["depth"]].append(node)
                siblings[row["depth"] + 1:] = [node["children"]]
        return roots

    def __repr__(self) -> str:
        return self.format().rstrip("\n")

    def _repr_html_(self) -> str:
        # The frame keeps the page's styles and script apart from the notebook's.
        return (
            '<iframe title="steptrace report" sandbox="allow-scripts" '
            'style="width: 100%; height: 80vh; min-height: 600px; border: 0" '
            f'srcdoc="{html.escape(self.format("html"))}"></iframe>'
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return _parse, (self.format("json"),)


def _parse(text: str) -> Profile:
    return Profile(_core.parse(text))


def load(path: str | bytes | os.PathLike[str]) -> Profile:
    """Loads a saved profile."""
    return Profile(_core.load(os.fsencode(path)))


def snapshot() -> Profile:
    """Copies the run so far."""
    return Profile(_core.snapshot())


def merge(profiles: Iterable[Profile], *, ranks: bool = False) -> Profile:
    """Pools several runs, or the ranks of one."""
    pooled = None
    for profile in profiles:
        if not isinstance(profile, Profile):
            raise TypeError(f"merge takes profiles, as load() gives, not {type(profile).__name__}")
        if pooled is None:
            pooled = _parse(profile.format("json"))
        else:
            _core.merge(pooled._handle, profile._handle, ranks)
    if pooled is None:
        raise ValueError("there is no profile to merge")
    return pooled
