#!/bin/sh
# steptrace beside the timers that are installed. PETSc is found by pkg-config. SOFA and Tracy are
# looked for in $PEERS, a prefix with conda-forge's sofa-devel and tracy-profiler-client.
set -eu
: "${top_srcdir:?}" "${top_builddir:?}" "${CXX:=c++}" "${PEERS:=/usr}"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

build() {
    name=$1
    shift
    $CXX -O2 -std=c++20 -w -I"$top_srcdir/include" -I"$top_srcdir/tests" \
        "$top_srcdir/tests/bench/peer.cpp" -o "$scratch/$name" "$@"
}

libraries=$top_builddir/lib/.libs
build steptrace -L"$libraries" -Wl,-rpath,"$libraries" -lsteptrace
if [ -d "$PEERS/include/Sofa.Helper" ]; then
    build SOFA -DPEER_SOFA -I"$PEERS/include/Sofa.Helper" -I"$PEERS/include/Sofa.Config" \
        -I"$PEERS/include/Sofa.Type" -L"$PEERS/lib" -Wl,-rpath,"$PEERS/lib" -lSofa.Helper
fi
if pkg-config --exists petsc mpi-cxx; then
    # shellcheck disable=SC2046 # a list of flags
    build PETSc -DPEER_PETSC $(pkg-config --cflags --libs petsc mpi-cxx)
fi
# Tracy's client broadcasts on the network, so it only runs where it can be cut off from it.
if [ -d "$PEERS/include/tracy" ] && unshare -n true 2>/dev/null; then
    build Tracy -DPEER_TRACY -DTRACY_ENABLE -I"$PEERS/include/tracy" -L"$PEERS/lib" \
        -Wl,-rpath,"$PEERS/lib" -lTracyClient -pthread
fi

# PETSc starts MPI, which needs neither a helper process nor a network for one rank.
export OMPI_MCA_ess_singleton_isolated=1 OMPI_MCA_btl=self
echo "Iterations that vary, 5 million pairs, each timer in a process of its own:"
for name in steptrace SOFA PETSc Tracy; do
    if [ ! -x "$scratch/$name" ]; then
        echo "$name: skipped, as it is not installed or cannot be kept off the network"
    elif [ $name = Tracy ]; then
        unshare -n "$scratch/$name" $name
    else
        "$scratch/$name" $name
    fi
done
