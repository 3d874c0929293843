#!/bin/sh
# LAMMPS as it is installed, with seven eighths of the atoms on rank 1, against its own timers.
# shellcheck disable=SC2016,SC2046,SC2154 source=tests/languages/common.sh
. "${top_srcdir:?}/tests/languages/common.sh"
[ "$have_mpi" = yes ] || skip "steptrace was configured without MPI"
need "$mpirun" mpirun
need jq
need lmp LAMMPS
soname=$(sed -n 's/^#define ST_MPI_SONAMES "\([^ "]*\).*/\1/p' "$top_builddir/config.h")
ldd "$(command -v lmp)" | grep -qF "$soname" || skip "LAMMPS was built with another MPI"
case $CFLAGS in *-fsanitize=*) skip "LAMMPS lacks the sanitizers that our libraries need" ;; esac
steptrace=$top_builddir/tools/steptrace

# With a long cut-off, a time step has much work for each message.
cat >in.melt <<'END'
processors 2 1 1
lattice fcc 0.8442
region box block 0 32 0 6 0 6
create_box 1 box
create_atoms 1 box
mass 1 1.0
velocity all create 1.0 87287 loop geom
pair_style lj/cut 4.0
pair_coeff 1 1 1.0 1.0
neigh_modify every 1 delay 0 check yes
fix 1 all nve
balance 1.0 x 0.125
run 40
END
launch 2 "$steptrace" run --mpi --iteration MPI_Allreduce -o run.json -- lmp -in in.melt >out.txt 2>&1 ||
    fail "$(cat out.txt)"
cat out.txt
"$steptrace" explain --json run.json >explained.json
expect_json 'the slow rank' explained.json \
    'loop("MPI_Allreduce").rank_imbalances[0] | [.slowest_rank, .moving, .certain]' '[1,false,true]'

# Both clocks time the same run, so load cannot part them. Ours also has the setup, and packing.
launch 2 "$steptrace" run --mpi -o run.json -- lmp -in in.melt >out.txt 2>&1 || fail "$(cat out.txt)"
cat out.txt
expect_text 'the suggestion' out.txt '"MPI_Allreduce" (.* times) covers'
set -- $(awk '/^Loop time/ { loop = $4 } /^(Pair|Neigh) +\|/ { least += $3; most += $7 }
              END { print loop, least, most }' out.txt)
expect_json 'waiting is within what LAMMPS leaves for it' run.json "loop(\"program\") |
    (.steps[0].total_ns / 2e9) as \$run | ([.steps[] | select(.wait).total_ns] | add / 1e9) as \$waits |
    [\$waits <= 2 * \$run - $2 - $3, \$waits >= 0.7 * (2 * $1 - $2 - $3)]" '[true,true]'
