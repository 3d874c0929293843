#!/bin/sh
# What the C++ guards and the scope macros record.
# shellcheck disable=SC2086 source=tests/languages/common.sh
. "${top_srcdir:?}/tests/languages/common.sh"
need jq
need "${CXX%% *}"

# check WHAT SCENARIO FILTER WANTED
check() {
    ./guards "$2" >out.json
    expect_json "$1" out.json "$3" "$4"
}

for standard in 11 17; do
    $CXX -std=c++$standard $CFLAGS $LDFLAGS -Wall -Wextra -Werror $include "$here/guards.cpp" \
        -pthread -o guards $core_libs
    for scopes in macros guards; do
        check "$scopes end under exceptions" $scopes \
            '[(loop("loop") | .iterations, .steps[0].total_ns, rows), problems]' \
            '[3,45,[["outer",1,3,45],["inner",2,3,15]],[]]'
    done
    check 'names are copied, to their length' names '[(loop("cd") | rows), problems]' \
        '[[["ab",1,1,7],["first",2,1,7],["",3,1,7]],[]]'
    check 'long names stay whole' lengths '[[loop("loop").steps[1:][].name | length], problems]' \
        '[[61,62,63,64,65536],[]]'
    check 'a null name spoils nothing else' null '[(loop("loop") | rows), (problems | map(.[0]))]' \
        '[[["outer",1,1,7]],["limit"]]'
    check 'levels and parents' forms '[(loop("loop") | rows), problems]' \
        '[[["solve",1,1,10],["shown",2,1,10],["worker",3,1,4]],[]]'
    check 'an object' forms 'loop("loop").traces.last.records[0].object' '"liver"'
    check 'values' values 'loop("loop") | value("cells") | [.samples, .total]' '[1,42.5]'
    check 'marks and added time' values 'loop("loop") | [rows, .traces.last.records[3].object]' \
        '[[["remesh",1,1,0],["contact",1,1,0],["copy",1,1,30]],"wall"]'
    check 'a waiting step' values '[loop("loop").steps[] | select(.wait).name]' '["copy"]'
    check 'a guard ends its own step' open '[(loop("loop") | rows), problems]' \
        '[[["outer",1,1,5],["forgotten",2,1,5]],[["unclosed","forgotten",1]]]'
    check 'spans end once, wherever they move' spans '[(loop("loop") | rows), problems]' \
        '[[["submit",1,1,1],["task",2,3,60],["next",1,1,20]],[]]'
done
STEPTRACE_ENABLE=off check 'guards record nothing when off' forms '.loops' '[]'

$CC $CFLAGS $LDFLAGS $include "$here/once.c" -o once $core_libs
for enable in on off; do
    STEPTRACE_OUTPUT=none STEPTRACE_ENABLE=$enable ./once
    echo "ok: numbers are evaluated once with recording $enable"
done
