#!/bin/sh
# libsteptrace-pmpi, linked and under steptrace run --mpi.
# shellcheck disable=SC2016,SC2086,SC2154 source=tests/languages/common.sh
. "${top_srcdir:?}/tests/languages/common.sh"
[ "$have_mpi" = yes ] || skip "steptrace was configured without MPI"
need "$mpirun" mpirun
need jq
steptrace=$top_builddir/tools/steptrace
compile="$CC $CFLAGS $LDFLAGS -pthread $mpi_cflags"

# job RANKS COMMAND...: with what it prints in err.txt.
job() {
    rm -f run*.json
    launch "$@" >err.txt 2>&1 || fail "$(cat err.txt)"
}

# expect_calls WHAT "CALL CALLS BYTES, ...": the waiting steps at the top, over all three ranks.
expect_calls() {
    expect_json "$1" run.json 'loop("program") | [.steps[] | select(.depth == 1 and .wait) |
        "\(.name[4:]) \(.calls) \(.bytes // 0)"] | sort | join(", ")' "\"$(echo "$2" | xargs)\""
    expect_json "$1: nothing else" run.json '[.loops[].steps[1:][] | select(.wait | not)] + problems' '[]'
    expect_json "$1: nothing inside" run.json '[.loops[].steps[].depth] | max' 1
}

all_calls='Allgatherv 3 24, Allreduce 3 12, Alltoall 3 72, Alltoallv 3 72, Barrier 3 0, Bcast 3 24,
    Cart_create 3 0, Comm_dup 3 0, File_close 3 0, File_open 3 0, File_write_at_all 3 12,
    Irecv 3 0, Isend 3 72, Neighbor_alltoall 3 72, Put 3 12, Reduce_scatter 3 72, Scatter 3 24,
    Scatterv 3 24, Send 3 0, Sendrecv 3 240, Sendrecv_replace 600 2400, Ssend 3 0, Waitall 3 0,
    Win_allocate 3 0, Win_fence 6 0, Win_free 3 0'
$compile -c "$here/calls.c"
$compile calls.o -o plain $mpi_libs -ldl
job 3 "$steptrace" run --mpi -o run.json -- ./plain
expect_calls 'C, preloaded' "$all_calls"
expect 'advice, from one rank' 1 "$(grep -c 'to --iteration' err.txt)"

$compile calls.o -o linked $core_libs -lsteptrace-pmpi $mpi_libs -ldl
job 3 env STEPTRACE_OUTPUT=run.json STEPTRACE_MPI_REPORT=finalize ./linked
expect_calls 'C, linked' "$all_calls"
expect 'messages when linked' '' "$(grep steptrace err.txt)"

job 3 env STEPTRACE_MPI_REPORT=none "$steptrace" run --mpi --iteration MPI_Allreduce -o run.json \
    -- ./plain steps
expect 'files without mpi_report' 'run.rank0.json run.rank1.json run.rank2.json' "$(echo run*.json)"
expect_json 'a call as the iteration' run.rank1.json \
    'problems + [loop("MPI_Allreduce") | .iterations, ([.steps[].calls] | unique)]' '[48,[48]]'
expect_json 'calls inside a Kokkos region' run.rank1.json \
    '[loop("MPI_Allreduce").steps[1:][] | "\(.depth) \(.name)"] | join(", ")' \
    '"1 MPI_Allreduce, 1 halo, 2 MPI_Sendrecv, 2 MPI_Irecv, 2 MPI_Isend, 2 MPI_Waitall, 2 MPI_Send"'
expect_json 'the loop is no waiting step' run.rank1.json \
    '[loop("program").steps[] | select(.kind == "loop") | .name, .wait]' '["MPI_Allreduce",null]'

job 3 "$steptrace" run --mpi -o run.json -- "$top_builddir/examples/mpi/halo"
expect_json 'beneath the open step, and without our own merge' run.json \
    '[.loops[] | .steps as $all | .steps[] | select(.name | startswith("MPI_")) |
      $all[.parent].name, .name, .calls]' '["exchange","MPI_Sendrecv",594]'
expect 'messages for an annotated program' '' "$(grep steptrace err.txt)"

$compile calls.o -o backwards -Wl,--no-as-needed $mpi_libs $core_libs -lsteptrace-pmpi -ldl
job 3 ./backwards steps
expect_text 'linked after MPI' err.txt 'comes before libsteptrace-pmpi'

# As with Python, MPI comes with a plug-in that shares no symbols.
cat >host.c <<'END'
#include <dlfcn.h>
int main(int argc, char **argv)
{
    int (*run)(int, char **);
    *(void **)&run = dlsym(dlopen(argv[1], RTLD_NOW | RTLD_LOCAL), "main");
    return run(argc, argv);
}
END
$compile host.c -o host -ldl
$compile -shared -fPIC "$here/calls.c" -o plugin.so $mpi_libs
job 3 "$steptrace" run --mpi -o run.json -- ./host ./plugin.so
expect_json 'MPI in a plug-in' run.json 'loop("program") | row("MPI_Waitall").calls' 150

cat >throws.cpp <<'END'
#include <mpi.h>
static void raise_error(MPI_Comm *, int *code, ...) { throw *code; }
int main()
{
    MPI_Errhandler handler;
    MPI_Init(nullptr, nullptr);
    MPI_Comm_create_errhandler(raise_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    try {
        MPI_Send(nullptr, 0, MPI_INT, 99, 0, MPI_COMM_WORLD);
    } catch (int) {
        MPI_Barrier(MPI_COMM_WORLD);
    }
    return MPI_Finalize();
}
END
$CXX $CFLAGS $LDFLAGS $mpi_cflags -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX throws.cpp -o throws $mpi_libs
job 3 "$steptrace" run --mpi -o run.json -- ./throws
expect_calls 'C++, with a handler that throws' 'Barrier 3 0, Send 3 0'

# Its handles are pointers, and it has none of the functions that we would ask about them.
cat >other.c <<'END'
int PMPI_Init(void) { return 0; }
int MPI_Finalize(void) { return 3; }
int MPI_Send(void *data, int count, const int *type, int to, int tag, const int *comm)
{
    return data ? 0 : count + *type + to + tag + *comm;
}
END
cat >foreign.c <<'END'
int MPI_Finalize(void), MPI_Send(void *, int, const int *, int, int, const int *);
int main(void) { int type = 2, comm = 16; return MPI_Send(0, 1, &type, 4, 8, &comm) + MPI_Finalize() - 34; }
END
$compile -shared -fPIC other.c -o libother.so
$compile foreign.c -o foreign -L. -lother -Wl,-rpath,"$work"
job 2 "$steptrace" run --mpi -- ./foreign
expect_text 'another MPI' err.txt 'another MPI (.*libother.so) than steptrace was built with (lib'
expect 'messages about another MPI' 1 "$(grep -c steptrace: err.txt)"

need "$gfortran" gfortran
need "$mpifc" "MPI's Fortran wrapper"
fortran_libs=$($mpifc -show | tr ' ' '\n' | grep -e '^-[lL]' -e '^-Wl,')
for binding in HEADER MODULE F08; do
    $mpifc -D$binding -fallow-argument-mismatch -w -c "$here/calls.F90" -o fortran.o
    link_fortran fortran.o -o fortran $fortran_libs
    rm -f written
    job 3 "$steptrace" run --mpi -o run.json -- ./fortran
    expect_calls "Fortran, $binding" 'Allgather 3 24, Allreduce 3 12, Barrier 3 0, Comm_dup 3 0,
        File_close 3 0, File_open 3 0, Irecv 3 0, Send 3 24, Ssend 3 0, Wait 3 0'
done
