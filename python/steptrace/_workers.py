"""Makes multiprocessing's workers report, though they leave by os._exit or are terminated.

multiprocessing has no public hook for any of this, so it takes a few of its private names.
"""

import contextlib
import functools
import multiprocessing
import multiprocessing.pool
import multiprocessing.util
import time
from typing import Any

from . import _core

GRACE_SECONDS = 5


class _Settings:
    """The latest call for each key. A worker that is not forked repeats them as it unpickles."""

    def __init__(self) -> None:
        self.calls: dict[tuple[object, ...], tuple[object, ...]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return _adopt, ([(key[0], *arguments) for key, arguments in self.calls.items()],)


_settings = _Settings()


def apply(function: str, *arguments: object) -> None:
    """Calls a function of the extension here, and in workers that start later."""
    getattr(_core, function)(*arguments)
    _settings.calls.pop((function, arguments[0]), None)
    _settings.calls[function, arguments[0]] = arguments
    multiprocessing.current_process()._config["steptrace"] = _settings  # type: ignore[attr-defined]


def _adopt(calls: list[tuple[Any, ...]]) -> _Settings:
    for call in calls:
        # The library has said why, and the worker must start all the same.
        with contextlib.suppress(OSError, ValueError):
            apply(*call)
    return _settings


def _start_worker(_: object = None) -> None:
    _core.act_as_worker()
    multiprocessing.util.Finalize(None, _core.end_run, exitpriority=-1000)


def _let_idle_workers_leave(pool: Any) -> None:
    """`with Pool()` ends by killing the workers. With no task left, close() does as well."""
    if isinstance(pool, multiprocessing.pool.ThreadPool):
        return
    # A result is ready a moment before it leaves the cache. One of imap() has no ready().
    if not all(hasattr(result, "ready") and result.ready() for result in [*pool._cache.values()]):
        return
    workers = [*pool._pool]
    pool.close()
    deadline = time.monotonic() + GRACE_SECONDS
    for worker in workers:
        worker.join(max(deadline - time.monotonic(), 0))


def watch() -> None:
    multiprocessing.util.register_after_fork(_settings, _start_worker)
    # A spawned worker imports the program before it knows its parent.
    is_starting = getattr(multiprocessing.current_process(), "_inheriting", False)
    if is_starting or multiprocessing.parent_process():
        _start_worker()

    leave = multiprocessing.pool.Pool.__exit__

    @functools.wraps(leave)
    def leave_gently(pool: Any, kind: Any, *exception: Any) -> None:
        try:
            if kind is None:
                _let_idle_workers_leave(pool)
        finally:
            leave(pool, kind, *exception)

    setattr(multiprocessing.pool.Pool, "__exit__", leave_gently)
