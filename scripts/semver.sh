#!/usr/bin/env bash
# Fails if any crate breaks the Rust interface of the last release. It installs cargo-semver-checks if need be.
set -euo pipefail
cd "$(dirname "$0")/.."

released=5971ab1
version=0.51.0
cache=${GRIDSMITH_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/gridsmith}
home=$cache/cargo-semver-checks-$version
if [ ! -x "$home/bin/cargo-semver-checks" ]; then
    echo "Installing cargo-semver-checks into $home. This happens once." >&2
    CARGO_PROFILE_RELEASE_OPT_LEVEL=1 CARGO_PROFILE_RELEASE_LTO=false CARGO_PROFILE_RELEASE_CODEGEN_UNITS=16 \
        cargo install --quiet --locked --root "$home" "cargo-semver-checks@$version"
fi

# Left to itself, the tool would compile every dependency twice for each crate, and torch-sys's C++ with them.
# So both sides are described here, from their own lock files and in one target folder.
work=$PWD/target/semver
describe() {
    RUSTC_BOOTSTRAP=1 RUSTDOCFLAGS="-Z unstable-options --output-format json --document-private-items --document-hidden-items --cap-lints allow" \
        cargo doc --quiet --locked --no-deps --lib --workspace --exclude=gridsmith-python --features torch-sys/doc-only \
        --manifest-path "$1/Cargo.toml" --target-dir "$work/build"
    mkdir -p "$2"
    mv "$work"/build/doc/gridsmith*.json "$2"
}
if [ ! -d "$work/$released" ]; then
    # Outside the checkout, or cargo would take it for a part of this workspace.
    source=$(mktemp -d)
    git archive "$released" | tar -x -m -C "$source"
    describe "$source" "$work/partial"
    mv "$work/partial" "$work/$released"
    rm -rf "$source"
fi
describe . "$work/now"
for baseline in "$work/$released"/*.json; do
    "$home/bin/cargo-semver-checks" semver-checks --release-type minor \
        --baseline-rustdoc "$baseline" --current-rustdoc "$work/now/$(basename "$baseline")"
done
