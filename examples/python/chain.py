"""A chain of stiff springs is shaken ever harder, and SciPy integrates it frame by frame.

usage: python3 chain.py [PICTURE]
It prints what stands out, and plots the solver's time against its evaluations in chain.png.
"""

import sys
from typing import Any

import matplotlib
import numpy
from scipy.integrate import solve_ivp

import steptrace

MASSES, FRAMES, FRAME_SECONDS = 40, 300, 0.05


@steptrace.step
def forces(time: float, state: Any) -> Any:
    position, velocity = state[:MASSES], state[MASSES:]
    shaken_end = 0.2 * time * numpy.sin(3 * time)
    stretch = numpy.diff(position, prepend=shaken_end, append=0)
    tension = 200 * stretch + 2e5 * stretch**3
    return numpy.concatenate([velocity, numpy.diff(tension) - 0.5 * velocity])


def simulate() -> None:
    state = numpy.zeros(2 * MASSES)
    for frame in steptrace.loop("frame", range(FRAMES)):
        start = frame * FRAME_SECONDS
        with steptrace.step("solve"):
            result = solve_ivp(forces, (start, start + FRAME_SECONDS), state, rtol=1e-4)
        state = result.y[:, -1]
        steptrace.set("evaluations", result.nfev)
        steptrace.set("kinetic energy", state[MASSES:] @ state[MASSES:] / 2)


def plot(run: steptrace.Profile, path: str) -> None:
    matplotlib.use("Agg")
    frames = run.iterations("frame")
    frames["solve (ms)"] = frames["solve_ns"] / 1e6
    axes = frames.plot.scatter("evaluations", "solve (ms)", c="iteration", colormap="viridis")
    axes.figure.savefig(path)


if __name__ == "__main__":
    simulate()
    profile = steptrace.snapshot()
    print(profile.format("explain"))
    plot(profile, sys.argv[1] if len(sys.argv) > 1 else "chain.png")
