#!/bin/sh
# Fuzzes tests/fuzz/TARGET.c with libFuzzer, under ASan and UBSan:
#
#     tests/fuzz/run.sh TARGET SECONDS [LIBFUZZER-OPTION...]
#
# The random seed is fixed, so with -runs=N and a new folder, a run is repeatable. It starts from
# the files in tests/fuzz/seeds/TARGET and the words in tests/fuzz/TARGET.dict, if there are any.
# The build, the corpus and any failing input go to $FUZZ_DIR, by default ./build-fuzz.
set -eu

here=$(cd "$(dirname "$0")" && pwd)
tree=$(cd "$here/../.." && pwd)
if [ $# -lt 2 ] || [ ! -f "$here/$1.c" ]; then
    echo "usage: $0 TARGET SECONDS [LIBFUZZER-OPTION...], with TARGET.c in $here" >&2
    exit 2
fi
target=$1
seconds=$2
shift 2

clang=${CLANG:-clang}
if ! command -v "$clang" >/dev/null; then
    echo "Fuzzing needs clang and its run-time libraries (clang, libclang-rt-dev)."
    exit 77
fi
flags='-O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'

[ -f "$tree/configure" ] || autoreconf -i "$tree"
mkdir -p "${FUZZ_DIR:=build-fuzz}/corpus/$target"
cd "$FUZZ_DIR"
[ -f Makefile ] || "$tree/configure" --quiet --with-mpi=no CC="$clang" CFLAGS="$flags"
make -s lib/libcore.la
# shellcheck disable=SC2046,SC2086 # these are lists of flags
./libtool --quiet --tag=CC --mode=link "$clang" -std=c11 -pthread $flags -fsanitize=fuzzer \
    -D_GNU_SOURCE -include config.h -I"$tree/include" -I"$tree/lib" -I"$tree/tests" \
    $(pkg-config --cflags libcjson) -o "fuzz-$target" "$here/$target.c" lib/libcore.la

[ ! -f "$here/$target.dict" ] || set -- "-dict=$here/$target.dict" "$@"
[ ! -d "$here/seeds/$target" ] || set -- "$@" "$here/seeds/$target"
exec "./fuzz-$target" -seed=1 -max_total_time="$seconds" -timeout=30 \
    -artifact_prefix="$PWD/$target-" "corpus/$target" "$@"
