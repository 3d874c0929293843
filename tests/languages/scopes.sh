#!/bin/sh
# The scope macros: names that are no literals, and jumps past them.
# shellcheck disable=SC2086 source=tests/languages/common.sh
. "${top_srcdir:?}/tests/languages/common.sh"
need jq
need "${CXX%% *}"
export STEPTRACE_OUTPUT=out.json STEPTRACE_WARMUP=0

for compiler in "$CC -x c" "$CXX -x c++"; do
    $compiler $CFLAGS $LDFLAGS $include "$here/named.c" -o named $core_libs
    ./named
    expect_json "$compiler: names, one of them freed" out.json 'loop("loop") | rows' \
        '[["refine",1,4,40],["level 0",2,2,20],["level 1",2,2,20],["forgotten",3,2,20]]'
    expect_json "$compiler: a step left open, and a null name" out.json \
        'problems | map(.[0]) | sort' '["limit","unclosed"]'
done
STEPTRACE_LEVEL=0 ./named
expect_json 'they are of level 1' out.json '[(loop("loop") | rows), problems]' '[[],[]]'

need gcc
for scope in 'SCOPE(name)' 'SCOPE_AT(work * 0, name)' 'SCOPE_NAMED(name)' 'FUNCTION_SCOPE()' \
    'ITERATION_SCOPE(name)' 'CUDA_SCOPE(name, NULL)'; do
    set -- "-DSCOPE(name)=STEPTRACE_$scope" $include "$here/jumps.c"
    for options in '-std=c99 -O0' '-std=c11 -Og' '-std=c2x -O2'; do
        gcc $options -Wall -Wextra -Wvla -pedantic -Werror "$@" -c
        $CC $CFLAGS $LDFLAGS jumps.o -o jumps $core_libs
        ./jumps
        expect_json "jumps past $scope, $options" out.json \
            '[([.loops[] | (select(.implicit | not) | .iterations), .steps[1:][].calls] | unique), problems]' \
            '[[10],[]]'
    done
    for compiler in 'gcc -x c++' 'clang -x c'; do
        command -v "${compiler%% *}" >/dev/null || ! echo "SKIP: $compiler" || continue
        ! $compiler "$@" -fsyntax-only 2>errors || fail "$compiler jumps past $scope"
        expect_text "$compiler refuses them" errors 'error: .*jump'
    done
done
