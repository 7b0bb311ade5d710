# shellcheck shell=bash
# Shared by the scripts in this folder. They need only bash and coreutils, as a bare container has.
set -euo pipefail

SOURCE=$(CDPATH='' cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# The runner reads commands from the log, so a user's text stays on one line and holds no `##[`.
one_line() {
  local text=${1//[[:cntrl:]]/ }
  printf '%s' "${text//'##['/## [}"
}

say() {
  echo "gpu-ci: $(one_line "$1")" >&2
}

# complain LEVEL MESSAGE FIX: an annotation in a step, and plain text elsewhere.
complain() {
  local message fix
  message=$(one_line "$2") fix=$(one_line "$3")
  if [[ ${GITHUB_ACTIONS:-} == true ]]; then
    echo "::$1 title=gpu-ci::${message//'%'/%25}%0A${fix//'%'/%25}" >&2
  else
    printf '%s: %s\n  %s\n' "$1" "$message" "$fix" >&2
  fi
}

# die MESSAGE FIX: exits as gpu-ci does for the verdict `error`.
die() {
  complain error "$1" "$2"
  if [[ -n ${GITHUB_STEP_SUMMARY:-} ]]; then
    # An indented block is code, in which nothing is markup.
    printf '### ❌ error: gpu-ci could not start\n\n    %s\n    %s\n' \
      "$(one_line "$1")" "$(one_line "$2")" >>"$GITHUB_STEP_SUMMARY"
  fi
  exit 2
}

# Sets `system`, as archives name it, and `program`, the binary's file name.
find_system() {
  local named=${RUNNER_OS:-$(uname -s)}
  # shellcheck disable=SC2034 # The caller reads them.
  case $named in
    Linux) system=linux program=gpu-ci ;;
    Windows | MINGW* | MSYS*) system=windows program=gpu-ci.exe ;;
    *) die "gpu-ci runs on Linux and Windows, and this runner is $named" "Point runs-on at a Linux runner, or a Windows one." ;;
  esac
  [[ $system == linux ]] || command -v cygpath >/dev/null ||
    die "this step's bash is not Git's" "Install Git for Windows, and put its bin folder on PATH before System32, whose bash starts WSL."
}

# A path as this shell's tools read it: tar would take the D of D:\a for a host.
for_shell() {
  if [[ $system == windows ]]; then cygpath -u -- "$1"; else echo "$1"; fi
}

# A path as the runner and its other shells read it.
for_runner() {
  if [[ $system == windows ]]; then cygpath -w -- "$1"; else echo "$1"; fi
}

is_absolute() {
  [[ $1 == /* || ($system == windows && $1 =~ ^([A-Za-z]:)?[/\\]) ]]
}

# The SHA-256 of standard input.
digest() {
  sha256sum | cut -d' ' -f1
}

# Identifies what the binary is built from, so that an edited copy of a release is not taken for it.
source_digest() (
  cd "$SOURCE"
  LC_ALL=C
  shopt -s globstar nullglob
  for path in Cargo.toml Cargo.lock src/** templates/** fixtures/demo/**; do
    if [[ -f $path && $path != */__pycache__/* ]]; then files+=("$path"); fi
  done
  # Without -b, Linux and Windows would mark each line differently.
  sha256sum -b -- "${files[@]:-/dev/null}" | digest
)

# recorded NAME [FILE]: a value from a release's record, whose lines are `NAME VALUE`.
recorded() {
  local name value record=${2:-$SOURCE/dist/release.txt}
  [[ -f $record ]] || return 0
  while read -r name value; do
    if [[ $name == "$1" ]]; then echo "$value"; fi
  done <"$record"
}

crate_version() {
  sed -n '/^version = /{s/.*"\(.*\)"/\1/p;q}' "$SOURCE/Cargo.toml"
}

# releases_of OWNER/NAME: the URL below which that repository's releases are downloaded.
releases_of() {
  echo "${GITHUB_SERVER_URL:-https://github.com}/$1/releases/download"
}
