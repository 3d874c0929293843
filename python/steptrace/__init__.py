"""Where each iteration's time went, how that varies, and why.

    for _ in steptrace.loop("animate", range(n)):
        with steptrace.step("collide"):
            steptrace.set("contacts", collide(world))

    steptrace.snapshot().steps()

Python shares the process's one recorder with C, C++ and Fortran.
"""

import atexit

from . import _core, _workers
from ._blocks import Iteration, Span, Step, iteration, loop, span
from ._control import configure, meta, parse_args, record_garbage_collections, write
from ._core import (
    active, add, add_time, begin, declare_wait, end, flush, here, iteration_begin, iteration_end,
    last_ns, mark, now_ns, pop, reset, set_clock, step,
)
from ._profile import Profile, load, merge, snapshot

# These stay out of __all__, so that `import *` hides no built-in.
bytes = _core.bytes
help = _core.help
next = _core.next
set = _core.set

__all__ = [
    "Iteration", "Profile", "Span", "Step", "active", "add", "add_time", "begin", "configure",
    "declare_wait", "end", "flush", "here", "iteration", "iteration_begin", "iteration_end",
    "last_ns", "load", "loop", "mark", "merge", "meta", "now_ns", "parse_args", "pop",
    "record_garbage_collections", "reset", "set_clock", "snapshot", "span", "step", "write",
]
__version__ = _core.version

record_garbage_collections(True)
_workers.watch()
# The library outlives the interpreter, and must not call into it then.
atexit.register(_core.hold_clock, None)
