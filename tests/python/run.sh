#!/bin/sh
# The package's tests that need no pandas. With arguments, it gives those to Python instead.
# shellcheck source=tests/python/common.sh
. "${top_srcdir:?}/tests/python/common.sh"
use_build
if [ $# != 0 ]; then
    "$python" "$@"
else
    need_modules pytest
    run_tests annotations control suspension workers
fi
