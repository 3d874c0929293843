#!/bin/sh
# The Fortran module and its example, with run-time checks and floating-point traps on.
# shellcheck disable=SC2086 source=tests/languages/common.sh
. "${top_srcdir:?}/tests/languages/common.sh"
need "$gfortran" gfortran
need jq

module=$top_srcdir/lib/languages/steptrace.f90
$gfortran $strict_fortran -fdefault-integer-8 -fdefault-real-8 -fsyntax-only "$module"
$gfortran $strict_fortran -O1 -fcheck=all -ffpe-trap=invalid,zero,overflow -c "$module" \
    "$here/scenarios.f90" "$top_srcdir/examples/fortran/heat.f90"
link_fortran scenarios.o steptrace.o -o scenarios $core_libs
link_fortran heat.o steptrace.o -o heat $core_libs

run() {
    ./scenarios "$@" >out.json 2>err.txt || fail "$*: $(cat err.txt)"
}

check() {
    expect_json "$1" out.json "$2" "$3"
}

run steps
check 'steps, marks and parents' '[(loop("loop") | rows), problems]' \
    '[[["collide",1,1,10],["worker",2,1,3],["solve",1,1,20],["redo",2,1,0],["contact",2,1,0]],[]]'
check objects '[loop("loop").traces.last.records[].object // empty]' '["liver","liver","wall"]'
check meta .run.meta '{"cells":"64","mesh":"fine"}'
check 'a waiting step' 'loop("loop") | [row("collide").wait, row("solve").wait]' '[null,true]'
check 'a budget' 'loop("loop").budget | [.budget_ns, .misses]' '[20,1]'

run spans
check 'spans overlap' '[(loop("loop") | rows), problems]' '[[["post",1,1,1],["halo",2,2,40]],[]]'

run names
check 'only trailing blanks are trimmed' 'loop("loop") | rows[:4]' \
    '[["solve",1,2,2],["sol",1,1,4],[" a b",1,1,5],["",1,1,6]]'
check 'a name past the limit is reported' \
    '[(loop("loop") | rows[4:] | map(.[0] | length)), (problems | map(.[0]))]' '[[65536],["limit"]]'

run kinds
check 'every kind of number' 'loop("loop") | value("x") | [.samples, .total]' '[1,1099511627841.75]'
check 'what is no number is not finite' 'loop("loop") | value("no number").non_finite' 1

run counts
check 'bytes and added time' 'loop("loop") | [row("copy").bytes, row("io").total_ns]' \
    '[1099511627884,5000000042]'

run levels '' --steptrace-level=2 -- --steptrace-level=3
check 'levels, from the command line' '[(loop("loop") | rows), problems]' '[[["shown",1,1,5]],[]]'

run queries
check 'the version, and a reset' '[.run.meta.version, (loop("loop") | rows)]' \
    "[\"${version:?}\",[]]"

run failures --steptrace-level=high
expect 'a bad format without stat is printed once' 1 "$(grep -c sonnet err.txt)"
expect 'a bad value without stat is printed once' 1 "$(grep -c lots err.txt)"

run files
expect 'a report keeps its place on a unit' 'before after' "$(sed -n '1p;$p' unit.txt | xargs)"
expect_text 'the unit has the table' unit.txt solve
expect_json flush flushed.json 'loop("loop") | rows' '[["solve",1,1,7]]'

STEPTRACE_OUTPUT=out.json ./heat
check 'the example' \
    '[(loop("time step") | .iterations, row("sweep").calls == value("sweeps").total), problems]' \
    '[49,true,[]]'
