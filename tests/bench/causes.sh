#!/bin/sh
# How often explain gives a planted slow iteration its cause, and names the planted function first.
set -eu
: "${top_builddir:?}"
runs=20 failed=0

# trial PLANT MEASURE FILTER LEAST: the filter gets the finding that has iteration 70.
trial() {
    right=0
    for _ in $(seq $runs); do
        STEPTRACE_MEASURE=$2 STEPTRACE_OUTPUT=json:/dev/stdout \
            "$top_builddir/tests/bench/causes-workload" "$1" |
            "$top_builddir/tools/steptrace" explain --json - |
            jq -e "[.loops[0] | (.spikes[] | select(.iteration == 70)),
                (.stutters[] | select(.first_iteration <= 70 and .last_iteration >= 70))][0] | $3" \
                >/dev/null && right=$((right + 1))
    done
    printf '%-11s %-8s %2d of %d   %s\n' "$1" "$2" "$right" $runs "$3"
    [ "$right" -ge "$4" ] || failed=1
}

trial work os '.cause == "work"' 19
trial sleep os '.cause == "blocked"' 19
trial write os '.cause == "blocked"' 19
trial faults os '.cause == "page_faults"' 19
trial neighbours os '.cause == "preempted"' 19
trial work samples '.functions[0].name == "rebuild_tree"' 18
exit $failed
