# shellcheck shell=sh
# Sourced by the tests that need the kernel's perf events. Root would be allowed more than users are.
# shellcheck source=tests/command/common.sh
. "${top_srcdir:?}/tests/command/common.sh"
touch out err

# measured TROUBLE [VARIABLE=VALUE...] leaves the profile in `out`.
measured() {
    trouble=$1
    shift
    unprivileged env STEPTRACE_OUTPUT=out.json "$@" "${top_builddir:?}/tests/command/measured" \
        "$trouble" 2>err || fail "status $? with '$trouble' and $*"
    mv out.json out
}

unprivileged() {
    if [ "$(id -u)" = 0 ] && setpriv --bounding-set=-all true 2>/dev/null; then
        setpriv --bounding-set=-all "$@"
    else
        "$@"
    fi
}

# need MEASURE
need() {
    measured '' STEPTRACE_MEASURE="$1"
    if grep -E 'not measuring|no functions' err; then exit 77; fi
}

row() {
    echo "first(.loops[].steps[] | select(.name == \"$1\"))"
}
