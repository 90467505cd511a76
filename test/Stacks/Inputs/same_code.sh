#!/usr/bin/env bash
# same_code.sh A B: succeeds if two objects hold the same instructions, and there are some.
set -euo pipefail
instructions() { llvm-objdump -d "$1" | grep -P '^\t[a-z]' | sed 's| *//.*||'; }
first=$(instructions "$1")
diff <(echo "$first") <(instructions "$2")
