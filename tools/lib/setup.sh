# shellcheck shell=bash
# Shared by run, test and lint. Everything here prints on standard error only.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=$(realpath -m "${DURABLE_BUILD_DIR:-$root/build}")

say() { echo "durable-tidy: $*" >&2; }

# Installs the Debian packages that are missing. "command:package" is satisfied by any such command.
need_packages() {
  local entry missing=() as_root=()
  if ! command -v dpkg-query >/dev/null; then
    say "this is not a Debian system, so make sure of your own equivalents of: ${*##*:}"
    return
  fi
  for entry in "$@"; do
    if [[ $entry == *:* ]] && command -v "${entry%:*}" >/dev/null; then continue; fi
    [[ $(dpkg-query -W -f '${db:Status-Status}' "${entry#*:}" 2>/dev/null) == installed ]] || missing+=("${entry#*:}")
  done
  ((${#missing[@]})) || return 0
  say "installing ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  if ! { "${as_root[@]}" apt-get update -qq &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}"; } >&2; then
    say "could not install them. As root, run: apt-get install ${missing[*]}"
    exit 2
  fi
}

# The lines of a list file, without comments.
listed_in() { [[ ! -f $1 ]] || sed -e 's/#.*//' -e '/^\s*$/d' "$1"; }

need_packages_in() {
  local packages
  mapfile -t packages < <(listed_in "$1")
  ((${#packages[@]} == 0)) || need_packages "${packages[@]}"
}

# Installs a folder's npm packages, unless they are already those of its lock file.
need_npm_packages() {
  cmp -s "$1/package-lock.json" "$1/node_modules/.installed" && return
  say "installing the npm packages of ${1#"$root"/}"
  (cd "$1" && npm ci --ignore-scripts --no-audit --no-fund --loglevel error >&2) || exit 2
  cp "$1/package-lock.json" "$1/node_modules/.installed"
}

# Clang has libFuzzer, and builds with sanitizers faster than GCC.
use_clang() {
  need_packages clang++:clang libclang-rt-dev
  export CC=clang CXX=clang++
}

# configure [CMAKE_OPTION...]
configure() {
  need_packages_in "$root/tools/packages.txt"
  local first_time=()
  [[ -f $build/CMakeCache.txt ]] || first_time=(-G Ninja)
  if [[ ! -f $build/build.ninja && ! -f $build/Makefile ]] || (($#)); then
    cmake -S "$root" -B "$build" "${first_time[@]}" --log-level WARNING "$@" >&2 || exit 2
  fi
}

# compile [TARGET]
compile() {
  cmake --build "$build" --parallel "$(nproc)" ${1:+--target "$1"} | sed -u '/no work to do/d; /Re-checking globbed/d' >&2
  ((PIPESTATUS[0] == 0)) || exit 2
}
