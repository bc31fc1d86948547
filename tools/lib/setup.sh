# shellcheck shell=bash
# Shared by run, test and lint. Everything here prints on standard error only.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=$(realpath -m "${DURABLE_BUILD_DIR:-$root/build}")

say() { echo "durable-tidy: $*" >&2; }

# in_turn FILE COMMAND...: stages run side by side, so each install holds the lock of a file that it reads.
in_turn() {
  {
    if command -v flock >/dev/null; then flock 9; fi
    # A service that a package starts must not inherit the lock.
    "${@:2}" 9<&-
  } 9<"$1"
}

# Installs the Debian packages that are missing. "command:package" is satisfied by any such command.
need_packages() {
  local entry missing=()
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
  in_turn "$root/tools/packages.txt" install_packages "${missing[@]}" >&2 && return
  say "could not install them. As root, run: apt-get install ${missing[*]}"
  exit 2
}

install_packages() {
  local as_root=()
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$@"
}

# The lines of a list file, without comments.
listed_in() { [[ ! -f $1 ]] || sed -e 's/#.*//' -e '/^\s*$/d' "$1"; }

need_packages_in() {
  local packages
  mapfile -t packages < <(listed_in "$1")
  ((${#packages[@]} == 0)) || need_packages "${packages[@]}"
}

# Installs a folder's npm packages, unless they are already those of its lock file.
need_npm_packages() { in_turn "$1/package-lock.json" install_npm_packages "$1" || exit 2; }

install_npm_packages() {
  cmp -s "$1/package-lock.json" "$1/node_modules/.installed" && return
  say "installing the npm packages of ${1#"$root"/}"
  (cd "$1" && npm ci --ignore-scripts --no-audit --no-fund --loglevel error >&2) &&
    cp "$1/package-lock.json" "$1/node_modules/.installed"
}

use_clang() {
  need_packages clang++:clang
  export CC=clang CXX=clang++
}

# configure [CMAKE_OPTION...]
configure() {
  need_packages_in "$root/tools/packages.txt"
  # Every command compiles the same way, so that none builds again what another has built. The packages suite
  # builds in another folder, and takes its objects from this cache.
  need_packages ccache:ccache
  export CCACHE_BASEDIR=$root
  local options=("$@")
  [[ -f $build/CMakeCache.txt ]] || options+=(-G Ninja)
  if [[ ! -f $build/build.ninja && ! -f $build/Makefile ]] || (($#)); then
    if command -v ccache >/dev/null; then options+=(-DCMAKE_{C,CXX}_COMPILER_LAUNCHER=ccache); fi
    cmake -S "$root" -B "$build" --log-level WARNING "${options[@]}" >&2 || exit 2
  fi
}

# configure_tests [CMAKE_OPTION...]
# shellcheck disable=SC2120 # Most callers have no options.
configure_tests() {
  need_packages libgtest-dev libgmock-dev
  if [[ -n ${DURABLE_SANITIZE:-} ]]; then
    # Clang has libFuzzer, and builds with sanitizers faster than GCC.
    use_clang
    need_packages libclang-rt-dev ld.lld:lld
    export LDFLAGS=-fuse-ld=lld
  fi
  configure -DDURABLE_TESTS=ON -DDURABLE_WERROR="${DURABLE_WERROR:-OFF}" \
    -DDURABLE_SANITIZE="${DURABLE_SANITIZE:-}" "$@"
}

# compile [TARGET...]
compile() {
  cmake --build "$build" --parallel "$(nproc)" ${1:+--target} "$@" | sed -u '/no work to do/d; /Re-checking globbed/d' >&2
  ((PIPESTATUS[0] == 0)) || exit 2
}
