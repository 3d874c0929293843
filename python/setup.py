"""Builds the package against the installed steptrace that pkg-config finds."""

import glob
import os
import shlex
import subprocess
import sys

from setuptools import Extension, setup


def ask(option: str) -> list[str]:
    command = [os.environ.get("PKG_CONFIG", "pkg-config"), option, "steptrace >= 1.1"]
    try:
        return shlex.split(subprocess.check_output(command, text=True))
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(
            f"{error}\nThis package needs pkg-config, and steptrace 1.1 or later. Install that "
            "first, and set PKG_CONFIG_PATH to its PREFIX/lib/pkgconfig."
        )


setup(
    version=ask("--modversion")[0],
    packages=["steptrace"],
    package_data={"steptrace": ["py.typed", "*.pyi"]},
    ext_modules=[
        Extension(
            "steptrace._core",
            sorted(glob.glob("src/*.c")),
            depends=["src/core.h"],
            extra_compile_args=["-std=c11", "-fvisibility=hidden", *ask("--cflags")],
            extra_link_args=ask("--libs"),
            runtime_library_dirs=ask("--variable=libdir"),
            py_limited_api=True,
        )
    ],
    # Without force, a build folder would go on linking to an earlier prefix.
    options={"bdist_wheel": {"py_limited_api": "cp310"}, "build_ext": {"force": True}},
)
