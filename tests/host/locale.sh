#!/bin/sh
# A host with a decimal comma gets the same bytes as any other, and keeps its locale.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

if ! localedef -i de_DE -f UTF-8 ./de_DE.UTF-8; then
    echo "cannot make a German locale: install Debian's locales"
    exit 77
fi

export LOCPATH="$scratch" STEPTRACE_ECHO=on STEPTRACE_OUTPUT=trace,flat,sofa,sofa-ljson,folded
for german in 0 1; do
    if ! "${top_builddir:?}/tests/host/run" speaks_german $german 2>printed$german; then
        tail -n 5 printed$german
        exit 1
    fi
done
grep -q '[0-9]\.[0-9]' printed0
diff printed0 printed1
