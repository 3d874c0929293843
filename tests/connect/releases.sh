#!/bin/sh
# The connector beside the core of another release, which the program brings.
# shellcheck source=tests/connect/common.sh
. "${top_srcdir:?}/tests/connect/common.sh"
need_program older-program NVTX

# As in a hardened build, every symbol is needed at once.
export LD_BIND_NOW=1
for program in older-program later-program; do
    run 0 --iteration factor -o run.json -- "$programs/$program"
    said "/libsteptrace.so.1; take both from one installation"
    test "$(wc -l <err)" = 1 || fail "it must say so once, and nothing else"
    holds '[.loops[].steps[].name] | contains(["solve"]) and (contains(["factor"]) | not)'
done
