#!/bin/sh
# usage, in a build folder: tally.sh make check
# Runs the command, says what failed or was skipped and why, and ends with the line
# "N passed, N failed, N skipped". Each case of a Check program counts, and any other test once.

passed=0 failed=0 skipped=0

# Adds the test with that log and that Automake result to the totals.
count() {
    log=$1 result=$2
    totals=$(sed -n 's/^[0-9]*%: Checks: \([0-9]*\), Failures: \([0-9]*\), Errors: /\1 \2 /p' "$log" |
        awk '{ good += $1 - $2 - $3; bad += $2 + $3 } END { print good + 0, bad + 0 }')
    good=${totals% *} bad=${totals#* }
    ! grep -q '^[0-9]*%: Checks: 0,' "$log" || result=FAIL # it ran no case
    case $result in
    PASS | XFAIL)
        [ "$good" -gt 0 ] || good=1
        ;;
    SKIP)
        skipped=$((skipped + 1))
        printf 'skipped %s: %s\n' "${log%.log}" "$(sed '$d' "$log" | tail -n 1)"
        ;;
    *)
        [ "$bad" -gt 0 ] || bad=1
        printf 'failed %s; %s ends:\n' "${log%.log}" "$PWD/$log"
        tail -n 40 "$log" | sed 's/^/    /'
        ;;
    esac
    passed=$((passed + good)) failed=$((failed + bad))
}

# A folder with its own config.status is another build.
results() {
    find . -mindepth 1 -type d -exec test -f {}/config.status \; -prune -o -name '*.trs' "$@"
}

results -exec rm {} +
"$@"
status=$?

for file in $(results -print | sed 's|^\./||' | sort); do
    count "${file%.trs}.log" "$(sed -n 's/^:global-test-result: *//p' "$file")"
done

if [ "$failed" = 0 ] && { [ "$status" != 0 ] || [ "$passed" = 0 ]; }; then
    echo "\"$*\" failed before it had run the tests"
    failed=1
fi
echo "$passed passed, $failed failed, $skipped skipped"
[ "$failed" = 0 ]
