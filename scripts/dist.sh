#!/usr/bin/env bash
# `make dist`: packs the built binary and its libtorch into an archive that runs wherever it is unpacked.
set -euo pipefail
cd "$(dirname "$0")/.."

name=$(target/release/gridsmith --version | tr ' ' -)-$(uname -sm | tr 'A-Z ' 'a-z-')
work=$(mktemp -d target/dist-XXXXXX)
trap 'rm -rf "$work"' EXIT

# The binary looks for libtorch in ../lib/gridsmith first.
mkdir -p dist "$work/$name"/{bin,lib/gridsmith}
cp target/release/gridsmith "$work/$name/bin"
cp -P .libtorch/lib/*.so* "$work/$name/lib/gridsmith"
cp -R README.md LICENSE docs "$work/$name"
[ ! -d .libtorch/licenses ] || cp -R .libtorch/licenses "$work/$name/lib/gridsmith"
tar -C "$work" -cf - "$name" | gzip --fast >"$work/archive"
mv "$work/archive" "dist/$name.tar.gz"
echo "Wrote dist/$name.tar.gz"
