#!/bin/sh
# Forked workers that run no code of ours when they end.
# shellcheck source=tests/connect/common.sh
. "${top_srcdir:?}/tests/connect/common.sh"
need_program forking-program NVTX
mkdir tmp
export TMPDIR="$work/tmp"

# Only the command can tell where the parent has no event, and so has never loaded steptrace.
run 0 --iteration timestep -o run.json -- "$programs/forking-program"
said "2 processes recorded work and wrote no last report"
said STEPTRACE_INTERVAL
test -z "$(ls tmp)" || fail "it left something in TMPDIR"

run 0 --iteration timestep -o run.json -- "$programs/forking-program" inside
said "2 forked processes have recorded work and written no last report"
said STEPTRACE_INTERVAL
test "$(wc -l <err)" = 1 || fail "it must say so once"

# The remedy works, and what the parent had open is no part of a worker's run.
export STEPTRACE_INTERVAL=1 STEPTRACE_WARMUP=0
for where in outside inside; do
    run 0 --iteration timestep -o "$where-%p.json" -- "$programs/forking-program" $where
    jq -s '{loops: [.[].loops[]]}' $where-*.json >run.json
    holds '[loop("timestep") | [.iterations, row("task").calls] | select(length > 1)] == [[3,3], [3,3]]'
done
