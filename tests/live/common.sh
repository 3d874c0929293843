# shellcheck shell=sh
# Sourced by the tests of live files.
# shellcheck source=tests/command/common.sh
. "${top_srcdir:?}/tests/command/common.sh"
job=${top_builddir:?}/tests/live/job
pids=
export STEPTRACE_OUTPUT=none
trap 'kill_all; rm -rf "$scratch"' EXIT

# eventually COMMAND... waits for it to succeed.
eventually() {
    tries=0
    until "$@"; do
        [ $((tries += 1)) -lt 1200 ] || fail "never true: $*"
        sleep 0.05
    done
}

# start DIR RANK ARGUMENT... returns once the process has come to its ending, and sets `pid`.
start() {
    folder=$1 rank=$2
    shift 2
    rm -f ready
    STEPTRACE_LIVE=$folder STEPTRACE_RANK=$rank "$job" "$@" >ready &
    pid=$!
    pids="$pids $pid"
    eventually test -s ready
}

kill_all() {
    for each in $pids; do
        kill -KILL "$each"
        wait "$each" 2>/dev/null || true
    done
    pids=
}

# line NUMBER PATTERN checks one line of `out`.
line() {
    sed -n "$1p" out | grep -qE -- "$2" || fail "line $1 is not like '$2'"
}
