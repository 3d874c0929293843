#!/bin/sh
# scale, on a job whose times are known.
# shellcheck source=tests/command/common.sh
. "${top_srcdir:?}/tests/command/common.sh"

for size in 1 2 4 8 16; do
    job n$size.json $size
done
# shellcheck disable=SC2016
tools='def near(x): (. - x | fabs) < 1e-9; def row(p): .loops[0].rows[] | select(.path == p).points;'

expect 0 scale n16.json n2.json n1.json n8.json n4.json --json
holds '[.sizes[].size] == [1, 2, 4, 8, 16] and .by == "ranks"'
holds "$tools"'row(["force"]) | all(.speedup == .size and .efficiency == 1)'
holds "$tools"'row([])[4] | .time_ns == 12.75e6 and (.speedup | near(105 / 12.75))'
holds "$tools"'row(["output"])[4] | (.speedup | near(1)) and .mean_rank_ns == 1e6 / 16'
holds "$tools"'row(["exchange"]) | .[0].time_ns == 0 and all(.speedup == null)'
holds '[.loops[0].bottlenecks[] | [.path, .scales_to, .wait]] ==
    [[["solve", "coarse"], 4, false], [["output"], 1, false], [["exchange"], 1, true]]'
holds "$tools"'.loops[0].bottlenecks[0].share | near(1.5 / 12.75)'

expect 0 scale n*.json
prints 'solve/coarse stops scaling after 4 ranks: it takes 8.00 ms at 1 rank and 2.00 ms at 16 ranks'
prints 'its slowest rank takes 16.00 times as long as the mean one'
prints 'Waiting in exchange does not scale: it takes no time at 1 rank'
expect 0 scale n1.json n2.json
prints 'No step stops scaling.'
expect 0 scale n*.json -o out.csv
grep -qx '"step",0,"step/solve/coarse",step,0,8,1,2000000,2000000,2000000,2000000,4,0.5' out.csv ||
    fail "the CSV lacks coarse at 8 ranks"
expect 0 scale n*.json -f markdown
prints '| step |'

# Steps that are each too small to name add up in their parent.
jq '.loops[].steps |= map(select(.name != "coarse"))' n1.json >fewer1.json
jq '.loops[].steps |= map(select(.name != "coarse"))' n16.json >fewer16.json
expect 0 scale fewer1.json fewer16.json --json
holds '.loops[0].bottlenecks[0].path == ["solve"]'

# Against 4 ranks, weak: twice the ranks with twice the work.
job double8.json 8 200
expect 0 scale n4.json double8.json --weak --json
holds "$tools"'row(["force"])[1] | .efficiency == 1 and .speedup == 2'
holds "$tools"'row(["solve", "coarse"])[1].efficiency == 0.5'

# Repeats are pooled, and one slow run among them names no step.
job slow2.json 2 300
expect 0 scale n1.json n2.json slow2.json --json
holds '.sizes[1].runs == 2 and .loops[0].bottlenecks == []'
holds "$tools"'row(["force"])[1] | [.min_ns, .time_ns, .max_ns] == [32e6, 64e6, 96e6]'

STEPTRACE_META='threads=2,mesh=fine' simulate t2.json odd
STEPTRACE_META='threads=8,mesh=fine' simulate t8.json odd
expect 0 scale t2.json t8.json --by threads --loop relax --json
holds '.by == "threads" and .loops[0].rows[0].points[1].efficiency == 0.25'
expect 0 scale t2.json t8.json --by threads -f html
prints '<svg'
prints '&#60;script&#62;'
lacks '<script'
lacks 'nan'
lacks "$(printf '\033')"

refuses 'two files or more' scale n1.json
refuses 'all runs have 1 rank, and scale needs two sizes or more' scale t2.json t8.json
says 'use --by threads'
refuses 't2.json has no "cores" in its meta, only mesh, threads' scale t2.json t8.json --by cores
refuses 't2.json has mesh=fine, and a size must be a number' scale t2.json t8.json --by mesh
refuses 'no loop in common' scale t2.json n2.json
says 'n2.json has no iteration of the loop animate'
PMI_RANK=1 PMI_SIZE=2 simulate one%r.json
refuses 'one1.json is only rank 1 of 2' scale t2.json one1.json
jq '.run.clock = "counter"' n2.json >real.json
refuses "n1.json was timed by its program's own clock" scale n1.json real.json
warns 'hold the same run' scale n1.json n2.json n2.json
STEPTRACE_META=cells=100 job small.json 2
STEPTRACE_META=cells=200 job large.json 2
warns 'large.json and small.json count as repeats, but differ in cells' scale n1.json small.json large.json
