"""Tells whether the `with` block that a frame is entering may yield or await."""

import contextlib
import dis
import functools
import inspect
import sys
from types import CodeType, FrameType

ASYNCHRONOUS = inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR


def may_suspend(frame: FrameType) -> bool:
    caller = frame.f_back
    if caller and caller.f_globals is vars(contextlib) and caller.f_code.co_name == "__enter__":
        # The yield of a @contextmanager stands for its user's block.
        return caller.f_back is not None and may_suspend(caller.f_back)
    return _block_suspends(frame.f_code, frame.f_lasti)


@functools.lru_cache(maxsize=1024)
def _block_suspends(code: CodeType, entry: int) -> bool:
    """`entry` is the offset of the instruction that calls __enter__."""
    instructions = list(dis.get_instructions(code))
    suspensions = [i.offset for i in instructions if i.opname in ("YIELD_VALUE", "YIELD_FROM")]
    if sys.version_info < (3, 11):
        ends = [i.argval for i in instructions if i.offset == entry and i.opname == "SETUP_WITH"]
        return any(entry < offset < end for offset in suspensions for end in ends)

    # The block is whatever code has its exceptions go to the handler that calls __exit__.
    table = dis.Bytecode(code).exception_entries  # type: ignore[attr-defined]

    def handlers(offset: int) -> list[int]:
        chain: list[int] = []
        while targets := [e.target for e in table if e.start <= offset < e.end]:
            offset = targets[0]
            if offset in chain:
                break
            chain.append(offset)
        return chain

    own = handlers(next(i.offset for i in instructions if i.offset > entry))
    return bool(own) and any(own[0] in handlers(offset) for offset in suspensions)
