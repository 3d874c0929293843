#!/bin/sh
# Files from a later release, large files, and files that do not belong together.
# shellcheck source=tests/command/common.sh
. "${top_srcdir:?}/tests/command/common.sh"

simulate run.json
jq '.loops[].steps[].joules = 1' run.json >field.json
jq '.problems += [{kind: "stall"}]' run.json >kind.json
expect 0 report field.json
warns 'field.json: dropping the field loops[].steps[].joules,' report field.json -f json
same out run.json
warns 'kind.json: passing over problems[].kind "stall"' report kind.json
warns 'field.json: dropping the field loops[].steps[].joules,' merge field.json kind.json -o -
says 'kind.json: dropping problems[].kind "stall"'

# Longer than any fixed limit has been.
{
    cat run.json
    head -c 270000000 /dev/zero | tr '\0' ' '
} | expect 0 report - -f json
same out run.json
refuses 'not a steptrace profile' report /dev/zero

jq -c '.loops |= [.[0] | .traces.last.records = [range(600) | {t_ns: 0, op: "mark", name: ("x" * 60000)}]]' \
    run.json >named.json
sed 's/"relax"/"other"/g' named.json >renamed.json
warns 'dropping 84 records from the ends of the largest traces' merge named.json renamed.json -o cut.json

# Six full traces take 14 MB as text, and 35 MB more once loaded.
jq -c '.loops |= [.[0] | .traces.last.records = [range(65536) | {t_ns: 0, op: "mark", name: ""}]
    | .traces.slowest = [.traces.last | ., ., ., ., .]]' run.json >traces.json
# shellcheck disable=SC3045 # dash and bash have it
if (ulimit -v 40000 && steptrace --version) >/dev/null 2>&1; then
    (ulimit -v 40000 && warns 'using its figures alone' report traces.json && prints smooth)
    (ulimit -v 40000 && refuses 'traces.json: no memory' merge traces.json -o traces.json)
else
    echo "skipped: this build cannot run with little address space"
fi
