#!/usr/bin/env bash
# Compiles an OpenCL kernel with and without Tandem, and shows what changed.
# On first use it installs and builds what it needs, with utils/setup.sh.
#
#   utils/demo.sh [KERNEL.cl [CHIP]]
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
build=${TANDEM_BUILD-$root/build}
kernel=${1-$root/examples/nbody.cl}
chip=${2-gfx1100}

if [[ ! -f $kernel ]]; then
  echo "error: $kernel is not a file" >&2
  exit 2
fi
if [[ ! -f $build/lib/libTandem.so || ! -x $build/bin/tandem ]]; then
  "$root/utils/setup.sh"
fi

out=$build/demo
mkdir -p "$out"
compile() {
  local name=$1
  shift
  # Without the last flag, clang keeps an unused copy of each kernel.
  clang-22 -target amdgcn-amd-amdhsa -mcpu="$chip" -nogpulib -O3 -S "$@" "$kernel" \
    -o "$out/$name.s" -mllvm -amdgpu-internalize-symbols
}
# Prints the number of pairs, and the verdict of `tandem check` on them.
summarise() {
  local status=0
  echo "$(grep -c v_dual_ "$out/$1.s") pairs in $out/$1.s"
  "$build/bin/tandem" check "$out/$1.s" >"$out/$1.check" 2>&1 || status=$?
  tail -n 1 "$out/$1.check"
  ((status < 2))
}

echo "== Stock LLVM"
compile stock
summarise stock

printf '\n== With Tandem, at the same wave size\n'
TANDEM_OPTIONS=wave=keep compile tandem -fpass-plugin="$build/lib/libTandem.so"
summarise tandem

printf '\n== Cost before and after, from the cycle model (not measured on a GPU)\n'
"$build/bin/tandem" diff "$out/stock.s" "$out/tandem.s" || (($? == 1))
