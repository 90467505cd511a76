#!/usr/bin/env bash
# refuses.sh FILE REASON: check, report and diff all refuse the file, and give the reason.
set -euo pipefail
for command in check report "diff good.o"; do
  # shellcheck disable=SC2086  # The command may be two words.
  message=$(bash "$(dirname "$0")/status.sh" 2 tandem $command "$1")
  if [[ $message != "tandem: error: $1"*"$2"* ]]; then
    echo "tandem $command said: $message" >&2
    exit 1
  fi
done
