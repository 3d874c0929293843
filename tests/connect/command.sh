#!/bin/sh
# What `steptrace run` does with any program.
# shellcheck source=tests/connect/common.sh
. "${top_srcdir:?}/tests/connect/common.sh"
# shellcheck disable=SC2016 # the inner shells expand their own variables
{
    run 7 -- sh -c 'exit 7'
    said "no Kokkos or NVTX event arrived"
    echo input | run 0 cat
    printed input
    run 0 printf '%s|' -o --help 'two words'
    printed '-o|--help|two words|'

    # Kokkos 4 stops if the two variables differ.
    export KOKKOS_TOOLS_LIBS=/opt/other.so
    run 0 -- sh -c 'test -f "$KOKKOS_TOOLS_LIBS" && test "$KOKKOS_TOOLS_LIBS" = "$KOKKOS_PROFILE_LIBRARY"'
    said /opt/other.so
    unset KOKKOS_TOOLS_LIBS

    run 143 -- sh -c 'kill -TERM $$'

    # A signal to the command reaches the program, whose answer comes back.
    mkfifo ready
    "$steptrace" run -- sh -c 'trap "exit 42" USR1; echo >ready; while :; do sleep 0.1; done' 2>err &
    read -r _ <ready
    kill -USR1 $!
    expect 42 wait $!
}

mkdir tmp
expect 0 env TMPDIR="$work/tmp" "$steptrace" run -- true
rmdir tmp || fail "it left something in TMPDIR"
expect 0 env TMPDIR="$work/tmp" "$steptrace" run -- true

run 2 -- ./absent
said 'cannot run "./absent": No such file'
touch plain
run 2 -- ./plain
said "Permission denied"
run 2
said "no program"
run 2 --iteration
said "--iteration"
run 2 --iteration "" -- true
said "--iteration"
run 2 --iterate step -- true
said "--iterate"

for output in run.jsno absent/run.json tabel:run.txt; do
    run 2 -o "$output" -- touch started
    said "${output%%:*}"
    test ! -e started || fail "the program ran with a bad output"
done

echo earlier >run.txt
run 0 -o run.txt,run.json -- true
test "$(cat run.txt)" = earlier || fail "checking the output must leave an earlier report alone"
test ! -e run.json || fail "checking the output must create no file"

run 0 --help
grep -q -- --iteration out || fail "the help must name the options"
