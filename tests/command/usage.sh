#!/bin/sh
# Help, bad arguments, bad files, failed writes and colour.
# shellcheck source=tests/command/common.sh
. "${top_srcdir:?}/tests/command/common.sh"

simulate run.json

expect 0 --version
prints "steptrace 1."
expect 0 --help
commands=$(sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p' out | grep -vx help)
for command in $commands; do
    expect 0 "$command" --help
    prints "Usage: steptrace $command"
    mv out help
    expect 0 help "$command"
    same out help
    options=$(grep -E '^  +(-., )?--' help | grep -oE -- '--[a-z][a-z-]*')
    for option in $options; do
        sed 's/\\-/-/g' "$top_srcdir/tools/steptrace.1" | grep -qF -- "$option" ||
            fail "the man page lacks $option"
    done
done

refuses "Usage:"
refuses 'unknown command "frobnicate"' frobnicate
refuses "--bogus is unknown" report run.json --bogus
refuses "-x is unknown" explain -x run.json
refuses "-f needs a value" report run.json -f
refuses "--json=1 takes no value" explain run.json --json=1
refuses "needs a file" report
refuses "needs a file" explain --json
refuses "one file at a time" report run.json run.json
refuses "the formats are table" report run.json -f yaml
refuses "name one with -f" report run.json -o run.yaml
refuses "--depth needs a whole number" report run.json --depth -1
refuses "--min-percent needs a percentage" report run.json --min-percent 101
refuses "one of order, total" report run.json --sort size
refuses 'the profile has "relax", "animate"' report run.json --loop animat
for threshold in five -1 nan inf 5x ''; do
    refuses "--threshold needs a percentage" diff run.json run.json --threshold "$threshold"
done
refuses "diff needs two files" diff run.json
refuses "diff needs two files" diff run.json run.json run.json
refuses "diff needs two files" diff run.json --old run.json --new run.json
refuses "diff needs two files" diff --old run.json --new
refuses "only be read once" diff - - <run.json
refuses "needs -o" merge run.json

head -c 3000 run.json >cut.json
echo '{"traceEvents": []}' >foreign.json
mkdir folder.json
for file in absent.json cut.json foreign.json folder.json; do
    refuses "$file" report "$file"
    refuses "$file" explain "$file"
    refuses "$file" diff run.json "$file"
    refuses "$file" merge run.json "$file" -o merged.json
done
refuses "standard input" report - </dev/null

refuses "absent/out.txt" report run.json -o absent/out.txt
for arguments in --help "report run.json" "explain run.json" "diff run.json run.json"; do
    status=0
    # shellcheck disable=SC2086
    steptrace $arguments >/dev/full 2>err || status=$?
    [ "$status" = 2 ] || fail "$arguments to a full disk: status $status"
    grep -q "cannot write" err || fail "$arguments to a full disk: no message"
done

cp run.json ./-run.json
expect 0 report -f flat -- -run.json

# The command is no recorder, whatever the environment says.
STEPTRACE_OUTPUT=self.json steptrace --version >out
[ ! -e self.json ] || fail "the command reported on itself"

colour=$(printf '\033[')
for arguments in "report run.json" "explain run.json" "diff run.json run.json"; do
    # shellcheck disable=SC2086
    expect 0 $arguments
    lacks "$colour"
    command -v script >/dev/null || continue
    TERM=xterm script -qec "steptrace $arguments" /dev/null </dev/null >out
    prints "$colour"
    TERM=xterm NO_COLOR=1 script -qec "steptrace $arguments" /dev/null </dev/null >out
    lacks "$colour"
    TERM=xterm script -qec "steptrace $arguments -o saved.txt" /dev/null </dev/null
    mv saved.txt out
    lacks "$colour"
done
