#!/bin/sh
# Each library that was built exports exactly the symbols listed for it in exports/.
set -eu
lists=${top_srcdir:?}/tests/host/exports
exported=$(mktemp)
trap 'rm -f "$exported"' EXIT

# The NVTX tool's entry point needs NVTX's headers.
left_out=InitializeInjectionNvtx2
if grep -q '^#define HAVE_NVTX' "${top_builddir:?}/config.h"; then
    left_out=
fi

status=0
for library in ${shared_libraries:?}; do
    name=$(basename "$library" .la)
    echo "$name"
    # Sanitizers add symbols of their own, with reserved names.
    nm -D --defined-only "$top_builddir/$(dirname "$library")/.libs/$name.so" |
        awk '$3 !~ /^__/ { print $3 }' | LC_ALL=C sort >"$exported"
    # An MPI call stands for its names in Fortran too.
    grep -vx "$left_out" "$lists/$name.txt" |
        awk '{ print } /^MPI_/ { print tolower($0) "_"; print tolower($0) "_f08_" }' |
        LC_ALL=C sort | diff -u - "$exported" || status=1
done
exit $status
