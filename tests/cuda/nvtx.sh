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
    setting=$1 wanted=$2
    shift 2
    seen=$(STEPTRACE_NVTX=$setting timeout 60 "$tests/nvtx_host" "$@")
    [ "$seen" = "$wanted" ] && return
    printf 'with nvtx=%s, wanted:\n%s\nand saw:\n%s\n' "$setting" "$wanted" "$seen"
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

echo "a reset or a change of setting leaves no range open"
expect on 'push sim
push reset
pop
pop
push switched off
pop' lose

echo "with no tool it does nothing"
unset NVTX_INJECTION64_PATH
expect on ''

echo "no NVTX symbol is exported"
symbols=$(nm -D --defined-only "$top_builddir/lib/.libs/libsteptrace.so")
if echo "$symbols" | grep -v ' steptrace_' | grep -i nvtx; then
    exit 1
fi
