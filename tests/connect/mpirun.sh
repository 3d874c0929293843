#!/bin/sh
# The command inside mpirun and around it.
# shellcheck source=tests/connect/common.sh
. "${top_srcdir:?}/tests/connect/common.sh"
need_program nvtx-program NVTX
mpirun --version 2>/dev/null | grep -q 'Open MPI' || skip "Open MPI's mpirun is not installed"
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
set -- mpirun --oversubscribe --mca btl self,vader --mca oob_tcp_if_include lo -n 2

expect 0 "$@" "$steptrace" run -o 'inside%r.json' -- "$programs/nvtx-program"
holds 'loop("program") | row("timestep").calls == 10' inside0.json
holds 'loop("program") | row("timestep").calls == 10' inside1.json
test "$(grep -c 'look like time steps' err)" = 1 || fail "only one rank may advise"

expect 0 "$@" "$steptrace" run -- true
test "$(grep -c 'event arrived' err)" = 1 || fail "only one rank may say that no event arrived"

run 0 --iteration timestep -o around.json -- "$@" "$programs/nvtx-program"
said_nothing
set -- around*.json
test $# = 2 || fail "each rank must write a file"
holds 'loop("timestep").iterations == 9' "$2"
