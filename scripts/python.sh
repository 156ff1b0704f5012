#!/usr/bin/env bash
# Prints the bin folder of a virtual environment that holds requirements.txt, and makes it first if need be.
# With a folder as its argument, it is another environment, for the requirements.txt there.
set -euo pipefail
cd "$(dirname "$0")/.."

requirements=${1:+$1/}requirements.txt
home=${GRIDSMITH_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/gridsmith}/python${1:+-for-$1}
if ! cmp -s "$requirements" "$home/requirements.txt"; then
    echo "Installing $requirements into $home. This happens once." >&2
    python3 -m venv "$home" >&2
    "$home/bin/pip" install --quiet --no-compile --disable-pip-version-check --requirement "$requirements" >&2
    cp "$requirements" "$home"
fi
echo "$home/bin"
