#!/bin/sh
# Each library that was built exports exactly the symbols listed for it in exports/.
set -eu
lists=${top_srcdir:?}/tests/host/exports
status=0
for library in ${shared_libraries:?}; do
    name=$(basename "$library" .la)
    echo "$name"
    # Sanitizers add symbols of their own, with reserved names.
    nm -D --defined-only "${top_builddir:?}/$(dirname "$library")/.libs/$name.so" |
        awk '$3 !~ /^__/ { print $3 }' | LC_ALL=C sort | diff -u "$lists/$name.txt" - || status=1
done
exit $status
