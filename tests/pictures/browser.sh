#!/bin/sh
# Opens the html report in Chromium. CHROMIUM names another build of it.
set -eu
export CHROMIUM="${CHROMIUM:-chromium}"
for tool in "$CHROMIUM" node; do
    if ! command -v "$tool" >/dev/null; then
        echo "$tool is not on PATH"
        exit 77
    fi
done
exec node "${top_srcdir:?}/tests/pictures/page.mjs" "${top_builddir:?}/tests/pictures/print-scene" \
    "$top_builddir/tools/steptrace"
