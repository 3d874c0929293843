import csv
import io
import os

import numpy
import pytest

import steptrace

FRAMES = "steps", "values", "iterations", "history", "findings", "problems"


def simulate(clock, iterations=100, ns_a_contact=1000, spike=None):
    for i in steptrace.loop("frame", range(iterations)):
        contacts = numpy.int64(100 + i * 7 % 10)
        with steptrace.step("solve"):
            clock.spend(500)
            with steptrace.step("a/b"):
                steptrace.bytes(numpy.uint8(8))
                clock.spend(ns_a_contact * int(contacts) * (50 if i == spike else 1))
        steptrace.set("contacts", contacts)
        steptrace.set("duration_ns", numpy.float32(0.5))
        steptrace.mark("end")
    return steptrace.snapshot()


def test_steps_and_values(clock):
    run = simulate(clock)
    steps = run.steps().set_index("path")
    assert list(steps.index) == ["", "solve", "solve/a\\/b", "end"]
    assert list(steps["name"]) == ["frame", "solve", "a/b", "end"]
    solve = steps.loc["solve"]
    assert (solve.calls, solve.total_ns, solve.self_ns) == (100, 10_500_000, 50_000)
    assert (solve.min_ns, solve.mean_ns, solve.max_ns) == (100_500, 105_000, 109_500)
    assert (solve.ns_per_iteration, solve.self_ns_per_iteration, solve.share) == (105_000, 500, 1)
    assert steps.loc["solve/a\\/b", "bytes"] == 800
    assert steps.loc["end", "calls"] == 100 and numpy.isnan(steps.loc["end", "total_ns"])
    contacts = run.values().iloc[0]
    assert list(contacts[["name", "samples", "min", "mean"]]) == ["contacts", 100, 100, 104.5]


def test_each_whole_iteration_is_one_line(clock):
    run = simulate(clock, 3000, spike=1234)
    lines = run.iterations().set_index("iteration")
    assert lines.index.is_unique and lines["sampled"].sum() == 512
    assert list(lines.index[lines["outlier"]]) == [1234]
    usual = lines.drop(1234)
    assert (usual["solve/a\\/b_ns"] == 1000 * usual["contacts"]).all()
    assert (usual["duration_ns"] == usual["solve_ns"]).all()
    assert (lines["duration_ns (value)"] == 0.5).all()
    spike, = run.findings().query("kind == 'spikes'").itertuples()
    assert spike.iteration == 1234 and spike.text in run.format("explain")
    points = run.history().query("kind == 'value' and path == 'contacts'")
    assert points["count"].sum() == 3000 and list(points["iteration"][:2]) == [0, 8]
    assert list(points.iloc[0][["min", "mean", "max"]]) == [100, 104.5, 109]


def test_ranks_are_averaged_as_in_the_table(clock):
    ranks = []
    for rank in range(2):
        steptrace.reset()
        steptrace.configure(rank=rank)
        ranks.append(simulate(clock, ns_a_contact=1000 + 2000 * rank))
    run = steptrace.merge(ranks, ranks=True)
    inner = run.steps().iloc[2]
    assert (inner.calls, inner.total_ns, inner.rank_imbalance) == (100, 20_900_000, 1.5)
    printed = list(csv.DictReader(io.StringIO(run.format("csv"))))[2]
    assert inner.ns_per_iteration == float(printed["wall_ns"])
    assert run.values()["samples"][0] == 100
    lines = run.iterations().query("sampled")
    assert (lines["solve/a\\/b_ns"] == 2000 * lines["contacts"]).all() and len(lines) == 100
    assert run.history().query("path == 'solve'")["mean"].mean() == 209_500


def test_problems(clock):
    with steptrace.iteration("frame"):
        steptrace.begin("io")
    problem, = steptrace.snapshot().problems().to_dict("records")
    assert [problem[key] for key in ("loop", "kind", "name", "count")] == [
        "frame", "unclosed", "io", 1
    ]


@pytest.mark.parametrize("frame", FRAMES)
def test_an_empty_run_has_its_columns(clock, frame):
    empty = getattr(steptrace.snapshot(), frame)()
    assert len(empty) == 0 and "loop" in empty


@pytest.mark.parametrize("name", ["profile", "ranks", "history", "workers-gpu"])
def test_release_1_0s_files_open(name):
    run = steptrace.load(f"{os.environ['top_srcdir']}/tests/fixtures/{name}-1.0.json")
    frames = {frame: getattr(run, frame)() for frame in FRAMES}
    assert len(frames["steps"]) == sum(len(loop["steps"]) for loop in run.to_dict()["loops"])
    assert frames["iterations"].empty
