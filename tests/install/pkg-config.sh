#!/bin/sh
# Builds and runs programs against the installed steptrace, with flags from pkg-config.
# shellcheck disable=SC2046,SC2086,SC2154 source=tests/install/common.sh
. "${top_srcdir:?}/tests/install/common.sh"
export PKG_CONFIG_PATH="${pkgconfigdir:?}${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}"

# consume LANGUAGE PART COMPILER-AND-SOURCES...
consume() {
    language=$1 part=$2
    shift 2
    package=steptrace-$part
    [ "$part" != core ] || package=steptrace
    "$@" "-DWITH_$(echo "$part" | tr '[:lower:]' '[:upper:]')" $LDFLAGS -o consumer \
        $($pkg_config --cflags --libs "$package") -Wl,-rpath,"$libdir"
    check_program "pkg-config, $language, $part" "$part" ./consumer
}

expect 'pkg-config, version' "$version" "$($pkg_config --modversion steptrace)"
module=$($pkg_config --variable=fortran_source steptrace)

consume C core $CC $CFLAGS "$here/consumer.c"
if have_tool C++ "${CXX%% *}"; then
    consume C++ core $CXX $CXXFLAGS "$here/consumer.cpp"
fi
if have_tool Fortran "$gfortran" gfortran; then
    consume Fortran core $gfortran $FFLAGS "$module" "$here/consumer.F90"
fi
if have_part cuda; then
    consume C cuda $CC $CFLAGS "$here/consumer.c"
fi
if have_part mpi; then
    consume C mpi $CC $CFLAGS "$here/consumer.c"
    consume C pmpi $CC $CFLAGS -DWITH_MPI "$here/consumer.c"
    if have_tool 'C++ with MPI' "$mpicxx" mpicxx; then
        consume C++ mpi $mpicxx $CXXFLAGS "$here/consumer.cpp"
    fi
    if have_tool 'Fortran with MPI' "$gfortran" gfortran && have_tool Fortran "$mpifc" mpif90; then
        consume Fortran mpi $mpifc $FFLAGS "$module" \
            "$($pkg_config --variable=fortran_source steptrace-mpi)" "$here/consumer.F90"
    fi
fi
