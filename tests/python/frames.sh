#!/bin/sh
# The package's tests that need pandas.
# shellcheck source=tests/python/common.sh
. "${top_srcdir:?}/tests/python/common.sh"
need_modules pytest pandas
use_build
run_tests frames one_tree
