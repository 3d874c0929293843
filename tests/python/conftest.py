import gc
import os
import subprocess
import sys
import textwrap

import pytest

import steptrace


class Clock:
    ns = 0

    def __call__(self):
        return self.ns

    def spend(self, ns):
        self.ns += ns


@pytest.fixture
def clock():
    """A fresh run, whose time moves only by spend()."""
    gc.disable()
    steptrace.reset()
    steptrace.configure(output="none", warmup=0, level=1, enable=True, rank="auto", waits=None)
    scripted = Clock()
    steptrace.set_clock(scripted)
    yield scripted
    gc.enable()


@pytest.fixture
def rows():
    """Gives {path: (calls, total_ns)}, of a run that must have had no problem."""

    def read(profile=None):
        document = (profile or steptrace.snapshot()).to_dict()
        found = {}
        for loop in document["loops"]:
            assert loop["problems"] == []
            paths = {}
            for row in loop["steps"]:
                paths[row["id"]] = paths.get(row["parent"], "") + "/" + row["name"]
                if row["id"] or not loop["implicit"]:
                    found[paths[row["id"]][1:]] = row["calls"], row["total_ns"]
        return found

    return read


@pytest.fixture
def program(tmp_path):
    """Runs a program in tmp_path, with variables for its environment."""

    def run(text, *arguments, **variables):
        (tmp_path / "main.py").write_text(textwrap.dedent(text))
        result = subprocess.run(
            [sys.executable, "main.py", *arguments], cwd=tmp_path, text=True, capture_output=True,
            env={**os.environ, **variables}, timeout=120,
        )
        assert result.returncode == 0, result.stderr
        return result

    return run
