#!/bin/sh
# The public headers under each compiler and standard: plain, disabled and optional.
# shellcheck disable=SC2086 source=tests/languages/common.sh
. "${top_srcdir:?}/tests/languages/common.sh"
need objdump

strict='-Werror -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wsign-conversion -Wundef
    -Wcast-qual -Wcast-align -Wformat=2 -Wdouble-promotion -Wredundant-decls -Wmissing-declarations'
strict_c="$strict -Wstrict-prototypes -Wmissing-prototypes -Wc++-compat"
strict_cxx="$strict -Wold-style-cast -Wzero-as-null-pointer-constant -Wextra-semi -Weffc++"

modes='-USTEPTRACE_DISABLE -DSTEPTRACE_DISABLE -DSTEPTRACE_OPTIONAL'

compiles_cleanly() {
    for mode in $modes; do
        $1 -std=c11 $strict_c $mode $include -O2 -c "$here/annotated.c"
        for standard in 11 17 20; do
            $1 -x c++ -std=c++$standard $strict_cxx $mode $include -fsyntax-only \
                "$here/annotated.c" "$here/annotated.cpp"
        done
    done
    echo "ok: $1 gives no warning"
}

# One line for each name that a macro takes.
cat >names.c <<'END'
STEPTRACE_ITERATION_BEGIN(NAME);
STEPTRACE_ITERATION_END(NAME);
STEPTRACE_ITERATION_SCOPE(NAME);
STEPTRACE_BEGIN(NAME);
STEPTRACE_END(NAME);
STEPTRACE_SCOPE(NAME);
STEPTRACE_BEGIN_AT(2, NAME);
STEPTRACE_END_AT(2, NAME);
STEPTRACE_SCOPE_AT(2, NAME);
STEPTRACE_NEXT(NAME, "b");
STEPTRACE_NEXT("a", NAME);
STEPTRACE_MARK(NAME);
STEPTRACE_SET(NAME, 1);
STEPTRACE_ADD(NAME, 1);
END
awk '{ print "void f" NR "(const char *name) { " $0 " }" }' names.c >functions.c

# lines_refused COMPILER NAME
lines_refused() {
    $1 $include -include steptrace.h "-DNAME=$2" -fsyntax-only functions.c 2>&1 |
        sed -n 's/^functions.c:\([0-9]*\):[0-9]*: error.*/\1/p' | sort -u | wc -l
}

takes_only_literals() {
    for options in '-x c' '-x c++' '-x c -DSTEPTRACE_DISABLE' '-x c++ -DSTEPTRACE_DISABLE'; do
        $1 $options $include -include steptrace.h '-DNAME="a" "b"' -fsyntax-only functions.c
        expect "$1 $options refuses a variable in every macro" "$(wc -l <names.c)" \
            "$(lines_refused "$1 $2 $options" name)"
    done
}

# compiles_in COMPILER WHAT OPTION...
compiles_in() {
    compiler=$1 what=$2
    shift 2
    for mode in $modes; do
        $compiler -Werror -Wall -Wextra $mode $include "$@" -c "$here/places.c"
    done
    echo "ok: $compiler, $what"
}

# Every plain word of the headers but the language's own, as a macro that breaks what uses it.
cat "$top_srcdir"/include/steptrace.h "$top_srcdir"/include/steptrace/*.h |
    grep -ow '[a-z][a-z_]*' | sort -u |
    grep -vxE 'steptrace.*|const|defined|do|double|int|nullptr|sizeof|static.*|struct|void|while' |
    grep -vxE 'and|not|or' |
    sed 's/.*/#undef &\n#define & !/' >words.h

compiles_anywhere() {
    compiles_in $1 'in a C99 inline function' -std=c99 -DSPECIFIER=inline
    compiles_in $1 'the macros there, with -pedantic' -std=c99 -DSPECIFIER=inline -pedantic \
        -DCORE_MACROS_ONLY
    compiles_in $1 'with inline defined away' -Dinline=
    compiles_in $1 'under default(none)' -fopenmp
    for language in c c++; do
        compiles_in $1 "$language, after macros named like attributes" -x $language -Dunused=! \
            -Dused=! -Dcleanup=! -Dalways_inline=! -Dvisibility=! -Dweak=! -Dsection=!
        compiles_in $1 "$language, among macros of every name" -x $language -I. '-DWORDS="words.h"'
    done
}

# Sorted, because a compiler may schedule independent instructions either way.
instructions() {
    "$@" $include -O2 -DSTEPTRACE_DISABLE -c -o code.o
    objdump -d --no-show-raw-insn code.o | cut -f 2 | sort
}

vanishes() {
    for source in annotated.c annotated.cpp; do
        instructions $1 "$here/$source" >annotated.s
        instructions $1 "$here/$source" -DBARE >bare.s
        grep -q '<simulate>' bare.s
        diff bare.s annotated.s || fail "$1 leaves instructions in $source"
        $1 $include -O0 -DSTEPTRACE_DISABLE -c -o code.o "$here/$source"
        ! nm -u code.o | grep steptrace || fail "$source needs the library under $1 -O0"
    done
    $1 $include -DSTEPTRACE_DISABLE "$here/once.c" -o once
    ./once
    echo "ok: under STEPTRACE_DISABLE, $1 leaves only the evaluation of numbers"
}

tested=
for compiler in gcc clang; do
    if ! $compiler -x c++ -fsyntax-only /dev/null; then
        echo "SKIP: $compiler is not installed for C and C++"
        continue
    fi
    compiles_cleanly $compiler
    case $compiler in
    gcc) takes_only_literals gcc -ftrack-macro-expansion=0 ;;
    clang) takes_only_literals clang -ferror-limit=0 ;;
    esac
    compiles_anywhere $compiler
    vanishes $compiler
    tested=yes
done
[ -n "$tested" ] || skip "neither gcc nor clang is installed"
