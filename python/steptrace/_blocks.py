"""Steps, iterations and spans that end with a block or a function."""

from __future__ import annotations

import functools
import inspect
import sys
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from types import FrameType
from typing import Any, TypeVar, cast

from . import _core
from ._suspension import ASYNCHRONOUS, may_suspend

Function = TypeVar("Function", bound=Callable[..., Any])
Item = TypeVar("Item")


class Span:
    """One call that may overlap others and end on any thread. It begins when it is made."""

    def __init__(self, name: str, level: int = 1) -> None:
        self._begun = [_core.span_begin(name, level)]

    def end(self) -> None:
        """Ends the span. Later calls do nothing."""
        try:
            _core.span_end(self._begun.pop())
        except IndexError:
            pass

    def __enter__(self) -> Span:
        return self

    def __exit__(self, *exception: object) -> None:
        self.end()


def span(name: str, /) -> Span:
    """Begins a span. End it with end(), or use it as a context manager."""
    return Span(name)


class _Block(_core.Block):
    """The extension does all that happens outside generators and coroutines."""

    def __init__(
        self, name: str, is_iteration: bool, level: int, on: str | None, parent: object
    ) -> None:
        self.name = name
        self._level = level
        self._needs_nesting = on is not None or parent is not None
        self._endings: dict[FrameType, list[Callable[[], None]]] = {}

    def _begin_in(self, frame: FrameType) -> Callable[[], None]:
        """Returns what ends it."""
        raise NotImplementedError

    def _enter_resumable(self, frame: FrameType) -> None:
        ending = self._begin_in(frame)
        self._endings.setdefault(frame, []).append(ending)

    def _exit_resumable(self, frame: FrameType) -> None:
        endings = self._endings.pop(frame, [self._end])
        if len(endings) > 1:
            self._endings[frame] = endings[:-1]
        endings[-1]()

    def __call__(self, function: Function) -> Function:
        """Times each call of a function, a generator function or a coroutine function."""
        if not callable(function):
            raise TypeError(f"{self.name!r} can decorate only a function, not {function!r}")
        if inspect.isasyncgenfunction(function):
            raise TypeError(
                f"{self.name!r} cannot decorate an asynchronous generator: use `with` inside it"
            )

        def plain(*arguments: Any, **keywords: Any) -> Any:
            with self:
                return function(*arguments, **keywords)

        def generator(*arguments: Any, **keywords: Any) -> Any:
            with self:
                return (yield from function(*arguments, **keywords))

        async def coroutine(*arguments: Any, **keywords: Any) -> Any:
            with self:
                return await function(*arguments, **keywords)

        wrapper: Callable[..., Any] = plain
        if inspect.isgeneratorfunction(function):
            wrapper = generator
        elif inspect.iscoroutinefunction(function):
            wrapper = coroutine
        return cast(Function, functools.wraps(function)(wrapper))


class Step(_Block):
    """What step() gives. It may be kept, nested in itself and shared between threads."""

    def _begin_in(self, frame: FrameType) -> Callable[[], None]:
        if not may_suspend(frame):
            self._begin()
            return self._end
        if self._needs_nesting:
            raise RuntimeError(
                f"the step {self.name!r} may yield or await, so it is a span, which takes neither "
                "`on` nor `parent`"
            )
        return Span(self.name, self._level).end


class _Tasks(threading.local):
    def __init__(self) -> None:
        self.in_iterations: list[FrameType] = []


_tasks = _Tasks()


class Iteration(_Block):
    """What iteration() gives. It stays open across a yield or an await."""

    def _begin_in(self, frame: FrameType) -> Callable[[], None]:
        self._begin()
        if not frame.f_code.co_flags & ASYNCHRONOUS:
            return self._end
        frames = _tasks.in_iterations
        frames.append(frame)

        def end() -> None:
            self._end()
            later = frames[-1]
            frames.remove(frame)
            if later is not frame:
                raise RuntimeError(
                    f"an iteration of {self.name!r} overlaps one that {later.f_code.co_name}() "
                    "began in another task. Iterations on one thread must nest: let one task run "
                    "the loop, and use steps or spans in the others"
                )

        return end


def _check_name(name: object) -> None:
    if not isinstance(name, str):
        raise TypeError(f"a name is a str, not {type(name).__name__}")


def _make_step(
    name: Any, /, *, level: int = 1, on: str | None = None, parent: object = None
) -> object:
    if callable(name):
        label = getattr(name, "__qualname__", type(name).__name__).rpartition("<locals>.")[2]
        return cast(Step, _make_step(label, level=level, on=on, parent=parent))(name)
    _check_name(name)
    if (level != 1) + (on is not None) + (parent is not None) > 1:
        raise ValueError("a step takes only one of level, on and parent")
    return Step(name, False, level, on, parent)


_core.set_step_maker(_make_step)


@functools.lru_cache(maxsize=256)
def _iteration(name: str) -> Iteration:
    return Iteration(name, True, 0, None, None)


def iteration(name: str, /) -> Iteration:
    """One pass of the named loop, as a context manager or a decorator."""
    _check_name(name)
    return _iteration(name)


def loop(name: str, items: Iterable[Item], /) -> Generator[Item, None, None]:
    """Yields the items. An iteration lasts from each one until the next is asked for."""
    return _iterate(iteration(name), iter(items))


def _iterate(block: Iteration, items: Iterator[Item]) -> Generator[Item, None, None]:
    for item in items:
        thread = threading.get_ident()
        end = block._begin_in(sys._getframe().f_back or sys._getframe())
        try:
            yield item
        finally:
            # Any thread may be the one to collect an abandoned generator.
            if threading.get_ident() == thread:
                end()
