#!/bin/sh
# Programs that are compiled with NVIDIA's NVTX headers.
# shellcheck source=tests/connect/common.sh
. "${top_srcdir:?}/tests/connect/common.sh"
need_program nvtx-program NVTX
program=$programs/nvtx-program

run 0 --iteration timestep -o run.json -- "$program"
printed "done"
said_nothing
holds 'loop("timestep") | .iterations == 9 and [row("übertragen", "solve", "sweep").calls] == [9,9,27]'
holds 'loop("timestep") | row("residual").kind == "mark" and .values[0].total == 22.5'

run 0 -o run.json -- "$program"
said '"timestep" (10 times, around other ranges)'
test "$(grep -c 'look like time steps' err)" = 1 || fail "the advice must come once"
holds 'loop("program") | row("timestep").calls == 10'

run 0 --iteration=tiemstep "$program"
said 'was named "tiemstep"'
said '"timestep" (10 times'

# A relative path is from where the command was given, wherever a script goes.
mkdir elsewhere
rm run.json
# shellcheck disable=SC2016
run 0 --iteration timestep -o run.json -- sh -c 'cd elsewhere && "$0" && exit 0' "$program"
said_nothing
holds 'loop("timestep").iterations == 9'

run 0 -o run.json -- "$programs/linked-program"
holds 'loop("animate") | [.steps[] | [.name, .calls]] == [["animate",9], ["solve",9], ["factor",9], ["send",9]]'
said_nothing

# A prefix that has moved.
libraries=moved/a/b/c/d/e/bin/$(sed -n 's/^#define ST_LIBDIR_FROM_BINDIR "\(.*\)"/\1/p' "$top_builddir/config.h")
mkdir -p "$libraries"
cp "$steptrace" moved/a/b/c/d/e/bin
expect 2 moved/a/b/c/d/e/bin/steptrace run -- "$program"
said libsteptrace-connect.so
cp "$top_builddir/lib/.libs/libsteptrace-connect.so" "$libraries"
expect 0 moved/a/b/c/d/e/bin/steptrace run --iteration timestep -o moved.json -- "$program"
holds 'loop("timestep").iterations == 9' moved.json
