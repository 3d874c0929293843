#!/bin/sh
# How often `steptrace diff` catches a step that does 10% more work, and how often it blames the
# same code, on the real clock and beside busy processes.
# Usage: diff-gate.sh [NEIGHBOURS [COMPARISONS]], with top_builddir set.
set -eu
workload=${top_builddir:?}/tests/bench/diff-workload
neighbours=${1:-$(($(nproc) + 1))}
comparisons=${2:-20}
scratch=$(mktemp -d)
started=
# shellcheck disable=SC2086
trap '[ -z "$started" ] || kill $started; rm -rf "$scratch"' EXIT
trap 'exit 1' HUP INT TERM
cd "$scratch"

for seed in $(seq "$neighbours"); do
    "$workload" neighbour "$seed" &
    started="$started $!"
done
for comparison in $(seq "$comparisons"); do
    for run in 1 2 3; do
        for side in old same relax stir; do
            STEPTRACE_OUTPUT=$comparison-$side-$run.json "$workload" slower $side
        done
    done
done
# shellcheck disable=SC2086
[ -z "$started" ] || kill $started
started=

# tally TITLE SIDE RUNS, where RUNS is a pattern for their numbers
tally() {
    for comparison in $(seq "$comparisons"); do
        # shellcheck disable=SC2086
        "$top_builddir/tools/steptrace" diff --old "$comparison"-old-$3.json \
            --new "$comparison-$2"-$3.json || [ $? = 1 ]
    done >said
    printf '%-32s %10s %14s %13s\n' "$1" "$(grep -c '^[0-9]* regression' said)" \
        "$(grep -c '^Could not tell' said)" "$(grep -c '^No regression' said)"
}

echo "diff, $comparisons comparisons each, beside $neighbours busy processes on $(nproc) CPUs"
echo "                                 regression could not tell no regression"
tally "relax +10%, three runs a side" relax '?'
tally "stir +10%, three runs a side" stir '?'
tally "the same code, three runs a side" same '?'
tally "relax +10%, one run a side" relax 1
tally "the same code, one run a side" same 1
