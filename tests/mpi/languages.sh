#!/bin/sh
# The MPI report from Fortran and C++, and under STEPTRACE_DISABLE.
# shellcheck disable=SC2086,SC2154 source=tests/languages/common.sh
. "${top_srcdir:?}/tests/languages/common.sh"
[ "$have_mpi" = yes ] || skip "steptrace was configured without MPI"

cat >report.c <<'END'
#include <steptrace/mpi.h>
int report(MPI_Comm comm) { return steptrace_mpi_report(comm); }
END
$CXX -x c++ -std=c++11 -Wall -Wextra -Werror $include $mpi_cflags -c report.c
nm -u report.o >symbols
expect_text 'C++ calls the C function' symbols ' steptrace_mpi_report$'
$CC -std=c11 -Wall -Wextra -Werror $include $mpi_cflags -DSTEPTRACE_DISABLE -c report.c
expect 'symbols needed under STEPTRACE_DISABLE' '' "$(nm -u report.o)"

need "$gfortran" gfortran
need "$mpifc" "MPI's Fortran wrapper"
need "$mpirun" mpirun
need jq
$mpifc $strict_fortran -c "$top_srcdir/lib/languages/steptrace.f90" \
    "$top_srcdir/lib/languages/steptrace_mpi.f90" "$here/both.f90"
fortran_libs=$($mpifc -show | tr ' ' '\n' | grep -e '^-[lL]' -e '^-Wl,')
link_fortran both.o steptrace_mpi.o steptrace.o -o both -lsteptrace-mpi $core_libs $fortran_libs

launch 3 ./both 2>err.txt || fail "$(cat err.txt)"
figures='loop("program") | row("solve").ranks | [.count, .min_ns, .max_ns, .max_rank]'
expect_json 'an integer communicator' integer.json "$figures" '[3,100,300,2]'
expect_json 'an mpi_f08 communicator' f08.json "$figures" '[3,1100,1300,2]'
expect_text 'a failure without stat is printed' err.txt 'after MPI_Finalize'
