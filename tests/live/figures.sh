#!/bin/sh
# A live folder in place of a profile, and what the writer and the reader do with trouble.
# shellcheck source=tests/live/common.sh
. "${top_srcdir:?}/tests/live/common.sh"

# Publishing changes no figure, and a clean exit leaves them all.
STEPTRACE_OUTPUT=plain.json "$job" exit 600 scripted
STEPTRACE_LIVE=ended STEPTRACE_OUTPUT=live.json "$job" exit 600 scripted
expect 0 report ended -o final.json
for name in plain live; do jq '.loops | del(.[-1].traces)' $name.json >$name; done
same plain live
for name in live final; do jq .loops $name.json >$name; done
same live final
expect 0 diff ended plain.json
expect 0 merge ended -o merged.json
expect 0 report ended --follow 0.01 -o page.html
[ -s page.html ] || fail "no page"

# It follows a job from before its start until its death.
steptrace report job --follow 50ms -o followed.json 2>follow.err &
follower=$!
start_endless() {
    STEPTRACE_LIVE=job STEPTRACE_RANK=$1 "$job" exit 100000000 scripted &
    pids="$pids $!"
}
start_endless 0
start_endless 1
start_endless 2
has_caught_up() {
    jq -e '.run.ranks == 3 and (.loops[0] | .common_iterations > 300 and .sampled and
         any(.outliers.iterations[]; .iteration == 123))' \
        followed.json >/dev/null 2>&1
}
eventually has_caught_up
kill_all
wait "$follower" || fail "the follower failed"
grep -q '3 processes died' follow.err || fail "the follower did not say why it ended"
warns '3 processes died' explain job --json
holds '.loops[0].spikes[0] | .iteration == 123 and (.text | contains("solve/cg took 8.60 ms more"))'
holds 'all(.loops[]; .rank_imbalances == [])'
for format in table flat markdown csv json folded trace perfetto prometheus html; do
    warns 'died' report job -f $format
done

# Its totals are those of a run that ended after as many iterations.
set -- job/*
warns 'died' report "$1" -o killed.json
STEPTRACE_OUTPUT=whole.json "$job" exit "$(jq '.loops[0].iterations' killed.json)" scripted
for name in killed whole; do
    jq '.loops[0] | [.iterations, .warmup_ns, (.values[] | .samples, .total, .min, .stddev),
        (.steps[] | .name, .calls, .total_ns, .self_ns, .start_ns,
            (.call_ns, .iteration_ns | .min, .max, .stddev))]' $name.json >$name
done
same killed whole

# A bad file is named, and the others are read.
cp -r ended mixed
set -- ended/*
head -c 100000 "$1" >mixed/cut.live
: >mixed/empty.live
mkfifo mixed/pipe.live
cp plain.json mixed/other.live
{ head -c 16 "$1" && printf '\011' && tail -c +18 "$1"; } >mixed/later.live
warns 'cut.live: it is cut short' where mixed
says 'empty.live: it is empty'
says 'pipe.live: it is not a regular file'
says 'other.live: it is not a live file'
says 'later.live: it is a live file of version 9'
prints '1 exited'
refuses 'cut short' report mixed/cut.live
refuses '--follow needs the folder' report plain.json --follow 1
refuses 'number of seconds' report ended --follow soon

# The run goes on without its file, or with one that cannot grow.
goes_on() {
    STEPTRACE_LIVE=$2 STEPTRACE_OUTPUT=table "$job" exit 600 scripted 2>&1 | cat >err
    says "$1"
    says '600 iterations'
}
goes_on 'cannot keep a file in' plain.json/folder
goes_on 'it must be none, or a folder' on
(ulimit -f 8 && goes_on 'File too large' tiny)
[ -z "$(ls tiny)" ] || fail "a part of a file is left"
(ulimit -f 400 && goes_on 'will be out of date' small)
expect 0 where small
prints 'may be out of date: File too large'
