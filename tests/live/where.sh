#!/bin/sh
# steptrace where, on jobs that hang and die in known places.
# shellcheck source=tests/live/common.sh
. "${top_srcdir:?}/tests/live/common.sh"

place() {
    expect 0 where "$1" --json
    holds ".processes[0] | .state == \"$2\" and (.threads[0] | [.loop, .iteration, .path] == $3)"
}

# One rank of four is stuck, and the others wait for it.
start four 0 halo 57
start four 1 halo 57
start four 2 io 57
stuck=$pid
start four 3 halo 57
expect 0 where four
line 1 '^job, 4 ranks: 4 running$'
line 2 "^rank 2 is in solve/io, in iteration 57 of step, for .* \\(pid $stuck on "
line 3 '^ranks 0-1, 3 wait in halo/barrier, in iteration 57 of step, for '
expect 0 where four --json
holds '[.processes[].rank] == [0, 1, 2, 3] and .processes[2].pid == '"$stuck"
before=$(jq '.processes[2].threads[0].open_ns' out)
sleep 0.2
expect 0 where four --json
holds ".processes[2].threads[0] | .open_ns >= $before + 1.5e8 and (.open_is_lower_bound | not)"
[ "$(stat -c %a four four/* | sort -u | xargs)" = "600 700" ] || fail "not private"

is_stopped() {
    steptrace where four >out && grep -q '^rank 2 is stopped in solve/io' out
}
kill -STOP "$stuck"
eventually is_stopped

# A copy has no lock, so its process is looked up.
cp -r four copy
place copy running '["step", 57, ["halo", "barrier"]]'
kill_all
expect 0 where four
line 1 '4 died$'
line 2 '^rank 2 died in solve/io, in iteration 57 of step, having got there .* ago'
line 3 '^ranks 0-1, 3 died in halo/barrier'
prints 'The last records of rank 2'
expect 0 where four --json
holds '.processes[2].threads[0] | .open_is_lower_bound and
    (.last_records[-3:] | map([.op, .name]) == [["end", "cg"], ["set", "residual"], ["begin", "io"]]
        and .[1].value == 1 / 58)'

# A smaller job in the same folder replaces all of the old one.
start four 0 io 3
start four 1 io 3
expect 0 where four
prints 'Passing over 4 files from an earlier job.'
prints 'ranks 0-1 are in solve/io, in iteration 3 of step'
expect 0 where four --all --json
holds '[.processes[].stale] == [false, false, true, true, true, true]'

start first none io 0
place first running '["step", 0, ["solve", "io"]]'
start bare none io 0 --steptrace-measure=none
refuses 'no iteration has ended' report bare
start numbered 5 io 0 --steptrace-first-iteration=step=100
place numbered running '["step", 100, ["solve", "io"]]'
expect 0 where numbered
prints 'There is no file of ranks 0-4'
start inner none inner 9 --steptrace-clock=monotonic
place inner running '["newton", 28, ["assemble"]]'
expect 0 where inner
prints 'in solve/newton[28]/assemble, in iteration 9 of step'
start between none between 9
place between running '[null, null, []]'
holds '.processes[0].threads[0] | .last_loop == "step" and .last_iteration == 9'
start workers none workers 9
place workers running '["step", 9, ["solve", "io"]]'
holds '.processes[0].threads[1:] | map([.loop, .iteration, .path]) | . == [.[0], .[0]] and
    .[0] == ["step", 9, ["task", "lock"]]'
start scripted none io 9 scripted
place scripted running '["step", 9, ["solve", "io"]]'
start closed none closed 9
place closed running '["step", 9, ["solve", "io"]]'

# A child's records never land in its parent's file. One that runs fork handlers gets its own.
start clone none clone 9
place clone running '["step", 9, ["solve", "io"]]'
holds '(.processes | length) == 1 and .processes[0].threads[0].last_records[-1].name == "io"'
! grep -q even clone/* || fail "the child added a name"
start fork none fork 9
place fork running '["step", 9, ["solve", "io"]]'
holds '.processes[1] | .forked and .threads[0].last_iteration == 4999'

# The id is still in use, by another program.
start exec none exec 9
place exec died '["step", 9, ["solve", "io"]]'
STEPTRACE_LIVE=crash "$job" crash 9 2>/dev/null && fail "no crash"
place crash died '["step", 9, ["solve", "io"]]'
STEPTRACE_LIVE=quit "$job" quit 9
place quit exited '["step", 9, ["solve", "io"]]'

steptrace run --live launched -- "$job" quit 9 2>err
place launched exited '["step", 9, ["solve", "io"]]'

# The command line overrides the environment, whose file goes.
STEPTRACE_LIVE=early "$job" exit 9 --steptrace-live=deep/er
place deep/er exited '[null, null, []]'
refuses 'no live files' where early
refuses 'No such file' where nowhere
refuses 'needs a folder' where
