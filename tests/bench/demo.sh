#!/bin/sh
# How much the annotations slow the demo: pairs of runs, with them and with them compiled out.
# usage: demo.sh DEMO BARE-DEMO [PAIRS]
set -eu
export STEPTRACE_OUTPUT=table

duration() {
    start=$(date +%s%N)
    "$1" >/dev/null 2>&1
    echo $(($(date +%s%N) - start))
}

pair=0
while [ $((pair += 1)) -le "${3:-9}" ]; do
    echo "$(duration "$1") $(duration "$2")"
done | awk '{ print 100 * ($1 / $2 - 1) }' | sort -g | awk '{ slowdown[NR] = $1 } END {
    printf "The demo takes %+.2f%% with annotations: the median of %d pairs of runs, from %+.2f%% to %+.2f%%.\n",
        slowdown[(NR + 1) / 2], NR, slowdown[1], slowdown[NR] }'
"$1" 2>&1 | grep "own overhead"
