"""A Python loop around an optionally annotated C library gives one tree, as a data frame."""

import os
import shlex
import subprocess

import pytest

import steptrace

PROGRAM = """
    import ctypes, sys
    if sys.argv[1] == "steptrace first":
        import steptrace
    engine = ctypes.CDLL("./libengine.so")
    import steptrace

    steptrace.record_garbage_collections(False)
    for bodies in steptrace.loop("animate", range(5)):
        with steptrace.step("physics"):
            engine.engine_advance(bodies)
        with steptrace.step("sensors"):
            pass
"""


@pytest.mark.parametrize("order", ["steptrace first", "engine first"])
def test_python_and_c_make_one_tree(program, tmp_path, order):
    top = os.environ["top_srcdir"]
    subprocess.run([
        *shlex.split(os.environ["CC"]), "-DSTEPTRACE_OPTIONAL", "-fPIC", "-shared",
        *shlex.split(os.environ.get("ENGINE_CFLAGS", shlex.quote(f"-I{top}/include"))),
        os.environ.get("ENGINE_SOURCE", f"{top}/tests/optional/engine.c"),
        "-o", tmp_path / "libengine.so",
    ], check=True)
    assert program(PROGRAM, order, STEPTRACE_OUTPUT="run.json").stderr == ""

    run = steptrace.load(tmp_path / "run.json")
    steps = run.steps()
    assert list(steps["path"]) == [
        "", "physics", "physics/advance", "physics/advance/collide", "physics/advance/solve",
        "physics/advance/solve/sweep", "physics/advance/upload", "sensors",
    ]
    assert set(steps["loop"]) == {"animate"} and set(steps["calls"]) == {4}
    assert list(run.iterations()["bodies"]) == [1, 2, 3, 4]
    assert run.problems().empty
