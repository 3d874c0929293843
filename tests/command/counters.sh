#!/bin/sh
# Counters, by a software event, whose counts are known.
# shellcheck source=tests/command/perf.sh
. "${top_srcdir:?}/tests/command/perf.sh"

measured '' STEPTRACE_MEASURE=instructons
says '"instructons" is none of os, samples, none, instructions, cycles'
holds '.loops[0].steps[0].quantities | has("thread_cpu_ns")'
need page-faults

faults='.quantities["page-faults"].total'
measured '' STEPTRACE_MEASURE=' Page_Faults,task-clock' STEPTRACE_MEASURE_STEPS='grow,grow again,grwo'
says 'the setting measure_steps names "grwo", but no step of that name ran'
holds "[$(row grow), $(row 'grow again') | $faults] | all(. >= 2000 and . < 2400)"
holds "$(row sim) | $faults >= 4000 and .quantities[\"task-clock\"].total > 9e7"
holds "$(row solve).quantities == null and (.quantities | any(.estimated) | not)"
mv out before.json
expect 0 diff --metric page-faults before.json before.json

measured late
holds "$(row grow) | $faults >= 200 and $faults < 260"

for trouble in threads forks closes; do
    measured $trouble STEPTRACE_MEASURE=page-faults STEPTRACE_MEASURE_STEPS=all
    holds "$(row grow) | $faults >= 2000"
done
holds "$(row grow) | $faults >= 2100"
mv out closed.json
expect 0 report closed.json
prints 'so estimated: page-faults.'
