#!/bin/sh
# Half a million records make no system call.
set -eu
host=${top_builddir:?}/tests/host/run
"$host" forbids_system_calls

# shellcheck disable=SC3045 # every shell that we meet has -c
ulimit -c 0
echo "The filter must notice a call:"
status=0
"$host" forbids_system_calls 1 || status=$?
[ "$status" -gt 128 ] && [ "$(kill -l "$status")" = SYS ]
