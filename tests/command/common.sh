# shellcheck shell=sh
# Sourced by the command's tests, which then run in a directory of their own.
set -eu
: "${top_srcdir:?}" "${top_builddir:?}"
PATH=$top_builddir/tools:$PATH
unset NO_COLOR

if ! command -v jq >/dev/null; then
    echo "jq is not installed"
    exit 77
fi
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
    echo "FAILED: $*"
    tail -n 60 out err
    exit 1
}

# simulate OUTPUTS [ARGUMENT...]
simulate() {
    outputs=$1
    shift
    STEPTRACE_OUTPUT=$outputs "$top_builddir/tests/command/simulate" "$@"
}

# expect STATUS ARGUMENT... runs the command, and leaves what it printed in `out` and `err`.
expect() {
    wanted=$1 status=0
    shift
    steptrace "$@" >out 2>err || status=$?
    [ "$status" = "$wanted" ] || fail "steptrace $*: status $status, not $wanted"
    [ "$status" = 2 ] || [ ! -s err ] || fail "steptrace $*: wrote to standard error"
}

# refuses CAUSE ARGUMENT...
refuses() {
    cause=$1
    shift
    expect 2 "$@"
    grep -qF -- "$cause" err || fail "steptrace $*: the message lacks '$cause'"
    [ ! -s out ] || fail "steptrace $*: wrote to standard output"
}

# warns WARNING ARGUMENT...
warns() {
    warning=$1
    shift
    steptrace "$@" >out 2>err || fail "steptrace $*: status $?"
    says "$warning"
}

says() {
    grep -qF -- "$1" err || fail "no warning '$1'"
}

prints() {
    grep -qF -- "$1" out || fail "no '$1'"
}

lacks() {
    ! grep -qF -- "$1" out || fail "there is '$1'"
}

# holds FILTER checks `out` with jq.
holds() {
    jq -e "$@" out >/dev/null || fail "not true: $*"
}

same() {
    cmp "$1" "$2" || fail "$1 differs from $2"
}

# job FILE SIZE [PERCENT] saves the merged ranks of the job in parallel.c.
job() {
    for number in $(seq 0 $(($2 - 1))); do
        PMI_RANK=$number PMI_SIZE=$2 STEPTRACE_OUTPUT=part%r.json \
            "$top_builddir/tests/command/parallel" "$number" "$2" "${3:-100}"
    done
    steptrace merge --ranks part*.json -o "$1"
    rm part*.json
}
