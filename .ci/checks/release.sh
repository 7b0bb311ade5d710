#!/usr/bin/env bash
# Every way of getting gpu-ci gives a binary that works outside the checkout: the real release for
# both architectures, and `cargo install` from a git URL and from the packaged crate.
# shellcheck source=.ci/lib.sh
source "$(dirname "$0")/../lib.sh"
# shellcheck source=.ci/act.sh
source "$ROOT/.ci/act.sh"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# works NAME COMMAND…
works() (
  mkdir "$scratch/try-$1"
  cd "$scratch/try-$1"
  env -i PATH="$PATH" "${@:2}" demo >demo.txt 2>&1 || fail "$1: demo failed: $(cat demo.txt)"
  grep -q regression demo.txt || fail "$1: demo caught no regression"
  env -i PATH="$PATH" "${@:2}" init --action example/gpu-ci@v0 >init.txt 2>&1 || fail "$1: init failed: $(cat init.txt)"
  grep -q 'example/gpu-ci@v0' .github/workflows/gpu-ci.yml || fail "$1: init wrote no workflow"
  echo "$1: demo and init work"
)

released() {
  local machine glibc libgcc
  # build.sh itself fails on a glibc newer than 2.17, or an archive of 6 MB.
  dist/build.sh "$scratch/release"
  conda_tools qemu qemu-execve-aarch64
  for machine in x86_64 aarch64; do
    mkdir "$scratch/$machine"
    tar -xzf "$scratch/release"/gpu-ci-*-$machine-linux.tar.gz -C "$scratch/$machine" --strip-components=1
    glibc=$TOOLS/release/$machine-conda-linux-gnu/sysroot
    libgcc=$(dirname "$("$TOOLS/release/bin/$machine-conda-linux-gnu-gcc" -print-file-name=libgcc_s.so.1)")
    if [[ $machine == x86_64 ]]; then
      works x86_64 "$scratch/$machine/gpu-ci"
      works x86_64-on-glibc-2.17 "$glibc/lib64/ld-linux-x86-64.so.2" \
        --library-path "$glibc/lib64:$libgcc" "$scratch/$machine/gpu-ci"
    else
      works arm64-emulated-on-glibc-2.17 qemu-execve-aarch64 -L "$glibc" \
        -E "LD_LIBRARY_PATH=$libgcc" "$scratch/$machine/gpu-ci"
    fi
  done
}

installed() {
  local install=(cargo install --quiet --locked --debug --target-dir "$scratch/target")
  # The dependencies are already built, but the binary that other checks use must not be replaced.
  mkdir -p "$scratch/target/debug"
  tar -c -C target/debug --format=posix --exclude='*gpu[-_]ci*' .fingerprint build deps |
    tar -x -C "$scratch/target/debug"
  git init -q "$scratch/repository"
  cd "$scratch/repository"
  copy_checkout
  git add --all --force
  git -c user.name=ci -c user.email=ci@example.invalid commit -q -m Snapshot
  cargo package --quiet --locked --no-verify --target-dir "$scratch"
  cd "$scratch"
  tar -xzf package/gpu-ci-*.crate

  "${install[@]}" --root from-git --git "file://$scratch/repository" gpu-ci
  "${install[@]}" --root from-crate --path gpu-ci-*/
  rm -rf repository gpu-ci-*/
  works from-git "$scratch/from-git/bin/gpu-ci"
  works from-crate "$scratch/from-crate/bin/gpu-ci"
}

# Either half can be asked for by name.
for half in ${1:-installed released}; do
  cd "$ROOT"
  "$half"
done
