import asyncio
import contextlib
import inspect

import pytest

import steptrace


def test_a_step_around_an_await_is_a_span_and_one_between_awaits_is_a_step(clock, rows):
    async def task(ns):
        with steptrace.step("fetch"):
            try:
                with steptrace.step("encode"), steptrace.step("pack"):
                    clock.spend(ns)
                with contextlib.nullcontext():
                    await asyncio.sleep(0)
            finally:
                clock.spend(1)

    async def main():
        for _ in steptrace.loop("frame", range(2)):
            await asyncio.gather(task(10), task(100))

    asyncio.run(main())
    assert rows() == {
        "frame": (2, 224), "frame/fetch": (4, 2 * (111 + 102)),
        "frame/encode": (4, 220), "frame/encode/pack": (4, 220),
    }


def test_a_suspended_generator_does_not_adopt_its_consumers_steps(clock, rows):
    def produce():
        with steptrace.step("stream"):
            while True:
                with steptrace.step("stream"), steptrace.step("make"):
                    clock.spend(1)
                yield

    with steptrace.step("outer"):
        for _ in zip(range(2), produce()):
            with steptrace.step("stream"), steptrace.step("use"):
                clock.spend(10)
    assert rows() == {
        "program/outer": (1, 22), "program/outer/stream": (5, 44),
        "program/outer/stream/make": (2, 2), "program/outer/stream/use": (2, 20),
    }


def test_a_context_manager_of_ones_own_follows_its_users_block(clock, rows):
    @contextlib.contextmanager
    def timed(name):
        with steptrace.step(name):
            yield

    def suspends():
        with timed("span"):
            yield

    with timed("step"):
        for _ in suspends():
            with timed("child"):
                clock.spend(1)
    assert set(rows()) == {"program/step", "program/step/span", "program/step/child"}


def test_decorated_generators_and_coroutines_are_spans_over_their_lives(clock, rows):
    @steptrace.step
    def echo():
        return (yield)

    @steptrace.step("wait")
    async def wait(ns):
        await asyncio.sleep(0)
        clock.spend(ns)
        return ns

    async def main():
        return await asyncio.gather(wait(1), wait(2))

    assert inspect.isgeneratorfunction(echo) and inspect.iscoroutinefunction(wait)
    running = echo()
    next(running)
    assert asyncio.run(main()) == [1, 2]
    with pytest.raises(StopIteration, match="sent"):
        running.send("sent")
    assert rows() == {"program/echo": (1, 3), "program/wait": (2, 4)}


def test_a_cancelled_task_ends_its_span_and_levels_hold(clock, rows):
    async def stuck():
        with steptrace.step("stuck"), steptrace.step("fine", level=2):
            await asyncio.Event().wait()

    async def main():
        task = asyncio.create_task(stuck())
        await asyncio.sleep(0)
        clock.spend(5)
        task.cancel()

    asyncio.run(main())
    assert rows() == {"program/stuck": (1, 5)}


def test_what_cannot_be_a_span_is_refused(clock):
    async def stream():
        yield

    def on_object():
        with steptrace.step("a", on="b"):
            yield

    async def own_loop(name):
        with steptrace.iteration(name):
            await asyncio.sleep(0)

    async def main():
        await asyncio.gather(own_loop("a"), own_loop("b"))

    with pytest.raises(TypeError, match="asynchronous generator"):
        steptrace.step(stream)
    with pytest.raises(RuntimeError, match="is a span"):
        next(on_object())
    with pytest.raises(RuntimeError, match="'a' overlaps .* another task"):
        asyncio.run(main())
