"""Settings and reports, with Python's types for arguments."""

import gc
import os
import sys
from collections.abc import Mapping
from typing import TextIO

from . import _core, _workers
from ._profile import snapshot


def _spell(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, (list, tuple)):
        return ",".join(map(_spell, value))
    if isinstance(value, Mapping):
        return ",".join(f"{key}={_spell(item)}" for key, item in value.items())
    if isinstance(value, (bytes, os.PathLike)):
        return os.fsdecode(value)
    return "none" if value is None else str(value)


def configure(key: str | None = None, value: object = None, /, **settings: object) -> None:
    """Changes settings: configure("warmup", 3), or configure(output=["table", path], echo=True).

    The environment and the command line take precedence.
    """
    if key is not None:
        settings = {key: value, **settings}
    for name, setting in settings.items():
        _workers.apply("configure", name, os.fsencode(_spell(setting)))


def parse_args(argv: list[str] | None = None) -> None:
    """Applies each --steptrace-KEY=VALUE before a "--", and takes it out of sys.argv or `argv`."""
    words = sys.argv if argv is None else argv
    for option in words[1:words.index("--") if "--" in words else None]:
        if option.startswith("--steptrace-"):
            words.remove(option)
            _workers.apply("apply_option", os.fsencode(option))


def meta(key: str, value: object, /) -> None:
    """Describes the run in its reports. None removes the key."""
    _workers.apply("meta", key, None if value is None else str(value))


def write(format: str = "table", file: TextIO | None = None) -> None:
    """Prints the run so far, by default to sys.stdout."""
    print(snapshot().format(format), end="", file=file, flush=True)


def record_garbage_collections(on: bool) -> None:
    """Whether a collection inside a step or an iteration is a step of its own. At first it is."""
    if _core.note_collection in gc.callbacks:
        gc.callbacks.remove(_core.note_collection)
    if on:
        gc.callbacks.append(_core.note_collection)
