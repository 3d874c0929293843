import fractions
import gc
import sys
import threading

import pytest

import steptrace


def first_loop():
    return steptrace.snapshot().to_dict()["loops"][0]


def test_steps_nest_in_iterations_and_keep_their_whole_names(clock, rows):
    for i in steptrace.loop("animate", range(3)):
        with steptrace.step("solve"):
            clock.spend(10)
            with steptrace.step("größe"):
                clock.spend(i)
        with steptrace.step("sensors"):
            clock.spend(5)
    assert rows() == {
        "animate": (3, 48), "animate/solve": (3, 33), "animate/solve/größe": (3, 3),
        "animate/sensors": (3, 15),
    }


def test_fetching_an_item_is_no_part_of_an_iteration(clock, rows):
    def items():
        for item in "ab":
            clock.spend(100)
            yield item

    assert list(steptrace.loop("read", items())) == ["a", "b"]
    assert rows() == {"read": (2, 0)}


def test_a_break_and_an_exception_close_what_is_open(clock, rows):
    for _ in steptrace.loop("a", range(9)):
        clock.spend(1)
        break
    with pytest.raises(KeyError):
        for _ in steptrace.loop("b", range(9)):
            with steptrace.iteration("c"), steptrace.step("d"):
                clock.spend(2)
                raise KeyError
    clock.spend(100)
    assert rows() == {"a": (1, 1), "b": (1, 2), "b/c": (1, 2), "c": (1, 2), "c/d": (1, 2)}


def test_decorators(clock, rows):
    class Body:
        @steptrace.step
        def move(self, ns):
            """Moves."""
            clock.spend(ns)
            return ns

    @steptrace.step("down")
    def down(depth):
        return down(depth - 1) if depth else Body().move(ns=4)

    assert steptrace.iteration("frame")(down)(1) == 4
    assert Body.move.__doc__ == "Moves."
    assert list(rows())[-1] == "frame/down/down/Body.move"
    assert set(rows().values()) == {(1, 4)}


def test_the_calls_of_c(clock, rows):
    steptrace.declare_wait("barrier")
    steptrace.iteration_begin("frame")
    steptrace.begin("copy")
    steptrace.bytes(64)
    clock.spend(3)
    steptrace.next("copy", "barrier")
    clock.spend(4)
    steptrace.pop()
    steptrace.begin("fine", level=2)
    steptrace.end("fine", level=2)
    with steptrace.step("finer", level=3), steptrace.step("skin", on="liver"):
        clock.spend(5)
    steptrace.mark("saved", on="disk")
    steptrace.add_time("elsewhere", 7)
    steptrace.iteration_end("frame")
    assert rows() == {
        "frame": (1, 12), "frame/copy": (1, 3), "frame/barrier": (1, 4), "frame/skin": (1, 5),
        "frame/saved": (1, 0), "frame/elsewhere": (1, 7),
    }
    by_name = {row["name"]: row for row in first_loop()["steps"]}
    assert by_name["copy"]["bytes"] == 64 and by_name["barrier"]["wait"]
    assert by_name["skin"]["objects"][0]["name"] == "liver"
    assert steptrace.last_ns("frame", "copy") == 3 and steptrace.last_ns("frame") == 12
    assert steptrace.last_ns("frame", "absent") is None
    assert steptrace.now_ns() == 12


def test_values_take_any_real_number(clock):
    with steptrace.iteration("frame"):
        steptrace.set("x", 2)
        steptrace.add("x", fractions.Fraction(1, 2))
        steptrace.add("x", True)
    assert [(v["samples"], v["total"]) for v in first_loop()["values"]] == [(1, 3.5)]


@pytest.mark.parametrize("error, call", [
    (TypeError, lambda: steptrace.step(b"solve")),
    (TypeError, lambda: steptrace.step()),
    (TypeError, lambda: steptrace.step("a", level="2")),
    (TypeError, lambda: steptrace.step("a", parent=3)),
    (TypeError, lambda: steptrace.step("a")(3)),
    (ValueError, lambda: steptrace.step("a", level=2, on="b")),
    (ValueError, lambda: steptrace.step("a\0b")),
    (ValueError, lambda: steptrace.mark("\ud800")),
    (TypeError, lambda: steptrace.loop(range(3), "frame")),
    (TypeError, lambda: steptrace.loop("frame", 3)),
    (TypeError, lambda: steptrace.span(None)),
    (TypeError, lambda: steptrace.set("x", "1")),
    (TypeError, lambda: steptrace.set("x", 1j)),
    (OverflowError, lambda: steptrace.bytes(-1)),
    (TypeError, lambda: steptrace.add_time("x", 0.5)),
    (TypeError, lambda: steptrace.set_clock(3)),
])
def test_a_bad_argument_raises_and_records_nothing(clock, rows, error, call):
    with pytest.raises(error):
        call()
    assert rows() == {}


def test_threads_record_beneath_a_parent_and_end_spans(clock, rows):
    def work(parent, span):
        with steptrace.step("share", parent=parent), steptrace.step("kernel"):
            clock.spend(10)
        span.end()

    with steptrace.iteration("frame"), steptrace.step("assemble"):
        span = steptrace.span("message")
        for _ in range(2):
            thread = threading.Thread(target=work, args=(steptrace.here(), span))
            thread.start()
            thread.join()
    found = rows()
    assert found["frame/assemble/share/kernel"] == (2, 20)
    assert found["frame/assemble/message"] == (1, 10)


def test_threads_that_switch_inside_one_step_lose_nothing(clock, rows):
    def work():
        for _ in steptrace.loop("frame", range(2000)):
            with steptrace.step("shared"):
                pass

    steptrace.set_clock(None)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    threads = [threading.Thread(target=work) for _ in range(4)]
    for thread in threads:
        thread.start()
    steptrace.snapshot()
    for thread in threads:
        thread.join()
    sys.setswitchinterval(interval)
    assert {path: row[0] for path, row in rows().items()} == {"frame": 8000, "frame/shared": 8000}


def test_more_names_than_the_cache_holds(clock, rows):
    with steptrace.step("outer"):
        for i in range(5000):
            with steptrace.step(f"step {i}"):
                clock.spend(1)
    found = rows()
    assert len(found) == 5001 and found["program/outer"] == (1, 5000)


def test_a_slow_collection_is_blamed(clock):
    class Cycle:
        def __init__(self, ns):
            self.ns, self.itself = ns, self

        def __del__(self):
            clock.spend(self.ns)

    for i in steptrace.loop("frame", range(200)):
        with steptrace.step("solve"):
            clock.spend(1_000_000)
            Cycle(80_000_000 if i == 150 else 10_000)
            gc.collect(2 if i == 150 else 0)
    text = steptrace.snapshot().format("explain")
    assert "Iteration 150 took 81.0 ms" in text
    assert "solve/garbage collection" in text and "generation 2" in text


def test_collections_are_left_out_with_nothing_open_or_on_request(clock, rows):
    gc.collect()
    steptrace.record_garbage_collections(False)
    with steptrace.step("quiet"):
        gc.collect()
    steptrace.record_garbage_collections(True)
    with steptrace.step("loud"):
        gc.collect()
    assert list(rows()) == ["program/quiet", "program/loud", "program/loud/garbage collection"]
