#!/bin/sh
# steptrace explain and diff.
# shellcheck source=tests/command/common.sh
. "${top_srcdir:?}/tests/command/common.sh"

simulate old.json,explain:live.txt 1
expect 0 explain old.json
same out live.txt
prints "relax (19 iterations): nothing unusual."
prints "Iteration 123 took"
expect 0 explain --json - <old.json
holds '.loops[0] | .name == "relax" and .spikes + .costs + .drifts == []'
holds '.loops[1].spikes[0] | .iteration == 123 and .duration_ns > 11e6
    and .typical_ns > 3.5e6 and .typical_ns < 4.2e6
    and .steps[0].path == ["solve", "cg"] and .steps[0].excess_ns > 7e6
    and .values == [{name: "cg_iterations", value: 212, typical: 40}]'
holds '.loops[1].costs[0] | .path == ["collide"] and .value == "contacts" and .r2 > 0.9
    and (.ns_per_unit - 3100 | fabs) < 155 and .base_ns > 0'

for seed in 1 2 3; do
    simulate "old$seed.json" "$seed" steady
    simulate "same$seed.json" "1$seed" steady remesh
    simulate "slow$seed.json" "2$seed" steady slow
done
expect 0 diff old1.json old1.json
expect 0 diff old1.json same1.json
prints "No regression (threshold 5%; 1 added)."
expect 1 diff old1.json - <slow1.json
prints "in animate: solve/cg, +"
expect 0 diff slow1.json old1.json
prints faster
expect 0 diff --threshold 12 old1.json slow1.json
expect 0 diff old1.json slow1.json --threshold=12.5%
expect 1 diff old1.json slow1.json --threshold ' 8 % '
expect 0 diff old1.json slow1.json --loop relax
expect 0 diff old1.json slow1.json --min-percent 90 --threshold 7

expect 0 diff --old old?.json --new same?.json
expect 1 diff --new slow?.json --old old?.json --json
holds '.old_runs == 3 and .new_runs == 3'
expect 1 diff --old=old1.json --new=slow1.json

expect 1 diff same1.json slow1.json -f json
holds '.threshold == 0.05 and .regressions >= 2'
holds '.loops[1].rows[] | select(.path == ["solve", "cg"])
    | .verdict == "slower" and .change_low < 0.1 and 0.1 < .change_high and .new_ns > .old_ns'
holds '.loops[1].rows[] | select(.path == ["remesh"]) | .verdict == "removed" and .new_ns == null'
mv out diff.json
expect 1 diff same1.json slow1.json -o saved.json
same saved.json diff.json
expect 1 diff same1.json slow1.json -o saved.md
expect 1 diff same1.json slow1.json --format markdown
same saved.md out
prints "| verdict"

jq '.loops[].name += "2"' old1.json >renamed.json
expect 0 diff old1.json renamed.json
prints "no step in common"
expect 1 diff old1.json renamed.json --fail-unsure

expect 1 diff --old old?.json --new slow?.json
prints "ms in a typical iteration"
expect 0 diff old1.json slow1.json --ignore solve/cg --fail-unsure
prints "solve (the rest)"
prints "No regression (threshold 5%; 1 ignored)."
expect 0 diff old1.json slow1.json --ignore 'c?'
expect 0 diff old1.json slow1.json --ignore animate
warns '--ignore "olve/cg" matches no step' diff old1.json old1.json --ignore olve/cg

(export STEPTRACE_WAITS=cg && simulate waits.json 21 steady slow)
expect 0 diff old1.json waits.json --threshold 3
prints "solve (work)"
prints "With the steps that are not judged, animate changed by +"
expect 0 diff old1.json waits.json --json
holds '.loops[1].rows[] | select(.path == ["solve", "cg"]) | .verdict == "waiting" and .change > 0.09'

simulate chatty.json 4 steady chatty
expect 0 diff old1.json chatty.json --metric Wall
expect 0 diff old1.json slow1.json --metric bytes --fail-unsure
expect 1 diff old1.json chatty.json --metric bytes
prints "in animate: solve, +100.0%, from 1.00 kB to 2.00 kB"
expect 1 diff old1.json chatty.json --metric bytes --json
holds '.metric == "bytes" and .verdict == "slower" and (.loops[1].rows[] | select(.path == ["solve"])
    | .decided_by == "total" and .total.new == 2000 and .new_ns == null and .typical == null)'
refuses 'no metric "cpu_ns"; the profile has wall, bytes' diff old1.json old2.json --metric cpu_ns

# Repeats that disagree.
expect 0 diff --old old1.json old2.json --new same1.json slow1.json --threshold 3
prints "Could not tell"
prints "it may be anything from -"
lacks "No regression"
expect 1 diff --old old1.json old2.json --new same1.json slow1.json --threshold 3 --fail-unsure

steptrace merge --ranks old1.json old2.json -o job.json
expect 0 diff old3.json job.json
prints "The old side ran on 1 rank and the new on 2 ranks."

# Awkward names stay text, and stay apart.
is_clean_text() {
    iconv -f UTF-8 -t UTF-8 out >/dev/null || fail "not UTF-8"
    ! LC_ALL=C grep -q '[[:cntrl:]]' out || fail "a control character"
    ! grep -q '.\{400\}' out || fail "a line is too long"
}
simulate odd.json 1 steady odd
simulate odd-slow.json 2 steady odd slow
expect 0 explain odd.json
is_clean_text
prints 'say "hi"\n%s%n took'
prints '\x1B[31m\xFF took'
prints '"a/b" took'
prints 'x1 took'
prints 'x2 took'
prints '\t%n stopped being finite in iteration 150'
expect 0 explain odd.json --json
holds '[.loops[1].spikes[].steps[0].path] | unique | length == 7 and any(. == ["a/b"])
    and any(. == [""]) and any(. == ["say \"hi\"\n%s%n"])'

expect 1 diff odd.json odd-slow.json
is_clean_text
prints 'in animate: a/b, +'
expect 1 diff odd.json odd-slow.json -f markdown
is_clean_text
lacks "<script>"
lacks "a|b"
expect 1 diff odd.json odd-slow.json --json
holds '[.loops[1].rows[].path] | length == 14 and (unique | length) == 14
    and any(. == ["a/b"]) and any(. == ["a", "b"])'
