#!/bin/sh
# Whole jobs under mpirun, with and without the collective report.
# shellcheck source=tests/languages/common.sh
. "${top_srcdir:?}/tests/languages/common.sh"
[ "$have_mpi" = yes ] || skip "steptrace was configured without MPI"
need "$mpirun" mpirun
need jq
steptrace=$top_builddir/tools/steptrace

# run RANKS OUTPUT PROGRAM [ARGUMENT]: in an empty folder, with the terminal's text in ../terminal.
run() {
    echo "# $*"
    cd "$work"
    rm -rf job
    mkdir job
    cd job
    ranks=$1 output=$2 program=$top_builddir/$3
    shift 3
    launch "$ranks" env STEPTRACE_OUTPUT="$output" "$program" "$@" >../terminal 2>&1 ||
        fail "$(cat ../terminal)"
}

expect_files() {
    expect "$1" "$2" "$(find . -type f | cut -c 3- | sort | xargs)"
}

expect_tables() {
    expect 'tables printed' "$1" "$(grep -c '^step .* calls' ../terminal)"
}

# PATTERN with each rank's number in turn.
each_rank() {
    seq -f "$1" 0 $((ranks - 1)) | xargs
}

# All but what differs between two jobs. The order of a merge may change the last digits of a mean
# or a deviation, some of which are kept as strings.
figures() {
    jq -S '[.run.sources, .loops] | walk((tonumber * 1e6 | round)? // .)' "$1"
}

spread='.ranks | [.count, .min_ns, .min_rank, .max_ns, .max_rank]'

# uneven RANKS ITERATIONS SPREAD-OF-A
uneven() {
    run "$1" table,run.json tests/mpi/job uneven
    expect_files 'one file' run.json
    expect_tables 1
    expect_json 'every rank counts' run.json \
        '[.run.sources, .run.complete, loop("loop").iterations]' "[$1,true,$2]"
    expect_json 'rows match by path' run.json '[loop("loop").steps[].name]' '["loop","a","b","own"]'
    expect_json 'an absent rank is no minimum' run.json "loop(\"loop\") | row(\"a\") | $spread" "$3"
    expect_json 'mean and deviation' run.json \
        'loop("loop") | row("b").ranks | [.mean_ns, .stddev_ns]' '[35,15]'
    expect_json 'a row of one rank' run.json "loop(\"loop\") | row(\"own\") | $spread" \
        '[1,900,3,900,3]'
    expect_json 'the slowest trace has its rank' run.json 'loop("loop").traces.slowest[0].rank' \
        $(($1 - 1))
    figures run.json >../collective

    run "$1" run.json tests/mpi/job uneven-apart
    "$steptrace" merge --ranks run.rank*.json -o ../merged.json
    expect_json 'files merge' ../merged.json 'loop("loop").iterations' "$2"
    figures ../merged.json | diff ../collective - || fail 'a merge of the files differs'
}

apart() {
    run "$1" 'table,run.json,%r.csv' tests/mpi/job even-apart
    expect_files 'a file for each rank' "$(each_rank %g.csv) $(each_rank run.rank%g.json)"
    expect_json 'a file has its own rank' run.rank2.json 'loop("loop") | row("compute").total_ns' \
        80000000
    expect_tables 1

    run "$1" run.json tests/mpi/job leave
    expect_json 'a rank may leave early' "run.rank$(($1 - 1)).json" 'loop("loop").iterations' 2
}

nm -D "$top_builddir/lib/.libs/libsteptrace.so" >symbols
expect 'uses of MPI in the core' 0 "$(grep -c MPI_ symbols)"
expect exports \
    'steptrace_mpi_report steptrace_mpi_report_fortran steptrace_private_mpi_report_world' \
    "$(nm -D --defined-only "$top_builddir/lib/.libs/libsteptrace-mpi.so" |
        awk '$2 == "T" { print $3 }' | xargs)"

uneven 4 6 '[2,100,1,400,2]'
uneven 7 21 '[5,100,1,3600,6]'
apart 4
apart 7

run 4 run.json,explain:why.txt tests/mpi/job twice
expect_files 'a second report replaces the first' 'run.json why.txt'
expect_json 'it has the whole run, by world rank' run.json \
    'loop("loop") | [.iterations, (row("compute").ranks | .max_ns, .max_rank)]' '[80,80000000,2]'
expect_text 'explain names the slow rank' why.txt 'compute the slowest rank, rank 2'

run 5 table,run.json tests/mpi/job groups
expect_files 'a file for each group, and for a rank in none' \
    'run.json run.rank1.json run.rank4.json'
expect_json 'a group keeps world ranks' run.rank1.json \
    "loop(\"loop\") | row(\"compute\") | $spread" '[3,1000000,1,4000000,2]'
expect_json 'the group of rank 0, here alone, has the plain name' run.json \
    'loop("loop") | row("compute").ranks.count' 1
expect_tables 2

run 4 run.json tests/mpi/job off
expect_json 'a rank that is off takes part' run.json \
    'loop("loop") | row("compute").ranks | [.count, .max_ns]' '[3,1000000]'

STEPTRACE_ENABLE=off run 2 table,run.json tests/mpi/job uneven
expect_files 'a job that is off writes nothing' ''
expect 'and prints nothing' '' "$(cat ../terminal)"

run 4 run.json tests/mpi/job unwritable
expect_files 'after a failure ranks write their own' "$(each_rank run.rank%g.json)"
expect_json 'and lose nothing' run.rank3.json 'loop("loop").iterations' 2

run 3 run.json tests/mpi/job release
expect_files "another release's core on one rank fails all" "$(each_rank run.rank%g.json)"

run 4 '' tests/mpi/faults
echo 'ok: a failed allocation on one rank fails all, and leaks on none'
expect_json 'with little memory the figures are merged, and that is said' run.json \
    '[(loop("program") | row("step").total_ns), .problems[].cause]' '[20400,"figures_only"]'

run 2 run.json tests/mpi/job long
expect_json 'a profile travels whole in several parts' run.json \
    'loop("loop").traces | [.last, .slowest[] | .records | length]' '[60000,60000,60000,60000]'

run 2 run.json examples/mpi/halo
expect_json 'the example' run.json \
    '[(loop("time step") | .iterations, row("diffuse").ranks.count, row("exchange").bytes),
        problems]' '[198,2,811008,[]]'
