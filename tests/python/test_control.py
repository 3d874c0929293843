import html
import io
import pathlib
import pickle
import re

import pytest

import steptrace


def record(clock, ns=10):
    with steptrace.iteration("frame"), steptrace.step("<b>solve</b>"):
        clock.spend(ns)
        with steptrace.step("sweep"):
            clock.spend(30)
        steptrace.mark("done")
    return steptrace.snapshot()


def test_settings_take_pythons_types(clock, rows, tmp_path):
    steptrace.configure("warmup", 1)
    steptrace.configure(output=[tmp_path / "a.json", tmp_path / "b.csv"], meta={"mesh": 64})
    steptrace.meta("steps", 2)
    record(clock)
    record(clock)
    steptrace.flush()
    saved = steptrace.load(tmp_path / "a.json")
    assert rows(saved)["frame"] == (1, 40) and (tmp_path / "b.csv").exists()
    assert saved.to_dict()["run"]["meta"] == {"mesh": "64", "steps": "2"}
    assert steptrace.active()
    steptrace.configure(enable=False)
    assert not steptrace.active()


def test_failures_are_the_usual_exceptions_with_the_librarys_sentence(clock, tmp_path):
    (tmp_path / "cut.json").write_text('{"format": "steptrace"')
    with pytest.raises(ValueError, match="unknown setting wramup"):
        steptrace.configure(wramup=1)
    with pytest.raises(FileNotFoundError, match="cannot open .*absent.json"):
        steptrace.load(tmp_path / "absent.json")
    with pytest.raises(ValueError, match="cut.json: truncated"):
        steptrace.load(tmp_path / "cut.json")
    with pytest.raises(ValueError, match="the formats are table"):
        steptrace.write("tabel")
    record(clock)
    with pytest.raises(OSError, match="before the first record"):
        steptrace.set_clock(lambda: 0)
    assert steptrace.now_ns() == 40
    with pytest.raises(KeyError, match="there are .*frame"):
        steptrace.snapshot().steps("farme")
    with pytest.raises(TypeError, match="not PosixPath"):
        steptrace.merge([pathlib.Path("run.json")])
    with pytest.raises(ValueError, match="no profile"):
        steptrace.merge([])


def test_a_profile_pickles_merges_and_prints(clock, rows):
    profile = record(clock)
    out = io.StringIO()
    steptrace.write("table", out)
    assert "sweep" in out.getvalue() and "sweep" in repr(profile)
    assert rows(steptrace.merge([profile, pickle.loads(pickle.dumps(profile))]))["frame"] == (2, 80)
    assert rows(profile)["frame"] == (1, 40)


def test_a_notebook_gets_the_whole_page_in_a_frame(clock):
    profile = record(clock)
    page = re.fullmatch(r'<iframe [^<>]* srcdoc="([^"<>]*)"></iframe>', profile._repr_html_())[1]
    assert html.unescape(page) == profile.format("html")


def test_hatchets_literal(clock):
    def node(name, kind, own_ns, ns, *children):
        metrics = {"time": own_ns / 1e9, "time (inc)": ns / 1e9, "calls": 1}
        return {"frame": {"name": name, "type": kind}, "metrics": metrics, "children": [*children]}

    solve = node(
        "<b>solve</b>", "step", 10, 40, node("sweep", "step", 30, 30), node("done", "mark", 0, 0)
    )
    assert record(clock).to_hatchet_literal() == [node("frame", "iteration", 0, 40, solve)]


def test_options_leave_argv_and_the_table_comes_at_exit(program):
    result = program("""
        import sys, steptrace
        steptrace.parse_args()
        print(sys.argv[1:], "--steptrace-warmup" in steptrace.help())
        for _ in steptrace.loop("frame", range(5)):
            pass
    """, "a", "--steptrace-warmup=2", "--", "--steptrace-warmup=2")
    assert result.stdout == "['a', '--', '--steptrace-warmup=2'] True\n"
    assert "frame: 3 iterations" in result.stderr


def test_one_who_only_reads_gets_no_report_and_needs_no_pandas(clock, program, tmp_path):
    (tmp_path / "in.json").write_text(record(clock).format("json"))
    result = program("""
        import gc, sys, steptrace
        sys.modules["pandas"] = None
        run = steptrace.load("in.json")
        gc.collect()
        run.to_hatchet_literal()
        try:
            run.steps()
        except ImportError as error:
            print(error)
    """, STEPTRACE_OUTPUT="table,out.json")
    assert "need pandas" in result.stdout and result.stderr == ""
    assert not (tmp_path / "out.json").exists()


def test_a_clock_may_fail_and_outlast_the_interpreter(program):
    result = program("""
        import steptrace
        steptrace.set_clock(iter([1000, 3000]).__next__)
        with steptrace.step("timed"):
            pass
        steptrace.begin("left open")
    """)
    assert "StopIteration" in result.stderr and re.search(r"timed +1 +2.00 us", result.stderr)
