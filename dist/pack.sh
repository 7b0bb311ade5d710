#!/usr/bin/env bash
# dist/pack.sh FOLDER MACHINE=BINARY…: writes a release's archives to FOLDER, and release.txt, the
# record that install.sh reads once it is committed in dist/. A BINARY that ends in .exe is for Windows.
# shellcheck source=dist/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

folder=${1:?give a folder, then MACHINE=BINARY pairs}
shift
version=$(crate_version)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p "$folder"
shopt -s nullglob

{
  echo "version $version"
  echo "source $(source_digest)"
  if [[ -n ${GITHUB_REPOSITORY:-} ]]; then
    echo "origin $(releases_of "$GITHUB_REPOSITORY")"
  fi
  for pair in "$@"; do
    system=linux program=gpu-ci
    [[ $pair != *.exe ]] || system=windows program=gpu-ci.exe
    name=gpu-ci-$version-${pair%%=*}-$system
    install -D -m 755 "${pair#*=}" "$stage/$name/$program"
    for licence in "$SOURCE"/LICENSE-*; do cp "$licence" "$stage/$name"; done
    # The same binary gives the same archive.
    tar -c -C "$stage" --sort=name --mtime=@0 --owner=0 --group=0 --numeric-owner --mode=u=rwX,go=rX "$name" |
      gzip -n >"$folder/$name.tar.gz"
    echo "$name.tar.gz $(digest <"$folder/$name.tar.gz")"
    echo "$name/$program $(digest <"$stage/$name/$program")"
  done
} >"$folder/release.txt"
