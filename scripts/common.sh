# shellcheck shell=bash
# Sourced by the other scripts: the project's root, the PATH its tools are on, and how to build.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
toolchain=$root/.toolchain

# Debian keeps nginx and haproxy in sbin, which an ordinary user's PATH lacks.
export PATH=$toolchain/bin:$PATH:/usr/sbin:/sbin

say() {
  echo "${0##*/}: $*" >&2
}

die() {
  say "$@"
  exit 2
}

# build FOLDER TARGET [CMAKE_OPTION...]; progress goes to standard error.
build() {
  local folder=$1 target=$2
  shift 2
  cmake -S "$root" -B "$folder" --log-level=WARNING -DCMAKE_RULE_MESSAGES=OFF "$@" >&2
  cmake --build "$folder" --target "$target" --parallel "$(nproc)" >&2
}

# conda_install PREFIX PACKAGE...; fails if there is no conda client.
conda_install() {
  local conda prefix=$1
  shift
  conda=$(type -P micromamba mamba conda | head -n 1 || true)
  [[ -n $conda ]] || return 1
  say "installing $* from conda-forge into $toolchain"
  "$conda" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2
}
