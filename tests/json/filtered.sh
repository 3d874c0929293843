#!/bin/sh
# A profile that went through jq still loads, with the figures that it now states.
set -eu
: "${top_builddir:?}"

if ! command -v jq >/dev/null; then
    echo "This test needs jq."
    exit 77
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
"$top_builddir/tests/json/sample" json ranks 40 >saved.json

# Filters the saved profile, loads the result and prints it again.
reload() {
    jq "$@" saved.json >filtered.json
    "$top_builddir/tools/steptrace" report filtered.json -f json >reloaded.json
}

expect() {
    jq -e --slurpfile filtered filtered.json "$1" reloaded.json >/dev/null || {
        echo "not true after loading: $1"
        exit 1
    }
}

reload --sort-keys --ascii-output --tab .
cmp reloaded.json saved.json

reload 'walk(if type == "object" and has("name") then .future = {a: [1]} else . end)'
cmp reloaded.json saved.json

animate='.loops[] | select(.name == "animate")'
reload "($animate).steps |= map(select(.depth < 2))"
expect "[$animate | .steps[] | [.name, .call_ns]]
    == [\$filtered[0] | $animate | .steps[] | [.name, .call_ns]]"

reload 'del(.. | objects | .exact, .history, .gpu_history, .row)'
expect "[$animate | .steps[].call_ns | del(.stddev)]
    == [\$filtered[0] | $animate | .steps[].call_ns | del(.stddev)]"

collide="$animate | .steps[] | select(.name == \"collide\")"
reload "($collide) |= ((.total_ns, .self_ns, .call_ns[], .iteration_ns[]) *= 1.5)"
for figure in call_ns.p90 call_ns.stddev iteration_ns.mean; do
    expect "(($collide).$figure / (\$filtered[0] | $collide).$figure - 1) | fabs < 0.016"
done
