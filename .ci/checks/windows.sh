#!/usr/bin/env bash
# The real Windows binary under Wine, with the stand-in driver as DLLs and real Windows builds of
# Python and MSYS2's bash. Arguments choose tests by name, as in `windows.sh -k lease`.
# shellcheck source=.ci/lib.sh
source "$(dirname "$0")/../lib.sh"
# shellcheck source=.ci/windows.sh
source "$ROOT/.ci/windows.sh"

GPU_CI_EXE=${GPU_CI_EXE:-$(build_for_windows dev)}
debian_tools x86_64-w64-mingw32-gcc gcc-mingw-w64-x86-64-win32
debian_tools wine wine wine64

install_windows_programs() {
  rm -rf "$TOOLS/windows-programs"
  CONDA_OVERRIDE_WIN=10 conda_install windows-programs --platform win-64 "$@"
}
once windows-programs install_windows_programs python=3.11.16 m2-bash=5.2.037.2
conda_tools powershell powershell=7.5.4

SCRATCH=$(mktemp -d)
export GPU_CI_EXE SCRATCH WINEPREFIX=$SCRATCH/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml='
trap 'wineserver -k || true; rm -rf "$SCRATCH"' EXIT
mkdir "$WINEPREFIX" "$SCRATCH/git"
wineserver -p
wine winecfg -v win10 &>"$SCRATCH/wine.log" || fail "Wine does not start: $(cat "$SCRATCH/wine.log")"
# Each test then chooses its own temporary folder.
for key in 'HKCU\Environment' 'HKLM\System\CurrentControlSet\Control\Session Manager\Environment'; do
  wine reg delete "$key" /v TMP /f &>/dev/null
done

cd .ci/checks/windows
system=$WINEPREFIX/drive_c/windows/system32
"$ROOT/fixtures/driver/build-windows" "$system"
x86_64-w64-mingw32-gcc -shared -o "$system/bcryptprimitives.dll" process_prng.c -ladvapi32
x86_64-w64-mingw32-gcc -o "$SCRATCH/git/git.exe" linux_program.c
python3 -B -m unittest -v "$@"
