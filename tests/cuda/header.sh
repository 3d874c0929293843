#!/bin/sh
# <steptrace/cuda.h> in C and C++, with none of CUDA's headers, and compiled out.
set -eu
: "${top_srcdir:?}" "${CC:?}" "${CXX:?}"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cat >"$work/use.c" <<'END'
#include <steptrace/cuda.h>

static int evaluations;

static struct CUstream_st *stream(void)
{
    evaluations++;
    return NULL;
}

int main(void)
{
    const char *name = "at run time";
    STEPTRACE_CUDA_SCOPE("outer", stream());
    STEPTRACE_CUDA_SCOPE("inner", stream());
    STEPTRACE_CUDA_BEGIN(STEP, stream());
    STEPTRACE_CUDA_END("step", stream());
    steptrace_cuda_begin(name, NULL);
    steptrace_cuda_end(name, NULL);
    return steptrace_cuda_wait() + (evaluations != 4);
}
END

compile() {
    step=$1
    shift
    # shellcheck disable=SC2086 # The compiler's command has several words.
    $compiler -Wall -Wextra -Wpedantic -Wshadow -Werror -I"$top_srcdir/include" -DSTEP="$step" \
        "$work/use.c" "$@"
}

for compiler in "$CC -std=c11" "$CXX -std=c++11 -Wold-style-cast -x c++"; do
    echo "$compiler"
    compile '"step"' -fsyntax-only
    compile '"step"' -fsyntax-only -DCUDA_API_PER_THREAD_DEFAULT_STREAM
    compile '"step"' -DSTEPTRACE_DISABLE -DCUDA_API_PER_THREAD_DEFAULT_STREAM -o "$work/use"
    "$work/use"
    for switch in -USTEPTRACE_DISABLE -DSTEPTRACE_DISABLE; do
        if compile name -fsyntax-only "$switch" 2>/dev/null; then
            echo "a macro took a name that is no literal ($switch)"
            exit 1
        fi
    done
done
