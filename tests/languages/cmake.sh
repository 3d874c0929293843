#!/bin/sh
# The CMake package's paths, versions and components, in a layout of empty files.
# `make installcheck` builds real programs with it.
# shellcheck disable=SC2154 source=tests/languages/common.sh
. "${top_srcdir:?}/tests/languages/common.sh"
need "$cmake" cmake

# Made for one prefix with a multiarch libdir, and laid out in another.
libdir=$(pwd -P)/moved/usr/lib/some-linux-gnu
package=$libdir/cmake/steptrace
mkdir -p "$package" moved/usr/include project
touch moved/usr/include/steptrace.h "$libdir/libsteptrace.so" "$libdir/libsteptrace-cuda.so"
ln -s usr/lib moved/lib
"$top_srcdir/lib/languages/cmake-config.sh" /opt/x/lib/some-linux-gnu /opt/x/include \
    >"$package/steptraceConfig.cmake"
cp "$top_builddir/lib/languages/steptraceConfigVersion.cmake" "$package"

# find_package ARGUMENTS [FOLDER]: prints whether it was found, and leaves the rest in a log.
find_package() {
    cat >project/CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.10)
project(finder NONE)
foreach(twice 1 2)
  find_package(steptrace $1 NO_DEFAULT_PATH PATHS "${2:-$package}")
endforeach()
if(steptrace_FOUND)
  get_target_property(headers steptrace::cuda INTERFACE_INCLUDE_DIRECTORIES)
  get_target_property(library steptrace::steptrace IMPORTED_LOCATION)
  message("found: \${headers} \${library}")
endif()
END
    rm -rf build
    "$cmake" -Werror=dev -S project -B build >log 2>&1 || fail "$(cat log)"
    if grep -q '^found:' log; then echo yes; else echo no; fi
}

paths="^found: $(pwd -P)/moved/usr/include $libdir/libsteptrace.so\$"
expect 'no version' yes "$(find_package '')"
expect_text 'a moved multiarch prefix' log "$paths"
expect 'through a link' yes "$(find_package '' "$PWD/moved/lib/some-linux-gnu/cmake/steptrace")"
expect_text 'paths behind the link' log "$paths"

major=${version%%.*}
expect 'this version' yes "$(find_package "$version EXACT")"
expect 'this major version' yes "$(find_package "$major")"
expect 'a later minor version' no "$(find_package "$major.999")"
expect 'an earlier major version' no "$(find_package "$((major - 1)).1")"
expect 'a range with it' yes "$(find_package "0.1...$version")"
expect 'a range up to it' no "$(find_package "0.1...<$version")"

expect 'a component' yes "$(find_package 'COMPONENTS cuda')"
expect 'an absent optional one' yes "$(find_package 'OPTIONAL_COMPONENTS cuda mpi')"
expect 'an absent one' no "$(find_package 'COMPONENTS mpi')"
expect_text 'the reason' log 'component mpi was not installed'
expect 'an unknown one' no "$(find_package 'COMPONENTS opencl')"
expect_text 'the choices' log 'opencl does not exist'
