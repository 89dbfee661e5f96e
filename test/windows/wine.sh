#!/usr/bin/env bash
# Runs the Windows jobs under Wine: wine.sh STAGE CLIENT_VERSION. Ends with 77 where Wine can't be set up.
# The first run downloads about 3 GB of tools into a Debian root of their own; later runs use them again.
set -euo pipefail
stage=$1 client=$2
root=${BATON_WINE_DIR:-/var/cache/baton-wine}

skip() {
  echo "The Windows tests were SKIPPED: $1."
  exit 77
}

# Runs a step of the set-up unless it has succeeded before, and shows its output only if it fails.
once() {
  local name=$1 log=$stage/set-up.log
  shift
  [ -e "$root/$name.done" ] && return
  echo "Setting up $name in $root"
  "$@" >"$log" 2>&1 || { tail -n 20 "$log"; skip "$name could not be set up"; }
  touch "$root/$name.done"
}

# Debian 12's Wine 8 can't load claude.exe, so Debian 13's is used.
get_wine() {
  command -v debootstrap || { apt-get update -qq && apt-get install -y -qq debootstrap; } || return
  rm -rf "$root/debian" && debootstrap --variant=minbase --include=wine,wine64,iproute2 trixie "$root/debian"
}

# MSYS2's bash is the one that Git Bash is made of.
get_tools() {
  rm -rf "$root/debian/opt/tools" && MAMBA_ROOT_PREFIX=$root/mamba micromamba create -y --platform win-64 --no-deps \
    -p "$root/debian/opt/tools" -c conda-forge nodejs=22 powershell=7 m2-bash m2-msys2-runtime m2-filesystem
}

get_client() {
  local dir=$root/debian/opt/client tarball
  rm -rf "$dir" "$root"/claude-code-*.done && mkdir "$dir" &&
    tarball=$(cd "$stage" && npm pack --silent "@anthropic-ai/claude-code-win32-x64@$client") &&
    tar xzf "$stage/$tarball" -C "$dir" --strip-components 1
}

[ "$(uname -sm)" = 'Linux x86_64' ] || skip 'Wine is set up only on Linux for x86-64'
((EUID == 0)) || skip 'setting up Wine needs root'
for program in apt-get micromamba unshare; do command -v $program >/dev/null || skip "$program is missing"; done
unshare --net --mount --pid --fork true || skip 'this system gives a process no namespaces of its own'

mkdir -p "$root"
once wine get_wine
once tools get_tools
once "claude-code-$client" get_client

# Namespaces of its own leave Wine no network but loopback, and end all its processes with the command.
in_debian() {
  unshare --net --mount --pid --kill-child sh -ec '
    root=$0 stage=$1 && shift
    mount -t proc proc "$root/proc"
    mount --rbind /dev "$root/dev"
    mount -t tmpfs tmpfs "$root/tmp"
    mount --bind "$stage" "$root/mnt"
    exec chroot "$root" env -i bash /mnt/in-wine.sh "$@"' "$root/debian" "$stage" "$@"
}

# Wine's own server crashes now and then. Only that is tried again, never a job that failed.
run_in_wine() {
  local status
  for _ in 1 2 3 4; do
    in_debian "$@" && return || status=$?
    ((status == 99)) || return $status
    echo "Wine's server crashed during: $*"
  done
  return 1
}

cp "$(dirname "$0")/in-wine.sh" "$stage"
run_in_wine wineboot --init >"$stage/set-up.log" || { cat "$stage/set-up.log"; skip 'Wine does not start'; }
failed=0
for jobs in "$stage"/test/windows/*.mjs; do
  run_in_wine Z:/opt/tools/node.exe --test-reporter=spec "Z:/mnt/test/windows/${jobs##*/}" || failed=1
done
exit $failed
