#!/usr/bin/env python3
"""Prints width_ranges.h from Python's Unicode data. .ci/check-widths compares the two."""
import unicodedata
from typing import Callable


def is_control(c: str) -> bool:
    return unicodedata.category(c) in ("Cc", "Cf", "Zl", "Zp")


def is_combining(c: str) -> bool:
    """Hangul's vowels and finals join a syllable."""
    return unicodedata.category(c) in ("Mn", "Me") or "\u1160" <= c <= "\u11ff"


def is_wide(c: str) -> bool:
    """Planes 2 and 3 are kept for ideographs."""
    return unicodedata.east_asian_width(c) in ("W", "F") or 0x20000 <= ord(c) <= 0x3FFFD


def print_ranges(name: str, holds: Callable[[str], bool]) -> None:
    """A range runs on over unassigned code points, which makes the tables shorter."""
    ranges: list[list[int]] = []
    inside = False
    for code in range(0x110000):
        if unicodedata.category(chr(code)) == "Cn" and code != 0x3FFFD:
            continue
        was_inside, inside = inside, holds(chr(code))
        if inside and was_inside:
            ranges[-1][1] = code
        elif inside:
            ranges.append([code, code])
    cells = [f"{{{first:#x}, {last:#x}}}," for first, last in ranges]
    print(f"\nstatic const struct range {name}[] = {{")
    for at in range(0, len(cells), 5):
        print("   ", *cells[at:at + 5])
    print("};")


print(f"/* Made by width_ranges.py, from Unicode {unicodedata.unidata_version}. */")
print("/* clang-format off */")
print_ranges("controls", is_control)
print_ranges("combining", is_combining)
print_ranges("wide", is_wide)
