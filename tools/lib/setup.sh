# shellcheck shell=bash
# Shared by run, test and lint. Everything here prints on standard error only. It keeps to what macOS has:
# bash 3.2, where an empty array counts as unset, and the BSD tools.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build=$(mkdir -p "${DURABLE_BUILD_DIR:-$root/build}" && cd "${DURABLE_BUILD_DIR:-$root/build}" && pwd -P)
cores=$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)

say() { echo "durable-tidy: $*" >&2; }

# in_turn FILE COMMAND...: stages run side by side, so each install holds the lock of a file that it reads.
in_turn() {
  {
    if command -v flock >/dev/null; then flock 9; fi
    # A service that a package starts must not inherit the lock.
    "${@:2}" 9<&-
  } 9<"$1"
}

# Installs the Debian packages that are missing, or on macOS their Homebrew formulae. "command:package" is
# satisfied by any such command.
need_packages() {
  local entry wanted=()
  for entry in "$@"; do
    if [[ $entry != *:* ]] || ! command -v "${entry%:*}" >/dev/null; then wanted+=("${entry#*:}"); fi
  done
  if ((${#wanted[@]} == 0)); then
    return
  elif [[ $(uname -s) == Darwin ]]; then
    need_from_homebrew "${wanted[@]}"
  elif command -v dpkg-query >/dev/null; then
    need_from_apt "${wanted[@]}"
  else
    say "this is not a Debian system, so make sure of your own equivalents of: ${wanted[*]}"
  fi
}

need_from_homebrew() {
  local package formula prefix missing=()
  if ! prefix=$(brew --prefix 2>/dev/null); then
    say "a build on macOS takes its libraries from Homebrew, which is not on the PATH. See https://brew.sh"
    exit 2
  fi
  for package in "$@"; do
    formula=$(awk -v package="$package" '$1 == package { print $2 }' "$root/tools/homebrew.txt")
    [[ -n $formula ]] || { say "this needs Debian's $package, which tools/homebrew.txt has no formula for" && exit 2; }
    [[ $formula == - || -d $prefix/opt/$formula || " ${missing[*]:-} " == *" $formula "* ]] || missing+=("$formula")
  done
  ((${#missing[@]})) || return 0
  say "installing ${missing[*]}"
  brew install "${missing[@]}" >&2 && return
  say "could not install them. Run: brew install ${missing[*]}"
  exit 2
}

need_from_apt() {
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "installing ${missing[*]}"
  in_turn "$root/tools/packages.txt" install_with_apt "${missing[@]}" >&2 && return
  say "could not install them. As root, run: apt-get install ${missing[*]}"
  exit 2
}

install_with_apt() {
  local as_root=()
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "$@"
}

# The lines of a list file, without comments.
listed_in() { [[ ! -f $1 ]] || sed -e 's/#.*//' -e '/^[[:space:]]*$/d' "$1"; }

need_packages_in() {
  # shellcheck disable=SC2046 # Each word is a package.
  need_packages $(listed_in "$1")
}

# install_conda_programs LIST FOLDER: unless they are already those of the list.
install_conda_programs() {
  local wanted
  cmp -s "$1" "$2/installed.txt" && return
  read -r -a wanted <<<"$(listed_in "$1" | xargs)"
  say "installing ${wanted[*]} from conda-forge"
  micromamba create -q -y -p "$2" -c conda-forge "${wanted[@]}" >&2 && cp "$1" "$2/installed.txt"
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

# Clang has libFuzzer, and builds with sanitizers faster than GCC.
use_clang_runtimes() {
  use_clang
  need_packages libclang-rt-dev ld.lld:lld
  export LDFLAGS=-fuse-ld=lld
}

# configure [CMAKE_OPTION...]
configure() {
  need_packages_in "$root/tools/packages.txt"
  # Every command compiles the same way, so that none builds again what another has built. The packages suite
  # builds in another folder, and takes its objects from this cache.
  need_packages ccache:ccache
  export CCACHE_BASEDIR=$root
  local options=(--log-level WARNING "$@")
  [[ -f $build/CMakeCache.txt ]] || options+=(-G Ninja)
  if [[ ! -f $build/build.ninja && ! -f $build/Makefile ]] || (($#)); then
    if command -v ccache >/dev/null; then options+=(-DCMAKE_{C,CXX}_COMPILER_LAUNCHER=ccache); fi
    cmake -S "$root" -B "$build" "${options[@]}" >&2 || exit 2
  fi
}

# configure_tests [CMAKE_OPTION...]
# shellcheck disable=SC2120 # Most callers have no options.
configure_tests() {
  need_packages libgtest-dev libgmock-dev
  [[ -z ${DURABLE_SANITIZE:-} ]] || use_clang_runtimes
  configure -DDURABLE_TESTS=ON -DDURABLE_WERROR="${DURABLE_WERROR:-OFF}" \
    -DDURABLE_SANITIZE="${DURABLE_SANITIZE:-}" "$@"
}

# compile [TARGET...]
compile() {
  cmake --build "$build" --parallel "$cores" ${1:+--target} "$@" |
    { grep --line-buffered -v -e 'no work to do' -e 'Re-checking globbed' || true; } >&2
  ((PIPESTATUS[0] == 0)) || exit 2
}
