#!/usr/bin/env bash
# Puts Tandem into a temporary folder, and runs its main job there with an empty environment: cc on a
# HIP file, compile, and a hook under exec. Nothing is installed on the machine.
#
#   utils/check_package.sh tandem_VERSION.deb
#   utils/check_package.sh tandem-VERSION.tar.zst
#   utils/check_package.sh file:///path/to/tandem [BRANCH]     builds all of Tandem, through FetchContent
#
# CLANG names the HIP compiler; the default is clang-22.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd -P)
package=${1-}
clang=${CLANG-clang-22}

fail() {
  echo "error: $1" >&2
  exit 1
}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
[[ $work != "$root"/* ]] || fail "TMPDIR lies in the checkout"
prefix="$work/my tools"
mkdir "$work/unpacked" "$work/trace"
cp "$root/examples/cmake/orbits.hip" "$work"

build_from_git() {
  cat >"$work/CMakeLists.txt" <<END
cmake_minimum_required(VERSION 3.21)
project(Orbits LANGUAGES CXX)
include(FetchContent)
FetchContent_Declare(Tandem GIT_REPOSITORY "$1" GIT_TAG "$2")
FetchContent_MakeAvailable(Tandem)
add_library(orbits SHARED orbits.hip)
set_source_files_properties(orbits.hip PROPERTIES LANGUAGE CXX)
target_compile_options(orbits PRIVATE -x hip --offload-arch=gfx1100 -nogpuinc -nogpulib -O3)
tandem_enable(orbits)
END
  cmake -S "$work" -B "$work/out" -G Ninja -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22 \
    -DTANDEM_INSTALL=ON -DTANDEM_PRECOMPILE_HEADERS=ON
  cmake --build "$work/out"
  cmake --install "$work/out" --prefix "$prefix"
  mv "$work/out/liborbits.so" "$work"
  rm -rf "$work/out"
}

results=(cc.o compile.hsaco exec.o)
case $package in
*://*)
  build_from_git "$package" "${2-main}"
  results+=(liborbits.so)
  ;;
*.deb)
  apt-get --simulate install "$(realpath "$package")" >/dev/null || fail "apt would not install $package"
  dpkg-deb --extract "$package" "$work/unpacked"
  mv "$work/unpacked/usr" "$prefix"
  ;;
*.tar.zst)
  cmake -E chdir "$work/unpacked" cmake -E tar xf "$(realpath "$package")"
  mv "$work"/unpacked/* "$prefix"
  ;;
*) fail "give a .deb, a .tar.zst or a git URL" ;;
esac

cd "$work"
tandem() {
  env -i PATH=/usr/bin:/bin HOME="$work" LD_DEBUG=libs LD_DEBUG_OUTPUT="$work/trace/process" \
    "$prefix/bin/tandem" "$@"
}
hip=("$clang" --offload-arch=gfx1100 -nogpuinc -nogpulib -O3 -c orbits.hip)
"${hip[@]}" --cuda-device-only -fhip-emit-relocatable -o stock.o
"${hip[@]}" --cuda-device-only -emit-llvm -o orbits.bc

tandem cc --strict --always "${hip[@]}" -o cc.o
tandem compile orbits.bc -o compile.hsaco
# The call that the hooks of Triton and tinygrad make.
tandem exec --strict --always -- python3 -B - "$prefix" <<'END'
import sys
from pathlib import Path
from _tandem_hooks import backend

assert backend.__file__.startswith(sys.argv[1]), "the hooks are not the package's"
assert "libTandemComgr.so" in Path("/proc/self/maps").read_text(), "the shim is not loaded"
ir, host = Path("orbits.bc").read_bytes(), Path("stock.o").read_bytes()
Path("exec.o").write_bytes(backend.generate("python", "orbits", ir, host, ".o", []))
END

for result in "${results[@]}"; do
  report=$(tandem report "$result")
  [[ $report == *"by Tandem"* ]] || fail "Tandem did not compile $result"
  verdict=$(tandem check "$result" && tandem equiv --strict stock.o "$result") || fail "$result: $verdict"
  echo "$result: compiled by Tandem, no finding, and the same as the compiler's code on the emulator"
done
grep -qF "calling init: $prefix" trace/* || fail "the loader's trace lacks the package's libraries"
if grep -F "$root/" trace/*; then
  fail "the package uses the checkout"
fi
