#!/bin/sh
# Runs the manual's recipes for jq, gnuplot and pandas, taken from its own text.
# shellcheck source=tests/command/common.sh
. "${top_srcdir:?}/tests/command/common.sh"

python=
for candidate in python3 /usr/bin/python3; do
    if [ -z "$python" ] && "$candidate" -c 'import pandas' 2>/dev/null; then
        python=$candidate
    fi
done
if [ -z "$python" ] || ! command -v gnuplot >/dev/null; then
    echo "pandas or gnuplot is not installed"
    exit 77
fi

# Each fenced block becomes a file, such as blocks/data.md-8.sh.
mkdir blocks
for page in "$top_srcdir"/doc/*.md "$top_srcdir/README.md"; do
    awk -v page="${page##*/}" '
        /^```/ { file = file == "" && /^```(sh|python)$/ ? "blocks/" page "-" NR "." substr($0, 4) : ""; next }
        file != "" { print > file }' "$page"
done

simulate old.json steady 1
simulate new.json steady slow 2
job ranks-1.json 1
job ranks-4.json 4
cp ranks-4.json job.json
STEPTRACE_INTERVAL=5 simulate run.json,run.jsonl

# The recipes start from saved runs. One follows a file for ever, and here stops at its end.
grep -lE '(^|[| ])jq ' blocks/*.sh >recipes
[ "$(wc -l <recipes)" -ge 10 ] || fail "the recipes were not found"
while read -r recipe; do
    sed 's/^\(tail .*\) -F /\1 /' "$recipe" >recipe.sh
    sh -e recipe.sh >out 2>err </dev/null || fail "$recipe: status $?"
    [ ! -s err ] || fail "$recipe wrote to standard error"
    [ -s out ] || grep -q gnuplot "$recipe" || fail "$recipe printed nothing"
    lacks null
done <recipes
grep -q '<svg' dashboard.svg || fail "gnuplot drew nothing"

# A merge must give the mean rank's times: force takes 16 ms on each of 4 ranks, and 64 on 1.
pandas_recipe=$(grep -l '^import pandas' blocks/data.md*.python)
for size in 1 4; do
    cp ranks-$size.json run.json
    sh -e "$(grep -l sort_by blocks/data.md*.sh)" >out
    prints "$(printf 'force\t%d' $((64 / size)))"
    cat "$pandas_recipe" - >recipe.py <<END
assert per_iteration.loc["step/force", "self_ns"] == 64e6 / $size
assert per_iteration.loc["step/force", "calls"] == 1
assert history["step/force"].dropna().to_dict() == {i: 64e6 / $size for i in range(1, 21)}
END
    "$python" recipe.py >out 2>err || fail "the pandas recipe, on $size ranks"
done
