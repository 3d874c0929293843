"""What `with steptrace.step("x")` costs, beside a context manager that one would write by hand."""

import collections
import statistics
from time import perf_counter_ns

import steptrace

ROUNDS, ITERATIONS, STEPS, TARGET = 41, 200, 100, 0.5

totals: dict[str, int] = collections.defaultdict(int)


class Timer:
    """The leanest of its kind: a class with slots, and one sum."""

    __slots__ = "name", "start"

    def __init__(self, name):
        self.name = name

    def __enter__(self):
        self.start = perf_counter_ns()

    def __exit__(self, kind, error, traceback):
        totals[self.name] += perf_counter_ns() - self.start


# The statement of each case, and the same work untimed.
def in_loop(step):
    for _ in range(STEPS):
        with step("x"):
            pass


def bare_loop(step):
    for _ in range(STEPS):
        pass


def timed_function(step):
    with step("x"):
        pass


def in_functions(step, function=timed_function):
    for _ in range(STEPS):
        function(step)


def bare_functions(step):
    in_functions(step, lambda step: None)


def ns_per_step(work, step):
    start = perf_counter_ns()
    for _ in steptrace.loop("bench", range(ITERATIONS)):
        work(step)
    return (perf_counter_ns() - start) / ITERATIONS / STEPS


def compare(name, work, bare):
    rounds = []
    for _ in range(ROUNDS):
        idle = ns_per_step(bare, None)
        rounds.append((ns_per_step(work, steptrace.step) - idle, ns_per_step(work, Timer) - idle))
    ours, theirs = (statistics.median(column) for column in zip(*rounds))
    ratio = statistics.median(a / b for a, b in rounds)
    verdict = "met" if ratio <= TARGET else "MISSED"
    print(f"{name:28} {ours:5.0f} ns, {ratio:.2f} x {theirs:.0f} ns   target {TARGET}: {verdict}")


steptrace.configure(output="none")
compare("steps in a loop", in_loop, bare_loop)
compare("one step in each function", in_functions, bare_functions)
