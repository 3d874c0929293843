#!/bin/sh
# Under STEPTRACE_DISABLE no public function needs the library, and control reaches one that is there.
# shellcheck disable=SC2086 source=tests/languages/common.sh
. "${top_srcdir:?}/tests/languages/common.sh"
need "${CXX%% *}"
export STEPTRACE_OUTPUT=none

headers='steptrace.h steptrace/profile.h steptrace/cuda.h'
[ "$have_mpi" != yes ] || headers="$headers steptrace/mpi.h"
{
    printf '#include <%s>\n' $headers
    echo 'void (*volatile functions[])(void) = {'
    (cd "$top_srcdir/include" && cat $headers) |
        sed -n 's/^STEPTRACE_API[^(]*\(steptrace_[a-z_]*\)(.*/(void (*)(void))\1,/p'
    echo '}; int main(void) { return !functions[0]; }'
} >all.c
expect_text 'the functions were found' all.c 'steptrace_profile_text,'

# results CONFIGURE WRITE HELP PROFILE
results() {
    printf '%s\n' 'parse 0: a -- --steptrace-level=3' "configure $1" 'flush 0' "write $2" 'last -1' \
        "help $3" "version ${version:?}" 'clock 1' "profile $4" 'get -1 nan'
}

run() {
    ./disabled --steptrace-level=2 a -- --steptrace-level=3 2>/dev/null
}

for compiler in "$CC -x c -std=c99" "$CXX -x c++"; do
    build="$compiler $CFLAGS $LDFLAGS -Wall -Wextra -Werror -DSTEPTRACE_DISABLE $include"
    $build ${mpi_cflags?} -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX all.c -o all
    ./all
    echo "ok: $compiler links every function with no library"

    $build "$here/disabled.c" -o disabled
    expect "$compiler, with no library" \
        "$(results 0 0 0 'the program was built with STEPTRACE_DISABLE and without the library')" \
        "$(run)"
    $build -fPIC -shared "$here/disabled.c" -o libdisabled.so
    $CC $CFLAGS $LDFLAGS "$PWD/libdisabled.so" -o disabled
    expect "$compiler, in a shared library" 'configure 0' "$(run | grep configure)"

    $build -fPIE "$here/disabled.c" -o disabled -Wl,--as-needed $core_libs
    expect "$compiler, with the library" "$(results -1 -1 1 taken)" "$(run)"
done
