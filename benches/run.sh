#!/usr/bin/env bash
# `make bench`: installs the peers, then runs the named parts of bench.py, or its usual ones.
set -euo pipefail
cd "$(dirname "$0")/.."

PATH=$(scripts/python.sh):$PATH:/usr/games
[ -x /usr/bin/time ] || scripts/debian.sh time
# Time on a GPU is short, and that part needs none of these.
if [ "$*" != gpu ]; then
    command -v sgt-lightup >/dev/null || scripts/debian.sh sgt-puzzles
    cargo build --release --locked --quiet --manifest-path benches/sudoku-peer/Cargo.toml
    cargo build --release --locked --quiet --workspace --exclude gridsmith-python --examples
fi
scripts/wheel.sh --install
PYTHONPATH=examples python benches/bench.py "$@"
