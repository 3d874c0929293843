#!/bin/sh
# A copy of the headers is enough for optional annotations, with any compiler and on any platform.
# shellcheck disable=SC2086 source=tests/languages/common.sh
. "${top_srcdir:?}/tests/languages/common.sh"
mkdir vendor
cp -R "$top_srcdir/include" "$top_srcdir/CMakeLists.txt" vendor
chmod -R u+w vendor
annotated=$top_srcdir/tests/languages/annotated
options='-DSTEPTRACE_OPTIONAL -Ivendor/include -O2 -Werror -Wall -Wextra -Wpedantic -Wconversion'
all='-include steptrace/profile.h -include steptrace/cuda.h'

have() {
    command -v "$1" >/dev/null || ! echo "SKIP: $1 is not installed"
}

# vanishes COMPILER SOURCE
vanishes() {
    $1 $options $all -S "$2" -o annotated.s
    $1 $options -S "$2" -o bare.s -DBARE
    grep -q simulate bare.s
    for file in annotated bare; do
        # Labels are numbered, and independent instructions come in either order.
        sed -n '/^[[:space:]][a-z]/s/\.L[A-Z]*[0-9_]*//gp; /^[[:space:]][a-z]/p' $file.s | sort >$file
    done
    diff bare annotated || fail "$1 leaves instructions in $2"
    echo "ok: $1 leaves nothing of ${2##*/}"
}

for compiler in x86_64-w64-mingw32-gcc musl-gcc; do
    have $compiler || continue
    vanishes "$compiler -std=c99" "$annotated.c"
    $compiler $options -Wno-sign-conversion -O0 "$top_srcdir/tests/languages/once.c" -o once
    $compiler $options -Wno-format "$top_srcdir/tests/languages/disabled.c" -o control
done
if have musl-gcc; then
    ./once
    expect 'control with musl' 'configure 0' "$(./control | grep configure)"
fi
! have x86_64-w64-mingw32-g++ || vanishes x86_64-w64-mingw32-g++ "$annotated.cpp"

if have clang; then
    # It does not claim to be GCC, so it stands for any other compiler.
    other='clang -fgnuc-version=0 -U__OPTIMIZE__'
    vanishes "$other" "$annotated.c"
    vanishes "$other" "$annotated.cpp"
    $other $options $all -E "$annotated.cpp" |
        awk '/^# [0-9]/ { ours = /vendor/; next } ours' >ours.ii
    expect_text "our headers' part was found" ours.ii steptrace_profile_load
    ! grep -E '__(attribute|asm|typeof|inline|builtin|atomic|thread)|pragma' ours.ii ||
        fail 'another compiler would meet an extension of GCC'
fi

# records WHAT PROGRAM
records() {
    expect "$1, alone" 0 "$("$2" 2>&1)"
    expect "$1, under steptrace run" 3 "$("$top_builddir/tools/steptrace" run -o none "$2" 2>&1)"
}

if have gcc; then
    gcc $options -flto "$here/host.c" "$here/engine.c" -o host
    records 'with -flto' ./host
    gcc $options -static -Wl,--fatal-warnings "$here/host.c" "$here/engine.c" -o host
    expect 'wholly static' 0 "$(./host)"
    expect 'and under steptrace run' 0 "$("$top_builddir/tools/steptrace" run ./host 2>/dev/null)"
fi

have "${cmake:-cmake}" || exit 0
cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.14)
project(engine C)
include(FetchContent)
FetchContent_Declare(steptrace URL "$PWD/vendor")
FetchContent_MakeAvailable(steptrace)
add_library(engine STATIC "$here/engine.c")
target_link_libraries(engine PRIVATE \$<BUILD_INTERFACE:steptrace::optional>)
install(TARGETS engine EXPORT engine)
install(EXPORT engine DESTINATION lib/cmake/engine)
add_executable(host "$here/host.c")
target_link_libraries(host PRIVATE engine steptrace::optional)
END
"$cmake" -S . -B build -Wno-dev >/dev/null
"$cmake" --build build >/dev/null
records FetchContent build/host
