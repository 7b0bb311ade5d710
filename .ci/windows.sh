# shellcheck shell=bash
# Sourced after .ci/lib.sh: building for Windows on Debian or Ubuntu.

WINDOWS_RUST=1.95.0

# debian_tools PROGRAM PACKAGE…: installs the packages unless the program is there.
debian_tools() {
  local as_root=()
  if command -v "$1" >/dev/null; then return; fi
  command -v apt-get >/dev/null || fail "$1 is needed, and there is no apt to install it with"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get -qq update >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq install -y --no-install-recommends "${@:2}" >&2
}

# Puts a Rust on PATH that has the standard library's source, and its build for Microsoft's linker.
windows_rust() {
  conda_tools windows-rust --no-deps {rust,rust-src,rust-std-x86_64-{unknown-linux-gnu,pc-windows-msvc}}="$WINDOWS_RUST"
}

# build_for_windows PROFILE: prints the binary's path. conda-forge has no standard library for
# MinGW's linker, so it is built too.
build_for_windows() (
  set -e
  debian_tools x86_64-w64-mingw32-gcc gcc-mingw-w64-x86-64-win32
  windows_rust
  local builds=$TOOLS/windows-target triple=x86_64-pc-windows-gnu
  RUSTC_BOOTSTRAP=1 cargo build --locked -Zbuild-std=std,panic_unwind --target "$triple" --target-dir "$builds" \
    --profile "$1" --bin gpu-ci >&2
  echo "$builds/$triple/${1/#dev/debug}/gpu-ci.exe"
)
