#!/bin/sh
# Building steptrace itself with fast math, and with too old a cJSON.
# shellcheck source=tests/languages/common.sh
. "${top_srcdir:?}/tests/languages/common.sh"

# Compiled and linked as our code is, it must see NaN and keep small numbers.
cat >probe.c <<'END'
#include <float.h>
#include <math.h>
int main(void)
{
    volatile double zero = 0, small = DBL_MIN, smaller = small / 4;
    return !isnan(zero / zero) + 2 * (smaller == 0);
}
END
# shellcheck disable=SC2016 # for make
printf '$(at):\n\t$(COMPILE) -c $@.c -o $@.o\n\t$(LINK) $@.o\n' >probe.mk

for flags in -Ofast '-O2 -ffast-math' '-O2 -ffinite-math-only -funsafe-math-optimizations'; do
    rm -f probe
    MAKEFLAGS='' make -s -C "$top_builddir" -o Makefile -f Makefile -f "$work/probe.mk" \
        at="$work/probe" "$work/probe" CFLAGS="$flags" LDFLAGS="$flags"
    ./probe || fail "$flags: status $?"
    echo "ok: $flags"
done

[ ! -f "$top_srcdir/config.status" ] || skip "configure cannot run again in a tree built in place"
printf '%s\n' 'Name: libcjson' 'Description: old' 'Version: 1.7.12' >libcjson.pc
: >cJSON.h
for setting in "PKG_CONFIG_PATH=$work" "CJSON_CFLAGS=-I$work"; do
    ! "$top_srcdir/configure" "$setting" >out.txt 2>&1 || fail "configure accepts $setting"
    expect_text "an old cJSON is refused, by ${setting%%=*}" out.txt 'cJSON 1.7.13 or later is needed'
done
