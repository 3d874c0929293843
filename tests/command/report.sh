#!/bin/sh
# steptrace report, and merge.
# shellcheck source=tests/command/common.sh
. "${top_srcdir:?}/tests/command/common.sh"

formats=$(steptrace report --help | sed -n '/^Formats:/,$p' | cut -c 10-)
list=
for format in $formats; do
    list=$list,$format:live.$format
done
for scene in odd steady 1; do
    simulate "run.json$list" "$scene"
    for format in $formats; do
        expect 0 report run.json -f "$format"
        same out "live.$format"
    done
done

expect 0 report - <run.json
same out live.table
expect 0 report --format=CSV run.json -o -
same out live.csv
expect 0 report -o saved.md run.json
same saved.md live.markdown
expect 0 report run.json -o saved.trace.json
same saved.trace.json live.perfetto
expect 0 report run.json -f flat -o saved.json
same saved.json live.flat

# shows NAMES OPTION... checks the rows of `animate`, and that none of their figures changed.
shows() {
    names=$1
    shift
    expect 0 report run.json -f json --loop animate "$@"
    holds "[.loops[].steps[].name] | join(\" \") == \"animate$names\""
    # shellcheck disable=SC2016
    holds --slurpfile all run.json \
        '[.loops[0].steps[] | del(.id, .parent)] - [$all[0].loops[1].steps[] | del(.id, .parent)] == []'
    # shellcheck disable=SC2016
    holds '.loops[0] | .steps as $steps | [.traces.last.records[] | select(.op == "begin")]
        | length == ($steps | length) - 1 and all($steps[.row].name == .name)'
    mv out filtered.json
    for format in $formats; do
        expect 0 report filtered.json -f "$format"
    done
}
shows " collide solve precondition cg"
shows "" --depth 0
shows " collide solve" --depth 1
shows " collide solve cg" --min-percent 1%
shows " solve cg precondition collide" --sort total
shows " collide solve cg precondition" --sort name
shows " collide solve cg" --sort SELF --min-percent 5

expect 0 report run.json --loop relax --loop animate
same out live.table

# What is hidden is neither unaccounted nor missing from a flame graph, and it may still be blamed.
expect 0 report run.json --min-percent 1
prints unaccounted
grep unaccounted out | tr -s ' ' >filtered
grep unaccounted live.table | tr -s ' ' | same filtered -
expect 0 report run.json --depth 1
prints "Iteration 123 took"
prints "solve/cg took"
expect 0 report run.json --depth 1 -f folded
lacks cg
total() { awk '{ sum += $NF } END { printf "%.0f", sum }' "$1"; }
[ "$(total out)" = "$(total live.folded)" ] || fail "the flame graph lost time"

# Together, or on a slow machine the first would be called stale.
simulate run.json 1 &
simulate other.json 2 remesh
wait $!
expect 0 merge run.json - -o - <other.json
holds '.run.sources == 2 and .loops[1].iterations == 400'
holds '.loops[1].steps | map(.calls) == [400, 400, 400, 400, 400, 200]'
mv out pooled.json
expect 0 merge -o - run.json other.json --ranks
holds '.loops[1].steps | map(.ranks.count) == [2, 2, 2, 2, 2, 1]'

cp run.json kept.json
refuses absent.json merge kept.json absent.json -o kept.json
same kept.json run.json
(trap '' XFSZ && ulimit -f 8 && refuses kept.json merge kept.json other.json -o kept.json)
same kept.json run.json
expect 0 merge kept.json other.json -o kept.json
same kept.json pooled.json

measured=$top_srcdir/tests/fixtures/measured-1.1.json
expect 0 report "$measured"
prints 'Peak resident memory: '
prints ', on rank '
prints 'solve         relax'
prints 'so estimated: page-faults.'
expect 0 report -f json "$measured"
jq -e --slurpfile saved "$measured" '. == $saved[0]' out >/dev/null || fail "something was lost"
