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
holds '.loops[1].spikes[0] | .iteration == 123 and .duration_ns > 3 * .typical_ns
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
