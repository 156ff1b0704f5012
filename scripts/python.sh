#!/usr/bin/env bash
# Prints the bin folder of a virtual environment that holds requirements.txt, and makes it first if need be.
set -euo pipefail
cd "$(dirname "$0")/.."

home=${GRIDSMITH_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/gridsmith}/python
if ! cmp -s requirements.txt "$home/requirements.txt"; then
    echo "Installing requirements.txt into $home. This happens once." >&2
    python3 -m venv "$home" >&2
    "$home/bin/pip" install --quiet --no-compile --requirement requirements.txt >&2
    cp requirements.txt "$home"
fi
echo "$home/bin"
