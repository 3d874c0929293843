#!/bin/sh
# NCCL as a source of NVTX ranges. It starts NVTX anew, inside one of the program's ranges.
# shellcheck source=tests/connect/common.sh
. "${top_srcdir:?}/tests/connect/common.sh"
need_program nvtx-program NVTX

for nccl in "${CUDA_HOME:-/usr/local/cuda}/lib/libnccl.so.2" libnccl.so.2 ""; do
    test -n "$nccl" || skip "libnccl.so.2 is not installed"
    if "$programs/nvtx-program" "$nccl" >/dev/null; then break; fi
done
run 0 --iteration timestep -o run.json -- "$programs/nvtx-program" "$nccl"
holds 'loop("timestep") | [row("ncclGroupStart", "ncclGroupEnd") | [.depth, .calls]] == [[1,9], [1,9]]'
