#!/bin/sh
# shellcheck source=tests/command/perf.sh
. "${top_srcdir:?}/tests/command/perf.sh"

measured '' STEPTRACE_MEASURE=instructions,cycles,page-faults
if grep 'not measuring instructions, cycles: this machine' err; then
    [ "$(wc -l <err)" = 1 ] || fail "more than one message"
    holds "$(row sim).quantities | has(\"page-faults\") and (has(\"cycles\") | not)"
fi
need instructions,cycles

measured '' STEPTRACE_MEASURE=instructions,cycles STEPTRACE_MEASURE_STEPS=solve
holds "$(row solve).quantities.instructions.total > 20 * 50000"
mv out run.json
expect 0 report run.json
prints IPC
