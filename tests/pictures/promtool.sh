#!/bin/sh
# promtool parses and lints the metrics of every scene.
set -eu
if ! command -v promtool >/dev/null; then
    echo "promtool is not on PATH; .ci/get-promtool fetches it"
    exit 77
fi
print_scene=${top_builddir:?}/tests/pictures/print-scene
metrics=$(mktemp)
trap 'rm -f "$metrics"' EXIT

scenes=$("$print_scene")
for scene in $scenes; do
    echo "$scene"
    "$print_scene" "$scene" prometheus >"$metrics"
    grep -q '^steptrace_run_complete' "$metrics"
    promtool check metrics <"$metrics"
done
