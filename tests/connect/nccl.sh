#!/bin/sh
# NCCL as a source of NVTX ranges. It starts NVTX anew, inside one of the program's ranges.
# shellcheck source=tests/connect/common.sh
. "${top_srcdir:?}/tests/connect/common.sh"
need_program nvtx-program NVTX

# NCCL itself leaks a job for each empty group.
echo leak:ncclGroupEndInternal >leaks
export LSAN_OPTIONS="${LSAN_OPTIONS:-}:suppressions=$work/leaks"

nccl=${CUDA_HOME:-/usr/local/cuda}/lib/libnccl.so.2
test -f "$nccl" || nccl=libnccl.so.2
"$programs/nvtx-program" "$nccl" >/dev/null || test $? != 77 || skip "$nccl cannot be loaded"

run 0 --iteration timestep -o run.json -- "$programs/nvtx-program" "$nccl"
holds 'loop("timestep") | [row("ncclGroupStart", "ncclGroupEnd") | [.depth, .calls]] == [[1,9], [1,9]]'
