#!/usr/bin/env bash
# Prints the folder of a libtorch that gridsmith can link, and fetches one first if need be.
#
#   LIBTORCH, LIBTORCH_USE_PYTORCH   use your own libtorch, or the active Python's PyTorch
#   GRIDSMITH_TORCH=cpu|cuda         the build to fetch (default: cuda where an NVIDIA driver is present)
#   GRIDSMITH_CACHE                  where to keep it (default: ~/.cache/gridsmith)
set -euo pipefail

version=2.15.0 # tch 0.27 links this version and no other
cuda_runtime='cuda-toolkit[cudart,cupti]==13.2.2'

fail() { echo "gridsmith set-up: $*" >&2; exit 2; }
need() { command -v "$1" >/dev/null || fail "$1 is missing. $2"; }
check_version() {
    [ "${1%%+*}" = "$version" ] ||
        fail "$2 is version $1, but gridsmith needs $version. Install that, or unset $3 to have it fetched."
}

need cargo "Install Rust from https://rustup.rs."
need "${CXX:-c++}" "Install a C++ compiler, such as with: apt install g++"

if [ -n "${LIBTORCH_USE_PYTORCH:-}" ]; then
    need python3 "Install Python, or unset LIBTORCH_USE_PYTORCH."
    found=$(python3 -c 'import torch; print(torch.__version__, torch.__path__[0])' 2>/dev/null) ||
        fail "LIBTORCH_USE_PYTORCH is set, but python3 cannot import torch. Run: pip install torch==$version"
    check_version "${found%% *}" "Python's PyTorch" LIBTORCH_USE_PYTORCH
    echo "${found#* }"
    exit
fi

if [ -n "${LIBTORCH:-}" ]; then
    header=$LIBTORCH/include/torch/csrc/api/include/torch/version.h
    [ -f "$header" ] && [ -d "$LIBTORCH/lib" ] ||
        fail "LIBTORCH=$LIBTORCH does not hold libtorch's include/ and lib/. Correct it, or unset it to have libtorch fetched."
    found=$(cat "$header" "$LIBTORCH/include/torch/headeronly/version.h" 2>/dev/null |
        awk '$1 == "#define" && $2 ~ /^TORCH_VERSION_(MAJOR|MINOR|PATCH)$/ { printf "%s%s", dot, $3; dot = "." }' || true)
    check_version "$found" "The libtorch in $LIBTORCH" LIBTORCH
    echo "$LIBTORCH"
    exit
fi

flavour=${GRIDSMITH_TORCH:-$([ -e /proc/driver/nvidia/version ] || nvidia-smi -L >/dev/null 2>&1 && echo cuda || echo cpu)}
case $flavour in cpu | cuda) ;; *) fail "GRIDSMITH_TORCH is '$flavour'; it must be cpu or cuda." ;; esac
cache=${GRIDSMITH_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/gridsmith}
home=$cache/libtorch-$version-$flavour

fetch() {
    [ "$(uname -s)" = Linux ] ||
        fail "libtorch is fetched only on Linux. Run 'pip install torch==$version' and set LIBTORCH_USE_PYTORCH=1."
    need python3 "Install Python 3.10 or later, with pip."
    python3 -m pip --version >/dev/null 2>&1 || fail "pip is missing. Install it, such as with: apt install python3-pip"
    echo "Fetching libtorch $version ($flavour) into $home. This happens once." >&2
    local work=$home.partial
    rm -rf "$work" "$home"
    mkdir -p "$work/libtorch/lib"
    wheels() {
        python3 -m pip install --quiet --no-compile --no-warn-conflicts --root-user-action=ignore --target "$@" >&2 ||
            fail "pip could not fetch ${*: -1}. It needs the network, free disk and Python 3.10 or later. Run this again to retry."
    }
    if [ "$flavour" = cuda ]; then
        wheels "$work/wheels" "torch==$version"
        mv "$work"/wheels/torch/lib/*.so* "$work/libtorch/lib"
        rm -f "$work/libtorch/lib/libtorch_python.so"
        find "$work/wheels/nvidia" -name '*.so*' -exec mv -n -t "$work/libtorch/lib" {} +
    else
        # The Linux wheel is the CUDA build, whose CPU library still names two small CUDA libraries.
        wheels "$work/wheels" --no-deps "torch==$version"
        wheels "$work/cuda" "$cuda_runtime"
        mv "$work"/wheels/torch/lib/{libtorch_cpu.so,libc10.so,libgomp.so.1} "$work/libtorch/lib"
        find "$work/cuda" \( -name libcudart.so.13 -o -name libcupti.so.13 \) -exec mv -t "$work/libtorch/lib" {} +
        ln -s libtorch_cpu.so "$work/libtorch/lib/libtorch.so"
    fi
    mv "$work/wheels/torch/include" "$work/libtorch"
    mkdir "$work/libtorch/licenses"
    (cd "$work" && find wheels cuda -ipath '*.dist-info/*licen*' -type f -exec cp --parents -t libtorch/licenses {} + 2>/dev/null) || true
    # torch-sys checks the version only if this file exists. It also marks the fetch as whole.
    echo "$version" >"$work/libtorch/build-version"
    mv "$work/libtorch" "$home"
    rm -rf "$work"
}

mkdir -p "$cache"
exec 9>"$home.lock"
if command -v flock >/dev/null; then flock 9; fi
[ -f "$home/build-version" ] || fetch
echo "$home"
