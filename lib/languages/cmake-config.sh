#!/bin/sh
# Usage: cmake-config.sh LIBDIR INCLUDEDIR [MPICC MPICXX MPIFC]
# Prints the CMake package. It finds the headers from its own place, so that a prefix can move, and
# the way there is computed, because a libdir may be of any depth.
set -eu
path=$(realpath -ms --relative-to="$1" "$2")
sed -e "s|@lib_to_include@|$path|" -e "s|@MPICC@|${3:-}|" -e "s|@MPICXX@|${4:-}|" \
    -e "s|@MPIFC@|${5:-}|" "$(dirname "$0")/steptraceConfig.cmake.in"
