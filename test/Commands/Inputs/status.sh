#!/usr/bin/env bash
# status.sh N COMMAND...: succeeds if the command exits with N, and prints what it printed.
# A command that could not do its job must leave nothing on standard output.
# The time limit only ends a hang.
expected=$1
shift
{ output=$(timeout 120 "$@" 2>&3); } 3>&1
status=$?
printf '%s\n' "$output"
if ((status != expected)) || [[ $status == 2 && -n $output ]]; then
  echo "status.sh: got status $status and ${#output} bytes of output" >&2
  exit 1
fi
