#!/bin/sh
# How often `steptrace diff` blames identical code, on real runs of the demo.
# Usage: diff-false-alarms.sh [RUNS [DEMO_ARGUMENT...]], with top_builddir set.
set -eu
: "${top_builddir:?}"
runs=${1:-30}
[ $# = 0 ] || shift
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

for run in $(seq "$runs"); do
    STEPTRACE_OUTPUT=$run.json "$top_builddir/examples/demo/settle" "$@" >/dev/null
done

# judge OLD_FILES NEW_FILES THRESHOLD
judge() {
    status=0
    # shellcheck disable=SC2086
    "$top_builddir/tools/steptrace" diff --old $1 --new $2 --threshold "$3" >/dev/null || status=$?
    [ "$status" -le 1 ] || exit "$status"
    alarms=$((alarms + status))
    trials=$((trials + 1))
}

# Every window of consecutive runs, taken by turns as old and new, and then the other way round.
measure() {
    repeats=$1 alarms=0 trials=0
    for first in $(seq $((runs - 2 * repeats + 1))); do
        these=$(seq -f %.0f.json "$first" 2 $((first + 2 * repeats - 1)))
        those=$(seq -f %.0f.json $((first + 1)) 2 $((first + 2 * repeats - 1)))
        judge "$these" "$those" "$2"
        judge "$those" "$these" "$2"
    done
    [ "$trials" = 0 ] || printf '%11s %8s%% %7s of %3s (%s%%)\n' "$repeats" "$2" "$alarms" \
        "$trials" $(((200 * alarms + trials) / (2 * trials)))
}

echo "diff on $runs runs of the same demo"
echo "runs a side threshold    false alarms"
for repeats in 1 3 5; do
    for threshold in 5 10; do
        measure "$repeats" "$threshold"
    done
done
