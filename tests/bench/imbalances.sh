#!/bin/sh
# How often explain names the step and the rank of an imbalance that is planted in a real MPI job.
# SEED chooses other ranks, steps, iterations and sizes. KEEP names a folder for the profiles.
# shellcheck disable=SC2016,SC2086,SC2154 source=tests/languages/common.sh
. "${top_srcdir:?}/tests/languages/common.sh"
need "$mpirun" mpirun
need "$mpifc" "MPI's Fortran wrapper"
need jq
steptrace=$top_builddir/tools/steptrace

$CC $include $mpi_cflags "$here/plant.c" -o C $core_libs $mpi_libs
$CC $include $mpi_cflags -DWORK_ONLY -c "$here/plant.c"
$mpifc "$top_srcdir/lib/languages/steptrace.f90" "$here/plant.f90" plant.o -o Fortran $core_libs

# The verdict is the costliest finding that lasts, or for a spike the one on that iteration. It is
# backwards if a finding of either sort blames an MPI call, or the step around it on a waiting rank.
judge='
    def blames_waiting: (.path | last // "" | startswith("MPI_"))
        or (.path == ["solve"] and ($step != "solve" or .rank != $rank and $kind != "moving"));
    .loops[] | select(.name == $loop) |
    if $kind == "spike" then
        [.spikes[] | select(.iteration >= $first and .iteration <= $first + 8) |
         {path: .steps[0].path, rank, cost: (.duration_ns - .typical_ns), sure: (.iteration == $first)}]
    else
        [(.rank_imbalances[] | {path, rank: .slowest_rank, moving, cost: .cost_ns, sure: .certain}),
         (.phases[] | {path, rank, moving: false, cost: .excess_ns, sure: true})]
    end | max_by(.cost) as $top |
    if any(.[]; blames_waiting and .cost > $top.cost / 4) then "backwards"
    elif $top.path == [$step] and $top.sure and
        if $kind == "moving" then $top.moving else $top.rank == $rank and ($top.moving | not) end
    then "right" else "wrong" end'

# trial NAME LOOP KIND STEP RANK ITERATION RANKS PROGRAM...
trial() {
    name=$1 loop=$2 kind=$3 step=$4 rank=$5 first=$6 ranks=$7
    shift 7
    launch "$ranks" "$steptrace" run --mpi -o "$work/run.json" -- "$@"
    [ -z "${KEEP:-}" ] || cp run.json "$KEEP/$name.json"
    verdict=$("$steptrace" explain --json run.json | jq -r --arg loop "$loop" --arg kind $kind \
        --arg step "$step" --argjson rank $rank --argjson first $first "$judge")
    echo "$verdict" >>"$loop.txt"
    printf '%-7s %-9s %-6s in %-7s on rank %d of %d, %s\n' \
        "$name" "$verdict" $kind "$step" $rank $ranks "$(echo "$*" | sed 's|.*/||')"
    [ "$verdict" = right ] || "$steptrace" explain run.json
}

# A lasting imbalance adds 1 to 3 ms to an iteration of 6, a phase 4 to 8, and a spike 30 to 60.
awk -v seed="${SEED:-1}" 'function upto(n) { return int(rand() * n) }
BEGIN {
    srand(seed)
    split("fixed moving phase spike", kinds)
    split("1 1 4 30", least); split("3 3 8 60", most)
    for (i = 0; i < 40; i++) {
        k = i % 4 + 1; ranks = 3 + upto(4)
        print i, kinds[k], upto(3), upto(ranks), 20 + upto(25), least[k] + rand() * (most[k] - least[k]),
            ranks, int(i / 4) % 2 ? "halo" : "collective", int((i + 4) / 8) % 2 ? "Fortran" : "C"
    }
}' >plan.txt
while read -r number kind index rank first extra ranks pattern language; do
    export PLANT="$kind $index $rank $first $extra"
    trial "job-$number" step $kind "$(echo forces solve update | cut -d ' ' -f $((index + 1)))" \
        $rank $first $ranks ./$language $pattern
done <plan.txt

for number in 0 1 2 3 4 5 6 7 8 9; do
    ranks=$((2 + number % 3))
    trial "halo-$number" 'time step' fixed diffuse $((ranks / 2)) 0 $ranks \
        "$top_builddir/examples/mpi/halo"
done

count() {
    grep -c "$1" "$2.txt" || true
}
echo "planted: $(count right step) of 40 right, $(count backwards step) backwards"
echo "examples/mpi/halo: $(count right 'time step') of 10 right"
[ "$(count right step)" -ge 38 ] && [ "$(count backwards step)" = 0 ] &&
    [ "$(count right 'time step')" = 10 ]
