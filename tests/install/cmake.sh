#!/bin/sh
# Builds and runs CMake projects of one language each against the installed steptrace.
# shellcheck disable=SC2154 source=tests/install/common.sh
. "${top_srcdir:?}/tests/install/common.sh"
have_tool CMake "$cmake" cmake || exit 0
unset MAKEFLAGS MFLAGS # ours mean nothing to the project's make

# consume LANGUAGE COMPONENTS PART...
consume() {
    language=$1 components=$2
    shift 2
    {
        FC=$gfortran "$cmake" -S "$here" -B "$language" -Dsteptrace_DIR="$libdir/cmake/steptrace" \
            -DLANGUAGE="$language" -DCOMPONENTS="$components" -DPARTS="$(echo "$*" | tr ' ' ';')" &&
            "$cmake" --build "$language"
    } >log 2>&1 || fail "CMake, $language: $(cat log)"
    for part; do
        check_program "CMake, $language, $part" "$part" "$language/with-$part"
    done
}

cuda='' mpi='' pmpi=''
if have_part cuda; then cuda=cuda; fi
if have_part mpi; then mpi=mpi pmpi=pmpi; fi

# With no components named CMake takes the default MPI, which may not be the one that we need.
components=$mpi
[ "$mpicc" != "$(command -v mpicc)" ] || components=''
consume C "${components:+$mpi;$cuda}" steptrace $cuda $mpi $pmpi

if have_tool C++ "${CXX%% *}"; then
    consume CXX "$mpi" steptrace $mpi
fi
if have_tool Fortran "$gfortran" gfortran; then
    consume Fortran "$pmpi" steptrace $mpi $pmpi
fi
