#!/usr/bin/env bash
# Installs the compilers that test/Stacks runs, on Debian 12. None needs a GPU.
#
#   utils/install_stacks.sh [STACK...]      clang-19, clang-23, triton, comgr; by default all
#
# clang 19 is Debian's. Each of the others is a conda-forge prefix in $TANDEM_STACKS, by default
# build/stacks. A stack that is already there is left alone.
set -euo pipefail
folder=$(realpath -m "${TANDEM_STACKS:-$(dirname "$0")/../build/stacks}")

fail() {
  echo "error: $1" >&2
  exit 2
}

install_clang_19() {
  local packages=(clang-19 clang-tools-19 lld-19 llvm-19) status
  command -v dpkg-query >/dev/null || fail "this is not Debian; install ${packages[*]} by hand"
  status=$(dpkg-query -W -f '${db:Status-Status}\n' "${packages[@]}" 2>&1 | sort -u) || true
  [[ $status != installed ]] || return 0
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -q)
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  "${apt[@]}" update
  "${apt[@]}" install -y --no-install-recommends "${packages[@]}"
}

# conda create|install STACK ARG...
conda() {
  command -v micromamba >/dev/null ||
    fail "$2 comes from conda-forge, which needs micromamba on the PATH"
  micromamba "$1" -q -y -p "$folder/$2" --override-channels -c conda-forge "${@:3}"
}

install_prefix() {
  case $1 in
  clang-23) conda create "$1" clang-23=23.1.3 ;;
  comgr) conda create "$1" rocm-comgr=6.3.3 hip-runtime-amd=6.3.3 rocm-device-libs ;;
  triton)
    conda create "$1" python=3.13 pip setuptools libstdcxx libzlib zstd
    # This build also holds the AMD back end, which needs none of its CUDA dependencies.
    conda install "$1" --no-deps triton=3.6.0=cuda129py313h246eb7c_1
    ;;
  esac
}

(($#)) || set -- clang-19 clang-23 triton comgr
for stack; do
  case $stack in
  clang-19) install_clang_19 ;;
  clang-23 | comgr | triton)
    # The stamp comes last, so an install that was cut short is done again.
    if [[ ! -f $folder/$stack/.installed ]]; then
      install_prefix "$stack"
      touch "$folder/$stack/.installed"
    fi
    ;;
  *) fail "unknown stack '$stack'; the valid ones are clang-19, clang-23, triton, comgr" ;;
  esac
  echo "$stack is installed"
done
