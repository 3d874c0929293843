# What the scripts here and in tests/mpi share. It moves to an empty folder that goes at exit.
# shellcheck shell=sh disable=SC2034,SC2086
set -eu
: "${top_srcdir:?}" "${top_builddir:?}"
gfortran='' mpifc='' mpirun='' have_mpi=''
# shellcheck disable=SC1091
. "$top_builddir/tests/languages/tools.sh"

here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

include="-I$top_srcdir/include"
core_libs="-L$top_builddir/lib/.libs -Wl,-rpath,$top_builddir/lib/.libs -lsteptrace"
strict_fortran='-std=f2008 -pedantic -Wall -Wextra -Wimplicit-interface -Werror'

skip() {
    echo "SKIP: $*"
    exit 77
}

fail() {
    echo "FAIL: $*"
    exit 1
}

need() {
    command -v "$1" >/dev/null || skip "${2:-$1} is not installed"
}

# expect WHAT WANTED GOT
expect() {
    [ "$2" = "$3" ] || fail "$1: wanted $2, got $3"
    echo "ok: $1"
}

# expect_json WHAT FILE FILTER WANTED
expect_json() {
    expect "$1" "$4" "$(jq -c "
        def loop(\$name): .loops[] | select(.name == \$name);
        def row(\$name): .steps[] | select(.name == \$name);
        def value(\$name): .values[] | select(.name == \$name);
        def rows: [.steps[1:][] | [.name, .depth, .calls, .total_ns]];
        def problems: [.loops[].problems[] | [.kind, .name, .count]];
        $3" "$2")"
}

# expect_text WHAT FILE PATTERN
expect_text() {
    grep -q -e "$3" "$2" || fail "$1: no '$3' in: $(cat "$2")"
    echo "ok: $1"
}

# The C compiler links, because it knows the sanitizers that the library may have been built with.
link_fortran() {
    $CC $CFLAGS $LDFLAGS "$@" -lgfortran -lm
}

# launch RANKS PROGRAM...: with no network, and with a time limit, since a fault may be a hang.
launch() {
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 \
        OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe \
        OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader \
        OMPI_MCA_oob_tcp_if_include=lo HYDRA_LAUNCHER=fork HYDRA_IFACE=lo UCX_TLS=self,sm \
        ASAN_OPTIONS="${ASAN_OPTIONS:-}:detect_leaks=0" \
        timeout 120 "$mpirun" -n "$@" </dev/null
}
