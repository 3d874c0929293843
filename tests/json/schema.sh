#!/bin/sh
# Real output is valid by doc/steptrace.schema.json, which describes all of it.
set -eu
: "${top_srcdir:?}" "${top_builddir:?}"

# A distribution's packages are for its own Python, which need not be the first in PATH.
python=/usr/bin/python3
if ! "$python" -c 'import jsonschema' 2>/dev/null; then
    echo "This test needs python3-jsonschema."
    exit 77
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

sample=$top_builddir/tests/json/sample
PMI_RANK=1 PMI_SIZE=2 "$sample" json run >"$work/run.json"
"$sample" json run 1 >"$work/warm-up.json"
"$sample" json run 520 >"$work/wide-history.json"
"$sample" json runs >"$work/runs.json"
"$sample" json ranks >"$work/ranks.json"
"$sample" json run 100 eventful >"$work/eventful.json"
"$sample" json ranks 100 eventful >"$work/eventful-ranks.json"
"$sample" jsonl ranks >"$work/line.json"
"$top_builddir/tools/steptrace" report "$top_srcdir/tests/fixtures/measured-1.1.json" -o "$work/measured.json"
# No scripted run loses the CPU.
"$python" - "$work/run.json" <<'END' | "$top_builddir/tools/steptrace" merge --ranks - -o "$work/preempted.json"
import json, sys
run = json.load(open(sys.argv[1], encoding="utf-8"))
run["run"].update(rank=0, world_size=1)
run["quantities"].append({"name": "preempted_ns", "title": "Preempted", "unit": "ns"})
for sample in (loop["sampled"] for loop in run["loops"] if "sampled" in loop):
    sample["quantities"]["preempted_ns"] = sample["duration_ns"]
print(json.dumps(run))
END
"$python" "$top_srcdir/tests/json/schema.py" "$top_srcdir/doc/steptrace.schema.json" \
    "$top_srcdir"/tests/fixtures/*.json "$work"/*.json
