# shellcheck shell=sh
# Sourced by the scripts beside it. It leaves them in an empty folder.
set -eu
steptrace=${top_builddir:?}/tools/steptrace
programs=$top_builddir/tests/connect
unset KOKKOS_TOOLS_LIBS KOKKOS_PROFILE_LIBRARY NVTX_INJECTION64_PATH

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

skip() {
    echo "skipped: $1"
    exit 77
}

fail() {
    echo "FAILED: $1"
    cat "$work/out" "$work/err"
    exit 1
}

need_program() {
    test -x "$programs/$1" || skip "$2 was not found by configure"
    command -v jq >/dev/null || skip "jq is not installed"
}

# expect STATUS COMMAND...
expect() {
    wanted=$1 status=0
    shift
    "$@" >"$work/out" 2>"$work/err" || status=$?
    test "$status" = "$wanted" || fail "status $status, not $wanted, from: $*"
}

# run STATUS ARGUMENT...
run() {
    wanted=$1
    shift
    expect "$wanted" "$steptrace" run "$@"
}

said() {
    grep -qF -- "$1" "$work/err" || fail "it did not say: $1"
}

said_nothing() {
    test ! -s "$work/err" || fail "it should have said nothing"
}

printed() {
    test "$(cat "$work/out")" = "$1" || fail "the program's output is not: $1"
}

# holds FILTER [FILE]: the filter is true of the report, which has no problems.
holds() {
    jq -e 'def loop(name): .loops[] | select(.name == name);
           def row(name): .steps[1:][] | select(.name == name);
           ([.loops[].problems[]] == []) and ('"$1"')' "${2:-run.json}" >/dev/null ||
        fail "not true of ${2:-run.json}: $1"
}
