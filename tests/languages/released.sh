#!/bin/sh
# A program compiled against release 1.0's headers runs with today's shared library.
# shellcheck disable=SC2086 source=tests/languages/common.sh
. "${top_srcdir:?}/tests/languages/common.sh"
need jq
need objdump
need "${CXX%% *}"
export STEPTRACE_OUTPUT=out.json

for compiler in "$CC -x c" "$CXX -x c++"; do
    echo "$compiler"
    $compiler $CFLAGS $LDFLAGS -I"$top_srcdir/tests/fixtures/include-1.0" "$here/released.c" \
        -o released $core_libs
    objdump -p released >needs.txt
    expect_text 'the name of the library' needs.txt 'NEEDED  *libsteptrace\.so\.1$'

    ./released scripted
    expect_json times out.json '[(loop("loop") | rows), problems]' \
        '[[["outer",1,300,9000],["first",2,300,3000],["second",2,300,6000],["mark",3,300,0]],[]]'

    ./released
    expect_json counts out.json \
        '[(loop("loop") | (rows | map(.[:3])), value("x").total, row("second").bytes), problems]' \
        '[[["outer",1,300],["first",2,300],["second",2,300],["mark",3,300]],1050,2400,[]]'
    if [ "$(jq -r .run.clock out.json)" = counter ]; then
        expect_json 'records were appended inline' out.json .run.meta.inline '"yes"'
    else
        echo "SKIP: the inline path needs a counter that the kernel trusts"
    fi
done
