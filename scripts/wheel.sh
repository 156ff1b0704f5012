#!/usr/bin/env bash
# `make wheel`: builds the Python package into dist/. With --install, it also puts it into scripts/python.sh's environment.
set -euo pipefail
cd "$(dirname "$0")/.."

tools=$(scripts/python.sh python)
rm -f dist/gridsmith_puzzles-*.{whl,tar.gz}
# A target folder of its own, or each build would undo the other's. The wheel is built from the sdist, which proves that too.
# The sdist's files would otherwise all have one old date, and cargo would keep what it built of an earlier source.
SOURCE_DATE_EPOCH=$(date +%s)
export SOURCE_DATE_EPOCH
PATH=$tools:$PATH maturin build --release --sdist --zig --compatibility manylinux_2_28 --target-dir "$PWD/target/wheel" --out dist
if [ "${1:-}" = --install ]; then
    "$(scripts/python.sh)/pip" install --quiet --disable-pip-version-check --force-reinstall --no-deps dist/gridsmith_puzzles-*.whl
fi
