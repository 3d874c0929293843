#!/bin/sh
# Optional annotations record if and only if the process has steptrace, however it came there.
# shellcheck disable=SC2086 source=tests/languages/common.sh
. "${top_srcdir:?}/tests/languages/common.sh"
need jq
need "${CXX%% *}"
core=$top_builddir/lib/.libs/libsteptrace.so
cc="$CC $CFLAGS $LDFLAGS -Wall -Wextra -Werror $include"
optional="$cc -DSTEPTRACE_OPTIONAL"
export STEPTRACE_OUTPUT=run.json STEPTRACE_WARMUP=0

is_silent() {
    what=$1
    shift
    rm -f run.json
    expect "$what, without steptrace" 0 "$("$@" 2>&1)"
    test ! -e run.json || fail "$what wrote a report"
}

# records WHAT LOOP COMMAND...
records() {
    what=$1 loop=$2
    shift 2
    rm -f run.json
    expect "$what is active" 3 "$("$@" 2>&1)"
    expect_json "$what" run.json \
        "[(.loops[] | .name, [.steps[1:][] | [.name, .depth, .calls]], .values[].total), problems]" \
        "[\"$loop\",[[\"advance\",1,3],[\"collide\",2,3],[\"solve\",2,3],[\"sweep\",3,3],[\"upload\",2,3]],21,[]]"
}

# in_each_way WHAT LINKER_ARGUMENT...
in_each_way() {
    engine=$1
    shift
    $optional "$here/host.c" "$@" -o host
    is_silent "$engine" ./host
    records "$engine under steptrace run" frame "$top_builddir/tools/steptrace" run -- ./host
    $cc "$here/host.c" "$@" $core_libs -o host
    records "$engine in a program that links steptrace" frame ./host
}

$optional -fPIC -c "$here/engine.c"
! nm -u engine.o | grep steptrace || fail "the engine needs a symbol of ours"
ar rc libengine.a engine.o
in_each_way 'a static library' libengine.a -no-pie -Wl,--gc-sections

$optional -fPIC -shared -ffunction-sections -Wl,--gc-sections "$here/engine.c" -o libengine.so
! nm -D libengine.so | grep steptrace || fail "the engine exports or needs a symbol of ours"
in_each_way 'a shared library' "$PWD/libengine.so"
records 'a program that links steptrace, under steptrace run' frame \
    "$top_builddir/tools/steptrace" run -- ./host

# The host is in C, and lacks the run-time libraries of C++ and of its sanitizers.
$optional -x c++ -fno-exceptions -fno-sanitize=all -fPIC -shared "$here/engine.c" -o plugin.so
$cc -DPLUGINS -DSTEPTRACE_DISABLE "$here/host.c" -ldl -o host
is_silent 'a C++ plugin' ./host ./plugin.so
records 'a plugin under steptrace run' program "$top_builddir/tools/steptrace" run ./host ./plugin.so
records 'a plugin that is loaded after steptrace' program ./host "$core" ./plugin.so
records 'a plugin that has run before steptrace is loaded' program ./host ./plugin.so "$core"

if command -v patchelf >/dev/null; then
    # As in a wheel or a conda package. Each change takes room at the start, where the notes are.
    cp "$core" core.so
    for library in plugin.so core.so; do
        for length in 100 5000 10000; do
            patchelf --set-rpath "/$(printf "%0${length}d" 0)" $library
        done
    done
    records 'after patchelf, the plugin first' program ./host ./plugin.so ./core.so
    records 'after patchelf, steptrace first' program ./host ./core.so ./plugin.so
else
    echo "SKIP: patchelf is not installed"
fi

$optional "$top_srcdir/tests/languages/disabled.c" -o control
expect 'control without steptrace' 'profile this process has no steptrace' \
    "$(./control | grep -o 'profile[^:]*')"
expect 'control under steptrace run' 'profile taken' \
    "$("$top_builddir/tools/steptrace" run ./control 2>/dev/null | grep profile)"

# Each public function is in reach, and one of the CUDA library falls back to a plain step.
functions=$(sed -n 's/^STEPTRACE_API[^(]*\(steptrace_[a-z_]*\)(.*/\1/p' \
    "$top_srcdir/include/steptrace.h" "$top_srcdir/include/steptrace/profile.h")
for function in ${functions:?}; do
    grep -qw "$function" "$top_srcdir/lib/runtime/optional.c" || fail "$function is not offered"
done
echo '#include <steptrace/cuda.h>
int main(void) { STEPTRACE_CUDA_SCOPE("kernel", 0); return steptrace_cuda_wait(); }' >gpu.c
$optional gpu.c -o gpu
"$top_builddir/tools/steptrace" run ./gpu
expect_json 'a GPU step without its library' run.json '[.loops[] | row("kernel") | .calls, .gpu]' \
    '[1,null]'
