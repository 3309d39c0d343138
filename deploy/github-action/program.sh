#!/usr/bin/env bash
# The action's steps before and after the cache is read. They leave it a program to run: the input
# of that name, or a build of its own sources.
# Usage: program.sh locate|provide
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/../../scripts/common.sh"

set_output() {
  echo "$1=$2" >>"$GITHUB_OUTPUT"
}

# checksums PATH...: of all files there.
checksums() {
  find "$@" -type f -print0 | LC_ALL=C sort -z | xargs -0 sha256sum
}

is_usable() (
  cd "$1" && sha256sum --check --status SHA256SUMS && LD_BIND_NOW=1 "$1/agui-proxy" --version
) &>/dev/null

locate() {
  if [[ -n ${INPUT_PROGRAM:-} ]]; then
    [[ $INPUT_PROGRAM != *[$'\r\n']* ]] || die "the input 'program' has a line break"
    set_output program "$INPUT_PROGRAM"
    return
  fi
  local system digest name
  # shellcheck source=/dev/null
  system=$(source /etc/os-release && echo "$ID-${VERSION_ID:-}")
  digest=$(cd "$root" && checksums CMakeLists.txt cmake config core deploy proxy scripts spec |
    sha256sum)
  name=agui-proxy-$system-$(uname -m)-${digest:0:32}
  set_output folder "$RUNNER_TEMP/$name"
  set_output program "$RUNNER_TEMP/$name/agui-proxy"
  is_usable "$RUNNER_TEMP/$name" || set_output cache-prefix "$name-"
}

# The libraries that the runner has stay its own, so that TLS gets the system's updates.
build_with_libraries() {
  local folder=$1 work runners_libraries name path
  work=$(mktemp -d -p "$RUNNER_TEMP")
  runners_libraries=$(ldconfig -p)
  "$root/scripts/setup" program
  build "$work" agui-proxy
  rm -rf "$folder"
  mkdir -p "$folder/lib"
  install -D "$work/agui-proxy" "$folder/bin/agui-proxy"
  ldd "$work/agui-proxy" | awk '$2 == "=>" { print $1, $3 }' | while read -r name path; do
    [[ $runners_libraries == *$'\t'"${name##*/} "* ]] || cp "$path" "$folder/lib/$name"
  done
  install /dev/stdin "$folder/agui-proxy" <<'END'
#!/bin/sh
export LD_LIBRARY_PATH="${0%/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
exec "${0%/*}/bin/agui-proxy" "$@"
END
  (cd "$folder" && checksums agui-proxy bin lib >SHA256SUMS)
  rm -rf "$work"
}

provide() {
  is_usable "$CACHE_FOLDER" && return
  say "the cache has no agui-proxy that runs here; building one"
  build_with_libraries "$CACHE_FOLDER"
  # An entry cannot be replaced, but the newest with the prefix is the one that is restored.
  set_output cache-key "$CACHE_PREFIX$(date +%s%N)"
}

case ${1:-} in
  locate | provide) "$1" ;;
  *) die "usage: program.sh locate|provide" ;;
esac
