# What the checks of an installed steptrace share.
# shellcheck shell=sh disable=SC2034,SC2154 source=tests/languages/common.sh
. "${top_srcdir:?}/tests/languages/common.sh"
: "${libdir:?}"

# A sanitized library needs its sanitizers in every program.
FFLAGS=$(echo "$CFLAGS" | tr ' ' '\n' | sed -n '/^-fsanitize=/p' | xargs)
CXXFLAGS="$CXXFLAGS $FFLAGS"
export CXXFLAGS FFLAGS

# have WHAT COMMAND...: the command's status, and a visible skip if it fails.
have() {
    what=$1
    shift
    "$@" >/dev/null || ! echo "SKIP: $what"
}

have_part() {
    have "$1: steptrace-$1 is not installed" test -e "$libdir/libsteptrace-$1.so"
}

have_tool() {
    have "$1: ${3:-$2} is not installed" command -v "$2"
}

# check_program WHAT PART PROGRAM
check_program() {
    rm -f run*.json
    if [ "$2" = mpi ] || [ "$2" = pmpi ]; then
        have_tool "running $1" "$mpirun" mpirun || return 0
        launch 2 env STEPTRACE_OUTPUT=run.json "$3"
    else
        STEPTRACE_OUTPUT=run.json "$3"
    fi
    expect_text "$1" run.json '"consumed"'
    [ "$2" != pmpi ] || expect_text "$1, its MPI call" run.json '"MPI_Barrier"'
}
