#!/bin/sh
# The nvtx setting gives a tool balanced ranges with the steps' names.
set -eu
tests=${top_builddir:?}/tests/cuda
export STEPTRACE_OUTPUT=none NVTX_INJECTION64_PATH="$tests/.libs/nvtx_tool.so"

if [ ! -f "$NVTX_INJECTION64_PATH" ]; then
    echo "skipped: configure found no NVTX headers"
    exit 77
fi

expect() {
    seen=$(STEPTRACE_NVTX=$1 "$tests/nvtx_host")
    [ "$seen" = "$2" ] && return
    printf 'with nvtx=%s, wanted:\n%s\nand saw:\n%s\n' "$1" "$2" "$seen"
    exit 1
}

iteration='push sim
push collide
mark contact
pop
push solve
push 100% cg
pop
push unclosed
pop
pop
push left open
pop
pop'
expect on "$iteration
$iteration"
expect off ''

echo "with no tool it does nothing"
unset NVTX_INJECTION64_PATH
expect on ''

echo "no NVTX symbol is exported"
symbols=$(nm -D --defined-only "$top_builddir/lib/.libs/libsteptrace.so")
if echo "$symbols" | grep -v ' steptrace_' | grep -i nvtx; then
    exit 1
fi
