#!/bin/sh
# The example drives SciPy, and draws its picture.
# shellcheck source=tests/python/common.sh
. "${top_srcdir:?}/tests/python/common.sh"
need jq
need_modules pandas scipy matplotlib
use_build
MPLCONFIGDIR=$PWD STEPTRACE_OUTPUT=run.json "$python" "$top_srcdir/examples/python/chain.py"
expect_text 'the picture' chain.png PNG
expect_json "each of the solver's evaluations is a step" run.json \
    'loop("frame") | [.iterations, row("forces").calls == value("evaluations").total, .problems]' \
    '[299,true,[]]'
