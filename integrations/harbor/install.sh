#!/bin/sh
# Completes the copy of Roslin in this script's folder, inside a task's container. $1 is a mirror of Node's releases.
# Roslin gets a Node of its own, off the PATH, because a task may need another version or remove the one that it has.
set -eu
umask 022
cd "$(dirname "$0")"
version=v20.20.2

fail() {
  echo "Roslin cannot be installed: $1" >&2
  exit 1
}

case $(uname -m) in
  x86_64) processor=x64 ;;
  aarch64) processor=arm64 ;;
  *) fail "it needs an x64 or arm64 processor, and this is $(uname -m)." ;;
esac
archive=node-$version-linux-$processor.tar.gz
for file in "$archive" SHASUMS256.txt; do
  curl --fail --silent --show-error --location --retry 3 --output "$file" "$1/$version/$file"
done
grep " $archive\$" SHASUMS256.txt | sha256sum -c >/dev/null || fail "$archive from $1 does not match its checksum."
mkdir -p node
tar -xzf "$archive" -C node --strip-components=1 --no-same-owner
rm "$archive" SHASUMS256.txt
node/bin/node --version >/dev/null || fail "Node does not run in this image. It needs glibc 2.28 or later, which Alpine lacks."

PATH=$PWD/node/bin:$PATH npm install --ignore-scripts --no-audit --no-fund --no-update-notifier --cache npm-cache
rm -rf npm-cache
