#!/usr/bin/env bash
# Installs what Tandem needs on Debian 12 and builds it into build/.
#
#   utils/setup.sh [--lint] [CMAKE_FLAG...]      --lint also installs the linters
set -euo pipefail
cd "$(dirname "$0")/.."

packages=(ccache clang-22 clang-tools-22 cmake g++ libgtest-dev lld-22 llvm-22 llvm-22-dev
  llvm-22-tools make ninja-build python3 z3)
if [[ ${1-} == --lint ]]; then
  packages+=(clang-format-22 clang-tidy-22 flake8 git mypy shellcheck)
  shift
fi

if ! command -v dpkg-query >/dev/null; then
  echo "error: this is not Debian. Install the equivalents of: ${packages[*]}" >&2
  echo "Then run: cmake -S . -B build -G Ninja && ninja -C build" >&2
  exit 2
fi

missing=()
for package in "${packages[@]}"; do
  if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
    missing+=("$package")
  fi
done
if ((${#missing[@]})); then
  apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q)
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  "${apt[@]}" update
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}"
fi

if [[ ! -f build/CMakeCache.txt ]]; then
  export CC=${CC-clang-22} CXX=${CXX-clang++-22}
fi
cmake -S . -B build -G Ninja -DTANDEM_PRECOMPILE_HEADERS=ON "$@"
ninja -C build
