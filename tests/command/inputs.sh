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

# rank RANK SIZE FILE [ARGUMENT...] saves a rank, with a start that does not depend on this machine.
rank() {
    number=$1 size=$2 file=$3
    shift 3
    PMI_RANK=$number PMI_SIZE=$size simulate new%r.json "$@"
    jq '.run.started = "2026-01-31T12:00:00Z"' "new$number.json" >"$file"
}
for i in 0 1 2 3; do
    rank $i 4 r$i.json
done
expect 0 merge --ranks r3.json r1.json r0.json r2.json -o job.json
expect 0 merge --ranks r0.json r1.json r2.json r3.json -o job.json
warns 'ranks 2 to 3 are missing, after r1.json' merge --ranks r0.json r1.json -o half.json
expect 0 merge --ranks half.json r2.json r3.json -o -
warns 'the files hold 3 ranks' merge --ranks half.json r2.json -o -
warns 'rank 1 is missing, before r2.json' merge --ranks r0.json r2.json r3.json -o -

cp r1.json copy.json
refuses 'r1.json and copy.json both hold rank 1' merge --ranks r?.json copy.json -o -
refuses 'job.json and r0.json both hold rank 0' merge --ranks r?.json job.json -o -
rank 1 4 again.json
warns 'are both rank 1' merge --ranks r?.json again.json -o -
says again.json
warns 'run.json has no rank' merge --ranks r?.json run.json -o -

rank 4 8 larger.json
warns 'larger.json is from a job of 8 ranks' merge --ranks r?.json larger.json -o -
jq '.run.started = "2026-01-31T11:00:00Z"' r3.json >old.json
warns 'old.json had ended 3599 s before r0.json started' merge --ranks r[012].json old.json -o -
jq '.run.elapsed_ns = 3.6e12' old.json >first.json
expect 0 merge --ranks r[012].json first.json -o -

warns 'r0.json is rank 0 and r1.json is rank 1' merge r?.json -o -
warns 'r0.json is rank 0 and r1.json is rank 1' diff --old r?.json --new r0.json
warns 'r1.json and copy.json hold the same run' merge r1.json copy.json -o -
warns 'r1.json and copy.json hold the same run' diff --old r1.json --new r1.json copy.json

# Only rank 2 has a spike, in an iteration that rank 3 never reached.
jq '.loops[1].steps[1] |= (.total_ns += 1e9 | .history.sum[150] += 1e9)' r2.json >spiky.json
rank 3 4 early.json early
jq '.run.complete = false' early.json >dead.json
warns 'dead.json has 100 iterations of animate, and r0.json has 200' \
    merge --ranks r0.json r1.json spiky.json dead.json -o -
says 'dead.json was not written at exit'
holds '.loops[1] | .common_iterations == 100 and all(.steps[].ranks.common; .min_ns == .max_ns)'
mv out uneven.json
expect 0 explain --json uneven.json
holds '[.loops[].rank_imbalances[]] == []'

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
