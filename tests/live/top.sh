#!/bin/sh
# steptrace top: its snapshot, and its screen in tmux.
# shellcheck source=tests/live/common.sh
. "${top_srcdir:?}/tests/live/common.sh"

for rank in 0 1; do
    STEPTRACE_LIVE=job STEPTRACE_RANK=$rank STEPTRACE_BUDGET=step=1ms "$job" exit 200 scripted
done
expect 0 top job
line 1 '^job, 2 ranks: 2 exited'
line 2 '^step \(loop 1 of 3\)  200 iterations .* mean 476 us  max 9.03 ms$'
line 3 '^_+#_+ 4[0-9]+ us to '
prints 'Budget 1.00 ms: 2 missed'
grep -qE '^      cg .* 446 us +93\.7% ###' out || fail "no row for cg"
prints '  residual '
prints 'Iteration 123 took 9.03 ms'
expect 0 top job --loop newton
prints assemble
expect 0 top job --ranks
grep -qE '^rank 1 .* exited .* 476 us' out || fail "no row for rank 1"
refuses 'there is no loop "nope"' top job --loop nope
refuses 'No such file' top nowhere

if ! command -v tmux >/dev/null || ! grep -q '^#define HAVE_NCURSES' "$top_builddir/config.h"; then
    echo "the screen needs tmux and ncurses"
    exit 77
fi
screen() {
    LC_ALL=C.UTF-8 tmux -u -f /dev/null -S "$scratch/socket" "$@"
}
trap 'screen kill-server; kill_all; rm -rf "$scratch"' EXIT

# shows PATTERN looks at the screen, as one line.
shows() {
    screen capture-pane -p >out && tr '\n' '|' <out | grep -qE -- "$1"
}
hides() {
    ! shows "$1"
}

screen new-session -d -x 110 -y 30 "steptrace top job; echo status \$?; sleep 600"
eventually shows 'newton.*cg .*█.*barrier.*residual.*findings.*where.* q quit'
screen capture-pane -ep | grep -q '\[32m' || fail "no colour"
screen send-keys s s
eventually shows ' cg .* newton .*sort: mean'
screen send-keys Down Space
eventually shows '▸ solve[^|]*\|[^|]*halo'
screen send-keys / c g Enter
eventually shows 'solve[^|]*\| *cg [^|]*\|+findings.*filter: cg'
screen send-keys / BSpace BSpace Enter Tab
eventually shows 'newton \(loop 2 of 3\).*assemble'
screen send-keys r
eventually shows 'rank 0 .*exited.*rank 1 .*exited'
screen resize-window -x 2 -y 1
screen resize-window -x 50 -y 8
eventually shows 'rank 0 .*\| q quit[^|]*\|$'
screen send-keys q
eventually shows 'status 0'

# It waits for a job, and then follows it.
screen respawn-window -k "NO_COLOR=1 steptrace top later -d 0.1"
screen resize-window -x 110 -y 30
eventually shows 'No such file'
start later 0 io 20
eventually shows 'rank 0 is in solve/io, in iteration 20 of step'
! screen capture-pane -ep | grep -qE '\[(3[0-7]|4[0-7])m' || fail "colour despite NO_COLOR"
kill_all
eventually hides running
eventually shows 'rank 0 died in solve/io'
