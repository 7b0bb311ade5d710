#!/usr/bin/env bash
# Installs the gpu-ci that belongs to this copy of the action, and prints its path.
#
#   GPU_CI_REPOSITORY  the OWNER/NAME that this copy came from
#   GPU_CI_MIRROR      the only URL to download from; it holds vVERSION/ARCHIVE
# shellcheck source=dist/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

# On Windows, curl and cargo need Git's bash to translate the paths that they are given.
unset MSYS_NO_PATHCONV MSYS2_ARG_CONV_EXCL

OWN_BINARY="set the \`binary\` input to a gpu-ci that is already on the runner"

fetch() {
  local url=$1 file=$2
  # apt would take what a failed attempt left for the start of the file.
  rm -f "$file"
  case $downloader in
    curl) curl -fsSL --connect-timeout 15 --speed-limit 1024 --speed-time 30 -o "$file" -- "$url" ;;
    wget) wget -nv --tries=1 --timeout=30 -O "$file" -- "$url" ;;
    */apt-helper) "$downloader" -qq -o Acquire::Retries=0 -o Acquire::http::Timeout=30 download-file "$url" "$file" ;;
    python3) python3 -I -c '
import shutil, sys, urllib.request
try:
    with urllib.request.urlopen(sys.argv[1], timeout=30) as reply, open(sys.argv[2], "wb") as file:
        shutil.copyfileobj(reply, file)
except Exception as error:
    sys.exit(str(error))' "$url" "$file" ;;
  esac
}

# CUDA's images have none of the usual three, but apt has a downloader of its own.
find_downloader() {
  local apt tool
  apt=$(command -v apt-get) || true
  for tool in curl wget python3 ${apt:+"${apt%/*}/../lib/apt/apt-helper"}; do
    if command -v "$tool" >/dev/null; then
      echo "$tool"
      return
    fi
  done
}

# For an image with no certificates, or an apt so old that it garbles GitHub's signed redirects.
install_curl() {
  say "apt could not download it, so curl and ca-certificates are installed in this image"
  export DEBIAN_FRONTEND=noninteractive
  { apt-get -qq update && apt-get -qq install -y --no-install-recommends ca-certificates curl; } >/dev/null
}

# A fork has its parent's tags but not its releases, and GitHub Enterprise Server may take the
# action from github.com, so the place of publication comes second. The checksum vouches for both.
places() {
  if [[ -n ${GPU_CI_MIRROR:-} ]]; then
    echo "${GPU_CI_MIRROR%/}"
  else
    [[ -z ${GPU_CI_REPOSITORY:-} ]] || releases_of "$GPU_CI_REPOSITORY"
    recorded origin
  fi | uniq
}

matches() {
  [[ -f $1 && $(digest <"$1") == "$(recorded "$2")" ]]
}

download() {
  local archive=$name.tar.gz downloader pause place url problem urls=()
  downloader=$(find_downloader)
  [[ -n $downloader ]] ||
    die "cannot download gpu-ci: there is no curl, wget, python3 or apt" "Install one of them, or $OWN_BINARY."
  while read -r place; do
    [[ -n $place ]] || die "this release does not say where it is published" "Set the \`mirror\` input."
    urls+=("$place/v$version/$archive")
  done <<<"$(places)"

  for pause in 0 1 3 9; do
    sleep "$pause"
    if [[ $pause == 3 && $downloader == */apt-helper && $EUID == 0 ]] && install_curl; then
      downloader=curl
    fi
    for url in "${urls[@]}"; do
      if problem=$(fetch "$url" "$draft/$archive" 2>&1); then
        if matches "$draft/$archive" "$archive"; then
          tar -xzf "$draft/$archive" -C "$draft" --no-same-owner --strip-components=1 "$name/$program" ||
            die "cannot unpack $archive" "Install tar and gzip, and check that $draft has room."
          return
        fi
        problem="its SHA-256 is not the one committed with the action"
      fi
      problem="$url: $problem"
      # A mirror's URL may hold a password.
      while [[ $problem =~ ://([^/@[:space:]]+@) ]]; do problem=${problem//"${BASH_REMATCH[1]}"/}; done
      say "$problem"
    done
  done
  die "cannot download gpu-ci $version: $problem" \
    "Nothing was run. Check the runner's network and proxy, set the \`mirror\` input, or $OWN_BINARY."
}

build() {
  command -v cargo >/dev/null ||
    die "this commit of the action is not a release, and there is no cargo to build it with" \
      "Use a release's tag or commit, install Rust in an earlier step, or $OWN_BINARY."
  say "this commit of the action is not a release, so it is built from source; that takes minutes"
  # From the action's own folder, where the caller's Rust toolchain file does not apply.
  (cd "$SOURCE" && cargo install --quiet --locked --path . --root "$draft" \
    --target-dir "${CARGO_TARGET_DIR:-$draft/target}" >&2) ||
    die "cargo could not build gpu-ci" "Use a release's tag or commit, or $OWN_BINARY."
  mv "$draft/bin/$program" "$draft/$program"
}

# The tool cache is often read-only to the user of a container job.
writable_folder() {
  local cache
  for cache in "${RUNNER_TOOL_CACHE:-}" "${RUNNER_TEMP:-}" "${XDG_CACHE_HOME:-${HOME:-/tmp}/.cache}"; do
    if [[ -n $cache ]] && cache=$(for_shell "$cache") && mkdir -p "$cache/$1" 2>/dev/null && [[ -w $cache/$1 ]]; then
      echo "$cache/$1"
      return
    fi
  done
  die "there is no writable folder to install gpu-ci in" "Make RUNNER_TOOL_CACHE writable, or $OWN_BINARY."
}

# put_in_place FOLDER COMMAND: jobs that share the cache see a whole binary or none.
put_in_place() {
  draft=$(mktemp -d "$1/.draft-XXXXXX")
  trap 'rm -rf "$draft"' EXIT
  "$2"
  mv -f "$draft/$program" "$1/$program"
}

find_system
machine=$(uname -m) sources=$(source_digest) version=$(recorded version)
name=gpu-ci-$version-$machine-$system

if [[ $(recorded source) == "$sources" ]]; then
  checksum=$(recorded "$name/$program")
  [[ -n $checksum ]] ||
    die "gpu-ci $version has no build for $machine on $system" "Build it with cargo, and $OWN_BINARY."
  folder=$(writable_folder "gpu-ci/$version-${checksum:0:12}/$machine")
  # Earlier jobs can write to the cache, so what is found there is checked like a download.
  if ! matches "$folder/$program" "$name/$program" || [[ ! -x $folder/$program ]]; then
    put_in_place "$folder" download
  fi
else
  folder=$(writable_folder "gpu-ci/source-${sources:0:12}/$machine")
  # A build from another container may need a newer C library than this one has.
  "$folder/$program" --version &>/dev/null || put_in_place "$folder" build
fi

needs="glibc 2.17 or later, which Alpine lacks, and a folder that is not mounted noexec"
[[ $system == linux ]] || needs="Windows 10 or Server 2016, and a virus scanner that lets it run"
"$folder/$program" --version >&2 || die "$folder/$program does not start" "It needs $needs."
[[ -z ${GITHUB_PATH:-} ]] || for_runner "$folder" >>"$GITHUB_PATH"
echo "$folder/$program"
