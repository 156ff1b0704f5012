#!/usr/bin/env bash
# `make bench`: installs the peers, then runs the named parts of bench.py, or its usual ones.
set -euo pipefail
cd "$(dirname "$0")/.."

PATH=$(scripts/python.sh):$PATH:/usr/games
command -v sgt-lightup >/dev/null || scripts/debian.sh sgt-puzzles
[ -x /usr/bin/time ] || scripts/debian.sh time
cargo build --release --locked --quiet --manifest-path benches/sudoku-peer/Cargo.toml
cargo build --release --locked --quiet --workspace --exclude gridsmith-python --examples
scripts/wheel.sh --install
PYTHONPATH=examples python benches/bench.py "$@"
